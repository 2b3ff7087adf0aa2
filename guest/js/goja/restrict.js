// Takes away code generation, and the methods that goja would answer wrongly.
'use strict';

const { apply } = Reflect;

/**
 * Adds properties that are not enumerable, as built-in ones are.
 * @param {object} target
 * @param {Record<string, unknown>} properties
 */
function define(target, properties) {
  for (const [name, value] of Object.entries(properties)) {
    Object.defineProperty(target, name, { value, writable: true, enumerable: false, configurable: true });
  }
}

/** @param {string} name */
function noCodeGeneration(name) {
  function refuse() {
    throw new EvalError(`${name} is disabled: the goja engine does not make code from strings`);
  }
  return Object.defineProperty(refuse, 'name', { value: name });
}

/**
 * Replaces the only reference to a constructor of functions. `instanceof` still works.
 * @param {Function} example
 */
function replaceConstructor(example) {
  const prototype = Object.getPrototypeOf(example);
  const value = noCodeGeneration(prototype.constructor.name);
  Object.defineProperty(value, 'prototype', { value: prototype, writable: false });
  Object.defineProperty(prototype, 'constructor', { value });
  return value;
}

/**
 * @param {{name: string, prototype: any}} type
 * @param {string} name
 * @param {(args: unknown[]) => boolean} [isRight] whether goja's own answer is right for these arguments
 */
function guardLocale(type, name, isRight) {
  const original = type.prototype[name];
  define(type.prototype, {
    /** @param {unknown[]} args */
    [name](...args) {
      if (isRight?.(args)) return apply(original, this, args);
      const what = `${type.name}.prototype.${name}${isRight ? ' with a locale or options' : ''}`;
      const error = new Error(`${what} is not supported by the goja engine, which has no Intl: use the wasm engine`);
      throw Object.assign(error, { code: 'ERR_SANDBOX_UNSUPPORTED' });
    },
  });
}

/** @param {unknown} locale */
const isEnglish = (locale) => locale === undefined || locale === 'en' || locale === 'en-US';

function restrict() {
  // goja has no async generators, and so no constructor for them.
  const Function = replaceConstructor(() => {});
  Object.setPrototypeOf(replaceConstructor(async () => {}), Function);
  Object.setPrototypeOf(replaceConstructor(function* () {}), Function);
  define(globalThis, { Function, eval: noCodeGeneration('eval') });
  for (const name of ['GoError', 'Atomics', 'SharedArrayBuffer', 'WebAssembly']) Reflect.deleteProperty(globalThis, name);

  for (const type of [Number, BigInt, Date]) guardLocale(type, 'toLocaleString');
  guardLocale(Date, 'toLocaleDateString');
  guardLocale(Date, 'toLocaleTimeString');
  guardLocale(String, 'toLocaleLowerCase', (args) => isEnglish(args[0]));
  guardLocale(String, 'toLocaleUpperCase', (args) => isEnglish(args[0]));
  guardLocale(String, 'localeCompare', (args) => isEnglish(args[1]) && args[2] === undefined);
}

module.exports = { define, restrict };
