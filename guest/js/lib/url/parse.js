// Parsing URLs. whatwg-url takes microseconds for each character, so it sees only what patterns cannot decide.
'use strict';

const { TextDecoder, TextEncoder } = require('../web/encoding');
const { toUSVString } = require('../web/interface');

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
/** A web address or a file's, up to its path. */
const PLAIN_START = /^(?:(?:https?|wss?):\/\/[a-z\d_.:-]+|file:\/\/)(?=\/)/;
/** A scheme that is not special, before a path that has no segments. */
const OPAQUE_START = /^(?!(?:https?|wss?|ftp|file):)[a-z][a-z\d+.-]*:(?!\/)/;

/** @type {(run: string) => string} */
const escapeRun = (run) => encodeURIComponent(run).replaceAll("'", '%27');

/** Drops tabs and line breaks, and escapes each run that matches. @type {(text: string, runs: RegExp) => string} */
function escape(text, runs) {
  return text.search(runs) < 0 ? text : toUSVString(text).replace(/[\t\n\r]/g, '').replace(runs, escapeRun);
}

/** @type {(scheme: string) => boolean} */
const isSpecial = (scheme) => scheme === 'file' || Object.hasOwn(DEFAULT_PORTS, scheme);

/** @type {(text: string, scheme: string) => string} */
const encodeQuery = (text, scheme) => escape(text, isSpecial(scheme) ? /[^!$-&(-;=?-~]+/g : /[^!$-;=?-~]+/g);
/** @type {(text: string) => string} */
const encodeFragment = (text) => escape(text, /[^!#-;=?-_a-~]+/g);

/** An absolute path as it is stored, unless it has dot segments, backslashes or a drive. @param {string} text */
function plainPath(text) {
  const path = escape(text, /[^!$-;=@-_a-z|~]+/g);
  const mayHaveDots = path.includes('/.') || path.includes('/%2');
  return path[0] !== '/' || path.includes('\\') || /^\/[a-z][:|]/i.test(path) || (mayHaveDots && DOT_SEGMENT.test(path)) ? undefined : path;
}

/** Takes spaces, control characters and those of `others` off both ends. @type {(text: string, others?: string) => string} */
function trim(text, others = '') {
  /** @type {(at: number) => boolean} */
  const isBlank = (at) => text[at] <= ' ' || others.includes(text[at]);
  let [start, end] = [0, text.length];
  while (start < end && isBlank(start)) start++;
  while (start < end && isBlank(end - 1)) end--;
  return text.slice(start, end);
}

/** @type {(input: string, base?: Parts) => Parts | undefined} */
function parsePlain(input, base) {
  const match = PLAIN.exec(input);
  if (!match) return undefined;
  const [, scheme, host, digits, path, rawQuery, fragment = null] = match;
  if (path && DOT_SEGMENT.test(path)) return undefined;
  let query = rawQuery ?? null;
  if (query && /[^!$-&(-;=?-~]/.test(query)) {
    if (query[query.length - 1] <= ' ') return undefined;
    query = encodeQuery(query, 'http');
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
function parseWithPackage(input, options) {
  const parts = whatwg.basicURLParse(toUSVString(input), options);
  // Node 20 predates the rule that a caret in a path is escaped.
  if (Array.isArray(parts?.path) && input.includes('^') && !input.includes('%5E')) {
    parts.path = parts.path.map((/** @type {string} */ segment) => segment.replaceAll('%5E', '^'));
  }
  return parts;
}

/** Parses what comes before the query and fragment. `mark` is the character after it. @type {(head: string, mark: string, baseURL?: Parts) => Parts | null} */
function parseHead(head, mark, baseURL) {
  const empty = { username: '', password: '', port: null, query: null, fragment: null };
  const start = PLAIN_START.exec(head)?.[0];
  const path = start && plainPath(head.slice(start.length));
  const origin = path && (start === 'file://' ? { ...empty, scheme: 'file', host: '' } : parsePlain(start));
  if (origin) return { ...origin, path: path.slice(1).split('/') };
  const scheme = /[\t\n\r]/.test(head) || head.endsWith(' ') ? undefined : OPAQUE_START.exec(head)?.[0];
  if (scheme) return { ...empty, scheme: scheme.slice(0, -1), host: null, path: escape(head.slice(scheme.length), /[^ -~]+/g) };
  return parseWithPackage(head + mark, { baseURL });
}

/** @type {(input: string, baseURL?: Parts) => Parts | null} */
function parseInFull(input, baseURL) {
  const text = trim(input);
  const hash = text.includes('#') ? text.indexOf('#') : text.length;
  const end = text.includes('?') ? Math.min(text.indexOf('?'), hash) : hash;
  const parts = parseHead(text.slice(0, end), text.charAt(end), baseURL);
  if (parts && end < hash) parts.query = encodeQuery(text.slice(end + 1, hash), parts.scheme);
  if (parts && hash < text.length) parts.fragment = encodeFragment(text.slice(hash + 1));
  return parts;
}

/** Scripts resolve many paths against one base. @type {{text?: string, parts?: Parts | null}} */
let lastBase = {};

/** @type {(input: string, base?: string) => Parts | null} */
function parse(input, base) {
  if (base === undefined) return parsePlain(input) ?? parseInFull(input);
  if (lastBase.text !== base) lastBase = { text: base, parts: parse(base) };
  const baseURL = lastBase.parts;
  return baseURL ? parsePlain(input, baseURL) ?? parseInFull(input, baseURL) : null;
}

module.exports = { encodeFragment, encodeQuery, parse, parseWithPackage, plainPath, trim, whatwg };
