// The `https` builtin.
'use strict';

const { oldClass } = require('../core/classes');
const { lacking } = require('../core/hints');
const { clientFunctions } = require('./client');
const http = require('./http');

const Agent = oldClass('Agent', http.Agent, function (options) {
  http.Agent.call(this, options);
  Object.assign(this, { defaultPort: 443, protocol: 'https:', maxCachedSessions: options?.maxCachedSessions ?? 100 });
});

const Server = oldClass('Server', http.Server, http.Server, {
  listen() { throw lacking('network', 'https.Server.listen'); },
});

module.exports = {
  ...clientFunctions(/** @returns {unknown} */ () => module.exports.globalAgent),
  Agent, Server,
  createServer: (/** @type {unknown[]} */ ...args) => new Server(...args),
  globalAgent: new Agent({ keepAlive: true, scheduling: 'lifo', timeout: 5000 }),
};
