// The algorithms, and the checks of arguments that `crypto` functions share.
'use strict';

const native = require('ijfw:native');
const { types } = require('../console/inspect-bindings');
const { UTF8, encodingNumber, isEncoding } = require('../buffer/encodings');
const { Buffer } = require('../buffer/index');
const { invalidType, nodeError, validateString } = require('../core/errors');
const { COPY } = require('../web/clone');

/** @typedef {{host: string, size: number}} Algorithm */

/** The host's name for each algorithm, the size of its digest, and OpenSSL's names. @type {[string, number, string][]} */
const TABLE = [
  ['md5', 16, 'md5 RSA-MD5 md5WithRSAEncryption ssl3-md5'],
  ['sha1', 20, 'sha1 RSA-SHA1 RSA-SHA1-2 sha1WithRSAEncryption ssl3-sha1'],
  ...[224, 256, 384, 512].map((n) => row(`sha${n}`, n, `sha${n} RSA-SHA${n} sha${n}WithRSAEncryption`)),
  ...[224, 256].map((n) => row(`sha512_${n}`, n, `sha512-${n} RSA-SHA512/${n} sha512-${n}WithRSAEncryption`)),
  ...[224, 256, 384, 512].map((n) => row(`sha3_${n}`, n, `sha3-${n} RSA-SHA3-${n} id-rsassa-pkcs1-v1_5-with-sha3-${n}`)),
  ['shake_128', 16, 'shake128'],
  ['shake_256', 32, 'shake256'],
  ['blake2b', 64, 'blake2b512'],
  ['blake2s', 32, 'blake2s256'],
  ['ripemd160', 20, 'ripemd160 ripemd rmd160 RSA-RIPEMD160 ripemd160WithRSA'],
];

/** @type {(host: string, bits: number, names: string) => [string, number, string]} */
function row(host, bits, names) {
  return [host, bits / 8, names];
}

const ALGORITHMS = new Map(TABLE.flatMap(([host, size, names]) => names.split(' ').map((name) => [name.toLowerCase(), { host, size }])));

function getHashes() {
  return TABLE.flatMap(([, , names]) => names.split(' ')).sort();
}

/** @param {string} name */
function findAlgorithm(name) {
  return ALGORITHMS.get(name)
    ?? ALGORITHMS.get(name.toLowerCase().replace(/^sha2?-/, 'sha').replace('/', '-').replace(/^(shake|ripemd|blake2.)-/, '$1'));
}

/** An algorithm that can take a key. @type {(name: any, argument?: string) => Algorithm} */
function keyedAlgorithm(name, argument = 'digest') {
  validateString(name, argument);
  const algorithm = findAlgorithm(name);
  if (!algorithm || algorithm.host.startsWith('shake')) throw nodeError(TypeError, 'ERR_CRYPTO_INVALID_DIGEST', `Invalid digest: ${name}`);
  return algorithm;
}

/** Like OpenSSL's binding, this takes an unknown encoding for UTF-8. @type {(value: any, name: string, encoding?: unknown) => Uint8Array} */
function toBytes(value, name, encoding) {
  if (typeof value === 'string') return new Uint8Array(native.encode(value, isEncoding(encoding) ? encodingNumber(encoding) : UTF8));
  if (value instanceof Uint8Array) return value;
  if (ArrayBuffer.isView(value)) return new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
  if (types.isAnyArrayBuffer(value)) return new Uint8Array(value);
  throw invalidType(name, 'of type string or an instance of ArrayBuffer, Buffer, TypedArray, or DataView', value);
}

/** The property that holds a CryptoKey's KeyObject. */
const KEY_OBJECT = Symbol('kKeyObject');

/** @type {(key: any) => any} */
const unwrapKey = (key) => key?.[KEY_OBJECT] ?? key;

class KeyObject {
  get [Symbol.toStringTag]() { return 'KeyObject'; }

  /** @param {any} key */
  static from(key) {
    if (!key?.[KEY_OBJECT]) throw invalidType('key', 'an instance of CryptoKey', key);
    return key[KEY_OBJECT];
  }
}

class SecretKeyObject extends KeyObject {
  #bytes;

  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    super();
    this.#bytes = Buffer.from(bytes);
  }

  get type() { return 'secret'; }
  get symmetricKeySize() { return this.#bytes.length; }

  /** @param {{format?: string}} [options] */
  export(options) {
    return options?.format === 'jwk' ? { kty: 'oct', k: this.#bytes.toString('base64url') } : Buffer.from(this.#bytes);
  }

  /** @param {unknown} other */
  equals(other) {
    if (!(other instanceof KeyObject)) throw invalidType('otherKeyObject', 'an instance of KeyObject', other);
    return other instanceof SecretKeyObject && this.#bytes.equals(other.#bytes);
  }

  [COPY]() { return new SecretKeyObject(this.#bytes); }
}

/** @type {(key: unknown, encoding?: string) => SecretKeyObject} */
function createSecretKey(key, encoding) {
  return new SecretKeyObject(toBytes(key, 'key', encoding));
}

/** @type {(type: string, expected: string) => Error} */
const wrongKeyType = (type, expected) => nodeError(TypeError, 'ERR_CRYPTO_INVALID_KEY_OBJECT_TYPE', `Invalid key object type ${type}, expected ${expected}.`);

/** Returns a copy. @type {(key: unknown, name: string, encoding?: unknown) => Uint8Array} */
function toKey(given, name, encoding) {
  const key = unwrapKey(given);
  if (key instanceof KeyObject && !(key instanceof SecretKeyObject)) throw wrongKeyType(Reflect.get(key, 'type'), 'secret');
  return key instanceof SecretKeyObject ? key.export() : new Uint8Array(toBytes(key, name, encoding));
}

module.exports = { KEY_OBJECT, KeyObject, createSecretKey, findAlgorithm, getHashes, keyedAlgorithm, toBytes, toKey, unwrapKey, wrongKeyType };
