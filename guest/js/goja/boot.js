// Sets up the globals, and gives the host the steps of a run. What most scripts
// never need is required on first use, because every run parses it anew.
'use strict';

const host = require('ijfw:goja');
const { createConsole } = require('../lib/console/core');
const { define, restrict } = require('./restrict');

const { apply } = Reflect;
const { then } = Promise.prototype;
const settled = Promise.resolve();

/** @type {typeof import('../lib/core/schedule') | undefined} */
let timers;

function* loop() {
  for (let first = true; timers?.hasTimers(); first = false) {
    yield* timers.dueTimers(first);
    timers.waitForTimer();
    yield* timers.dueImmediates();
  }
}
const tasks = loop();

/** @param {unknown} error */
function fail(error) {
  const { describe, missingGlobal } = require('./uncaught');
  host.fail(describe(error), missingGlobal(error));
}

/**
 * Ends the run at once if the callback throws, so that no pending promise job runs.
 * @param {Function} callback
 * @param {unknown[]} [args]
 * @param {unknown} [self]
 */
function guarded(callback, args = [], self = undefined) {
  try {
    apply(callback, self, args);
  } catch (error) {
    fail(error);
  }
}

/** @param {unknown} callback */
function checkCallback(callback) {
  if (typeof callback === 'function') return;
  throw Object.assign(new TypeError('The "callback" argument must be of type function'), { code: 'ERR_INVALID_ARG_TYPE' });
}

/** @param {unknown} callback */
function timersFor(callback) {
  checkCallback(callback);
  timers ??= require('../lib/core/schedule');
  return timers;
}

const inspecting = () => require('../lib/console/inspect');

const console = createConsole({
  stdout: (text) => host.write(1, text),
  stderr: (text) => host.write(2, text),
  now: host.now,
  formatter: {
    format: (...args) => inspecting().format(...args),
    inspect: (value, options) => inspecting().inspect(value, options),
    getStringWidth: (text) => inspecting().getStringWidth(text),
    previewEntries: (value) => (host.classOf(value)?.endsWith(' Iterator') ? require('./native').previewEntries(value) : undefined),
  },
});
Object.defineProperty(console, Symbol.toStringTag, { value: 'console', configurable: true });

restrict();
define(globalThis, {
  console,
  /** @type {(callback: Function, delay?: unknown, ...args: unknown[]) => object} */
  setTimeout: (callback, delay, ...args) => timersFor(callback).addTimeout(callback, delay, args, false),
  /** @type {(callback: Function, delay?: unknown, ...args: unknown[]) => object} */
  setInterval: (callback, delay, ...args) => timersFor(callback).addTimeout(callback, delay, args, true),
  /** @type {(callback: Function, ...args: unknown[]) => object} */
  setImmediate: (callback, ...args) => timersFor(callback).addImmediate(callback, args),
  clearTimeout: (/** @type {unknown} */ timer) => timers?.clearTimeout(timer),
  clearInterval: (/** @type {unknown} */ timer) => timers?.clearTimeout(timer),
  clearImmediate: (/** @type {unknown} */ immediate) => timers?.clearImmediate(immediate),
  /** @param {Function} callback */
  queueMicrotask(callback) {
    checkCallback(callback);
    apply(then, settled, [() => guarded(callback)]);
  },
});
define(Error, {
  /** @type {(target: object, above?: Function) => void} */
  captureStackTrace: (target, above) => require('./stack').capture(target, above),
});

// goja runs promise jobs only when it returns to the host, so the host drives the loop.
module.exports = {
  fail,
  start: () => guarded(host.runScript),
  /** Waits for the next timer or immediate and runs it. False means that none is left. */
  step() {
    const task = tasks.next().value;
    if (task) guarded(task.callback, task.args, task.self);
    return task !== undefined;
  },
};
