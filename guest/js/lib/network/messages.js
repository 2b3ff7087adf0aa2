// The messages of `http`. They work over any stream, which is how frameworks test themselves without a socket.
'use strict';

const { Readable, Stream } = /** @type {any} */ (require('stream'));
const node = require('../absent/node20');
const { Buffer } = require('../buffer/index');
const { oldClass } = require('../core/classes');
const { invalidType, invalidValue, nodeError, validateString } = require('../core/errors');
const { nextTick } = require('../core/ticks');

const { METHODS, STATUS_CODES } = node.modules.http.data;

/** Each header's name as given and its value, by its name in lower case. */
const HEADERS = Symbol('kOutHeaders');

/** @type {(text: string) => boolean} */
const isToken = (text) => /^[\^_`a-zA-Z\-0-9!#$%&'*+.|~]+$/.test(text);
/** @type {(text: string) => boolean} */
const hasInvalidCharacter = (text) => /[^\t\x20-\x7e\x80-\xff]/.test(text);

/** @type {(name: any, label?: string) => void} */
function validateHeaderName(name, label = 'Header name') {
  if (typeof name !== 'string' || !isToken(name)) throw nodeError(TypeError, 'ERR_INVALID_HTTP_TOKEN', `${label} must be a valid HTTP token ["${name}"]`);
}

/** @type {(name: string, value: any) => void} */
function validateHeaderValue(name, value) {
  if (value === undefined) throw nodeError(TypeError, 'ERR_HTTP_INVALID_HEADER_VALUE', `Invalid value "undefined" for header "${name}"`);
  if (hasInvalidCharacter(value)) throw nodeError(TypeError, 'ERR_INVALID_CHAR', `Invalid character in header content ["${name}"]`);
}

const IncomingMessage = oldClass('IncomingMessage', Readable, function (socket) {
  Readable.call(this);
  Object.assign(this, {
    socket, httpVersionMajor: null, httpVersionMinor: null, httpVersion: null, complete: false, headers: {}, rawHeaders: [],
    trailers: {}, rawTrailers: [], aborted: false, upgrade: null, url: '', method: null, statusCode: null, statusMessage: null,
  });
}, {
  get connection() { return /** @type {any} */ (this).socket; },
  set connection(socket) { /** @type {any} */ (this).socket = socket; },
  setTimeout(delay, callback) {
    if (callback) this.on('timeout', callback);
    this.socket?.setTimeout(delay);
    return this;
  },
  _read() {},
});

/** @type {(message: any, action: string) => void} */
function beforeHeaders(message, action) {
  if (message._header) throw nodeError(Error, 'ERR_HTTP_HEADERS_SENT', `Cannot ${action} headers after they are sent to the client`);
}

/** @type {(message: any, name: string) => [name: string, value: any] | undefined} */
function findHeader(message, name) {
  validateString(name, 'name');
  return message[HEADERS]?.[name.toLowerCase()];
}

/** @type {(message: any) => [string, [name: string, value: any]][]} */
const headersOf = (message) => Object.entries(message[HEADERS] ?? {});

/** Sends the head if it has not gone yet, then the data. @type {(message: any, data: string | Uint8Array, done?: Function) => boolean} */
function send(message, data, done) {
  const head = message._headerSent ? '' : message._header;
  message._headerSent = true;
  const bytes = Buffer.concat([Buffer.from(head, 'latin1'), Buffer.from(data)]);
  if (message.socket) return message.socket.write(bytes, done);
  message.outputData.push({ data: bytes, callback: done });
  return true;
}

/** @type {(chunk: any, encoding: unknown) => Uint8Array} */
function toBody(chunk, encoding) {
  if (typeof chunk === 'string') return Buffer.from(chunk, typeof encoding === 'string' ? encoding : 'utf8');
  if (chunk instanceof Uint8Array) return chunk;
  throw invalidType('chunk', 'of type string or an instance of Buffer or Uint8Array', chunk);
}

/** @type {(message: any, body: Uint8Array) => Uint8Array} */
function frame(message, body) {
  if (!message._hasBody) return Buffer.alloc(0);
  if (!message.chunkedEncoding || body.length === 0) return body;
  return Buffer.concat([Buffer.from(`${body.length.toString(16)}\r\n`), body, Buffer.from('\r\n')]);
}

const OutgoingMessage = oldClass('OutgoingMessage', Stream, function () {
  Stream.call(this);
  Object.assign(this, {
    outputData: [], writable: true, destroyed: false, chunkedEncoding: false, shouldKeepAlive: true, useChunkedEncodingByDefault: true,
    sendDate: false, _contentLength: null, _hasBody: true, _trailer: '', finished: false, _headerSent: false, socket: null, _header: null,
  });
}, {
  get headersSent() { return /** @type {any} */ (Boolean(this._header)); },
  get writableEnded() { return /** @type {any} */ (this).finished; },
  get writableFinished() { return /** @type {any} */ (this.finished && this.outputData.length === 0); },
  get connection() { return /** @type {any} */ (this).socket; },
  set connection(socket) { /** @type {any} */ (this).socket = socket; },
  setHeader(name, value) {
    beforeHeaders(this, 'set');
    validateHeaderName(name);
    validateHeaderValue(name, value);
    (this[HEADERS] ??= { __proto__: null })[name.toLowerCase()] = [name, value];
    return this;
  },
  setHeaders(headers) {
    for (const name of headers.keys()) this.setHeader(name, name === 'set-cookie' && headers.getSetCookie ? headers.getSetCookie() : headers.get(name));
    return this;
  },
  appendHeader(name, value) {
    beforeHeaders(this, 'append');
    const old = findHeader(this, name);
    return old ? this.setHeader(old[0], [old[1], value].flat()) : this.setHeader(name, value);
  },
  getHeader(name) { return findHeader(this, name)?.[1]; },
  hasHeader(name) { return findHeader(this, name) !== undefined; },
  getHeaderNames() { return headersOf(this).map(([key]) => key); },
  getRawHeaderNames() { return headersOf(this).map(([, [name]]) => name); },
  getHeaders() { return { __proto__: null, ...Object.fromEntries(headersOf(this).map(([key, [, value]]) => [key, value])) }; },
  removeHeader(name) {
    beforeHeaders(this, 'remove');
    if (findHeader(this, name)) delete this[HEADERS][name.toLowerCase()];
  },
  addTrailers(headers) {
    this._trailer = (Array.isArray(headers) ? headers : Object.entries(headers)).map(([name, value]) => {
      validateHeaderName(name, 'Trailer name');
      validateHeaderValue(name, value);
      return `${name}: ${value}\r\n`;
    }).join('');
  },
  _implicitHeader() { throw nodeError(Error, 'ERR_METHOD_NOT_IMPLEMENTED', 'The _implicitHeader() method is not implemented'); },
  flushHeaders() {
    if (!this._header) this._implicitHeader();
    send(this, '');
  },
  write(chunk, encoding, callback) {
    const done = typeof encoding === 'function' ? encoding : callback;
    const body = toBody(chunk, encoding);
    if (this.finished) {
      const error = nodeError(Error, 'ERR_STREAM_WRITE_AFTER_END', 'write after end');
      nextTick(() => {
        done?.(error);
        this.emit('error', error);
      });
      return false;
    }
    if (!this._header) this._implicitHeader();
    return send(this, frame(this, body), done);
  },
  end(...args) {
    if (typeof args.at(-1) === 'function') this.once('finish', args.pop());
    if (this.finished) return this;
    const body = toBody(args[0] || '', args[1]);
    if (!this._header) {
      this._contentLength = body.length;
      this._implicitHeader();
    }
    const last = this._hasBody && this.chunkedEncoding ? `0\r\n${this._trailer}\r\n` : '';
    this.finished = true;
    send(this, Buffer.concat([frame(this, body), Buffer.from(last, 'latin1')]), () => this.emit('finish'));
    return this;
  },
  setTimeout: IncomingMessage.prototype.setTimeout,
  cork() { this.socket?.cork(); },
  uncork() { this.socket?.uncork(); },
  destroy(error) {
    this.destroyed = true;
    this.socket?.destroy(error);
    return this;
  },
});

/** The headers that Node adds by itself. @type {(response: any, has: (name: string) => boolean) => string[]} */
function addedHeaders(response, has) {
  const lines = response.sendDate && !has('date') ? [`Date: ${new Date().toUTCString()}`] : [];
  const keeps = response.shouldKeepAlive && (has('content-length') || response.useChunkedEncodingByDefault);
  if (!has('connection')) lines.push(`Connection: ${keeps ? 'keep-alive' : 'close'}`);
  if (has('content-length') || has('transfer-encoding') || !response._hasBody || !response.useChunkedEncodingByDefault) return lines;
  response.chunkedEncoding = response._contentLength === null || has('trailer');
  return [...lines, response.chunkedEncoding ? 'Transfer-Encoding: chunked' : `Content-Length: ${response._contentLength}`];
}

const ServerResponse = oldClass('ServerResponse', OutgoingMessage, function (request) {
  OutgoingMessage.call(this);
  Object.assign(this, { req: request, sendDate: true, _hasBody: request.method !== 'HEAD' });
  if (request.httpVersionMajor < 1 || request.httpVersionMinor < 1) Object.assign(this, { useChunkedEncodingByDefault: false, shouldKeepAlive: false });
}, {
  assignSocket(socket) {
    this.socket = Object.assign(socket, { _httpMessage: this });
    socket.on('close', () => this.emit('close')).on('drain', () => this.emit('drain'));
    this.emit('socket', socket);
    for (const { data, callback } of this.outputData.splice(0)) socket.write(data, callback);
  },
  detachSocket(socket) { socket._httpMessage = this.socket = null; },
  writeContinue(callback) { this.socket?.write('HTTP/1.1 100 Continue\r\n\r\n', callback); },
  _implicitHeader() { this.writeHead(this.statusCode); },
  writeHead(status, ...rest) {
    beforeHeaders(this, 'write');
    const code = status | 0;
    if (code < 100 || code > 999) throw nodeError(RangeError, 'ERR_HTTP_INVALID_STATUS_CODE', `Invalid status code: ${status}`);
    this.statusCode = code;
    this.statusMessage = typeof rest[0] === 'string' ? rest.shift() : this.statusMessage || Reflect.get(STATUS_CODES, code) || 'unknown';
    if (hasInvalidCharacter(this.statusMessage)) throw nodeError(TypeError, 'ERR_INVALID_CHAR', 'Invalid character in statusMessage');
    const given = rest[0] ?? rest[1] ?? {};
    const list = Array.isArray(given) && !Array.isArray(given[0]) ? given : (Array.isArray(given) ? given : Object.entries(given)).flat();
    if (list.length % 2 !== 0) throw invalidValue('headers', given);
    for (let index = 0; index < list.length; index += 2) this.removeHeader(list[index]);
    for (let index = 0; index < list.length; index += 2) this.appendHeader(list[index], list[index + 1]);
    if (code === 204 || code === 304 || code < 200) this._hasBody = false;
    this.chunkedEncoding = /\bchunked\b/i.test(findHeader(this, 'transfer-encoding')?.[1]);
    const lines = headersOf(this).flatMap(([, [name, value]]) => [value].flat().map((one) => `${name}: ${one}`));
    const added = addedHeaders(this, (name) => findHeader(this, name) !== undefined);
    this._header = [`HTTP/1.1 ${code} ${this.statusMessage}`, ...lines, ...added, '\r\n'].join('\r\n');
    return this;
  },
});
Object.assign(ServerResponse.prototype, { statusCode: 200, statusMessage: undefined, writeHeader: ServerResponse.prototype.writeHead });

module.exports = {
  IncomingMessage, OutgoingMessage, ServerResponse, validateHeaderName, validateHeaderValue,
  common: { CRLF: '\r\n', _checkInvalidHeaderChar: hasInvalidCharacter, _checkIsHttpToken: isToken, methods: METHODS },
};
