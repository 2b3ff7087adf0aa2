// The methods of Buffer.prototype, other than those for numbers.
'use strict';

const native = require('ijfw:native');
const { inspect } = require('../console/inspect');
const { invalidType, invalidValue, nodeError, outOfRange, validateInteger, validateString } = require('../core/errors');
const { BASE64, BASE64URL, HEX, UTF16LE, encodingNumber, isEncoding } = require('./encodings');

const MAX_LENGTH = 2 ** 31 - 1;
const MAX_STRING_LENGTH = 2 ** 30 - 1;
const settings = { inspectMaxBytes: 50 };
const { subarray, fill } = Uint8Array.prototype;

/** Also one of another context. @type {(value: unknown) => value is Uint8Array} */
const isBytes = (value) => value instanceof Uint8Array || native.classOf(value) === 'Uint8Array';

/** @type {(value: unknown, name: string) => void} */
function validateBytes(value, name) {
  if (!isBytes(value)) throw invalidType(name, 'an instance of Buffer or Uint8Array', value);
}

/** @type {(value: unknown) => Uint8Array | undefined} */
const bytesOf = (value) => (ArrayBuffer.isView(value) ? new Uint8Array(value.buffer, value.byteOffset, value.byteLength) : undefined);

/** @type {(value: number, name: string) => number} */
function toIndex(value, name) {
  const index = Math.floor(value) || 0;
  if (index < 0) throw outOfRange(name, '>= 0', index);
  return index;
}

/** @type {(bytes: Uint8Array, value: any, from: any, encoding: unknown, forward: boolean) => number} */
function search(bytes, value, from, encoding, forward) {
  if (!ArrayBuffer.isView(bytes)) throw invalidType('buffer', 'an instance of Buffer, TypedArray, or DataView', bytes);
  if (typeof from === 'string') return search(bytes, value, undefined, from, forward);
  let needle = value;
  if (typeof value === 'number') needle = Uint8Array.of(value);
  else if (typeof value === 'string') needle = native.encode(value, encodingNumber(encoding));
  else if (!isBytes(value)) {
    throw invalidType('value', 'one of type number or string or an instance of Buffer or Uint8Array', value);
  }
  let start = Math.trunc(from);
  if (Number.isNaN(start)) start = forward ? 0 : bytes.length;
  start = Math.min(start < 0 ? start + bytes.length : start, bytes.length);
  if (!forward && start < 0) return needle.byteLength === 0 ? 0 : -1;
  const find = forward ? native.indexOf : native.lastIndexOf;
  if (!isEncoding(encoding) || encodingNumber(encoding) !== UTF16LE || typeof value === 'number' || needle.byteLength === 0) return find(bytes, needle, Math.max(start, 0));
  // UTF-16 is searched by whole code units.
  const units = subarray.call(new Uint8Array(needle), 0, needle.byteLength & ~1);
  let found = units.length === 0 ? -1 : find(bytes, units, Math.max(start, 0) & ~1);
  while (found % 2 === 1) found = find(bytes, units, forward ? found + 1 : found - 1);
  return found;
}

/** @type {(bytes: Uint8Array, encoding: number, start: number, end: number) => string} */
function decode(bytes, encoding, start, end) {
  const size = end - start;
  if (size > MAX_STRING_LENGTH / 2) {
    const growth = { [BASE64]: 4 / 3, [BASE64URL]: 4 / 3, [HEX]: 2, [UTF16LE]: 1 / 2 }[encoding] ?? 1;
    if (size * growth > MAX_STRING_LENGTH) {
      throw nodeError(Error, 'ERR_STRING_TOO_LONG', `Cannot create a string longer than 0x${MAX_STRING_LENGTH.toString(16)} characters`);
    }
  }
  return native.decode(bytes, encoding, start, end);
}

/** What `write` and `fill` take after their value, each part of which may be left out. @type {(rest: any[]) => any[]} */
function rangeAndEncoding([first, second, third]) {
  if (typeof first === 'string' && second === undefined) return [undefined, undefined, first];
  return typeof second === 'string' ? [first, undefined, second] : [first, second, third];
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
    const from = start > 0 ? Math.min(Math.trunc(start), this.length) : 0;
    const to = end > 0 ? Math.min(Math.trunc(end), this.length) : 0;
    if (to <= from) return '';
    return decode(this, encodingNumber(encoding === null ? 'null' : encoding), from, to);
  },
  toJSON() {
    return { type: 'Buffer', data: Array.from(this) };
  },
  write(text, ...rest) {
    validateString(text, 'string');
    const [offset = 0, length = this.length, encoding] = rangeAndEncoding(rest);
    validateInteger(offset, 'offset', 0, this.length);
    validateInteger(length, 'length', 0, this.length);
    return native.encodeInto(text, encodingNumber(encoding), subarray.call(this, offset, offset + length));
  },
  fill(value, ...rest) {
    const [offset = 0, end = this.length, encoding] = typeof value === 'string' ? rangeAndEncoding(rest) : rest;
    if (typeof value === 'string' && encoding !== undefined && encoding !== null) validateString(encoding, 'encoding');
    const pattern = typeof value === 'string' ? new Uint8Array(native.encode(value, encodingNumber(encoding))) : bytesOf(value);
    validateInteger(offset, 'offset', 0, MAX_LENGTH);
    validateInteger(end, 'end', 0, this.length);
    if (offset >= end) return this;
    if (value === '' || !pattern) return fill.call(this, value, offset, end);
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
    if (targetStart !== undefined) validateInteger(targetStart, 'targetStart', 0, MAX_LENGTH);
    if (targetEnd !== undefined) validateInteger(targetEnd, 'targetEnd', 0, target.length);
    if (sourceStart !== undefined) validateInteger(sourceStart, 'sourceStart', 0, MAX_LENGTH);
    if (sourceEnd !== undefined) validateInteger(sourceEnd, 'sourceEnd', 0, this.length);
    return native.compare(subarray.call(this, sourceStart, sourceEnd), subarray.call(target, targetStart, targetEnd));
  },
  indexOf: function indexOf(value, from, encoding) {
    return search(this, value, from, encoding, true);
  },
  lastIndexOf: function lastIndexOf(value, from, encoding) {
    return search(this, value, from, encoding, false);
  },
  includes: function includes(value, from, encoding) {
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
  [Symbol.for('nodejs.util.inspect.custom')](_depth, options) {
    const count = Math.min(settings.inspectMaxBytes, this.length);
    const more = this.length - count;
    const parts = [native.decode(this, HEX, 0, count).replace(/../g, '$& ').trim() + (more > 0 ? ` ... ${more} more byte${more > 1 ? 's' : ''}` : '')];
    const keys = options ? native.nonIndexKeys(this, !options.showHidden) : [];
    if (keys.length > 0) {
      const extras = Object.fromEntries(keys.map((key) => [key, Reflect.get(this, key)]));
      parts.push(inspect(extras, { ...options, breakLength: Infinity, compact: true }).slice(2, -2));
    }
    return `<${this.constructor?.name ?? 'Buffer'} ${parts.filter(Boolean).join(', ')}>`;
  },
};
methods.inspect = methods[Symbol.for('nodejs.util.inspect.custom')];
methods.toLocaleString = methods.toString;

for (const encoding of ['ascii', 'base64', 'base64url', 'hex', 'latin1', 'ucs2', 'utf8']) {
  Object.assign(methods, /** @type {typeof methods} */ ({
    [`${encoding}Slice`](...args) {
      return Reflect.apply(methods.toString, this, [encoding, args[0], args[1]]);
    },
    [`${encoding}Write`](...args) {
      return methods.write.call(this, args[0], args[1], args[2], encoding);
    },
  }));
}

module.exports = { MAX_LENGTH, MAX_STRING_LENGTH, methods, settings, validateBytes };
