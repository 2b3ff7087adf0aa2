// How a run ends: normally, by process.exit, or on an error that nothing handles.
'use strict';

const native = require('ijfw:native');
const { inspect } = require('../console/inspect');
const { invalidType, nodeError, validateInteger } = require('../core/errors');
const { reportFailure } = require('../core/hints');
const { describe } = require('../data/index');
const { describeUncaught } = require('../modules/report');
const process = require('./object');

const EXIT_HANDLER_FAILED = 7;
const EXIT_UNSETTLED_AWAIT = 13;

/**
 * `awaiting` holds while the main ES module has not finished. `capture` replaces the listeners for uncaught errors.
 * `session` means that only a call ends, and the process goes on. `domains` says whether one took an error.
 */
const ending = {
  awaiting: false, session: false, capture: /** @type {Function | null} */ (null), domains: /** @type {Function | null} */ (null),
};

/** @type {number | string | undefined} */
let exitCode;

Object.defineProperty(process, 'exitCode', {
  enumerable: true,
  get: () => exitCode,
  set(code) {
    if (typeof code === 'number') validateInteger(code, 'code');
    else if (code !== undefined && code !== null && !(typeof code === 'string' && code !== '' && Number.isInteger(Number(code)))) {
      throw invalidType('code', 'of type number', code);
    }
    exitCode = code ?? undefined;
  },
});

function emitExit() {
  if (process._exiting || ending.session) return;
  process._exiting = true;
  const code = Number(exitCode ?? 0);
  if (ending.awaiting) exitCode ??= EXIT_UNSETTLED_AWAIT;
  process.emit('exit', code);
}

/** @returns {number} the exit code, once the `exit` listeners have run */
function finish() {
  try {
    emitExit();
  } catch (error) {
    onUncaught(error, 'uncaughtException');
  }
  return Number(exitCode ?? 0) & 0xff;
}

/** @param {number | string} [code] */
function exit(code) {
  if (code !== undefined) process.exitCode = code;
  ending.awaiting = false;
  native.exit(finish());
}

/** @param {unknown} error that ends the script */
function report(error) {
  const text = describeUncaught(error);
  native.write(2, text);
  describe(error, text);
}

/**
 * Returns only if the script listens for `uncaughtException`.
 * @param {unknown} error
 * @param {'uncaughtException' | 'unhandledRejection'} origin
 */
function onUncaught(error, origin) {
  try {
    process.emit('uncaughtExceptionMonitor', error, origin);
    if (ending.domains?.(error)) return;
    if (ending.capture) {
      ending.capture(error);
      return;
    }
    if (process.emit('uncaughtException', error, origin)) return;
  } catch (second) {
    report(second);
    native.exit(EXIT_HANDLER_FAILED);
  }
  exitCode = 1;
  reportFailure(error);
  try {
    emitExit();
  } catch {
    // The first error is the one to report.
  }
  report(error);
  native.exit(Number(exitCode ?? 1) & 0xff);
}

/**
 * @param {unknown} reason
 * @param {Promise<unknown>} promise
 */
function onUnhandledRejection(reason, promise) {
  if (process.emit('unhandledRejection', reason, promise)) return;
  if (typeof reason === 'object' && reason !== null && Object.hasOwn(reason, 'stack')) {
    onUncaught(reason, 'unhandledRejection');
    return;
  }
  const shown = typeof reason === 'string' ? reason : inspect(reason);
  const message = 'This error originated either by throwing inside of an async function without a catch block, ' +
    `or by rejecting a promise which was not handled with .catch(). The promise rejected with the reason "${shown}".`;
  const error = nodeError(Error, 'ERR_UNHANDLED_REJECTION', message);
  error.name = 'UnhandledPromiseRejection';
  error.stack = `${error.name}: ${message}`;
  onUncaught(error, 'unhandledRejection');
}

module.exports = { EXIT_UNSETTLED_AWAIT, ending, exit, finish, onUncaught, onUnhandledRejection };
