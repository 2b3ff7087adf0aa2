// The URL class. whatwg-url parses all but plain web addresses, which one pattern reads much faster.
'use strict';

const { nodeError } = require('../core/errors');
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

class URL {
  /** @type {Parts} */
  #parts;
  /** @type {URLSearchParams | undefined} */
  #params;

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

  /** @type {(text: unknown, stateOverride: string) => void} */
  #reparse(text, stateOverride) {
    parseInFull(`${text}`, { url: this.#parts, stateOverride });
  }

  #syncParams() {
    const params = this.#params;
    if (!params) return;
    attach(params, this.#parts.query ?? '', () => {
      this.#parts.query = params.toString() || null;
    });
  }

  get #isOpaque() { return typeof this.#parts.path === 'string'; }
  get #takesLogin() { return !whatwg.cannotHaveAUsernamePasswordPort(this.#parts); }

  toString() { return this.href; }

  /** @returns {string} */
  get href() { return whatwg.serializeURL(this.#parts); }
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

  get host() { return this.#parts.port === null ? this.hostname : `${this.hostname}:${this.#parts.port}`; }
  set host(value) {
    if (!this.#isOpaque) this.#reparse(value, 'host');
  }

  /** @returns {string} */
  get hostname() { return this.#parts.host === null ? '' : whatwg.serializeHost(this.#parts.host); }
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
    if (this.#isOpaque) return;
    this.#parts.path = [];
    this.#reparse(value, 'path start');
  }

  get search() { return this.#parts.query ? `?${this.#parts.query}` : ''; }
  set search(value) {
    const text = `${value}`;
    this.#parts.query = text === '' ? null : '';
    if (text !== '') this.#reparse(text.replace(/^\?/, ''), 'query');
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
    if (text !== '') this.#reparse(text.replace(/^#/, ''), 'fragment');
  }

  toJSON() { return this.href; }
}

defineInterface(URL, 'href origin protocol username password host hostname port pathname search searchParams hash'.split(' '));

module.exports = { URL, invalidURL };
