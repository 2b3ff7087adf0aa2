// Random values. All come from the host's source, which a deterministic run seeds.
'use strict';

const native = require('ijfw:native');
const { types } = require('../console/inspect-bindings');
const { Buffer } = require('../buffer/index');
const { invalidType, outOfRange, validateFunction, validateInteger } = require('../core/errors');
const { queueCompletion } = require('../core/loop');
const { nextTick } = require('../core/ticks');

const MAX_INT32 = 2 ** 31 - 1;
const INT_RANGE = 2 ** 48;

/** @type {(target: any, offset?: number, size?: number) => any} offset and size count elements */
function randomFillSync(target, offset = 0, size = undefined) {
  const view = types.isAnyArrayBuffer(target) ? new Uint8Array(target) : target;
  if (!ArrayBuffer.isView(view)) throw invalidType('buf', 'an instance of ArrayBuffer or ArrayBufferView', target);
  const width = target.BYTES_PER_ELEMENT ?? 1;
  const length = view.byteLength / width;
  validateInteger(offset, 'offset', 0, length);
  const count = size ?? length - offset;
  validateInteger(count, 'size', 0, MAX_INT32);
  if (offset + count > length) throw outOfRange('size + offset', `<= ${length}`, offset + count);
  native.randomFill(new Uint8Array(view.buffer, view.byteOffset + offset * width, count * width));
  return target;
}

/** @type {(target: unknown, ...rest: any[]) => void} */
function randomFill(target, ...rest) {
  const callback = rest.pop();
  validateFunction(callback, 'callback');
  queueCompletion(callback, null, randomFillSync(target, ...rest));
}

/** @type {(size: number, callback?: Function) => any} */
function randomBytes(size, callback) {
  validateInteger(typeof size === 'number' ? Math.floor(size) : size, 'size', 0, MAX_INT32);
  const bytes = Buffer.alloc(size);
  return callback === undefined ? randomFillSync(bytes) : randomFill(bytes, callback);
}

/** @param {any[]} args [min,] max [, callback] */
function randomInt(...args) {
  const callback = typeof args.at(-1) === 'function' ? args.pop() : undefined;
  const [min, max] = args[1] === undefined ? [0, args[0]] : args;
  if (!Number.isSafeInteger(min)) throw invalidType('min', 'a safe integer', min);
  if (!Number.isSafeInteger(max)) throw invalidType('max', 'a safe integer', max);
  if (max <= min) throw outOfRange('max', `greater than the value of "min" (${min})`, max);
  const range = max - min;
  if (range >= INT_RANGE) throw outOfRange(args.length > 1 ? 'max - min' : 'max', `<= ${INT_RANGE - 1}`, range);
  const words = new Uint16Array(3);
  let value;
  do {
    native.randomFill(words);
    value = words[0] * 2 ** 32 + words[1] * 2 ** 16 + words[2];
  } while (value >= INT_RANGE - (INT_RANGE % range)); // Those would favour the low results.
  const result = min + (value % range);
  return callback ? nextTick(callback, undefined, result) : result;
}

function randomUUID() {
  const bytes = Buffer.alloc(16);
  native.randomFill(bytes);
  bytes[6] = (bytes[6] & 0x0f) | 0x40;
  bytes[8] = (bytes[8] & 0x3f) | 0x80;
  const hex = bytes.toString('hex');
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-${hex.slice(12, 16)}-${hex.slice(16, 20)}-${hex.slice(20)}`;
}

module.exports = { randomBytes, randomFill, randomFillSync, randomInt, randomUUID };
