// The `timers/promises` builtin.
'use strict';

const { invalidType } = require('./errors');
const { api: timers } = require('./timers');

/** @typedef {{signal?: AbortSignal, ref?: boolean}} Options */

/** @param {AbortSignal} signal */
function abortError(signal) {
  const error = new Error('The operation was aborted', { cause: signal.reason });
  Object.assign(error, { code: 'ABORT_ERR', name: 'AbortError' });
  Error.captureStackTrace(error);
  return error;
}

/** @type {(options: Options, delay?: unknown) => void} */
function validate(options, delay) {
  if (delay !== undefined && typeof delay !== 'number') throw invalidType('delay', 'of type number', delay);
  if (typeof options !== 'object' || options === null) throw invalidType('options', 'of type object', options);
  const { signal, ref = true } = options;
  if (signal !== undefined && !('aborted' in Object(signal))) throw invalidType('options.signal', 'an instance of AbortSignal', signal);
  if (typeof ref !== 'boolean') throw invalidType('options.ref', 'of type boolean', ref);
  if (signal?.aborted) throw abortError(signal);
}

/** @type {(start: (fire: () => void) => any, value: unknown, options: Options, delay?: unknown) => Promise<unknown>} */
function wait(start, value, options, delay) {
  return new Promise((resolve, reject) => {
    validate(options, delay);
    const { signal, ref = true } = options;
    const abort = () => {
      timer[Symbol.for('nodejs.dispose')]();
      reject(abortError(/** @type {AbortSignal} */ (signal)));
    };
    const timer = start(() => {
      signal?.removeEventListener('abort', abort);
      resolve(value);
    });
    if (!ref) timer.unref();
    signal?.addEventListener('abort', abort);
  });
}

/** @param {any} source the timers to build on, real or mock */
function promisedTimers(source) {
  /** @type {(delay?: number, value?: unknown, options?: Options) => Promise<unknown>} */
  const setTimeout = (delay, value, options = {}) => wait((fire) => source.setTimeout(fire, delay), value, options, delay);

  /** @type {(value?: unknown, options?: Options) => Promise<unknown>} */
  const setImmediate = (value, options = {}) => wait(source.setImmediate, value, options);

  /** @type {(delay?: number, value?: unknown, options?: Options) => AsyncGenerator<unknown>} */
  async function* setInterval(delay, value, options = {}) {
    validate(options, delay);
    const { signal, ref = true } = options;
    let due = 0;
    let wake = () => {};
    const timer = source.setInterval(() => {
      due++;
      wake();
    }, delay);
    const abort = () => {
      timer.close();
      wake();
    };
    if (!ref) timer.unref();
    signal?.addEventListener('abort', abort);
    try {
      while (!signal?.aborted) {
        if (due === 0) await new Promise((resolve) => { wake = () => resolve(undefined); });
        for (; due > 0; due--) yield value;
      }
      throw abortError(signal);
    } finally {
      timer.close();
      signal?.removeEventListener('abort', abort);
    }
  }

  const scheduler = {
    wait: (/** @type {number} */ delay, /** @type {Options} */ options) => setTimeout(delay, undefined, options),
    yield: () => setImmediate(),
  };

  return { setTimeout, setImmediate, setInterval, scheduler };
}

// A copy, so that what a script puts in `timers` does not change these.
const api = promisedTimers({ ...timers });

const PROMISIFIED = Symbol.for('nodejs.util.promisify.custom');
Object.defineProperty(timers.setTimeout, PROMISIFIED, { value: api.setTimeout });
Object.defineProperty(timers.setImmediate, PROMISIFIED, { value: api.setImmediate });
Object.assign(timers, { promises: api });

module.exports = { api, promisedTimers };
