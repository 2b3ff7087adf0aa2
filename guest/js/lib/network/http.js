// The `http` builtin: agents, messages, requests, and servers that can be made but cannot listen.
'use strict';

const { oldClass } = require('../core/classes');
const { validateInteger } = require('../core/errors');
const { lacking } = require('../core/hints');
const EventEmitter = /** @type {any} */ (require('../events'));
const { ClientRequest, clientFunctions } = require('./client');
const { IncomingMessage, OutgoingMessage, ServerResponse, validateHeaderName, validateHeaderValue } = require('./messages');
const net = require('./net');

const Agent = oldClass('Agent', EventEmitter, function (given) {
  EventEmitter.call(this);
  const options = { __proto__: null, ...given, noDelay: given?.noDelay ?? true, path: null };
  Object.assign(this, {
    defaultPort: 80, protocol: 'http:', options,
    requests: { __proto__: null }, sockets: { __proto__: null }, freeSockets: { __proto__: null },
    keepAliveMsecs: options.keepAliveMsecs || 1000, keepAlive: options.keepAlive || false,
    maxSockets: options.maxSockets || Agent.defaultMaxSockets, maxFreeSockets: options.maxFreeSockets || 256,
    scheduling: options.scheduling || 'lifo', maxTotalSockets: options.maxTotalSockets ?? Infinity, totalSocketCount: 0,
  });
}, {
  getName({ host, port, localAddress, family, socketPath } = {}) {
    const name = `${host || 'localhost'}:${port || ''}:${localAddress || ''}${family === 4 || family === 6 ? `:${family}` : ''}`;
    return socketPath ? `${name}:${socketPath}` : name;
  },
  addRequest() { throw lacking('network', 'http.Agent.addRequest'); },
  createConnection() { throw lacking('network', 'http.Agent.createConnection'); },
  createSocket() { throw lacking('network', 'http.Agent.createSocket'); },
  destroy() {},
});
Agent.defaultMaxSockets = Infinity;

const Server = oldClass('Server', net.Server, function (...args) {
  net.Server.call(this);
  Object.assign(this, { requestTimeout: 300_000, headersTimeout: 60_000, keepAliveTimeout: 5000, timeout: 0, maxHeadersCount: null, maxRequestsPerSocket: 0 });
  const listener = args.find((argument) => typeof argument === 'function');
  if (listener) this.on('request', listener);
}, {
  listen() { throw lacking('network', 'http.Server.listen'); },
  setTimeout(timeout, callback) {
    if (callback) this.on('timeout', callback);
    return Object.assign(this, { timeout });
  },
  closeAllConnections() {},
  closeIdleConnections() {},
});

module.exports = {
  ...clientFunctions(/** @returns {unknown} */ () => module.exports.globalAgent),
  Agent, ClientRequest, IncomingMessage, OutgoingMessage, Server, ServerResponse, validateHeaderName, validateHeaderValue,
  createServer: (/** @type {unknown[]} */ ...args) => new Server(...args),
  globalAgent: new Agent({ keepAlive: true, scheduling: 'lifo', timeout: 5000 }),
  setMaxIdleHTTPParsers: (/** @type {number} */ max) => validateInteger(max, 'max', 1),
};
