// The `crypto` module: hashes, ciphers, keys and random values.
'use strict';

const { invalidType, nodeError } = require('../core/errors');
const { sameBytes } = require('./aes');
const { KeyObject, createSecretKey, getHashes, toBytes } = require('./arguments');
const { hkdf, hkdfSync, pbkdf2, pbkdf2Sync, scrypt, scryptSync } = require('./derive');
const { Hash, Hmac, createHash, createHmac, hash } = require('./hash');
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
  return sameBytes(a, b);
}

module.exports = {
  ...require('./cipher'),
  ...require('./keys').api,
  ...require('./pairs').api,
  ...random,
  Hash, Hmac, KeyObject, createHash, createHmac, createSecretKey, getHashes, hash, hkdf, hkdfSync, pbkdf2, pbkdf2Sync, scrypt, scryptSync,
  timingSafeEqual, webcrypto,
  getFips: () => 0,
  getRandomValues: webcrypto.getRandomValues,
  pseudoRandomBytes: random.randomBytes,
  secureHeapUsed: () => ({ total: 0, used: 0, utilization: NaN, min: 2 }), // as in Node without --secure-heap
  subtle: webcrypto.subtle,
};
