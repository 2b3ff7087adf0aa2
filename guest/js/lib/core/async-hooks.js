// The `async_hooks` builtin. The interpreter and the event loop carry a context from where a callback is registered to where it runs.
'use strict';

const native = require('ijfw:native');
const { nodeError, unsupported, validateFunction, validateString } = require('./errors');

/** A context is undefined, or a map that is never changed. @typedef {Map<object, unknown> | undefined} Context */

/** The key under which a context holds the number of its AsyncResource. */
const RESOURCE = {};
let lastId = 1;

/** @type {(key: object, value: unknown, context?: Context) => Context} */
const contextWith = (key, value, context = native.getAsyncContext()) => new Map(context).set(key, value);

/** @type {(context: Context, fn: Function, self: unknown, args: unknown[]) => any} */
function runIn(context, fn, self, args) {
  const outer = native.setAsyncContext(context);
  try {
    return Reflect.apply(fn, self, args);
  } finally {
    native.setAsyncContext(outer);
  }
}

class AsyncResource {
  #id = ++lastId;
  #trigger;
  #context = contextWith(RESOURCE, this.#id);

  /**
   * @param {string} type
   * @param {number | {triggerAsyncId?: number}} [options]
   */
  constructor(type, options = {}) {
    validateString(type, 'type');
    this.#trigger = (typeof options === 'number' ? options : options.triggerAsyncId) ?? native.getAsyncContext()?.get(RESOURCE) ?? 1;
    if (!Number.isSafeInteger(this.#trigger) || this.#trigger < -1) {
      throw nodeError(RangeError, 'ERR_INVALID_ASYNC_ID', `Invalid triggerAsyncId value: ${this.#trigger}`);
    }
  }

  asyncId() { return this.#id; }
  triggerAsyncId() { return this.#trigger; }
  emitDestroy() { return this; }

  /** @type {(fn: Function, self?: unknown, ...args: unknown[]) => any} */
  runInAsyncScope(fn, self, ...args) {
    return runIn(this.#context, fn, self, args);
  }

  /** @type {(fn: Function, self?: unknown) => Function} */
  bind(fn, self) {
    validateFunction(fn, 'fn');
    const resource = this;
    /** @type {(this: unknown, ...args: unknown[]) => unknown} */
    const bound = function (...args) {
      return resource.runInAsyncScope(fn, self === undefined ? this : self, ...args);
    };
    return Object.defineProperties(bound, { length: { value: fn.length }, asyncResource: { value: this, enumerable: true } });
  }

  /** @type {(fn: Function, type?: string, self?: unknown) => Function} */
  static bind(fn, type, self) {
    return new AsyncResource(type || 'bound-anonymous-fn').bind(fn, self);
  }
}

class AsyncLocalStorage {
  /** `disable` replaces it, so that every context forgets the store. */
  #key = {};

  /** @returns {any} */
  getStore() {
    return native.getAsyncContext()?.get(this.#key);
  }

  /** @param {unknown} store */
  enterWith(store) {
    native.setAsyncContext(contextWith(this.#key, store));
  }

  /** @type {(store: unknown, fn: Function, ...args: unknown[]) => any} */
  run(store, fn, ...args) {
    const outer = native.getAsyncContext();
    const outerStore = this.getStore();
    const inner = contextWith(this.#key, store, outer);
    native.setAsyncContext(inner);
    try {
      return Reflect.apply(fn, null, args);
    } finally {
      // What another storage entered meanwhile stays.
      native.setAsyncContext(native.getAsyncContext() === inner ? outer : contextWith(this.#key, outerStore));
    }
  }

  /** @type {(fn: Function, ...args: unknown[]) => any} */
  exit(fn, ...args) {
    return this.run(undefined, fn, ...args);
  }

  disable() {
    this.#key = {};
  }

  /** @param {Function} fn */
  static bind(fn) {
    return AsyncResource.bind(fn);
  }

  static snapshot() {
    return AsyncResource.bind((/** @type {Function} */ fn, /** @type {unknown[]} */ ...args) => fn(...args));
  }
}

/** The interpreter reports no promise's life, so a hook can be made but not switched on. */
class AsyncHook {
  enable() { throw unsupported('async_hooks.AsyncHook.enable'); }
  disable() { return this; }
}

module.exports = { AsyncLocalStorage, AsyncResource, createHook: () => new AsyncHook() };
