// The functions of node:timers.
'use strict';

const { validateFunction } = require('./errors');
const { addImmediate, addTimeout, clearImmediate, clearTimeout } = require('./schedule');
const { carry } = require('./ticks');

/** @type {(callback: Function, delay?: unknown, ...args: unknown[]) => ReturnType<typeof addTimeout>} */
function setTimeout(callback, delay, ...args) {
  validateFunction(callback, 'callback');
  return addTimeout(carry(callback), delay, args, false);
}

/** @type {typeof setTimeout} */
function setInterval(callback, delay, ...args) {
  validateFunction(callback, 'callback');
  return addTimeout(carry(callback), delay, args, true);
}

/** @type {(callback: Function, ...args: unknown[]) => ReturnType<typeof addImmediate>} */
function setImmediate(callback, ...args) {
  validateFunction(callback, 'callback');
  return addImmediate(carry(callback), args);
}

module.exports = { api: { setTimeout, clearTimeout, setInterval, clearInterval: clearTimeout, setImmediate, clearImmediate } };
