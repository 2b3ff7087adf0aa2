// The part of `async_hooks` that holds without hooks. AsyncLocalStorage would lose its store at an `await`.
'use strict';

const { validateFunction, validateString } = require('./errors');

class AsyncResource {
  /** @param {string} type */
  constructor(type) {
    validateString(type, 'type');
  }

  /** @type {(fn: Function, self?: unknown, ...args: unknown[]) => unknown} */
  runInAsyncScope(fn, self, ...args) {
    return Reflect.apply(fn, self, args);
  }

  /** @type {(fn: Function, self?: unknown) => Function} */
  bind(fn, self) {
    validateFunction(fn, 'fn');
    return self === undefined ? fn : fn.bind(self);
  }

  emitDestroy() {
    return this;
  }

  /** @type {(fn: Function, type?: string, self?: unknown) => Function} */
  static bind(fn, type, self) {
    return new AsyncResource(type ?? 'bound').bind(fn, self);
  }
}

module.exports = { AsyncResource };
