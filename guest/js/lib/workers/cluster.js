// The `cluster` builtin: a primary that can start no worker.
'use strict';

const { nextTick } = require('../core/ticks');
const EventEmitter = /** @type {any} */ (require('../events'));
const process = require('../process/index');

const cluster = new EventEmitter();

/** @param {object} [options] */
function setupPrimary(options) {
  const usual = { args: process.argv.slice(2), exec: process.argv[1], execArgv: process.execArgv, silent: false };
  cluster.settings = { ...usual, ...cluster.settings, ...options };
  nextTick(() => cluster.emit('setup', cluster.settings));
}

/** @param {Function} [callback] */
function disconnect(callback) {
  if (callback) nextTick(callback);
}

module.exports = Object.assign(cluster, { settings: {}, workers: {}, disconnect, setupMaster: setupPrimary, setupPrimary });
