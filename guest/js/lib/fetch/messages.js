// Request and Response.
'use strict';

const { URL } = require('../url/url');
const { AbortSignal } = require('../web/abort');
const { defineInterface } = require('../web/interface');
const { defineReaders, extractBody } = require('./body');
const { Headers, TOKEN, copyHeaders, freeze, needArguments, toByteString } = require('./headers');

const REDIRECTS = [301, 302, 303, 307, 308];
const BODILESS = [101, 204, 205, 304];

/** The settings that have a few values, of which the first is the default. */
const CHOICES = {
  referrerPolicy: ['', 'no-referrer', 'no-referrer-when-downgrade', 'same-origin', 'origin', 'strict-origin', 'origin-when-cross-origin',
    'strict-origin-when-cross-origin', 'unsafe-url'],
  mode: ['cors', 'same-origin', 'no-cors'],
  credentials: ['same-origin', 'omit', 'include'],
  cache: ['default', 'no-store', 'reload', 'no-cache', 'force-cache', 'only-if-cached'],
  redirect: ['follow', 'manual', 'error'],
  duplex: ['half'],
};
const REQUEST_FIELDS = ['method', 'url', 'headers', 'destination', 'referrer', 'referrerPolicy', 'mode', 'credentials', 'cache', 'redirect',
  'integrity', 'keepalive', 'isReloadNavigation', 'isHistoryNavigation', 'signal'];
const NEW_REQUEST = {
  ...Object.fromEntries(Object.entries(CHOICES).map(([name, values]) => [name, values[0]])),
  method: 'GET', destination: '', referrer: 'about:client', integrity: '', keepalive: false, isReloadNavigation: false, isHistoryNavigation: false,
  body: null,
};
const NEW_RESPONSE = { type: 'default', url: '', redirected: false, status: 200, statusText: '', body: null };

/** @type {WeakMap<object, any>} */
const states = new WeakMap();

/** @param {object} message */
function stateOf(message) {
  const state = states.get(message);
  if (!state) throw new TypeError('Illegal invocation');
  return state;
}

/** @type {(Type: Function, state: object) => any} */
function create(Type, state) {
  const message = Object.create(Type.prototype);
  states.set(message, state);
  return message;
}

/** @param {unknown} text */
function parseURL(text) {
  try {
    return new URL(`${text}`);
  } catch (cause) {
    throw new TypeError(`Failed to parse URL from ${text}`, { cause });
  }
}

/** @type {(init: any, owner: string) => any} */
function dictionary(init, owner) {
  if (init === undefined || init === null || Object(init) === init) return init ?? {};
  throw new TypeError(`${owner}: Expected ${init} to be one of: Null, Undefined, Object.`);
}

/** @type {(state: any, given: unknown, type?: string) => void} */
function setBody(state, given, type) {
  const [body, own] = extractBody(given);
  state.body = body;
  if ((type || own) && !state.headers.has('content-type')) state.headers.append('content-type', type || own);
}

/** @param {unknown} given */
function checkedMethod(given) {
  const method = toByteString(given);
  if (!TOKEN.test(method)) throw new TypeError(`'${method}' is not a valid HTTP method.`);
  if (/^(CONNECT|TRACE|TRACK)$/i.test(method)) throw new TypeError(`'${method}' HTTP method is unsupported.`);
  return /^(DELETE|GET|HEAD|OPTIONS|POST|PUT)$/i.test(method) ? method.toUpperCase() : method;
}

class Request {
  /**
   * @param {any} input
   * @param {any} [options]
   */
  constructor(input, options = undefined) {
    needArguments(arguments.length, 1, 'Request constructor');
    const init = dictionary(options, 'Request constructor');
    const state = { ...input instanceof Request ? stateOf(input) : NEW_REQUEST };
    if (!(input instanceof Request)) {
      const url = parseURL(input);
      if (url.username || url.password) throw new TypeError(`Request cannot be constructed from a URL that includes credentials: ${input}`);
      state.url = url.href;
    }
    for (const [name, values] of Object.entries(CHOICES)) {
      if (init[name] !== undefined) state[name] = `${init[name]}`;
      if (!values.includes(state[name])) throw new TypeError(`Request constructor: ${state[name]} is not an accepted type. Expected one of ${values.join(', ')}.`);
    }
    if (init.method !== undefined) state.method = checkedMethod(init.method);
    if (init.referrer !== undefined) state.referrer = init.referrer === '' ? '' : parseURL(init.referrer).href;
    if (init.integrity !== undefined) state.integrity = `${init.integrity}`;
    if (init.keepalive !== undefined) state.keepalive = Boolean(init.keepalive);
    const signal = init.signal === undefined ? state.signal : init.signal;
    if (signal && !(signal instanceof AbortSignal)) throw new TypeError("Failed to construct 'Request': member signal is not of type AbortSignal.");
    state.signal = AbortSignal.any(signal ? [signal] : []);
    state.headers = new Headers(init.headers === undefined ? state.headers : init.headers);

    const given = init.body ?? null;
    if ((given !== null || state.body) && /^(GET|HEAD)$/.test(state.method)) throw new TypeError('Request with GET/HEAD method cannot have body.');
    if (given !== null) {
      setBody(state, given);
      if (!state.body.bytes && init.duplex === undefined) throw new TypeError('RequestInit: duplex option is required when sending a body.');
    } else if (state.body) {
      if (state.body.unusable) throw new TypeError('Cannot construct a Request with a Request object that has already been used.');
      state.body = state.body.move();
    }
    states.set(this, state);
  }

  clone() {
    const state = copyOf(this, 'unusable');
    return create(Request, { ...state, signal: AbortSignal.any([state.signal]) });
  }
}

/** @type {(message: object, complaint: string) => any} */
function copyOf(message, complaint) {
  const state = stateOf(message);
  if (state.body?.unusable) throw new TypeError(complaint);
  return { ...state, headers: copyHeaders(state.headers), body: state.body?.clone() ?? null };
}

/** @type {(body: unknown, options: unknown, type?: string) => object} */
function responseState(body, options, type) {
  const init = dictionary(options, 'Response constructor');
  const status = init.status === undefined ? 200 : init.status & 0xffff;
  if (status < 200 || status > 599) throw new RangeError('init["status"] must be in the range of 200 to 599, inclusive.');
  const statusText = init.statusText === undefined ? '' : toByteString(init.statusText);
  if (/[^\t\x20-\x7e\x80-\xff]/.test(statusText)) throw new TypeError('Invalid statusText');
  const state = { ...NEW_RESPONSE, status, statusText, headers: new Headers(init.headers) };
  if (body === null) return state;
  if (BODILESS.includes(status)) throw new TypeError(`Response constructor: Invalid response status code ${status}`);
  setBody(state, body, type);
  return state;
}

/** @type {(state: object) => any} */
const newResponse = (state) => create(Response, { ...NEW_RESPONSE, ...state });

class Response {
  /**
   * @param {unknown} [body]
   * @param {unknown} [init]
   */
  constructor(body = null, init = undefined) {
    states.set(this, responseState(body, init));
  }

  static error() { return newResponse({ type: 'error', status: 0, headers: freeze(new Headers()) }); }

  /**
   * @param {unknown} data
   * @param {unknown} [init]
   */
  static json(data, init = undefined) {
    needArguments(arguments.length, 1, 'Response.json');
    const text = JSON.stringify(data);
    if (text === undefined) throw new TypeError('Value is not JSON serializable');
    return newResponse(responseState(text, init, 'application/json'));
  }

  /** @param {unknown} url */
  static redirect(url, status = 302) {
    needArguments(arguments.length, 1, 'Response.redirect');
    const location = parseURL(url).href;
    if (!REDIRECTS.includes(Number(status))) throw new RangeError(`Invalid status code ${status}`);
    return newResponse({ status: Number(status), headers: freeze(new Headers({ location })) });
  }

  get ok() { return stateOf(this).status >= 200 && stateOf(this).status < 300; }
  clone() { return newResponse(copyOf(this, 'Response.clone: Body has already been consumed.')); }
}

/** @type {(Type: Function, fields: string[], shown: string[]) => void} */
function defineMessage(Type, fields, shown) {
  /** @type {(name: string, read: (state: any) => unknown) => void} */
  const define = (name, read) => {
    Object.defineProperty(Type.prototype, name, { get() { return read(stateOf(this)); }, configurable: true });
  };
  for (const name of fields) define(name, (state) => state[name]);
  define('body', (state) => state.body?.stream ?? null);
  define('bodyUsed', (state) => state.body?.used ?? false);
  defineReaders(Type, stateOf);
  defineInterface(Type, shown);
}

defineMessage(Request, [...REQUEST_FIELDS, 'duplex'], REQUEST_FIELDS);
defineMessage(Response, ['type', 'url', 'redirected', 'status', 'statusText', 'headers'],
  ['status', 'statusText', 'headers', 'body', 'bodyUsed', 'ok', 'redirected', 'type', 'url']);

module.exports = { BODILESS, REDIRECTS, Request, Response, newResponse, stateOf };
