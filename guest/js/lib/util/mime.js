// util.MIMEType and MIMEParams, after the WHATWG's MIME Sniffing standard.
'use strict';

const { nodeError } = require('../core/errors');

const NOT_TOKEN = /[^!#$%&'*+\-.^_`|~A-Za-z0-9]/;
const NOT_VALUE = /[^\t -~\x80-\xff]/;
/** A name, then perhaps a quoted value and what trails it, or a bare value. */
const PARAMETER = /;[\t\n\r ]*([^;=]*)(?:=(?:"((?:\\[^]|[^"\\])*\\?)"?[^;]*|([^;]*)))?/g;

/** @type {(text: string) => string} */
function trimEnd(text) {
  let end = text.length;
  while (end > 0 && '\t\n\r '.includes(text[end - 1])) end--;
  return text.slice(0, end);
}

/** @type {(part: string, whole: string, index: number) => Error} */
function badSyntax(part, whole, index) {
  return nodeError(TypeError, 'ERR_INVALID_MIME_SYNTAX', `The MIME syntax for a ${part} in "${whole}" is invalid${index < 0 ? '' : ` at ${index}`}`);
}

/** @type {(text: string, part: string, whole?: string) => string} */
function token(text, part, whole = text) {
  if (text === '' || NOT_TOKEN.test(text)) throw badSyntax(part, whole, text.search(NOT_TOKEN));
  return text;
}

class MIMEParams {
  /** @type {Map<string, string>} */
  #values = new Map();

  /** @param {string} name */
  get(name) { return this.#values.get(name) ?? null; }
  /** @param {string} name */
  has(name) { return this.#values.has(name); }
  /** @param {string} name */
  delete(name) { this.#values.delete(name); }

  /** @type {(name: string, value: string) => void} */
  set(name, value) {
    token(`${name}`, 'parameter name');
    if (NOT_VALUE.test(value)) throw badSyntax('parameter value', value, `${value}`.search(NOT_VALUE));
    this.#values.set(`${name}`, `${value}`);
  }

  entries() { return this.#values.entries(); }
  keys() { return this.#values.keys(); }
  values() { return this.#values.values(); }
  [Symbol.iterator]() { return this.entries(); }
  toJSON() { return this.toString(); }

  toString() {
    const quote = (/** @type {string} */ value) => (value === '' || NOT_TOKEN.test(value) ? `"${value.replace(/["\\]/g, '\\$&')}"` : value);
    return [...this.#values].map(([name, value]) => `${name}=${quote(value)}`).join(';');
  }
}

class MIMEType {
  #type;
  #subtype;
  #params = new MIMEParams();

  /** @param {unknown} input */
  constructor(input) {
    const text = `${input}`;
    const [, type, subtype, rest] = /^[\t\n\r ]*(?![\t\n\r ])([^/]*)\/([^;]*)([^]*)/.exec(text) ?? ['', '', '', ''];
    this.#type = token(type, 'type', text).toLowerCase();
    this.#subtype = token(trimEnd(subtype), 'subtype', text).toLowerCase();
    for (const [, given, quoted, bare = ''] of trimEnd(rest).matchAll(PARAMETER)) {
      const name = given.toLowerCase();
      const value = quoted?.replace(/\\([^])/g, '$1') ?? trimEnd(bare);
      const isValid = given !== '' && !NOT_TOKEN.test(given) && !NOT_VALUE.test(value) && (value !== '' || quoted !== undefined);
      if (isValid && !this.#params.has(name)) this.#params.set(name, value);
    }
  }

  get type() { return this.#type; }
  set type(value) { this.#type = token(`${value}`, 'type').toLowerCase(); }
  get subtype() { return this.#subtype; }
  set subtype(value) { this.#subtype = token(`${value}`, 'subtype').toLowerCase(); }
  get essence() { return `${this.#type}/${this.#subtype}`; }
  get params() { return this.#params; }

  toString() { return [this.essence, `${this.#params}`].filter(Boolean).join(';'); }
  toJSON() { return this.toString(); }
}

module.exports = { MIMEParams, MIMEType };
