// The `crypto` module: hashes, key derivation and random values.
'use strict';

const { invalidType, nodeError } = require('../core/errors');
const { KeyObject, createSecretKey, getHashes, toBytes } = require('./arguments');
const random = require('./random');
const { webcrypto } = require('./web');

/** @type {(value: unknown, name: string) => Uint8Array} */
function toBinary(value, name) {
  if (typeof value === 'string') throw invalidType(name, 'an instance of ArrayBuffer, Buffer, TypedArray, or DataView', value);
  return toBytes(value, name);
}

/** @type {(left: unknown, right: unknown) => boolean} */
function timingSafeEqual(left, right) {
  const a = toBinary(left, 'buf1');
  const b = toBinary(right, 'buf2');
  if (a.length !== b.length) throw nodeError(RangeError, 'ERR_CRYPTO_TIMING_SAFE_EQUAL_LENGTH', 'Input buffers must have the same byte length');
  return a.reduce((difference, byte, index) => difference | (byte ^ b[index]), 0) === 0;
}

module.exports = {
  ...require('./derive'),
  ...require('./hash'),
  ...random,
  KeyObject, createSecretKey, getHashes, timingSafeEqual, webcrypto,
  getFips: () => 0,
  getRandomValues: webcrypto.getRandomValues,
  pseudoRandomBytes: random.randomBytes,
  subtle: webcrypto.subtle,
};
