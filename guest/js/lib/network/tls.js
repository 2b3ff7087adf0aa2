// The `tls` builtin: its classes and defaults. No handshake is made here.
'use strict';

const node = require('../absent/node20');
const { oldClass } = require('../core/classes');
const { lacking } = require('../core/hints');
const net = require('./net');

const TLSSocket = oldClass('TLSSocket', net.Socket, function (socket) {
  if (socket) throw lacking('network', 'tls.TLSSocket');
  net.Socket.call(this);
  Object.assign(this, { encrypted: true, authorized: false, authorizationError: null });
});

const Server = oldClass('Server', net.Server, function (...args) {
  net.Server.call(this);
  const listener = args.find((argument) => typeof argument === 'function');
  if (listener) this.on('secureConnection', listener);
});

/** Nothing reads its certificates, since nothing connects. */
const SecureContext = oldClass('SecureContext', Object, function () {
  this.context = {};
});

module.exports = {
  SecureContext, Server, TLSSocket,
  createSecureContext: () => new SecureContext(),
  createServer: (/** @type {unknown[]} */ ...args) => new Server(...args),
  getCiphers: () => node.lists.tlsCiphers.split(' '),
  // The guest trusts no authority of its own.
  rootCertificates: Object.freeze([]),
};
