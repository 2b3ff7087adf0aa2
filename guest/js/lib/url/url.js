// The URL class. whatwg-url parses all but plain web addresses, which one pattern reads much faster.
'use strict';

const { invalidType, nodeError } = require('../core/errors');
const { TextDecoder, TextEncoder } = require('../web/encoding');
const { defineInterface, requireArguments, toUSVString } = require('../web/interface');
const { URLSearchParams, attach } = require('./params');
const { percentEncode } = require('./percent');

// The package uses these as it loads, which may be before the registry has made them global.
for (const value of [TextDecoder, TextEncoder]) Object.defineProperty(globalThis, value.name, { value, writable: true, configurable: true });
const whatwg = require('ijfw:packages')['whatwg-url']();

/**
 * The standard's URL record, as whatwg-url keeps it.
 * @typedef {{scheme: string, username: string, password: string, host: any, port: number | null, path: string | string[],
 *   query: string | null, fragment: string | null}} Parts
 */

/** @type {Record<string, number>} */
const DEFAULT_PORTS = { http: 80, https: 443, ws: 80, wss: 443, ftp: 21 };
const PLAIN = /^(?:(https?|wss?):\/\/([a-z\d_.-]+)(?::(\d{1,5}))?)?(\/[\w!$%&'()*+,./:;=@[\]^|~-]*)?(?:\?([^#]*))?(?:#([\w!#-/:;=?@[\]~]*))?$/;
const IPV4 = /^(?:(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)\.){3}(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)$/;
const NEEDS_HOST_PARSER = /xn--|(?:^|\.)(?:\d+|0x[\da-f]*)\.?$/;
const DOT_SEGMENT = /\/(?:\.|%2e){1,2}(?:\/|$)/i;
/** What a setter can store as it is. */
const PLAIN_QUERY = /^[!$-&(-;=?-~]*$/;
const PLAIN_FRAGMENT = /^[!#-;=?-_a-~]*$/;
const PLAIN_PATH = /^\/[\w!$%&'()*+,./:;=@[\]~-]*$/;

/** @type {(input: string, base?: Parts) => Parts | undefined} */
function parsePlain(input, base) {
  const match = PLAIN.exec(input);
  if (!match) return undefined;
  const [, scheme, host, digits, path, rawQuery, fragment = null] = match;
  if (path && DOT_SEGMENT.test(path)) return undefined;
  let query = rawQuery ?? null;
  if (query && /[^!$-&(-;=?-~]/.test(query)) {
    if (/[^ -~]| $/.test(query)) return undefined;
    query = query.replace(/[ "'<>]/g, percentEncode);
  }
  const segments = path ? path.slice(1).split('/') : [''];
  if (!scheme) {
    if (!base || !path || path[1] === '/' || !Object.hasOwn(DEFAULT_PORTS, base.scheme)) return undefined;
    return { ...base, path: segments, query, fragment };
  }
  const port = digits === undefined || Number(digits) === DEFAULT_PORTS[scheme] ? null : Number(digits);
  if (Number(port) > 65535 || (NEEDS_HOST_PARSER.test(host) && !IPV4.test(host))) return undefined;
  return { scheme, username: '', password: '', host, port, path: segments, query, fragment };
}

/** @type {(input: string, options?: object) => Parts | null} */
function parseInFull(input, options) {
  const parts = whatwg.basicURLParse(toUSVString(input), options);
  // Node 20 predates the rule that a caret in a path is escaped.
  if (Array.isArray(parts?.path) && input.includes('^') && !input.includes('%5E')) {
    parts.path = parts.path.map((/** @type {string} */ segment) => segment.replaceAll('%5E', '^'));
  }
  return parts;
}

/** Scripts resolve many paths against one base. @type {{text?: string, parts?: Parts | null}} */
let lastBase = {};

/** @type {(input: string, base?: string) => Parts | null} */
function parse(input, base) {
  if (base === undefined) return parsePlain(input) ?? parseInFull(input);
  if (lastBase.text !== base) lastBase = { text: base, parts: parse(base) };
  const baseURL = lastBase.parts;
  return baseURL ? parsePlain(input, baseURL) ?? parseInFull(input, { baseURL }) : null;
}

/** @type {(input: string, base?: string) => Error} */
function invalidURL(input, base) {
  return Object.assign(new TypeError('Invalid URL'), { code: 'ERR_INVALID_URL', input }, base !== undefined && { base });
}

/** @type {(value: unknown) => string | undefined} */
const optional = (value) => (value === undefined ? undefined : `${value}`);

/** @type {Map<string, any>} */
const objectURLs = new Map();

class URL {
  /** @type {Parts} */
  #parts;
  /** @type {URLSearchParams | undefined} */
  #params;
  /** What `#params` holds. The query takes its text only when it is read. @type {import('./pairs').PairList | undefined} */
  #pairs;

  /**
   * @param {unknown} input
   * @param {unknown} [base]
   */
  constructor(input, base = undefined) {
    if (arguments.length === 0) requireArguments(0, 'url');
    const parts = parse(`${input}`, optional(base));
    if (!parts) throw invalidURL(`${input}`, optional(base));
    this.#parts = parts;
  }

  /** @type {(input: unknown, base?: unknown) => boolean} */
  static canParse(input, base = undefined) {
    requireArguments(arguments.length, 'url');
    return parse(`${input}`, optional(base)) !== null;
  }

  /** @type {(input: unknown, base?: unknown) => URL | null} */
  static parse(input, base = undefined) {
    requireArguments(arguments.length, 'url');
    return URL.canParse(input, base) ? new URL(input, base) : null;
  }

  /** @param {any} blob */
  static createObjectURL(blob) {
    if (!(blob instanceof require('../web/blob').Blob)) throw invalidType('obj', 'an instance of Blob', blob);
    const url = `blob:nodedata:${require('node:crypto').randomUUID()}`;
    objectURLs.set(url, blob);
    return url;
  }

  /** @param {unknown} url */
  static revokeObjectURL(url) {
    requireArguments(arguments.length, 'url');
    objectURLs.delete(`${url}`);
  }

  /** @type {(text: unknown, stateOverride: string) => void} */
  #reparse(text, stateOverride) {
    parseInFull(`${text}`, { url: this.#parts, stateOverride });
  }

  #syncParams() {
    if (this.#params) this.#pairs = attach(this.#params, this.#parts.query ?? '');
  }

  /** The parts, with the query up to date. */
  get #current() {
    if (this.#pairs?.changed) {
      this.#parts.query = this.#pairs.toString() || null;
      this.#pairs.changed = false;
    }
    return this.#parts;
  }

  /** @returns {string} */
  get #hostname() { return this.#parts.host === null ? '' : whatwg.serializeHost(this.#parts.host); }
  get #isOpaque() { return typeof this.#parts.path === 'string'; }
  get #takesLogin() { return !whatwg.cannotHaveAUsernamePasswordPort(this.#parts); }

  toString() { return whatwg.serializeURL(this.#current); }

  /** @returns {string} */
  get href() { return whatwg.serializeURL(this.#current); }
  set href(value) {
    const parts = parse(`${value}`);
    if (!parts) throw Object.assign(nodeError(TypeError, 'ERR_INVALID_URL', 'Invalid URL'), { input: `${value}` });
    this.#parts = parts;
    this.#syncParams();
  }

  get origin() { return whatwg.serializeURLOrigin(this.#parts); }

  get protocol() { return `${this.#parts.scheme}:`; }
  set protocol(value) { this.#reparse(`${value}:`, 'scheme start'); }

  get username() { return this.#parts.username; }
  set username(value) {
    if (this.#takesLogin) whatwg.setTheUsername(this.#parts, toUSVString(value));
  }

  get password() { return this.#parts.password; }
  set password(value) {
    if (this.#takesLogin) whatwg.setThePassword(this.#parts, toUSVString(value));
  }

  get host() { return this.#parts.port === null ? this.#hostname : `${this.#hostname}:${this.#parts.port}`; }
  set host(value) {
    if (!this.#isOpaque) this.#reparse(value, 'host');
  }

  get hostname() { return this.#hostname; }
  set hostname(value) {
    if (!this.#isOpaque) this.#reparse(value, 'hostname');
  }

  get port() { return `${this.#parts.port ?? ''}`; }
  set port(value) {
    if (`${value}` === '') this.#parts.port = null;
    else if (this.#takesLogin) this.#reparse(value, 'port');
  }

  get pathname() {
    const { path } = this.#parts;
    if (typeof path === 'string') return path;
    return path.length === 0 ? '' : `/${path.join('/')}`;
  }

  set pathname(value) {
    const text = `${value}`;
    if (this.#isOpaque) return;
    const isPlain = Object.hasOwn(DEFAULT_PORTS, this.#parts.scheme) && PLAIN_PATH.test(text) && !DOT_SEGMENT.test(text);
    this.#parts.path = isPlain ? text.slice(1).split('/') : [];
    if (!isPlain) this.#reparse(text, 'path start');
  }

  get search() { return this.#current.query ? `?${this.#parts.query}` : ''; }
  set search(value) {
    const text = `${value}`;
    this.#parts.query = text === '' ? null : '';
    const query = text.startsWith('?') ? text.slice(1) : text;
    if (!PLAIN_QUERY.test(query)) this.#reparse(query, 'query');
    else if (text !== '') this.#parts.query = query;
    this.#syncParams();
  }

  get searchParams() {
    if (!this.#params) {
      this.#params = new URLSearchParams();
      this.#syncParams();
    }
    return this.#params;
  }

  get hash() { return this.#parts.fragment ? `#${this.#parts.fragment}` : ''; }
  set hash(value) {
    const text = `${value}`;
    this.#parts.fragment = text === '' ? null : '';
    const fragment = text.startsWith('#') ? text.slice(1) : text;
    if (!PLAIN_FRAGMENT.test(fragment)) this.#reparse(fragment, 'fragment');
    else if (text !== '') this.#parts.fragment = fragment;
  }

  toJSON() { return whatwg.serializeURL(this.#current); }
}

defineInterface(URL, 'href origin protocol username password host hostname port pathname search searchParams hash'.split(' '));
for (const name of ['canParse', 'parse', 'createObjectURL', 'revokeObjectURL']) Object.defineProperty(URL, name, { enumerable: true });

/** @type {(url: unknown) => unknown} */
const resolveObjectURL = (url) => objectURLs.get(`${url}`)?.slice(0, undefined, objectURLs.get(`${url}`).type);

module.exports = { URL, invalidURL, resolveObjectURL };
