// Ends a call where a run would end the process: on process.exit, or an error that nothing handles.
'use strict';

const native = require('ijfw:native');
const { dropPending } = require('../core/loop');
const { abandonCalls } = require('../host/index');

/** What reaches outside the interpreter. */
const EFFECTS = `call callText chdir chmod close fchmod ftruncate futimes link lutimes mkdir open read rename rmdir
  sleep symlink unlink utimes write`.split(/\s+/);

const { runJobs } = native;
const ignore = () => {};

/** The exit code, from the moment that the call is stopped. @type {number | undefined} */
let stopped;
/** Undoes what `stop` did to the natives. */
let restore = ignore;

/**
 * Runs a task, and returns what it throws: a promise takes even what no `catch` can.
 * @param {() => void} task
 * @returns {unknown}
 */
function thrownBy(task) {
  const promise = new Promise(task);
  const [state, error] = native.promiseDetails(promise);
  if (state !== 0) promise.catch(ignore);
  return error;
}

/** The error with which QuickJS interrupts a script. It passes every `catch` and `finally`. @type {unknown} */
let interruption;

/** @returns {never} */
function interrupt() {
  throw interruption;
}

/**
 * An async function turns the interruption into a rejection, and microtasks cannot be taken off their queue.
 * So some of the script may still run, and whatever it tries to do outside interrupts it again.
 * @param {number} code
 */
function stop(code) {
  if (stopped === undefined) {
    stopped = code;
    const natives = /** @type {Record<string, unknown>} */ (native);
    const saved = Object.fromEntries(EFFECTS.map((name) => [name, natives[name]]));
    for (const name of EFFECTS) natives[name] = interrupt;
    restore = () => Object.assign(native, saved);
  }
  interrupt();
}

function install() {
  native.runWithin(0, () => {
    interruption = thrownBy(() => {
      for (;;);
    });
  });
  Object.assign(native, {
    exit: stop,
    runJobs() {
      runJobs();
      if (stopped !== undefined) interrupt();
    },
  });
}

/**
 * Runs a call, and leaves nothing pending for the next.
 * @param {() => void} call
 * @returns {number | undefined} the exit code, if it was stopped
 */
function runStoppable(call) {
  const error = thrownBy(call);
  const code = stopped;
  if (code !== undefined) {
    abandonCalls();
    // Each pass ends at a microtask that throws.
    while (thrownBy(runJobs) !== undefined);
    restore();
    stopped = undefined;
  } else if (error !== undefined) throw error;
  dropPending();
  return code;
}

module.exports = { install, runStoppable };
