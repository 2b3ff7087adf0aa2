// What follows every task: nextTick callbacks, microtasks, then unhandled rejections.
'use strict';

const native = require('ijfw:native');
const { onUncaught, onUnhandledRejection } = require('../process/exit');
const process = require('../process/object');
const { validateFunction } = require('./errors');

/** @type {[Function, unknown[]][]} */
let ticks = [];
/** @type {Map<Promise<unknown>, [report: Function, reason: unknown]>} */
const rejections = new Map();
/** Promises that were reported as unhandled. */
const reported = new WeakSet();

native.hooks.rejection = (promise, reason, handled) => {
  if (!handled) rejections.set(promise, [carry(onUnhandledRejection), reason]);
  else if (!rejections.delete(promise) && reported.delete(promise)) nextTick(() => process.emit('rejectionHandled', promise));
};

/**
 * Makes a callback of the event loop's run in the async context of this moment. `guarded` ends that
 * context, so that it still holds while an uncaught error is handled.
 * @type {(callback: Function) => Function}
 */
function carry(callback) {
  const context = native.getAsyncContext();
  if (context === undefined) return callback;
  return /** @type {(this: unknown, ...args: unknown[]) => unknown} */ (function (...args) {
    native.setAsyncContext(context);
    return Reflect.apply(callback, this, args);
  });
}

/**
 * @param {Function} callback
 * @param {unknown[]} args
 */
function nextTick(callback, ...args) {
  validateFunction(callback, 'callback');
  ticks.push([carry(callback), args]);
}

/** @param {() => void} callback */
function queueMicrotask(callback) {
  validateFunction(callback, 'callback');
  native.enqueueJob(() => guarded(callback));
}

/**
 * @param {Function} callback
 * @param {unknown[]} [args]
 * @param {unknown} [self]
 */
function guarded(callback, args = [], self = undefined) {
  try {
    Reflect.apply(callback, self, args);
  } catch (error) {
    onUncaught(error, 'uncaughtException');
  }
  native.setAsyncContext(undefined);
}

function drain() {
  do {
    while (ticks.length > 0) {
      const batch = ticks;
      ticks = [];
      for (const [callback, args] of batch) guarded(callback, args);
    }
    guarded(native.runJobs);
  } while (ticks.length > 0);
}

/**
 * Calls the script from the event loop. What the callback throws is an uncaught exception.
 * @param {Function} callback
 * @param {unknown[]} [args]
 * @param {unknown} [self]
 */
function runTask(callback, args, self) {
  guarded(callback, args, self);
  drain();
  while (rejections.size > 0) {
    for (const [promise, [report, reason]] of [...rejections]) {
      if (!rejections.delete(promise)) continue;
      reported.add(promise);
      guarded(report, [reason, promise]);
    }
    drain();
  }
}

function dropTicks() {
  ticks = [];
  rejections.clear();
}

module.exports = { carry, dropTicks, nextTick, queueMicrotask, runTask };
