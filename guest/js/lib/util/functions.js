// The parts of `util` that wrap or link functions.
'use strict';

const { format } = require('../console/inspect');
const { invalidType, nodeError, validateFunction, validateString } = require('../core/errors');
const { nextTick } = require('../core/ticks');
const process = require('../process/object');

const CUSTOM = Symbol.for('nodejs.util.promisify.custom');
/** Names the results of a function that calls back with several. */
const RESULT_NAMES = Symbol('customPromisifyArgs');

/** @param {any} original */
function promisify(original) {
  validateFunction(original, 'original');
  if (original[CUSTOM]) {
    validateFunction(original[CUSTOM], 'util.promisify.custom');
    return Object.defineProperty(original[CUSTOM], CUSTOM, { value: original[CUSTOM], configurable: true });
  }
  /** @type {string[] | undefined} */
  const names = original[RESULT_NAMES];
  /** @type {(this: unknown, ...args: unknown[]) => Promise<unknown>} */
  function promisified(...args) {
    return new Promise((resolve, reject) => {
      original.call(this, ...args, (/** @type {unknown} */ error, /** @type {unknown[]} */ ...values) => {
        if (error) reject(error);
        else resolve(names && values.length > 1 ? Object.fromEntries(names.map((name, i) => [name, values[i]])) : values[0]);
      });
    });
  }
  Object.setPrototypeOf(promisified, Object.getPrototypeOf(original));
  Object.defineProperty(promisified, CUSTOM, { value: promisified, configurable: true });
  return Object.defineProperties(promisified, Object.getOwnPropertyDescriptors(original));
}
promisify.custom = CUSTOM;

/** @param {Function} original */
function callbackify(original) {
  validateFunction(original, 'original');
  /** @type {(this: unknown, ...args: any[]) => void} */
  function callbackified(...args) {
    validateFunction(args.at(-1), 'last argument');
    const callback = args.pop().bind(this);
    original.apply(this, args).then((/** @type {unknown} */ value) => nextTick(callback, null, value), (/** @type {unknown} */ reason) => {
      const falsy = () => Object.assign(nodeError(Error, 'ERR_FALSY_VALUE_REJECTION', 'Promise was rejected with falsy value'), { reason });
      nextTick(callback, reason || falsy());
    });
  }
  return Object.defineProperties(callbackified, {
    ...Object.getOwnPropertyDescriptors(original),
    length: { value: original.length + 1 },
    name: { value: `${original.name}Callbackified` },
  });
}

/** @type {Set<unknown>} */
const warned = new Set();

/** @type {(original: Function, message: string, code?: string) => Function} */
function deprecate(original, message, code) {
  if (code !== undefined) validateString(code, 'code');
  /** @type {(this: unknown, ...args: unknown[]) => unknown} */
  function deprecated(...args) {
    if (!warned.has(code ?? deprecated)) process.emitWarning(message, 'DeprecationWarning', code);
    warned.add(code ?? deprecated);
    return new.target ? Reflect.construct(original, args, new.target) : original.apply(this, args);
  }
  if (original.prototype) deprecated.prototype = original.prototype;
  return Object.setPrototypeOf(deprecated, original);
}

/** @type {(child: Function, parent: Function) => void} */
function inherits(child, parent) {
  if (child === undefined || child === null) throw invalidType('ctor', 'of type function', child);
  if (parent === undefined || parent === null) throw invalidType('superCtor', 'of type function', parent);
  if (parent.prototype === undefined) throw invalidType('superCtor.prototype', 'of type object', undefined);
  Object.defineProperty(child, 'super_', { value: parent, writable: true, configurable: true });
  Object.setPrototypeOf(child.prototype, parent.prototype);
}

/** @type {(section: string, onFirstUse?: Function) => Function} */
function debuglog(section, onFirstUse) {
  const name = section.toUpperCase();
  function enabled() {
    const pattern = `${process.env.NODE_DEBUG ?? ''}`.replace(/[|\\{}()[\]^$+?.]/g, '\\$&').replaceAll('*', '.*').replaceAll(',', '|');
    return pattern !== '' && new RegExp(`^(?:${pattern})$`, 'i').test(name);
  }
  let notify = onFirstUse;
  /** @param {unknown[]} args */
  function logger(...args) {
    const first = notify;
    notify = undefined;
    first?.(logger);
    if (enabled()) process.stderr.write(`${name} ${process.pid}: ${format(...args)}\n`);
  }
  return Object.defineProperty(logger, 'enabled', { get: enabled, configurable: true, enumerable: true });
}

module.exports = { RESULT_NAMES, callbackify, debuglog, deprecate, inherits, promisify };
