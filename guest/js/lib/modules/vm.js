// The `vm` builtin. A context has globals of its own, linked to its object before and after each script.
'use strict';

const native = require('ijfw:native');
const { invalidType, nodeError, unsupported, validateInteger, validateString } = require('../core/errors');
const { defineMethods } = require('../language/methods');
const { flags } = require('../v8/flags');
const { withoutShebang } = require('./compile');

/** @typedef {string | Record<string, any>} Options a file name, or Node's options */

const DEFAULT_NAME = 'evalmachine.<anonymous>';

/**
 * QuickJS has no locales of its own, so a new realm would format every number and date as C does.
 * @param {any} global the realm's
 */
function shareLocales(global) {
  for (const Type of [BigInt, Date, Number, String]) {
    const names = Object.getOwnPropertyNames(Type.prototype).filter((name) => name.startsWith('toLocale') || name === 'localeCompare');
    defineMethods(global[Type.name].prototype, Object.fromEntries(names.map((name) => [name, Reflect.get(Type.prototype, name)])));
  }
  defineMethods(global, { Intl: require('../intl/index') });
}

function gc() {
  native.collectGarbage();
  native.collectGarbage(); // which tells weak references of what the first has freed
}

class Context {
  /** Names that lead to the object. @type {Map<PropertyKey, () => unknown>} */
  #linked = new Map();
  #evaluate = native.newRealm();
  #global = this.#evaluate('globalThis', DEFAULT_NAME);
  #object;
  #standard;

  /** @param {any} object */
  constructor(object) {
    this.#object = object;
    // V8 gives a context a console that prints nothing.
    const silent = Object.fromEntries(Object.keys(require('console')).map((name) => [name, () => {}]));
    Object.defineProperty(this.#global, 'console', { value: silent, writable: true, configurable: true });
    shareLocales(this.#global);
    if (flags.exposeGC) defineMethods(this.#global, { gc });
    this.#standard = new Set(Reflect.ownKeys(this.#global));
  }

  #link() {
    const [object, global] = [this.#object, this.#global];
    for (const key of this.#linked.keys()) {
      if (!(key in object) && Reflect.deleteProperty(global, key)) this.#linked.delete(key);
    }
    for (const key of Reflect.ownKeys(object)) {
      const get = () => (object[key] === object ? global : object[key]);
      const set = (/** @type {unknown} */ value) => Reflect.set(object, key, value);
      // What `var` or `function` declared cannot become an accessor, so it is copied.
      if (Reflect.defineProperty(global, key, { get, set, enumerable: true, configurable: true })) this.#linked.set(key, get);
      else Reflect.set(global, key, object[key]);
    }
  }

  #copyBack() {
    for (const key of this.#linked.keys()) {
      if (!Object.hasOwn(this.#global, key)) Reflect.deleteProperty(this.#object, key);
    }
    for (const key of Reflect.ownKeys(this.#global)) {
      const found = /** @type {PropertyDescriptor} */ (Object.getOwnPropertyDescriptor(this.#global, key));
      if ('value' in found && (!this.#standard.has(key) || this.#linked.has(key))) Reflect.set(this.#object, key, found.value);
    }
  }

  /** @type {typeof native.evalScript} */
  evalScript(source, file, lineOffset) {
    this.#link();
    try {
      return this.#evaluate(source, file, lineOffset);
    } finally {
      this.#copyBack();
    }
  }
}

/** @type {WeakMap<object, Context>} */
const contexts = new WeakMap();

/** @param {any} object */
function isContext(object) {
  if (Object(object) !== object) throw invalidType('object', 'of type object', object);
  return contexts.has(object);
}

/** @type {(object?: object, options?: any) => object} */
function createContext(object = {}, options = undefined) {
  const { codeGeneration = options?.contextCodeGeneration, microtaskMode } = Object(options);
  if (codeGeneration?.strings === false) throw unsupported('The vm option codeGeneration');
  if (Object.is(object, constants.DONT_CONTEXTIFY)) throw unsupported('vm.constants.DONT_CONTEXTIFY');
  if (microtaskMode) throw unsupported('The vm option microtaskMode');
  if (!isContext(object)) contexts.set(object, new Context(object));
  return object;
}

/** @param {object} object */
function contextOf(object) {
  if (!isContext(object)) throw invalidType('contextifiedObject', 'an vm.Context', object);
  return /** @type {Context} */ (contexts.get(object));
}

/** @type {(options?: Options) => Record<string, any>} */
const settle = (options) => ({ filename: DEFAULT_NAME, lineOffset: 0, ...(typeof options === 'string' ? { filename: options } : options) });

class Script {
  #source;
  #options;

  /**
   * @param {string} code
   * @param {Options} [options]
   */
  constructor(code, options) {
    this.#source = withoutShebang(`${code}`);
    this.#options = settle(options);
    native.checkScript(this.#source, this.#options.filename, this.#options.lineOffset);
  }

  /** @type {(realm: Pick<Context, 'evalScript'>, options?: Options) => unknown} */
  #run(realm, options) {
    const { timeout } = settle(options);
    const run = () => realm.evalScript(this.#source, this.#options.filename, this.#options.lineOffset);
    if (timeout === undefined) return run();
    validateInteger(timeout, 'options.timeout', 1, 2 ** 32 - 1);
    let result;
    if (native.runWithin(timeout, () => { result = run(); })) return result;
    throw nodeError(Error, 'ERR_SCRIPT_EXECUTION_TIMEOUT', `Script execution timed out after ${timeout}ms`);
  }

  /** @param {Options} [options] */
  runInThisContext(options) {
    return this.#run(native, options);
  }

  /** @type {(object: object, options?: Options) => unknown} */
  runInContext(object, options) {
    return this.#run(contextOf(object), options);
  }

  /** @type {(object?: object, options?: Options) => unknown} */
  runInNewContext(object, options) {
    return this.runInContext(createContext(object, options), options);
  }
}

/** @type {(code: string, parameters?: string[], options?: Record<string, any>) => Function} */
function compileFunction(code, parameters = [], options = {}) {
  validateString(code, 'code');
  if (options.contextExtensions?.length) throw unsupported('The vm option contextExtensions');
  const realm = options.parsingContext ? contextOf(options.parsingContext) : native;
  const source = `(function (${parameters.join(', ')}) {\n${withoutShebang(code)}\n})`;
  return realm.evalScript(source, options.filename ?? '', (options.lineOffset ?? 0) - 1);
}

/** @type {(code: string, options?: Options) => Script} */
const createScript = (code, options) => new Script(code, options);

/** @type {(code: string, options?: Options) => unknown} */
const runInThisContext = (code, options) => new Script(code, options).runInThisContext(options);

/** @type {(code: string, object: object, options?: Options) => unknown} */
const runInContext = (code, object, options) => new Script(code, options).runInContext(object, options);

/** @type {(code: string, object?: object, options?: Options) => unknown} */
const runInNewContext = (code, object, options) => new Script(code, options).runInNewContext(object, options);

const constants = Object.freeze({
  __proto__: null,
  USE_MAIN_CONTEXT_DEFAULT_LOADER: Symbol('vm_dynamic_import_main_context_default'),
  DONT_CONTEXTIFY: Symbol('vm_context_no_contextify'),
});

module.exports = { Script, compileFunction, constants, createContext, createScript, isContext, runInContext, runInNewContext, runInThisContext };
