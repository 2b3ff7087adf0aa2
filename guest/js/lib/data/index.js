// Data in and out: the caller's variables, the last expression as JSON, and an uncaught error.
'use strict';

const native = require('ijfw:native');
const { decode, encode } = require('../host/json');

/** Whether the caller asks for the value of the last expression. */
const asked = { value: false };

/** Sets the variables of this run or call. */
function receive() {
  const data = native.callText('run.data');
  asked.value = data.startsWith('=');
  const inputs = asked.value ? data.slice(1) : data;
  if (inputs === '') return;
  for (const [name, value] of Object.entries(decode(inputs))) {
    Object.defineProperty(globalThis, name, { value, writable: true, enumerable: true, configurable: true });
  }
}

/** @param {unknown} value of the last expression, which is null to the caller if undefined */
function give(value) {
  if (value === undefined) return;
  const subject = 'the last expression cannot be returned as JSON';
  const text = encode(value, subject);
  try {
    native.call('run.return', text);
  } catch (/** @type {any} */ error) {
    throw error?.name === 'Error' ? new TypeError(`${subject}: ${error.message}`) : error;
  }
}

/**
 * Tells the caller of the error that ended the script.
 * @param {any} error
 * @param {string} report what stderr shows for it
 */
function describe(error, report) {
  let type = error === null ? 'null' : typeof error;
  let message = report.replace(/^Uncaught |\n$/g, '');
  try {
    if (typeof error === 'string') message = error;
    else if (typeof error?.message === 'string') {
      // A subclass that sets no name of its own has its parent's.
      type = `${error.name === 'Error' || !error.name ? error.constructor?.name || 'Error' : error.name}`;
      ({ message } = error);
    }
  } catch {
    // A getter threw, so the report has to do.
  }
  native.call('run.exception', type, message, report);
}

module.exports = { asked, describe, give, receive };
