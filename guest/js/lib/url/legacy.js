// The older, lenient URL functions: parse, format and resolve.
'use strict';

const { validateString } = require('../core/errors');
const { trim } = require('./parse');
const { percentEncode } = require('./percent');
const querystring = require('./querystring');
const { URL, invalidURL } = require('./url');

const SLASHED = /^(?:https?|ftp|gopher|file|wss?):$/;
const FIELDS = 'protocol slashes auth host port hostname hash search query pathname path href'.split(' ');

class Url {
  constructor() {
    for (const field of FIELDS) Reflect.set(this, field, null);
  }

  /** @type {(text: string, parseQuery?: boolean, slashesDenoteHost?: boolean) => Url} */
  parse(text, parseQuery, slashesDenoteHost) { return Object.assign(this, parse(text, parseQuery, slashesDenoteHost)); }
  format() { return format(this); }
  /** @param {string} relative */
  resolve(relative) { return resolve(this, relative); }
  /** @param {string} relative */
  resolveObject(relative) { return resolveObject(this, relative); }
}

/** Fills in the login, host and port, and returns what follows them. @type {(url: any, text: string, input: string) => string} */
function takeHost(url, text, input) {
  let rest = text.replace(/^[^/?#]*/, (authority) => authority.replace(/[\t\n\r]/g, ''));
  const login = /^([^/?#]*)@/.exec(rest);
  if (login) url.auth = decodeURIComponent(login[1]);
  rest = rest.slice(login?.[0].length);
  const [host] = /^[^ "#%'/;<>?\\^`{|}]*/.exec(rest) ?? [''];
  rest = rest.slice(host.length);
  url.port = /:(\d+)$/.exec(host)?.[1] ?? null;
  let name = host.replace(/:\d*$/, '');
  const isIPv6 = name.startsWith('[') && name.endsWith(']');
  if (!isIPv6 && name.includes(':')) {
    rest = `/${name.slice(name.indexOf(':'))}${rest}`;
    name = name.slice(0, name.indexOf(':'));
  }
  name = name.length > 255 ? '' : name.toLowerCase();
  if (/[^\0-~]/.test(name)) name = URL.parse(`ws://${name}`)?.hostname ?? '[';
  if ((isIPv6 ? /\0/ : /[\0[\]]/).test(name)) throw invalidURL(input);
  url.host = url.port ? `${name}:${url.port}` : name;
  url.hostname = isIPv6 ? name.slice(1, -1) : name;
  return isIPv6 && !rest.startsWith('/') ? `/${rest}` : rest;
}

/** @type {(input: any, parseQuery?: boolean, slashesDenoteHost?: boolean) => any} */
function parse(input, parseQuery, slashesDenoteHost) {
  if (input instanceof Url) return input;
  validateString(input, 'url');
  /** @type {any} */
  const url = new Url();
  let rest = trim(input, '\xa0\ufeff').replace(/^[^?#]*/, (/** @type {string} */ start) => start.replaceAll('\\', '/'));
  const isBarePath = !slashesDenoteHost && /^\/\/?(?!\/)[^?#@\s]*(?:\?[^#\s]*)?$/.test(rest);
  url.protocol = /^[a-z\d.+-]+:/i.exec(rest)?.[0].toLowerCase() ?? null;
  rest = rest.slice(url.protocol?.length);
  const isSlashed = SLASHED.test(url.protocol);
  if (!isBarePath && url.protocol !== 'javascript:') {
    if (rest.startsWith('//') && (slashesDenoteHost || url.protocol || /^\/\/[^@/]+@[^@/]+/.test(rest))) url.slashes = true;
    if (url.slashes || (url.protocol && !isSlashed)) rest = takeHost(url, rest.slice(url.slashes ? 2 : 0), input);
    rest = rest.replace(/[\t\n\r "'<>\\^`{|}]/g, percentEncode);
  }
  const [, pathname, search = null, hash = null] = /^([^?#]*)(\?[^#]*)?(#[^]*)?$/.exec(rest) ?? [];
  Object.assign(url, { hash, search, pathname: pathname || (isSlashed && url.hostname ? '/' : null) });
  url.query = parseQuery ? querystring.parse(search?.slice(1)) : search?.slice(1) ?? null;
  url.path = `${url.pathname ?? ''}${search ?? ''}` || null;
  url.href = format(url);
  return url;
}

/** @type {(text: string, prefix: string) => string} */
const prefixed = (text, prefix) => (text === '' || text.startsWith(prefix) ? text : prefix + text);

/** @type {(url: any) => string} */
function format(url) {
  const protocol = url.protocol ? url.protocol.replace(/:?$/, ':') : '';
  let host = url.host ?? '';
  if (!host && url.hostname) host = `${/^[^[].*:|^:/.test(url.hostname) ? `[${url.hostname}]` : url.hostname}${url.port ? `:${url.port}` : ''}`;
  if (host && url.auth) host = `${encodeURIComponent(url.auth).replaceAll('%3A', ':')}@${host}`;
  let pathname = (url.pathname || '').replace(/[#?]/g, percentEncode);
  if (url.slashes || (host && SLASHED.test(protocol))) [host, pathname] = [`//${host}`, prefixed(pathname, '/')];
  else if (protocol === 'file:') host = '//';
  const search = (url.search || querystring.stringify(url.query)).replaceAll('#', '%23');
  return protocol + host + pathname + prefixed(search, '?') + prefixed(url.hash || '', '#');
}

/** @param {string} path */
function removeDots(path) {
  const absolute = path.startsWith('/');
  const segments = path.slice(Number(absolute)).split('/');
  const kept = [];
  for (const segment of segments) {
    if (segment === '..' && kept.length > 0 && kept.at(-1) !== '..') kept.pop();
    else if (segment !== '.' && (segment !== '..' || !absolute)) kept.push(segment);
  }
  if (/^\.\.?$/.test(segments.at(-1) ?? '')) kept.push('');
  return (absolute ? '/' : '') + kept.join('/');
}

/** What `parse` takes for a login and host in such as `mailto:a@b/c` is here the start of the path. @type {(url: any) => string} */
const wholePath = (url) => format({ auth: url.auth, host: url.host }) + (url.pathname ?? '');

/** @type {(base: any, relative: any) => string} */
function resolveWithoutSlashes(base, relative) {
  const [start, path] = [wholePath(base), wholePath(relative)];
  const folder = path.startsWith('/') ? '' : start.slice(0, start.lastIndexOf('/') + 1);
  const resolved = path === '' ? start : removeDots(folder + path).replace(/^(\.\.\/)+/, '');
  return base.protocol + resolved + ((path === '' ? relative.search ?? base.search : relative.search) ?? '') + (relative.hash ?? '');
}

/** @type {(from: unknown, to: unknown) => string} */
function resolve(from, to) {
  const [base, relative] = [parse(from, false, true), parse(to, false, true)];
  if (relative.protocol && relative.protocol !== base.protocol) {
    if (relative.host || relative.protocol === 'file:' || !SLASHED.test(relative.protocol)) return relative.href;
    // The first segment stands in for the missing host.
    const [host = '', ...rest] = (relative.pathname ?? '').replace(/^\/+/, '').split('/');
    return format({ ...relative, slashes: base.slashes || relative.slashes, host, pathname: `/${rest.join('/')}` });
  }
  if (base.protocol && !SLASHED.test(base.protocol) && !base.slashes && !relative.slashes) return resolveWithoutSlashes(base, relative);
  const result = { ...(relative.host === null ? base : relative), protocol: base.protocol, hash: relative.hash, query: null };
  if (relative.host && relative.host === base.host) result.auth ??= base.auth;
  if (relative.pathname) {
    const start = relative.pathname.startsWith('/') ? '' : base.pathname ?? (base.host ? '/' : '');
    const folder = start.slice(0, start.lastIndexOf('/') + 1);
    result.pathname = removeDots(folder + relative.pathname);
  }
  if (relative.path) result.search = relative.search;
  if (result.host && SLASHED.test(result.protocol)) result.pathname ||= '/';
  return format(result);
}

/** @type {(from: unknown, to: unknown) => unknown} */
function resolveObject(from, to) {
  if (!from) return to;
  const url = parse(resolve(from, to), false, true);
  // `format` gives a file's URL slashes that neither side may have had.
  const hadSlashes = url.protocol !== 'file:' || parse(from, false, true).slashes || parse(to, false, true).slashes;
  return hadSlashes ? url : Object.assign(url, { slashes: null, host: null, hostname: null });
}

module.exports = { Url, format, parse, resolve, resolveObject };
