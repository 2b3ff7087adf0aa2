// The event loop, with Node's phases: timers, I/O completions, immediates.
'use strict';

const { dropWatches, hasWatches, isWatching, runWatches } = require('./pipes');
const { dropTimers, dueImmediates, dueTimers, hasTimers, nextDue, waitForTimer } = require('./schedule');
const { carry, dropTicks, runTask } = require('./ticks');

/** @type {[Function, unknown[]][]} */
let completions = [];
/** @type {Function[]} */
const idlers = [];

/**
 * Calls back in the next I/O phase. This is how an operation that is really
 * synchronous reports its result as Node's asynchronous one would.
 * @param {Function} callback
 * @param {unknown[]} args
 */
function queueCompletion(callback, ...args) {
  completions.push([carry(callback), args]);
}

/** Calls back once nothing is left to do. Unlike `beforeExit`, that also happens in a session's call. @param {Function} callback */
function whenIdle(callback) {
  idlers.push(callback);
}

/** In a frame of its own, so that nothing holds their results afterwards. */
function runCompletions() {
  const batch = completions;
  completions = [];
  for (const [callback, args] of batch) runTask(callback, args);
}

function isAlive() {
  return completions.length > 0 || hasTimers() || hasWatches();
}

/**
 * Runs until nothing is left, then calls onIdle.
 * @param {() => void} onIdle
 * @returns {boolean} whether onIdle scheduled more work
 */
function runLoop(onIdle) {
  for (let first = true; isAlive(); first = false) {
    for (const task of dueTimers(first)) runTask(task.callback, task.args, task.self);
    if (isWatching()) runWatches(completions.length === 0 && isAlive() ? nextDue() : 0);
    else if (completions.length === 0) waitForTimer();
    runCompletions();
    for (const task of dueImmediates()) runTask(task.callback, task.args, task.self);
  }
  while (idlers.length > 0) runTask(/** @type {Function} */ (idlers.shift()));
  runTask(onIdle);
  return isAlive();
}

/** Forgets all that is waiting for its turn, except microtasks, which can only be run. */
function dropPending() {
  completions = [];
  dropTicks();
  dropTimers();
  dropWatches();
}

module.exports = { dropPending, queueCompletion, runLoop, whenIdle };
