// The `dgram` builtin: sockets that can be made but not bound.
'use strict';

const { oldClass } = require('../core/classes');
const { nodeError } = require('../core/errors');
const { lacking } = require('../core/hints');
const { nextTick } = require('../core/ticks');
const EventEmitter = /** @type {any} */ (require('../events'));

const NEED_NETWORK = `addMembership address bind connect disconnect dropMembership remoteAddress send sendto setBroadcast
  setMulticastInterface setMulticastLoopback setMulticastTTL setRecvBufferSize setSendBufferSize setTTL`.split(/\s+/);

const Socket = oldClass('Socket', EventEmitter, function (options, listener) {
  EventEmitter.call(this);
  this.type = options?.type ?? options;
  if (!/^udp[46]$/.test(this.type)) throw nodeError(TypeError, 'ERR_SOCKET_BAD_TYPE', 'Bad socket type specified. Valid types are: udp4, udp6');
  if (typeof listener === 'function') this.on('message', listener);
}, {
  ...Object.fromEntries(NEED_NETWORK.map((name) => [name, () => { throw lacking('network', `dgram.Socket.${name}`); }])),
  close(callback) {
    if (typeof callback === 'function') this.once('close', callback);
    nextTick(() => this.emit('close'));
    return this;
  },
  ref() { return this; },
  unref() { return this; },
});

module.exports = { Socket, createSocket: (/** @type {unknown[]} */ ...args) => new Socket(...args) };
