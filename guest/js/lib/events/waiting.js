// Events as promises and as asynchronous iterators.
'use strict';

const native = require('ijfw:native');
const { invalidType, validateFunction, validateInteger } = require('../core/errors');
const { INSISTENT } = require('../web/events');
const { AbortError, throwIfAborted, validateSignal } = require('./abort');

/** Fewer than a call can have arguments. */
const MOST_TAKEN = 8192;
const AsyncIteratorPrototype = Object.getPrototypeOf(Object.getPrototypeOf(async function* () {}).prototype);

/**
 * For an iterator's listener, a function that does what calling it with each of some values would, from an index
 * on, for as long as they only wait in its queue. It returns the index of the first that it did not take.
 * @type {WeakMap<Function, (values: unknown[], from: number) => number>}
 */
const takers = new WeakMap();

/** Listeners, on emitters or event targets, that are removed together. */
class Subscriptions {
  /** @type {(() => void)[]} */
  #removers = [];

  /** @type {(source: any, type: string | symbol, listener: (...args: any[]) => void) => void} */
  add(source, type, listener) {
    if (typeof source?.on === 'function') {
      source.on(type, listener);
      this.#removers.push(() => source.removeListener(type, listener));
    } else if (typeof source?.addEventListener === 'function') {
      source.addEventListener(type, listener, { [INSISTENT]: type === 'abort' });
      this.#removers.push(() => source.removeEventListener(type, listener));
    } else {
      throw invalidType('emitter', 'an instance of EventEmitter', source);
    }
  }

  /** @type {(emitter: any, type: string | symbol, signal: any, fail: (error: unknown) => void) => void} */
  addFailures(emitter, type, signal, fail) {
    if (type !== 'error' && typeof emitter.on === 'function') this.add(emitter, 'error', fail);
    if (signal) this.add(signal, 'abort', () => fail(new AbortError(signal.reason)));
  }

  clear() {
    for (const remove of this.#removers.splice(0)) remove();
  }
}

/** @type {(emitter: any, type: string | symbol, options?: {signal?: unknown}) => Promise<any[]>} */
async function once(emitter, type, options) {
  throwIfAborted(options?.signal);
  return new Promise((resolve, reject) => {
    const subscriptions = new Subscriptions();
    subscriptions.add(emitter, type, (...args) => {
      subscriptions.clear();
      resolve(args);
    });
    subscriptions.addFailures(emitter, type, options?.signal, (error) => {
      subscriptions.clear();
      reject(error);
    });
  });
}

/**
 * @param {any} emitter paused while more than highWaterMark events wait
 * @param {string | symbol} type
 * @param {Record<string, any>} options
 * @param {boolean} firstOnly yields each event's first argument, in place of all of them
 * @returns {AsyncIterableIterator<any>}
 */
function iterate(emitter, type, options, firstOnly) {
  throwIfAborted(options.signal);
  const high = options.highWaterMark ?? options.highWatermark ?? Number.MAX_SAFE_INTEGER;
  const low = options.lowWaterMark ?? options.lowWatermark ?? 1;
  validateInteger(high, 'options.highWaterMark', 1);
  validateInteger(low, 'options.lowWaterMark', 1);
  const subscriptions = new Subscriptions();
  /** @type {{resolve: Function, reject: Function}[]} */
  const waiting = [];
  /** @type {unknown[]} */
  const queue = [];
  let paused = false;
  let finished = false;
  /** @type {unknown[]} */
  const failures = [];

  function finish() {
    subscriptions.clear();
    finished = true;
    for (const { resolve } of waiting.splice(0)) resolve({ value: undefined, done: true });
    return Promise.resolve({ value: undefined, done: true });
  }

  /** @param {unknown} error */
  function fail(error) {
    if (waiting.length === 0) failures.push(error);
    waiting.shift()?.reject(error);
    finish();
  }

  /** @param {unknown} value */
  function receive(value) {
    if (waiting.length > 0) {
      waiting.shift()?.resolve({ value, done: false });
    } else if (queue.push(value) > high && !paused) {
      paused = true;
      emitter.pause();
    }
  }

  takers.set(receive, (values, from) => {
    if (waiting.length > 0) return from;
    const end = Math.min(values.length, from + (paused ? Infinity : high - queue.length), from + MOST_TAKEN);
    if (end > from) Reflect.apply(queue.push, queue, values.slice(from, end));
    return Math.max(from, end);
  });

  function next() {
    if (queue.length > 0) {
      const value = queue.shift();
      if (paused && queue.length < low) {
        paused = false;
        if (!finished) emitter.resume();
      }
      return Promise.resolve({ value, done: false });
    }
    if (failures.length > 0) return Promise.reject(failures.pop());
    return finished ? finish() : new Promise((resolve, reject) => waiting.push({ resolve, reject }));
  }

  subscriptions.add(emitter, type, firstOnly ? receive : (...args) => receive(args));
  subscriptions.addFailures(emitter, type, options.signal, fail);
  for (const closing of options.close ?? []) subscriptions.add(emitter, closing, finish);
  return Object.assign(Object.create(AsyncIteratorPrototype), {
    next,
    return: finish,
    /** @param {unknown} error */
    throw(error) {
      if (!(error instanceof Error)) throw invalidType('EventEmitter.AsyncIterator', 'an instance of Error', error);
      fail(error);
    },
  });
}

/** @type {(emitter: any, type: string | symbol, options?: object) => AsyncIterableIterator<any[]>} */
function on(emitter, type, options = {}) {
  return iterate(emitter, type, options, false);
}

/** @type {(signal: any, listener: () => void) => object} */
function addAbortListener(signal, listener) {
  validateSignal(signal ?? null, 'signal');
  validateFunction(listener, 'listener');
  if (signal.aborted) native.enqueueJob(listener);
  else signal.addEventListener('abort', listener, { once: true, [INSISTENT]: true });
  return { [Reflect.get(Symbol, 'dispose')]: () => signal.removeEventListener('abort', listener) };
}

module.exports = { addAbortListener, iterate, on, once, takers };
