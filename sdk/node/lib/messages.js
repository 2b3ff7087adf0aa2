// Options, results and errors, and their JSON. A value arrives as it is, or fails by name.
'use strict';

const { randomUUID } = require('node:crypto');

/** @typedef {import('../index').Options} Options */

class ComputeError extends Error {
  /** @param {string} message @param {string} code */
  constructor(message, code) {
    super(message);
    this.name = 'ComputeError';
    this.code = code;
  }
}

/** Starts a string that stands for a number on its way through JSON's own functions. No script sees it. */
const MARK = randomUUID();
const MARKED = new RegExp(`"${MARK}([^"]*)"`, 'g');

/** @this {any} @param {string} key @param {unknown} value what toJSON has made of this[key] */
function exact(key, value) {
  /** @param {unknown} what */
  const refuse = (what) => { throw new TypeError(`${what} at ${JSON.stringify(key)}`); };
  const given = this[key];
  if (ArrayBuffer.isView(given)) refuse(`a ${given.constructor.name}`);
  if (given instanceof Date && value === null) refuse('an invalid Date');
  if (/\p{Surrogate}/u.test(key)) refuse('a lone surrogate');
  switch (typeof value) {
    case 'bigint':
      return MARK + value;
    case 'number':
      if (!Number.isFinite(value)) refuse(value);
      // Plain digits would make an exact integer of it.
      return Math.abs(value) > Number.MAX_SAFE_INTEGER ? MARK + value.toExponential() : value;
    case 'string':
      return /\p{Surrogate}/u.test(value) ? refuse('a lone surrogate') : value;
    case 'undefined':
      return Array.isArray(this) ? refuse(value) : value;
    case 'function':
    case 'symbol':
      return refuse(`a ${typeof value}`);
    default: {
      const kind = Object.prototype.toString.call(value).slice(8, -1);
      return ['Object', 'Array', 'Null', 'Boolean'].includes(kind) ? value : refuse(`an instance of ${kind}`);
    }
  }
}

/** @param {object} message */
function encode(message) {
  try {
    return JSON.stringify(message, exact).replace(MARKED, '$1');
  } catch (error) {
    throw new ComputeError(`cannot send this as JSON: ${error instanceof Error ? error.message : error}`, 'COMPUTE_BAD_REQUEST');
  }
}

/** Parses a message, with a bigint for each integer that a number would round. @param {string} text */
function decode(text) {
  if (!/[:,[]\s*-?\d{16}/.test(text)) return JSON.parse(text);
  let quoted = false;
  const marked = text.replace(/\\.|"|-?\d[\d.eE+-]*/g, (token) => {
    if (token === '"') quoted = !quoted;
    return quoted || !/^-?\d+$/.test(token) || Number.isSafeInteger(Number(token)) ? token : `"${MARK}${token}"`;
  });
  return JSON.parse(marked, (_, value) => (typeof value === 'string' && value.startsWith(MARK) ? BigInt(value.slice(MARK.length)) : value));
}

/**
 * Lays options over defaults as a request lies over the flags: only hide and env add.
 * @param {Options} defaults @param {Options} [options]
 * @returns {Options}
 */
function merge(defaults, options = {}) {
  const merged = { ...defaults, ...Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined && value !== null)) };
  if (defaults.hide && options.hide) merged.hide = [defaults.hide, options.hide].flat();
  if (defaults.env && options.env) merged.env = { ...defaults.env, ...options.env };
  return merged;
}

/** @type {<A, B>(object: Record<string, A>, change: (value: A) => B) => Record<string, B>} */
const mapValues = (object, change) => Object.fromEntries(Object.entries(object).map(([name, value]) => [name, change(value)]));

/** Returns files as a request has them. What is not a plain object is left for encode to refuse. @param {Options['files']} files */
function packFiles(files) {
  if (!files || Object.prototype.toString.call(files) !== '[object Object]') return files;
  return mapValues(files, (data) => (ArrayBuffer.isView(data) ? { base64: Buffer.from(data.buffer, data.byteOffset, data.byteLength).toString('base64') } : data));
}

/** @param {Record<string, any>} answer @returns {any} */
function resultOf(answer) {
  const { id, line, ...result } = answer; // eslint-disable-line no-unused-vars
  result.files &&= mapValues(result.files, (form) => (typeof form === 'string' ? Buffer.from(form) : Buffer.from(form.base64, 'base64')));
  return result;
}

module.exports = { ComputeError, decode, encode, merge, packFiles, resultOf };
