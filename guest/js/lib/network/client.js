// The client of `http` and `https`. Its socket carries nothing but the one request to the host.
'use strict';

const { Buffer } = require('../buffer/index');
const { oldClass } = require('../core/classes');
const { nodeError, unsupported } = require('../core/errors');
const { lacking } = require('../core/hints');
const { nextTick } = require('../core/ticks');
const { api: timers } = require('../core/timers');
const { URL, urlToHttpOptions } = /** @type {any} */ (require('../url/index'));
const { acquire, checkTLSOptions, errorOf, hasHosts, noteWanted } = require('./connection');
const { IncomingMessage, OutgoingMessage, validateHeaderName } = require('./messages');
const { Socket } = require('./net');

/** The headers of which Node keeps only the first. */
const SINGLE = new Set(`age authorization content-length content-type etag expires from host if-modified-since if-unmodified-since
  last-modified location max-forwards proxy-authorization referer retry-after server user-agent`.split(/\s+/));
const USUALLY_BODILESS = /^(GET|HEAD|DELETE|OPTIONS|TRACE|CONNECT)$/;

/** Returns the options and the callback among `[url][, options][, callback]`. @type {(args: any[]) => any[]} */
function readArguments(args) {
  const callback = typeof args.at(-1) === 'function' ? args.at(-1) : undefined;
  const [first, second] = args.filter((argument) => typeof argument !== 'function');
  const url = typeof first === 'string' ? new URL(first) : first instanceof URL && first;
  return [url ? { ...urlToHttpOptions(url), ...second } : { ...first }, callback];
}

/** @type {(request: any, socket: any, head: import('./connection').Head) => any} */
function incoming(request, socket, head) {
  const response = Object.assign(new IncomingMessage(socket), {
    req: request, statusCode: head.status, statusMessage: head.message, rawHeaders: head.headers.flat(), upgrade: false,
    httpVersion: '1.1', httpVersionMajor: 1, httpVersionMinor: 1, headersDistinct: { __proto__: null },
  });
  for (const [name, value] of head.headers) (response.headersDistinct[name.toLowerCase()] ??= []).push(value);
  for (const [name, values] of Object.entries(response.headersDistinct)) {
    response.headers[name] = name === 'set-cookie' ? [...values] : SINGLE.has(name) ? values[0] : values.join(name === 'cookie' ? '; ' : ', ');
  }
  return response;
}

/** Gives a request its socket, and sees the exchange through. @type {(request: any, origin: import('./connection').Origin) => void} */
function start(request, origin) {
  /** @type {any} */
  let connection;
  /** @type {any} */
  let timer;
  /** @type {(() => void) | undefined} */
  let wantsMore;
  const socket = Object.assign(new Socket({ allowHalfOpen: true }), { connecting: true }, origin.secure && { encrypted: true, authorized: true });
  const connected = (async () => {
    await new Promise((resolve) => nextTick(resolve));
    if (socket.destroyed) throw errorOf('socket hang up');
    request.emit('socket', socket);
    const check = () => { if (socket.destroyed) throw errorOf('socket hang up'); };
    connection = await acquire(origin, check);
    check();
    await connection.establish(origin);
    socket.connecting = false;
    for (const event of origin.secure ? ['connect', 'secureConnect'] : ['connect']) socket.emit(event);
  })();

  Object.assign(socket, {
    /** @type {(delay: number, callback?: Function) => unknown} */
    setTimeout(delay, callback) {
      timers.clearTimeout(timer);
      timer = delay > 0 && !socket.destroyed ? timers.setTimeout(() => socket.emit('timeout'), delay).unref() : undefined;
      if (callback) socket.once('timeout', callback);
      return Object.assign(socket, { timeout: delay });
    },
    /** @type {(bytes: Uint8Array, encoding: unknown, done: () => void) => void} */
    _write(bytes, _encoding, done) {
      connected.then(() => connection?.write(bytes)).then(() => nextTick(done, void timer?.refresh()), () => {});
    },
    /** @type {(error: unknown, done: () => void) => void} */
    _destroy(error, done) {
      timers.clearTimeout(timer);
      connection?.close();
      wantsMore?.();
      nextTick(() => {
        const { res: response } = request;
        if (error || !response) request.emit('error', error ?? errorOf('socket hang up'));
        if (response && !response.complete && !response.destroyed) {
          Object.assign(response, { aborted: true }).emit('aborted');
          response.destroy(socket.failure ?? errorOf('aborted'));
        }
        Object.assign(request, { destroyed: true }).emit('close');
        done();
      });
    },
  });
  socket.on('drain', () => request.emit('drain')).on('timeout', () => {
    request.emit('timeout');
    request.res?.emit('timeout');
  });
  request.socket = socket;

  async function receive() {
    await connected;
    let head = await connection.readHead();
    for (; head.status === 100; head = await connection.readHead()) nextTick(() => request.emit('continue'));
    const response = request.res = Object.assign(incoming(request, socket, head), {
      _read: () => wantsMore?.(),
      /** @type {(error: unknown, done: (error: unknown) => void) => void} */
      _destroy(error, done) {
        socket.destroy();
        done(response.listenerCount('error') > 0 ? error : null);
      },
    });
    // On a tick of their own, so that a listener's error is uncaught and not the request's.
    await new Promise((resolve) => nextTick(() => resolve(request.emit('response', response) || response.resume())));
    for await (const chunk of connection.readBody(head, request.method)) {
      timer?.refresh();
      await new Promise((resolve) => nextTick(() => {
        wantsMore = () => resolve(undefined);
        if (socket.destroyed || response.push(chunk)) wantsMore();
      }));
    }
    connection = undefined;
    if (socket.destroyed) return;
    timers.clearTimeout(timer);
    response.complete = true;
    nextTick(() => response.push(null));
  }
  receive().catch((error) => {
    connection?.close();
    socket.failure = error;
    socket.destroy(request.res ? undefined : error);
  });
}

const ClientRequest = oldClass('ClientRequest', OutgoingMessage, function (...args) {
  OutgoingMessage.call(this);
  const [options, callback] = readArguments(args);
  const usual = options._defaultAgent ?? require('./http').globalAgent;
  const agent = options.agent || usual;
  const [protocol, expected] = [options.protocol || usual.protocol, agent.protocol ?? usual.protocol];
  if (protocol !== expected) throw nodeError(TypeError, 'ERR_INVALID_PROTOCOL', `Protocol "${protocol}" not supported. Expected "${expected}"`);
  const secure = protocol === 'https:';
  const [host, usualPort] = [`${options.hostname || options.host || 'localhost'}`, secure ? 443 : 80];
  const origin = { secure, host, port: Number(options.port || options.defaultPort || usualPort) };
  if (!hasHosts()) {
    noteWanted(origin);
    throw lacking('network', `${protocol.slice(0, -1)}.request`);
  }
  const wish = ['socketPath', 'createConnection', 'lookup', 'localAddress'].find((name) => options[name] || agent.options?.[name]);
  if (wish) throw unsupported(`The ${wish} option of an HTTP request`);
  if (secure) checkTLSOptions({ ...agent.options, ...options });
  const path = `${options.path || '/'}`;
  if (/[^\x21-\xff]/.test(path)) throw nodeError(TypeError, 'ERR_UNESCAPED_CHARACTERS', 'Request path contains unescaped characters');
  validateHeaderName(options.method || 'GET', 'Method');
  const method = (options.method || 'GET').toUpperCase();
  Object.assign(this, { agent, protocol, host, path, method, res: null, aborted: false, reusedSocket: false, useChunkedEncodingByDefault: !USUALLY_BODILESS.test(method) });

  const list = (Array.isArray(options.headers) ? options.headers : Object.entries(options.headers ?? {})).flatMap((/** @type {unknown} */ item) => item);
  for (let index = 0; index < list.length; index += 2) this.appendHeader(list[index], list[index + 1]);
  if (!this.hasHeader('host')) this.setHeader('Host', `${/^[^[].*:/.test(host) ? `[${host}]` : host}${origin.port === usualPort ? '' : `:${origin.port}`}`);
  if (options.auth && !this.hasHeader('authorization')) this.setHeader('Authorization', `Basic ${Buffer.from(options.auth).toString('base64')}`);
  if (callback) this.once('response', callback);
  start(this, origin);
  if (options.timeout) this.setTimeout(options.timeout);
  if (options.signal) {
    const { signal } = options;
    const onAbort = () => this.destroy(Object.assign(new Error('The operation was aborted', { cause: signal.reason }), { name: 'AbortError', code: 'ABORT_ERR' }));
    if (signal.aborted) onAbort();
    signal.addEventListener('abort', onAbort, { once: true });
    this.once('close', () => signal.removeEventListener('abort', onAbort));
  }
  if (this.hasHeader('expect')) this.flushHeaders();
}, {
  _implicitHeader() {
    const lines = this.getRawHeaderNames().flatMap((/** @type {string} */ name) => {
      const values = [this.getHeader(name)].flat();
      return (/^cookie$/i.test(name) ? [values.join('; ')] : values).map((value) => `${name}: ${value}`);
    });
    this.chunkedEncoding = /\bchunked\b/i.test(this.getHeader('transfer-encoding'));
    if (!this.hasHeader('content-length') && !this.chunkedEncoding && (this.useChunkedEncodingByDefault || this._contentLength > 0)) {
      this.chunkedEncoding = this._contentLength === null;
      lines.push(this.chunkedEncoding ? 'Transfer-Encoding: chunked' : `Content-Length: ${this._contentLength}`);
    }
    this._header = [`${this.method} ${this.path} HTTP/1.1`, ...lines, '\r\n'].join('\r\n');
  },
  abort() {
    if (!this.aborted) nextTick(() => this.emit('abort'));
    this.aborted = true;
    this.destroy();
  },
  setNoDelay() {},
  setSocketKeepAlive() {},
});

/** Returns `request` and `get`. @param {() => unknown} agent the module's global one */
function clientFunctions(agent) {
  /** @param {unknown[]} args */
  function request(...args) {
    const [options, callback] = readArguments(args);
    return new ClientRequest({ ...options, _defaultAgent: agent() }, ...callback ? [callback] : []);
  }
  return { request, get: (/** @type {unknown[]} */ ...args) => request(...args).end() };
}

module.exports = { ClientRequest, clientFunctions };
