// The methods of Buffer.prototype, other than those for numbers.
'use strict';

const native = require('ijfw:native');
const { invalidType, invalidValue, nodeError, outOfRange, validateInteger, validateString } = require('../core/errors');
const { HEX, encodingNumber } = require('./encodings');

const settings = { inspectMaxBytes: 50 };
const { subarray, fill } = Uint8Array.prototype;

/** @type {(value: unknown, name: string) => void} */
function validateBytes(value, name) {
  if (!(value instanceof Uint8Array)) throw invalidType(name, 'an instance of Buffer or Uint8Array', value);
}

/** @type {(value: number, name: string) => number} */
function toIndex(value, name) {
  const index = Math.floor(value) || 0;
  if (index < 0) throw outOfRange(name, '>= 0', index);
  return index;
}

/** @type {(bytes: Uint8Array, value: any, from: any, encoding: unknown, forward: boolean) => number} */
function search(bytes, value, from, encoding, forward) {
  if (typeof from === 'string') return search(bytes, value, undefined, from, forward);
  let needle = value;
  if (typeof value === 'number') needle = Uint8Array.of(value);
  else if (typeof value === 'string') needle = native.encode(value, encodingNumber(encoding));
  else if (!(value instanceof Uint8Array)) {
    throw invalidType('value', 'one of type number or string or an instance of Buffer or Uint8Array', value);
  }
  let start = Math.trunc(from);
  if (Number.isNaN(start)) start = forward ? 0 : bytes.length;
  start = Math.min(start < 0 ? start + bytes.length : start, bytes.length);
  if (forward) return native.indexOf(bytes, needle, Math.max(start, 0));
  return start < 0 ? -1 : native.lastIndexOf(bytes, needle, start);
}

/** @type {(bytes: Uint8Array, size: number) => Uint8Array} */
function swap(bytes, size) {
  if (bytes.length % size !== 0) {
    throw nodeError(RangeError, 'ERR_INVALID_BUFFER_SIZE', `Buffer size must be a multiple of ${size * 8}-bits`);
  }
  for (let i = 0; i < bytes.length; i += size) subarray.call(bytes, i, i + size).reverse();
  return bytes;
}

/** @type {Record<string | symbol, (this: Uint8Array, ...args: any[]) => any>} */
const methods = {
  /** @type {(this: Uint8Array, encoding?: string, start?: number, end?: number) => string} */
  toString(encoding, start = 0, end = Infinity) {
    const clamp = (/** @type {number} */ index) => Math.min(Math.max(Math.trunc(index) || 0, 0), this.length);
    return native.decode(this, encodingNumber(encoding), clamp(start), clamp(end));
  },
  toJSON() {
    return { type: 'Buffer', data: Array.from(this) };
  },
  write(text, ...rest) {
    validateString(text, 'string');
    const encoding = rest.find((argument) => typeof argument === 'string');
    const [offset = 0, length = this.length] = rest.filter((argument) => typeof argument !== 'string');
    validateInteger(offset, 'offset', 0, this.length);
    validateInteger(length, 'length', 0, this.length);
    return native.encodeInto(text, encodingNumber(encoding), subarray.call(this, offset, offset + length));
  },
  fill(value, ...rest) {
    const encoding = rest.find((argument) => typeof argument === 'string');
    const [offset = 0, end = this.length] = rest.filter((argument) => typeof argument !== 'string');
    validateInteger(offset, 'offset', 0);
    validateInteger(end, 'end', 0, this.length);
    if (value === '' || (typeof value !== 'string' && !(value instanceof Uint8Array))) return fill.call(this, value, offset, end);
    const pattern = typeof value === 'string' ? new Uint8Array(native.encode(value, encodingNumber(encoding))) : value;
    if (pattern.length === 0) throw invalidValue('value', value);
    const target = subarray.call(this, offset, end);
    target.set(pattern.subarray(0, target.length));
    for (let done = pattern.length; done < target.length; done *= 2) target.copyWithin(done, 0, done);
    return this;
  },
  /** @type {(this: Uint8Array, target: Uint8Array, targetStart?: number, sourceStart?: number, sourceEnd?: number) => number} */
  copy(target, targetStart = 0, sourceStart = 0, sourceEnd = Number.MAX_SAFE_INTEGER) {
    validateBytes(target, 'target');
    const to = toIndex(targetStart, 'targetStart');
    const from = toIndex(sourceStart, 'sourceStart');
    validateInteger(from, 'sourceStart', 0, this.length);
    const count = Math.min(Math.min(toIndex(sourceEnd, 'sourceEnd'), this.length) - from, target.length - to);
    if (count <= 0) return 0;
    target.set(subarray.call(this, from, from + count), to);
    return count;
  },
  equals(other) {
    validateBytes(other, 'otherBuffer');
    return this.length === other.length && native.compare(this, other) === 0;
  },
  compare(target, targetStart, targetEnd, sourceStart, sourceEnd) {
    validateBytes(target, 'target');
    return native.compare(subarray.call(this, sourceStart, sourceEnd), subarray.call(target, targetStart, targetEnd));
  },
  indexOf(value, from, encoding) {
    return search(this, value, from, encoding, true);
  },
  lastIndexOf(value, from, encoding) {
    return search(this, value, from, encoding, false);
  },
  includes(value, from, encoding) {
    return search(this, value, from, encoding, true) !== -1;
  },
  slice(start, end) {
    return subarray.call(this, start, end);
  },
  swap16() {
    return swap(this, 2);
  },
  swap32() {
    return swap(this, 4);
  },
  swap64() {
    return swap(this, 8);
  },
  [Symbol.for('nodejs.util.inspect.custom')]() {
    const shown = native.decode(this, HEX, 0, settings.inspectMaxBytes).replace(/../g, '$& ').trim();
    const more = this.length - settings.inspectMaxBytes;
    return `<Buffer ${shown}${more > 0 ? ` ... ${more} more byte${more > 1 ? 's' : ''}` : ''}>`;
  },
};
methods.toLocaleString = methods.toString;

for (const encoding of ['ascii', 'base64', 'base64url', 'hex', 'latin1', 'ucs2', 'utf8']) {
  methods[`${encoding}Slice`] = function (start, end) {
    return Reflect.apply(methods.toString, this, [encoding, start, end]);
  };
  methods[`${encoding}Write`] = function (text, offset, length) {
    return methods.write.call(this, text, offset, length, encoding);
  };
}

module.exports = { methods, settings, validateBytes };
