// Standard functions whose result in QuickJS is wrong, or whose error a script is likely to print.
'use strict';

const native = require('ijfw:native');
const { defineMethods } = require('./methods');

/** @type {(error: Error, message: string) => Error} */
function reworded(error, message) {
  defineMethods(error, { message });
  native.captureStackTrace(error);
  return error;
}

/**
 * Replaces a function that runs none of the script's code, given primitive arguments.
 * @param {any} owner
 * @param {string} name
 * @param {(error: Error, argument: any) => string | false} describe V8's message, or false to keep QuickJS's
 */
function reword(owner, name, describe) {
  const original = owner[name];
  /** @type {Record<string, (argument: unknown) => unknown>} */
  const methods = {
    [name](argument) {
      try {
        return original.call(this, argument);
      } catch (caught) {
        const error = /** @type {Error} */ (caught);
        const message = Object(argument) !== argument && describe(error, argument);
        throw message ? reworded(error, message) : error;
      }
    },
  };
  defineMethods(owner, methods);
  return original;
}

for (const name of ['decodeURI', 'decodeURIComponent', 'encodeURI', 'encodeURIComponent']) {
  reword(globalThis, name, (error) => error instanceof URIError && 'URI malformed');
}

reword(String.prototype, 'repeat', (error, count) => {
  if (!(error instanceof RangeError)) return false;
  return count < 0 || count === Infinity ? `Invalid count value: ${count}` : 'Invalid string length';
});

const { any } = Promise;
defineMethods(Promise, {
  /** @param {Iterable<unknown>} values */
  any(values) {
    const Class = this;
    // Standing in for the class reaches the rejection without the delay of one more `then`.
    /** @param {(resolve: Function, reject: Function) => void} executor */
    function Capability(executor) {
      return new Class((/** @type {Function} */ resolve, /** @type {Function} */ reject) => executor(resolve, (/** @type {unknown} */ error) => {
        reject(error instanceof AggregateError && error.message === '' ? reworded(error, 'All promises were rejected') : error);
      }));
    }
    Capability.resolve = (/** @type {unknown} */ value) => Class.resolve(value);
    return any.call(Capability, values);
  },
});

const { asIntN, prototype } = reword(globalThis, 'BigInt', (error, value) => {
  if (error instanceof RangeError) return `The number ${value} cannot be converted to a BigInt because it is not an integer`;
  return `Cannot convert ${String(value)} to a BigInt`;
});
Object.defineProperty(BigInt, 'prototype', { value: prototype });
defineMethods(prototype, { constructor: BigInt });
defineMethods(BigInt, {
  asIntN,
  /**
   * QuickJS's own leaves the result negative when its top bit falls on the edge of a machine word.
   * @type {(bits: number, value: bigint) => bigint}
   */
  asUintN(bits, value) {
    const signed = asIntN(bits, value);
    return signed < 0n ? signed + (1n << BigInt(Math.trunc(bits))) : signed;
  },
});
