// The `net` builtin: addresses, and sockets and servers that can be made but not connected.
'use strict';

const { Duplex } = /** @type {any} */ (require('stream'));
const { oldClass } = require('../core/classes');
const { nodeError, validateBoolean, validateInteger } = require('../core/errors');
const { lacking } = require('../core/hints');
const { nextTick } = require('../core/ticks');
const EventEmitter = /** @type {any} */ (require('../events'));

const family = { automatic: true, timeout: 250 };

/** @this {unknown} */
function self() {
  return this;
}

const Socket = oldClass('Socket', Duplex, function (options) {
  if (options?.fd !== undefined || options?.handle) throw lacking('network', 'net.Socket');
  Duplex.call(this, { ...options, allowHalfOpen: Boolean(options?.allowHalfOpen) });
  Object.assign(this, { connecting: false, server: null });
}, {
  connect() { throw lacking('network', 'net.Socket.connect'); },
  address: () => ({}),
  setTimeout(timeout) { return Object.assign(this, { timeout }); },
  setKeepAlive: self,
  setNoDelay: self,
  ref: self,
  unref: self,
  destroySoon() { this.end(() => this.destroy()); },
  resetAndDestroy() { return this.destroy(closed()); },
  _read() {},
  _write(_chunk, _encoding, done) { done(closed()); },
  get pending() { return /** @type {any} */ (true); },
  get bytesRead() { return /** @type {any} */ (0); },
  get bytesWritten() { return /** @type {any} */ (0); },
});

const closed = () => nodeError(Error, 'ERR_SOCKET_CLOSED', 'Socket is closed');

const Server = oldClass('Server', EventEmitter, function (...args) {
  EventEmitter.call(this);
  const listener = args.find((argument) => typeof argument === 'function');
  if (listener) this.on('connection', listener);
}, {
  listen() { throw lacking('network', 'net.Server.listen'); },
  address: () => null,
  close(callback) {
    if (typeof callback === 'function') this.once('close', () => callback(nodeError(Error, 'ERR_SERVER_NOT_RUNNING', 'Server is not running.')));
    nextTick(() => this.emit('close'));
    return this;
  },
  getConnections(callback) {
    nextTick(callback, null, 0);
    return this;
  },
  ref: self,
  unref: self,
  get listening() { return /** @type {any} */ (false); },
});

module.exports = {
  ...require('./addresses'),
  Server, Socket, Stream: Socket,
  createServer: (/** @type {unknown[]} */ ...args) => new Server(...args),
  getDefaultAutoSelectFamily: () => family.automatic,
  getDefaultAutoSelectFamilyAttemptTimeout: () => family.timeout,
  /** @param {boolean} value */
  setDefaultAutoSelectFamily(value) {
    validateBoolean(value, 'value');
    family.automatic = value;
  },
  /** @param {number} value */
  setDefaultAutoSelectFamilyAttemptTimeout(value) {
    validateInteger(value, 'value', 1, 2 ** 31 - 1);
    family.timeout = Math.max(value, 10);
  },
};
