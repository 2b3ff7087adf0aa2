// The JSON of host functions, inputs and results: a value arrives as it is, or fails by name.
'use strict';

const { parse, stringify } = JSON;
const { toString } = Object.prototype;

/** Text without this has no integer that a number would round. */
const LONG_DIGITS = /\d{16}/;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

/** Writes values. */
class Encoder {
  /** The objects that are being written, outermost first. @type {object[]} */
  #open = [];
  /** The key that leads out of each. @type {(string | number)[]} */
  #path = [];

  /** @param {string} subject opens the message of a refusal */
  constructor(subject) {
    this.subject = subject;
  }

  /** @param {string} what */
  #refusal(what) {
    const place = this.#path.map((key) => (typeof key === 'number' ? `[${key}]` : `.${key}`)).join('');
    return new TypeError(`${this.subject}: ${what}${place && ` at ${place}`}`);
  }

  /** @type {(value: any, converted?: boolean) => string} */
  write(value, converted = false) {
    switch (typeof value) {
      case 'string':
        if (!(/** @type {any} */ (value)).isWellFormed()) throw this.#refusal('a string with a lone surrogate');
        return stringify(value);
      case 'number':
        if (!Number.isFinite(value)) throw this.#refusal(`${value}`);
        if (Object.is(value, -0)) return '-0';
        // Plain digits would claim an exactness that it lacks, and come back as a BigInt.
        return Math.abs(value) > Number.MAX_SAFE_INTEGER ? value.toExponential() : `${value}`;
      case 'bigint':
      case 'boolean':
        return `${value}`;
      case 'object':
        return value === null ? 'null' : this.#writeObject(value, converted);
      default:
        throw this.#refusal(value === undefined ? 'undefined' : `a ${typeof value}`);
    }
  }

  /** @type {(value: any, converted: boolean) => string} */
  #writeObject(value, converted) {
    if (ArrayBuffer.isView(value)) throw this.#refusal(`a ${value.constructor.name}`);
    if (value instanceof Date && Number.isNaN(value.getTime())) throw this.#refusal('an invalid Date');
    if (!converted && typeof value.toJSON === 'function') return this.write(value.toJSON(), true);
    if (this.#open.includes(value)) throw this.#refusal('a circular reference');
    const isList = Array.isArray(value);
    if (!isList && toString.call(value) !== '[object Object]') throw this.#refusal(`an instance of ${toString.call(value).slice(8, -1)}`);
    const depth = this.#open.push(value) - 1;
    const parts = [];
    for (const key of isList ? value.keys() : Object.keys(value)) {
      const item = value[key];
      this.#path[depth] = key;
      if (isList) parts.push(this.write(item));
      else if (item !== undefined) parts.push(`${this.write(key)}:${this.write(item)}`);
    }
    this.#open.length = this.#path.length = depth;
    return isList ? `[${parts}]` : `{${parts}}`;
  }
}

/**
 * @param {string} name the function's
 * @param {unknown[]} args undefined ones at the end count as left out
 * @returns {string} a line for each
 */
function encodeArguments(name, args) {
  while (args.length > 0 && args.at(-1) === undefined) args.pop();
  const encoder = new Encoder(`host.${name}: cannot send this as JSON`);
  return args.map((value) => encoder.write(value)).join('\n');
}

/** @type {(value: unknown, subject: string) => string} */
const encode = (value, subject) => new Encoder(subject).write(value);

/**
 * Parses JSON, with a BigInt for an integer that a number cannot hold.
 * @param {string} text
 */
function decode(text) {
  if (!LONG_DIGITS.test(text)) return parse(text);
  // Such an integer passes through the parser as a string that starts with a mark, which no other does.
  const marked = text.replace(STRING_OR_NUMBER, (token) => {
    if (!/^-?\d{16,}$/.test(token) || Number.isSafeInteger(Number(token))) return token;
    return `"\\ud800${token}"`;
  });
  if (marked === text) return parse(text);
  if (/\\ud800-?\d/i.test(text)) throw new TypeError('the JSON from the host has both a lone surrogate and a big integer');
  return parse(marked, (key, value) => (typeof value === 'string' && /^\ud800-?\d/.test(value) ? BigInt(value.slice(1)) : value));
}

module.exports = { decode, encode, encodeArguments };
