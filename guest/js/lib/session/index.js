// A session: each call runs a cell in the one global scope, then the event loop, and shows the cell's value.
'use strict';

const native = require('ijfw:native');
const { inspect } = require('../console/inspect');
const { runLoop } = require('../core/loop');
const { runTask } = require('../core/ticks');
const { asked, give, receive } = require('../data/index');
const { installHost } = require('../host/index');
const { Module, locate, makeRequire } = require('../modules/commonjs');
const { builtinsAsGlobals } = require('../modules/main');
const { EXIT_UNSETTLED_AWAIT, ending, finish, onUncaught } = require('../process/exit');
const process = require('../process/index');
const { startProcess } = require('../process/start');
const { define, evaluate, globals } = require('./cell');
const { install, runStoppable } = require('./stop');

const { then } = Promise.prototype;
const ignore = () => {};

/** @typedef {{value: unknown, awaiting: boolean}} Call `awaiting` holds while the cell waits at an `await` of its own */
/** @type {Call | undefined} */
let current;
/** What `_` was last given. Once it holds anything else, it is the script's own variable. @type {unknown} */
let shown;

function open() {
  startProcess(process, '');
  ending.session = true;
  install();
  const module = locate(new Module('[eval]'), `${native.getcwd()}/[eval]`.replace('//', '/'));
  const names = { module, exports: module.exports, require: makeRequire(module), __filename: '[eval]', __dirname: '.', _: undefined };
  for (const [name, value] of Object.entries(names)) define(name, value);
  Object.setPrototypeOf(globals, builtinsAsGlobals);
}

/**
 * Calls back with a promise's result, unless a later call is what settles it.
 * @type {(promise: unknown, callback: (result: any) => void) => void}
 */
function whenSettled(promise, callback) {
  const call = current;
  then.call(promise, (result) => call === current && callback(result), (error) => {
    if (!call || call !== current) return;
    complete(call, undefined);
    onUncaught(error, 'unhandledRejection');
  });
}

/** @type {(call: Call, value: unknown) => void} */
function complete(call, value) {
  call.awaiting = false;
  call.value = value;
  if (native.classOf(value) === 'Promise') whenSettled(value, (result) => { call.value = result; });
}

/** @param {unknown} value */
function describe(value) {
  if (typeof value === 'number' && value !== 0) return `${value}`;
  try {
    return inspect(value);
  } catch (error) {
    native.call('run.warn', `the value could not be shown: inspecting it threw ${error instanceof Error ? error : typeof error}`);
    return `[${typeof value}]`;
  }
}

/** @param {Call} call */
function show({ value, awaiting }) {
  if (awaiting) {
    native.write(2, 'The call ended at an await that nothing is left to settle\n');
    process.exitCode ??= EXIT_UNSETTLED_AWAIT;
  } else if (value !== undefined) {
    if (globals._ === shown) globals._ = shown = value;
    native.call('run.value', describe(value));
    if (asked.value) give(value);
  }
}

/** @param {number} number */
function runCall(number) {
  /** @type {Call} */
  const call = current = { value: undefined, awaiting: false };
  runTask(() => {
    installHost();
    receive();
    const { result, wrapped } = evaluate(number, native.callText('run.source'));
    call.awaiting = wrapped;
    if (wrapped) whenSettled(result, (box) => complete(call, box?.[0]));
    else complete(call, result);
  });
  runLoop(ignore);
  runTask(show, [call]);
}

/**
 * @param {number} number the call's, or 0 to open the session
 * @returns {number} the exit code
 */
function run(number) {
  if (number === 0) open();
  const code = runStoppable(number === 0 ? () => runTask(ignore) : () => runCall(number)) ?? finish();
  current = process.exitCode = undefined;
  return code;
}

module.exports = { run };
