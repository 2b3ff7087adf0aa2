// fetch. It follows redirects itself, so the host checks each as a request of its own.
'use strict';

const { Buffer } = require('../buffer/index');
const { unsupported } = require('../core/errors');
const { lacking } = require('../core/hints');
const { acquire, checkTLSOptions, hasHosts, noteWanted } = require('../network/connection');
const { ReadableStream } = /** @type {any} */ (require('../stream/web'));
const { URL } = require('../url/url');
const { Body } = require('./body');
const { Headers, freeze, linesOf } = require('./headers');
const { BODILESS, REDIRECTS, Request, newResponse, stateOf } = require('./messages');

const MAX_REDIRECTS = 20;
const MAX_CODINGS = 5;
/** How much of a response is read before it is asked for, so that a small one holds no connection. */
const READ_AHEAD = 128 * 1024;

/** @type {Record<string, string>} */
const DECODERS = { 'gzip': 'createGunzip', 'x-gzip': 'createGunzip', 'deflate': 'createInflate', 'br': 'createBrotliDecompress' };

/** @param {any} url */
function originOf(url) {
  const secure = url.protocol === 'https:';
  return { secure, host: url.hostname, port: Number(url.port) || (secure ? 443 : 80) };
}

/** @type {(request: any, url: any) => Uint8Array} */
function headOf({ method, body, headers: given, mode }, url) {
  const headers = new Headers(given);
  const compressed = url.protocol === 'https:' ? 'br, gzip, deflate' : 'gzip, deflate';
  const usual = { 'accept': '*/*', 'accept-language': '*', 'sec-fetch-mode': mode, 'user-agent': 'node', 'accept-encoding': headers.has('range') ? 'identity' : compressed };
  for (const [name, value] of Object.entries(usual)) if (!headers.has(name)) headers.set(name, value);
  headers.set('host', url.host);
  headers.delete('transfer-encoding');
  if (!body) headers.delete('content-length');
  else if (body.bytes) headers.set('content-length', body.bytes.length);
  else if (!headers.has('content-length')) headers.set('transfer-encoding', 'chunked');
  const lines = linesOf(headers).map(([name, value]) => `${name}: ${value}\r\n`);
  return Buffer.from(`${method} ${url.pathname}${url.search} HTTP/1.1\r\n${lines.join('')}\r\n`, 'latin1');
}

/** @type {(connection: any, request: any, url: unknown) => Promise<void>} */
async function upload(connection, request, url) {
  const { body, headers } = request;
  await connection.write(headOf(request, url));
  if (!body) return;
  if (body.bytes) return void await connection.write(body.bytes);
  const chunked = !headers.has('content-length');
  let left = Number(headers.get('content-length'));
  for await (const chunk of body.stream) {
    const bytes = Buffer.from(chunk);
    if (!chunked && (left -= bytes.length) < 0) break;
    const framed = chunked ? Buffer.concat([Buffer.from(`${bytes.length.toString(16)}\r\n`), bytes, Buffer.from('\r\n')]) : bytes;
    if (bytes.length > 0 && !await connection.write(framed)) return;
  }
  if (left !== 0) throw new Error('Request body length does not match content-length header');
  if (chunked) await connection.write(Buffer.from('0\r\n\r\n'));
}

/** @type {(chunks: AsyncIterable<Uint8Array>, headers: any) => AsyncIterable<Uint8Array>} */
function decoded(chunks, headers) {
  /** @type {string[]} */
  const codings = headers.get('content-encoding')?.toLowerCase().split(',').map((/** @type {string} */ name) => name.trim()).reverse() ?? [];
  if (codings.length > MAX_CODINGS) throw new Error(`too many content-encodings in response: ${codings.length}, maximum allowed is ${MAX_CODINGS}`);
  if (codings.length === 0 || !codings.every((name) => Object.hasOwn(DECODERS, name)) || headers.get('content-length') === '0') return chunks;
  /** @type {any[]} */
  const [zlib, { pipeline }] = [require('node:zlib'), require('node:stream')];
  return pipeline(chunks, ...codings.map((name) => zlib[DECODERS[name]]()), () => {});
}

/** Makes one request. @type {(request: any, url: any) => Promise<any>} */
async function exchange(request, url) {
  const [origin, { signal }] = [originOf(url), request];
  if (origin.secure) checkTLSOptions({});
  const connection = await acquire(origin, () => signal.throwIfAborted());
  /** @type {any} */
  let controller;
  let holding = true;
  /** @param {unknown} [reason] */
  const drop = (reason) => holding && connection.close(reason);
  const onAbort = () => {
    drop(signal.reason);
    controller?.error(signal.reason);
  };
  signal.addEventListener('abort', onAbort, { once: true });
  try {
    signal.throwIfAborted();
    await connection.establish(origin);
    upload(connection, request, url).catch(drop);
    const head = await connection.readHead();
    const headers = new Headers(head.headers.map(([name, value]) => [name.toLowerCase(), value]));
    const response = { status: head.status, statusText: head.message, headers: freeze(headers), drop };
    const chunks = (async function* () {
      yield* connection.readBody(head, request.method);
      holding = false;
    })();
    if (request.method === 'HEAD' || BODILESS.includes(head.status)) {
      while (!(await chunks.next()).done);
      return response;
    }
    const source = decoded(chunks, headers)[Symbol.asyncIterator]();
    const stream = new ReadableStream({
      type: 'bytes',
      start: (/** @type {unknown} */ given) => { controller = given; },
      async pull() {
        const { done, value } = await source.next().catch((cause) => { throw new TypeError('terminated', { cause }); });
        if (!done) return controller.enqueue(new Uint8Array(value));
        controller.close();
        return controller.byobRequest?.respond(0);
      },
      cancel: () => void drop(),
    }, { highWaterMark: READ_AHEAD });
    return { ...response, body: new Body(null, stream) };
  } catch (error) {
    drop();
    throw error;
  }
}

/** Changes the request for the next hop, and returns where that leads. @type {(request: any, from: any, response: any) => any} */
function redirect(request, from, { status, headers }) {
  const to = new URL(Buffer.from(headers.get('location'), 'latin1').toString(), from);
  if (!/^https?:$/.test(to.protocol)) throw new Error('URL scheme must be a HTTP(S) scheme');
  if (to.username || to.password) throw new Error('URL cannot contain credentials');
  if (status !== 303 && request.body && !request.body.bytes) throw new Error('a streamed body cannot be sent again');
  if (status === 303 ? request.method !== 'HEAD' : status < 303 && request.method === 'POST') {
    Object.assign(request, { method: 'GET', body: null });
    for (const name of ['encoding', 'language', 'location', 'type']) request.headers.delete(`content-${name}`);
  }
  if (to.origin !== from.origin) for (const name of ['authorization', 'proxy-authorization', 'cookie']) request.headers.delete(name);
  return to;
}

/** @param {any} url */
function readDataURL(url) {
  const [, type, base64, escaped] = /^data:([^,]*?)(; *base64)?,([^#]*)/i.exec(url.href) ?? [];
  if (escaped === undefined) throw new Error('failed to fetch the data URL');
  const text = escaped.replace(/%([\da-f]{2})/gi, (_, digits) => String.fromCharCode(parseInt(digits, 16)));
  const headers = freeze(new Headers({ 'content-type': type || 'text/plain;charset=US-ASCII' }));
  return { statusText: 'OK', headers, body: new Body(Buffer.from(text, base64 ? 'base64' : 'latin1')) };
}

/** @param {any} request */
async function follow(request) {
  let url = new URL(request.url);
  if (url.protocol === 'data:') return { ...readDataURL(url), url: url.href };
  if (!/^https?:$/.test(url.protocol)) throw new Error('unknown scheme');
  for (let hops = 0; ; hops++) {
    const response = await exchange(request, url);
    const moved = REDIRECTS.includes(response.status);
    if (!moved || request.redirect === 'manual' || request.redirect === 'follow' && !response.headers.has('location')) {
      return { ...response, url: url.href.replace(/#.*/, ''), redirected: hops > 0 };
    }
    // Reading a short body keeps the connection for the next hop.
    if (Number(response.headers.get('content-length') ?? Infinity) < READ_AHEAD) await response.body?.read().catch(() => {});
    response.drop();
    if (request.redirect === 'error') throw new Error('unexpected redirect');
    if (hops === MAX_REDIRECTS) throw new Error('redirect count exceeded');
    url = redirect(request, url, response);
  }
}

/** @type {(input: any, init?: any) => Promise<unknown>} */
async function fetch(input, init = undefined) {
  const address = `${input?.url ?? input}`;
  if (!hasHosts() && !/^data:/i.test(address)) {
    if (URL.canParse(address)) noteWanted(originOf(new URL(address)));
    throw lacking('network', 'fetch');
  }
  const request = stateOf(new Request(input, init));
  if (init?.dispatcher) throw unsupported('The dispatcher option of fetch');
  if (request.integrity) throw unsupported('The integrity option of fetch');
  request.signal.throwIfAborted();
  try {
    return newResponse({ ...await follow(request), type: 'basic' });
  } catch (cause) {
    request.signal.throwIfAborted();
    throw new TypeError('fetch failed', { cause });
  }
}

module.exports = { fetch };
