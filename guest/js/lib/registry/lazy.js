// What few scripts use. It is not in the image, and loads when it is first asked for.
'use strict';

/** @type {Record<string, () => unknown>} */
const builtins = {
  '_http_agent': () => require('../network/http'),
  '_http_client': () => require('../registry').requireBuiltin('http'),
  '_http_common': () => require('../network/messages').common,
  '_http_incoming': () => require('../network/http'),
  '_http_outgoing': () => require('../network/http'),
  '_http_server': () => require('../registry').requireBuiltin('http'),
  '_tls_common': () => require('../registry').requireBuiltin('tls'),
  '_tls_wrap': () => require('../registry').requireBuiltin('tls'),
  'cluster': () => require('../workers/cluster'),
  'dgram': () => require('../network/dgram'),
  'diagnostics_channel': () => require('../diagnostics/channel'),
  'dns': () => require('../network/dns').dns,
  'dns/promises': () => require('../network/dns').promises,
  'domain': () => require('../diagnostics/domain'),
  'http': () => require('../network/http'),
  'http2': () => require('../network/http2'),
  'https': () => require('../network/https'),
  'inspector': () => require('../diagnostics/tools').inspector(),
  'inspector/promises': () => require('../diagnostics/tools').inspector(),
  'net': () => require('../network/net'),
  'node:sea': () => require('../diagnostics/tools').sea,
  'node:test': () => require('../test/index'),
  'node:test/reporters': () => require('../test/reporters'),
  'repl': () => require('../diagnostics/tools').repl,
  'tls': () => require('../network/tls'),
  'trace_events': () => require('../diagnostics/tools').traceEvents,
  'v8': () => require('../v8/index'),
  'worker_threads': () => require('../workers/threads'),
};

/** @type {Record<string, () => unknown>} */
const globals = {
  BroadcastChannel: () => require('../web/messages').BroadcastChannel,
  FormData: () => require('../fetch/form-data').FormData,
  Headers: () => require('../fetch/headers').Headers,
  MessageChannel: () => require('../web/messages').MessageChannel,
  MessageEvent: () => require('../web/messages').MessageEvent,
  MessagePort: () => require('../web/messages').MessagePort,
  Request: () => require('../fetch/messages').Request,
  Response: () => require('../fetch/messages').Response,
  fetch: () => require('../fetch/index').fetch,
};

module.exports = { builtins, globals };
