// AbortController and AbortSignal.
'use strict';

const { invalidType, nodeError, validateInteger } = require('../core/errors');
const timers = require('../core/timers');
const { EventTarget, trustedEvent } = require('./events');
const { DOMException } = require('./exception');
const { defineInterface } = require('./interface');

const INTERNAL = Symbol('internal');
/** Not private fields, so that a signal can be read through a proxy, as in Node. */
const ABORTED = Symbol('kAborted');
const REASON = Symbol('kReason');

/** @type {(signal: AbortSignal, reason: unknown) => void} */
let abort;

/** @returns {unknown} */
const defaultReason = () => new DOMException('This operation was aborted', 'AbortError');

class AbortSignal extends EventTarget {
  [ABORTED] = false;
  /** @type {unknown} */
  [REASON] = undefined;
  /** @type {any} */
  #handler;
  /** @type {AbortSignal[]} */
  #followers = [];

  static {
    abort = (signal, reason) => {
      if (signal[ABORTED]) return;
      signal[ABORTED] = true;
      signal[REASON] = reason;
      signal.dispatchEvent(trustedEvent('abort'));
      for (const follower of signal.#followers.splice(0)) abort(follower, reason);
    };
  }

  /** @param {symbol} [key] */
  constructor(key = undefined) {
    if (key !== INTERNAL) throw nodeError(TypeError, 'ERR_ILLEGAL_CONSTRUCTOR', 'Illegal constructor');
    super();
  }

  get aborted() { return this[ABORTED]; }
  get reason() { return this[REASON]; }
  get onabort() { return this.#handler ?? null; }

  set onabort(handler) {
    if (this.#handler === undefined) this.addEventListener('abort', (/** @type {unknown} */ event) => this.#handler?.(event));
    this.#handler = typeof handler === 'function' ? handler : null;
  }

  throwIfAborted() {
    if (this[ABORTED]) throw this[REASON];
  }

  static abort(reason = defaultReason()) {
    const signal = new AbortSignal(INTERNAL);
    abort(signal, reason);
    return signal;
  }

  /** @param {number} delay */
  static timeout(delay) {
    validateInteger(delay, 'delay', 0, 2 ** 32 - 1);
    const signal = new AbortSignal(INTERNAL);
    const expire = () => abort(signal, new DOMException('The operation was aborted due to timeout', 'TimeoutError'));
    timers.api.setTimeout(expire, delay).unref();
    return signal;
  }

  /** @param {AbortSignal[]} signals */
  static any(signals) {
    if (!Array.isArray(signals)) throw invalidType('signals', 'an instance of Array', signals);
    signals.forEach((source, index) => {
      if (!(source instanceof AbortSignal)) throw invalidType(`signals[${index}]`, 'an instance of AbortSignal', source);
    });
    const done = signals.find((source) => source[ABORTED]);
    if (done) return AbortSignal.abort(done[REASON]);
    const signal = new AbortSignal(INTERNAL);
    for (const source of signals) source.#followers.push(signal);
    return signal;
  }
}

class AbortController {
  #signal = new AbortSignal(INTERNAL);

  get signal() { return this.#signal; }

  abort(reason = defaultReason()) {
    abort(this.#signal, reason);
  }
}

defineInterface(AbortSignal, ['aborted']);
defineInterface(AbortController, ['signal']);

module.exports = { AbortController, AbortSignal };
