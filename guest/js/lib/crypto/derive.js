// Key derivation.
'use strict';

const native = require('ijfw:native');
const { Buffer } = require('../buffer/index');
const { nodeError, outOfRange, validateFunction, validateInteger } = require('../core/errors');
const { queueCompletion } = require('../core/loop');
const { keyedAlgorithm, toBytes, toKey } = require('./arguments');

const MAX_INT32 = 2 ** 31 - 1;
const MAX_INFO_SIZE = 1024;
const SCRYPT_MEMORY = 32 * 2 ** 20;

/** @type {(password: unknown, salt: unknown, iterations: number, size: number, digest: unknown) => Uint8Array} */
function pbkdf2Sync(password, salt, iterations, size, digest) {
  const { host } = keyedAlgorithm(digest);
  validateInteger(iterations, 'iterations', 1, MAX_INT32);
  validateInteger(size, 'keylen', 0, MAX_INT32);
  const key = Buffer.alloc(size);
  native.call('hash.pbkdf2', host, key, toBytes(password, 'password'), toBytes(salt, 'salt'), iterations);
  return key;
}

/** @type {(options: any, name: string, alias: string, usual: number) => number} */
function scryptOption(options, name, alias, usual) {
  if (options?.[name] !== undefined && options[alias] !== undefined) {
    throw nodeError(Error, 'ERR_CRYPTO_SCRYPT_INVALID_PARAMETER', 'Invalid scrypt parameter');
  }
  const value = options?.[name] ?? options?.[alias] ?? usual;
  validateInteger(value, name, 0, 2 ** 32 - 1);
  return value || usual;
}

/** @type {(password: unknown, salt: unknown, size: number, options?: any) => Uint8Array} */
function scryptSync(password, salt, size, options) {
  const inputs = [toBytes(password, 'password'), toBytes(salt, 'salt')];
  validateInteger(size, 'keylen', 0, MAX_INT32);
  const n = scryptOption(options, 'N', 'cost', 16384);
  const r = scryptOption(options, 'r', 'blockSize', 8);
  const p = scryptOption(options, 'p', 'parallelization', 1);
  const memory = 128 * r * (n + p + 2);
  if (n < 2 || (n & (n - 1)) !== 0) throw nodeError(RangeError, 'ERR_CRYPTO_INVALID_SCRYPT_PARAMS', 'Invalid scrypt params');
  if (n >= 2 ** (16 * r) || memory > (options?.maxmem || SCRYPT_MEMORY)) {
    throw nodeError(RangeError, 'ERR_CRYPTO_INVALID_SCRYPT_PARAMS', 'Invalid scrypt params: memory limit exceeded');
  }
  const key = Buffer.alloc(size);
  native.call('hash.scrypt', key, new ArrayBuffer(memory), ...inputs, n, r, p);
  return key;
}

/** @type {(digest: unknown, secret: unknown, salt: unknown, info: unknown, size: number) => ArrayBuffer} */
function hkdfSync(digest, secret, salt, info, size) {
  const algorithm = keyedAlgorithm(digest);
  const context = toBytes(info, 'info');
  validateInteger(size, 'length', 0, MAX_INT32);
  if (context.length > MAX_INFO_SIZE) throw outOfRange('info', `must not contain more than ${MAX_INFO_SIZE} bytes`, context.length);
  if (size > 255 * algorithm.size) throw nodeError(RangeError, 'ERR_CRYPTO_INVALID_KEYLEN', 'Invalid key length');
  const key = new ArrayBuffer(size);
  native.call('hash.hkdf', algorithm.host, key, toKey(secret, 'ikm'), toBytes(salt, 'salt'), context);
  return key;
}

/** @type {(derive: Function) => (...args: any[]) => void} */
const withCallback = (derive) => (...args) => {
  const callback = args.pop();
  validateFunction(callback, 'callback');
  queueCompletion(callback, null, derive(...args));
};

module.exports = {
  hkdfSync, pbkdf2Sync, scryptSync, withCallback,
  hkdf: withCallback(hkdfSync),
  pbkdf2: withCallback(pbkdf2Sync),
  scrypt: withCallback(scryptSync),
};
