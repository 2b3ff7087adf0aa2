// Makes work that is done at once look asynchronous: its outcome arrives in a later I/O phase.
'use strict';

const { validateFunction } = require('../core/errors');
const { queueCompletion } = require('../core/loop');

const BAD_ARGUMENT = /^ERR_(INVALID_|OUT_OF_RANGE|FS_INVALID_)/;

/** @type {(turns: number, callback: Function, args: unknown[]) => void} */
function after(turns, callback, args) {
  if (turns > 1) queueCompletion(after, turns - 1, callback, args);
  else queueCompletion(callback, ...args);
}

/**
 * Calls back with an error, or with null and the results. As in Node, a bad argument is thrown instead.
 * @param {any} callback
 * @param {() => unknown[]} work
 * @param {number} [turns] how many turns of the loop Node's own would take
 */
function deliver(callback, work, turns = 1) {
  validateFunction(callback, 'cb');
  let outcome;
  try {
    outcome = [null, ...work()];
  } catch (/** @type {any} */ error) {
    if (BAD_ARGUMENT.test(error?.code)) throw error;
    outcome = [error];
  }
  after(turns, callback, outcome);
}

/** @type {<T>(work: () => T, turns?: number) => Promise<T>} */
function promised(work, turns = 1) {
  return new Promise((resolve, reject) => {
    try {
      after(turns, resolve, [work()]);
    } catch (error) {
      after(1, reject, [error]);
    }
  });
}

module.exports = { deliver, promised };
