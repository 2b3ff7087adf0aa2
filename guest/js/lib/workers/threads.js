// The `worker_threads` builtin: the main thread, and channels within it.
'use strict';

const { markAsUntransferable } = require('../web/clone');
const { BroadcastChannel, MessageChannel, MessagePort, receiveMessageOnPort } = require('../web/messages');

const environment = new Map();

/** @type {(key: unknown, value?: unknown) => void} */
function setEnvironmentData(key, value) {
  if (value === undefined) environment.delete(key);
  else environment.set(key, value);
}

module.exports = {
  BroadcastChannel, MessageChannel, MessagePort, markAsUntransferable, receiveMessageOnPort, setEnvironmentData,
  SHARE_ENV: Symbol.for('nodejs.worker_threads.SHARE_ENV'),
  getEnvironmentData: (/** @type {unknown} */ key) => environment.get(key),
  resourceLimits: {},
};
