// The URL class.
'use strict';

const { invalidType, nodeError } = require('../core/errors');
const { defineInterface, requireArguments, toUSVString } = require('../web/interface');
const { URLSearchParams, attach, listOf } = require('./params');
const { encodeFragment, encodeQuery, parse, parseWithPackage, plainPath, whatwg } = require('./parse');

/** @typedef {import('./parse').Parts} Parts */

/** @type {(input: string, base?: string) => Error} */
function invalidURL(input, base) {
  return Object.assign(new TypeError('Invalid URL'), { code: 'ERR_INVALID_URL', input }, base !== undefined && { base });
}

/** @type {(value: unknown) => string | undefined} */
const optional = (value) => (value === undefined ? undefined : `${value}`);

/** @type {(url: Parts, text: unknown, stateOverride: string) => void} */
function reparse(url, text, stateOverride) {
  parseWithPackage(`${text}`, { url, stateOverride });
}

/** @param {string} input */
function parseWhole(input) {
  const parts = parse(input);
  if (!parts) throw Object.assign(nodeError(TypeError, 'ERR_INVALID_URL', 'Invalid URL'), { input });
  return parts;
}

/** @type {(parts: Parts) => string} */
const hostnameOf = (parts) => (parts.host === null ? '' : whatwg.serializeHost(parts.host));
/** @type {(parts: Parts) => boolean} */
const isOpaque = (parts) => typeof parts.path === 'string';
/** @type {(parts: Parts) => boolean} */
const takesLogin = (parts) => !whatwg.cannotHaveAUsernamePasswordPort(parts);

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

  toString() { return whatwg.serializeURL(this.#current); }

  /** @returns {string} */
  get href() { return whatwg.serializeURL(this.#current); }
  set href(value) {
    Object.assign(this.#parts, parseWhole(`${value}`));
    this.#syncParams();
  }

  get origin() { return whatwg.serializeURLOrigin(this.#parts); }

  get protocol() { return `${this.#parts.scheme}:`; }
  set protocol(value) { reparse(this.#parts, `${value}:`, 'scheme start'); }

  get username() { return this.#parts.username; }
  set username(value) {
    if (takesLogin(this.#parts)) whatwg.setTheUsername(this.#parts, toUSVString(value));
  }

  get password() { return this.#parts.password; }
  set password(value) {
    if (takesLogin(this.#parts)) whatwg.setThePassword(this.#parts, toUSVString(value));
  }

  get host() { return this.#parts.port === null ? hostnameOf(this.#parts) : `${hostnameOf(this.#parts)}:${this.#parts.port}`; }
  set host(value) {
    if (!isOpaque(this.#parts)) reparse(this.#parts, value, 'host');
  }

  get hostname() { return hostnameOf(this.#parts); }
  set hostname(value) {
    if (!isOpaque(this.#parts)) reparse(this.#parts, value, 'hostname');
  }

  get port() { return `${this.#parts.port ?? ''}`; }
  set port(value) {
    if (`${value}` === '') this.#parts.port = null;
    else if (takesLogin(this.#parts)) reparse(this.#parts, value, 'port');
  }

  get pathname() {
    const { path } = this.#parts;
    if (typeof path === 'string') return path;
    return path.length === 0 ? '' : `/${path.join('/')}`;
  }

  set pathname(value) {
    const text = `${value}`;
    if (isOpaque(this.#parts)) return;
    const plain = this.#parts.host === null ? undefined : plainPath(text);
    // Nothing looks at the segments of a URL's own path, so one may hold them all.
    this.#parts.path = plain ? [plain.slice(1)] : [];
    if (!plain) reparse(this.#parts, text, 'path start');
  }

  get search() { return this.#current.query ? `?${this.#parts.query}` : ''; }
  set search(value) {
    const text = `${value}`;
    this.#parts.query = text === '' ? null : encodeQuery(text.slice(Number(text[0] === '?')), this.#parts.scheme);
    this.#syncParams();
  }

  get searchParams() {
    if (!this.#params) {
      this.#params = new URLSearchParams(this.#parts.query && `?${this.#parts.query}`);
      this.#pairs = listOf(this.#params);
    }
    return this.#params;
  }

  get hash() { return this.#parts.fragment ? `#${this.#parts.fragment}` : ''; }
  set hash(value) {
    const text = `${value}`;
    this.#parts.fragment = text === '' ? null : encodeFragment(text.slice(Number(text[0] === '#')));
  }

  toJSON() { return whatwg.serializeURL(this.#current); }
}

defineInterface(URL, 'href origin protocol username password host hostname port pathname search searchParams hash'.split(' '));
for (const name of ['canParse', 'parse', 'createObjectURL', 'revokeObjectURL']) Object.defineProperty(URL, name, { enumerable: true });

/** @type {(url: unknown) => unknown} */
const resolveObjectURL = (url) => objectURLs.get(`${url}`)?.slice(0, undefined, objectURLs.get(`${url}`).type);

module.exports = { URL, invalidURL, resolveObjectURL };
