// What Node shares with browsers.
'use strict';

/** @type {Record<string, () => unknown>} */
const builtins = {
  punycode: () => require('ijfw:packages').punycode(),
  querystring: () => require('../url/querystring'),
  url: () => require('../url/index'),
};

/** @type {Record<string, () => unknown>} */
const globals = {
  AbortController: () => require('../web/abort').AbortController,
  AbortSignal: () => require('../web/abort').AbortSignal,
  Blob: () => require('../web/blob').Blob,
  File: () => require('../web/blob').File,
  structuredClone: () => require('../web/clone').structuredClone,
  CustomEvent: () => require('../web/events').CustomEvent,
  Event: () => require('../web/events').Event,
  EventTarget: () => require('../web/events').EventTarget,
  DOMException: () => require('../web/exception').DOMException,
  TextDecoder: () => require('../web/encoding').TextDecoder,
  TextEncoder: () => require('../web/encoding').TextEncoder,
  atob: () => require('../web/encoding').atob,
  btoa: () => require('../web/encoding').btoa,
  URL: () => require('../url/url').URL,
  URLSearchParams: () => require('../url/params').URLSearchParams,
};

module.exports = { builtins, globals };
