// The `buffer` module.
'use strict';

const native = require('ijfw:native');
const { isAnyArrayBuffer, isTypedArray } = require('../console/inspect-bindings').types;
const { invalidType, nodeError, outOfRange, validateInteger } = require('../core/errors');
const { UTF8, encodingNumber, isEncoding } = require('./encodings');
const { MAX_LENGTH, MAX_STRING_LENGTH, methods, settings, validateBytes } = require('./methods');
const numberMethods = require('./numbers');
const { transcode } = require('./transcode');

/** What Buffers really are. Unlike `Buffer`, it constructs as a typed array does. */
class Bytes extends Uint8Array {}

/** @type {(value: unknown) => value is ArrayBuffer} */
const isArrayBuffer = (value) => isAnyArrayBuffer(value);

/** @type {(memory: ArrayBuffer, offset: any, length: any) => Bytes} */
function view(memory, offset, length) {
  const start = Number(offset) || 0;
  const size = length === undefined ? memory.byteLength - start : Math.max(Number(length) || 0, 0);
  if (size < 0 || start + size > memory.byteLength) {
    throw nodeError(RangeError, 'ERR_BUFFER_OUT_OF_BOUNDS', `"${start > memory.byteLength ? 'offset' : 'length'}" is outside of buffer bounds`);
  }
  return new Bytes(memory, start, size);
}

/** @type {(source: any, offset?: number, length?: number) => Bytes} offset and length count elements */
function copyBytesFrom(source, offset = 0, length = source?.length) {
  if (!isTypedArray(source)) throw invalidType('view', 'an instance of TypedArray', source);
  validateInteger(offset, 'offset', 0);
  validateInteger(length, 'length', 0);
  const part = source.subarray(offset, offset + length);
  return new Bytes(new Uint8Array(part.buffer, part.byteOffset, part.byteLength));
}

/** @type {(value: any, encodingOrOffset?: any, length?: number) => Bytes} */
function from(value, encodingOrOffset, length) {
  if (typeof value === 'string') {
    return new Bytes(native.encode(value, typeof encodingOrOffset === 'string' ? encodingNumber(encodingOrOffset) : UTF8));
  }
  if (isArrayBuffer(value)) return view(value, encodingOrOffset, length);
  if (typeof value === 'object' && value !== null) {
    const inner = value.valueOf?.();
    if (inner !== value && inner && ['string', 'object'].includes(typeof inner)) return from(inner, encodingOrOffset, length);
    if (typeof value.length === 'number') return new Bytes(value);
    if (value.length !== undefined || isArrayBuffer(value.buffer)) return new Bytes(0);
    if (value.type === 'Buffer' && Array.isArray(value.data)) return new Bytes(value.data);
    const primitive = value[Symbol.toPrimitive]?.('string');
    if (typeof primitive === 'string') return from(primitive, encodingOrOffset);
  }
  throw invalidType('first argument', 'of type string or an instance of Buffer, ArrayBuffer, or Array or an Array-like Object', value);
}

/** @type {(size: number, fill?: unknown, encoding?: string) => Bytes} */
function alloc(size, fill, encoding) {
  if (typeof size !== 'number') throw invalidType('size', 'of type number', size);
  if (!(size >= 0 && size <= MAX_LENGTH)) throw outOfRange('size', `>= 0 && <= ${MAX_LENGTH}`, size);
  const bytes = new Bytes(size);
  return fill ? methods.fill.call(bytes, fill, 0, bytes.length, encoding) : bytes;
}

/** @type {(list: Uint8Array[], length?: number) => Bytes} */
function concat(list, length) {
  if (!Array.isArray(list)) throw invalidType('list', 'an instance of Array', list);
  if (list.length === 0) return new Bytes(0);
  list.forEach((part, index) => validateBytes(part, `list[${index}]`));
  if (length !== undefined) validateInteger(length, 'length', 0);
  const whole = new Bytes(length ?? list.reduce((sum, part) => sum + part.length, 0));
  let done = 0;
  for (const part of list) {
    const taken = part.length > whole.length - done ? part.subarray(0, whole.length - done) : part;
    whole.set(taken, done);
    done += taken.length;
  }
  return whole;
}

/** @type {(value: unknown, encoding?: string) => number} */
function byteLength(value, encoding) {
  if (typeof value === 'string') return native.encodedSize(value, isEncoding(encoding) ? encodingNumber(encoding) : UTF8);
  if (ArrayBuffer.isView(value) || isArrayBuffer(value)) return value.byteLength;
  throw invalidType('string', 'of type string or an instance of Buffer or ArrayBuffer', value);
}

/** @type {(left: Uint8Array, right: Uint8Array) => number} */
function compare(left, right) {
  validateBytes(left, 'buf1');
  validateBytes(right, 'buf2');
  return native.compare(left, right);
}

/** @type {(test: (bytes: any) => boolean) => (input: any) => boolean} */
const testing = (test) => (input) => {
  if (!isTypedArray(input) && !isArrayBuffer(input)) throw invalidType('input', 'an instance of ArrayBuffer, Buffer, or TypedArray', input);
  try {
    return test(input);
  } catch {
    throw nodeError(Error, 'ERR_INVALID_STATE', 'Cannot validate on a detached buffer');
  }
};

let warnsOfConstructor = true;

/** As in Node, a package may use the constructor in silence. */
function warnOfConstructor() {
  warnsOfConstructor = false;
  const [, caller = ''] = `${new Error().stack}`.split('\n');
  if (caller.includes('/node_modules/')) {
    warnsOfConstructor = true;
    return;
  }
  require('../process/object').emitWarning('Buffer() is deprecated due to security and usability issues. Please use the Buffer.alloc(), '
    + 'Buffer.allocUnsafe(), or Buffer.from() methods instead.', 'DeprecationWarning', 'DEP0005');
}

/** @type {any} */
const Buffer = function Buffer(/** @type {any} */ value, /** @type {any} */ encoding, /** @type {any} */ length) {
  // Nothing prints a warning, so only a listener makes it worth a stack.
  if (warnsOfConstructor && require('../process/object').listenerCount('warning') > 0) warnOfConstructor();
  if (typeof value !== 'number') return from(value, encoding, length);
  if (typeof encoding === 'string') throw invalidType('string', 'of type string', value);
  return alloc(value);
};
Object.setPrototypeOf(Buffer, Uint8Array);
Buffer.prototype = Object.assign(Bytes.prototype, methods, numberMethods, { constructor: Buffer });
for (const [name, key] of [['parent', 'buffer'], ['offset', 'byteOffset']]) {
  Object.defineProperty(Buffer.prototype, name, {
    enumerable: true,
    get() {
      return ArrayBuffer.isView(this) ? Reflect.get(this, key) : undefined;
    },
  });
}
Object.defineProperty(Buffer, Symbol.species, { value: Bytes, configurable: true });
Object.assign(Buffer, {
  alloc, byteLength, compare, concat, copyBytesFrom, from, isEncoding,
  allocUnsafe: (/** @type {number} */ size) => alloc(size),
  allocUnsafeSlow: (/** @type {number} */ size) => alloc(size),
  isBuffer: (/** @type {unknown} */ value) => value instanceof Bytes,
  of: (/** @type {number[]} */ ...bytes) => new Bytes(bytes),
  poolSize: 8192,
});

module.exports = {
  Buffer,
  get INSPECT_MAX_BYTES() { return settings.inspectMaxBytes; },
  set INSPECT_MAX_BYTES(count) {
    if (typeof count !== 'number') throw invalidType('INSPECT_MAX_BYTES', 'of type number', count);
    if (!(count >= 0)) throw outOfRange('INSPECT_MAX_BYTES', '>= 0', count);
    settings.inspectMaxBytes = count;
  },
  SlowBuffer: function SlowBuffer(/** @type {number} */ size) {
    return alloc(size);
  },
  constants: { MAX_LENGTH, MAX_STRING_LENGTH },
  isAscii: testing(native.isAscii),
  isUtf8: testing(native.isUtf8),
  kMaxLength: MAX_LENGTH,
  kStringMaxLength: MAX_STRING_LENGTH,
  resolveObjectURL: (/** @type {unknown} */ url) => require('../url/url').resolveObjectURL(url),
  transcode: (/** @type {Parameters<typeof transcode>} */ ...args) => new Bytes(transcode(...args)),
};
