// Words the errors of JSON.parse as V8 does, by reading the text again.
'use strict';

const SPACE = /[ \t\n\r]*/y;
// eslint-disable-next-line no-control-regex -- JSON forbids these in strings
const PLAIN_TEXT = /[^"\\\x00-\x1f]*/y;
const DIGITS = /\d*/y;
const HEX_DIGITS = /[\da-fA-F]{0,4}/y;
/** @type {Record<string, string>} */
const LITERALS = { t: 'true', f: 'false', n: 'null' };
const QUOTED_WHOLE = ['undefined', 'NaN', 'Infinity', '[object Object]'];
/** Characters quoted on each side of an unexpected token. */
const CONTEXT = 10;

/** Each method returns the message for the first fault that it meets, or nothing. */
class Checker {
  at = 0;

  /** @param {string} text */
  constructor(text) {
    this.text = text;
  }

  /** @param {RegExp} pattern */
  skip(pattern) {
    const start = pattern.lastIndex = this.at;
    pattern.test(this.text);
    this.at = pattern.lastIndex;
    return this.at - start;
  }

  /** @param {string} choices */
  take(choices) {
    const taken = this.at < this.text.length && choices.includes(this.text[this.at]);
    if (taken) this.at++;
    return taken;
  }

  peek() {
    this.skip(SPACE);
    return this.text[this.at];
  }

  /** @param {string} what */
  fault(what) {
    return `${what} in JSON at position ${this.at}`;
  }

  unexpected() {
    const { text, at } = this;
    if (at >= text.length) return 'Unexpected end of JSON input';
    if (text[at] === '"') return this.fault('Unexpected string');
    if (/[-\d]/.test(text[at])) return this.fault('Unexpected number');
    if (QUOTED_WHOLE.includes(text)) return `"${text}" is not valid JSON`;
    const long = text.length > 2 * CONTEXT;
    const cutStart = long && at >= CONTEXT;
    const cutEnd = long && at < text.length - CONTEXT;
    const quote = text.slice(cutStart ? at - CONTEXT : 0, cutEnd ? at + CONTEXT : undefined);
    return `Unexpected token '${text[at]}', ${cutStart ? '...' : ''}"${quote}"${cutEnd ? '...' : ''} is not valid JSON`;
  }

  string() {
    for (this.at++; ;) {
      this.skip(PLAIN_TEXT);
      if (this.take('"')) return undefined;
      if (this.at >= this.text.length) return this.fault('Unterminated string');
      if (!this.take('\\')) return this.fault('Bad control character in string literal');
      if (this.take('u')) {
        if (this.skip(HEX_DIGITS) < 4) return this.fault('Bad Unicode escape');
      } else if (!this.take('"\\/bfnrt')) {
        return this.at < this.text.length ? this.fault('Bad escaped character') : this.unexpected();
      }
    }
  }

  number() {
    this.take('-');
    if (this.take('0')) {
      if (/\d/.test(this.text[this.at])) return this.unexpected();
    } else if (!this.skip(DIGITS)) return this.fault('No number after minus sign');
    if (this.take('.') && !this.skip(DIGITS)) return this.fault('Unterminated fractional number');
    if (!this.take('eE')) return undefined;
    this.take('+-');
    return this.skip(DIGITS) ? undefined : this.fault('Exponent part is missing a number');
  }

  /** @param {boolean} first */
  key(first) {
    if (this.peek() !== '"') return this.fault(first ? "Expected property name or '}'" : 'Expected double-quoted property name');
    const fault = this.string();
    if (fault || (this.peek() && this.take(':'))) return fault;
    return first ? this.fault("Expected ':' after property name") : this.unexpected();
  }

  /**
   * @param {']' | '}'} closer
   * @returns {string | undefined}
   */
  members(closer) {
    this.at++;
    if (this.peek() && this.take(closer)) return undefined;
    for (let first = true; ; first = false) {
      const fault = (closer === '}' && this.key(first)) || this.value();
      if (fault || (this.peek() && this.take(closer))) return fault;
      if (!this.take(',')) return this.fault(`Expected ',' or '${closer}' after ${closer === '}' ? 'property value' : 'array element'}`);
    }
  }

  value() {
    const first = this.peek();
    if (first === '"') return this.string();
    if (first === '{' || first === '[') return this.members(first === '{' ? '}' : ']');
    if (first === '-' || (first >= '0' && first <= '9')) return this.number();
    const literal = LITERALS[first];
    return literal && [...literal].every((letter) => this.take(letter)) ? undefined : this.unexpected();
  }
}

/** @type {(error: unknown, text: string) => string | undefined} */
function jsonError(error, text) {
  if (!(error instanceof SyntaxError)) return undefined;
  const checker = new Checker(text);
  return checker.value() ?? (checker.peek() && `Unexpected non-whitespace character after JSON at position ${checker.at}`);
}

module.exports = { jsonError };
