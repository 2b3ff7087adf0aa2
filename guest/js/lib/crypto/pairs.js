// What key pairs do: signatures, RSA encryption and key agreement.
'use strict';

const node = require('../absent/node20');
const { Buffer } = require('../buffer/index');
const { oldClass } = require('../core/classes');
const { invalidType, invalidValue, nodeError, unsupported, validateFunction, validateObject, validateString } = require('../core/errors');
const { queueCompletion } = require('../core/loop');
const { Writable } = /** @type {any} */ (require('../stream/index'));
const { opensslError } = require('./aes');
const { KeyObject, findAlgorithm, keyedAlgorithm, toBytes, wrongKeyType } = require('./arguments');
const { derToPair, pairToDer } = require('./containers');
const { Hash, present } = require('./hash');
const { CURVES, PrivateKeyObject, PublicKeyObject, SEED_SIZE, api, callHost, findCurve, forHost, materialOf, readJwk, toKeyObject } = require('./keys');
const { randomBytes, randomInt } = require('./random');

const { RSA_NO_PADDING, RSA_PKCS1_PADDING, RSA_PKCS1_OAEP_PADDING, RSA_PKCS1_PSS_PADDING } = node.modules.crypto.data.constants;
const HASH = Symbol('kHash');
const ALGORITHM = Symbol('kAlgorithm');
/** The least that PKCS #1 v1.5 adds to a message. */
const PADDING_SIZE = 11;

const wrongKind = () => opensslError('ERR_OSSL_EVP_OPERATION_NOT_SUPPORTED_FOR_THIS_KEYTYPE', '03000096', 'digital envelope routines',
  'operation not supported for this keytype');
const tooLarge = () => opensslError('ERR_OSSL_RSA_DATA_TOO_LARGE_FOR_KEY_SIZE', '0200006E', 'rsa routines', 'data too large for key size');

/** The host's word for a padding: nothing, or the length of PSS's salt, where 0 is any. @type {(key: any, options: any) => string} */
function saltOf(key, { padding = RSA_PKCS1_PADDING, saltLength = -2 }) {
  if (key.asymmetricKeyType !== 'rsa' || padding === RSA_PKCS1_PADDING) return '';
  if (padding !== RSA_PKCS1_PSS_PADDING) throw unsupported(`The padding ${padding}, for a signature,`);
  if (!Number.isInteger(saltLength)) throw invalidValue('options.saltLength', saltLength);
  if (saltLength === 0) throw unsupported('PSS with a saltLength of 0');
  return `${saltLength < -1 ? 0 : saltLength}`;
}

/** The size of each of an ECDSA signature's numbers, if they are to stand side by side. @type {(key: any, options: any) => number} */
function pairSize(key, { dsaEncoding = 'der' }) {
  if (dsaEncoding !== 'der' && dsaEncoding !== 'ieee-p1363') throw invalidValue('options.dsaEncoding', dsaEncoding);
  return dsaEncoding === 'der' || key.asymmetricKeyType !== 'ec' ? 0 : Math.ceil(CURVES[materialOf(key).jwk.crv][1] / 8);
}

/** @typedef {(key: any) => [hash: string, data: Uint8Array]} Subject what a key is to sign */

/** @type {(subject: Subject, options: any) => Uint8Array} */
function signWith(subject, options) {
  if (!options) throw nodeError(Error, 'ERR_CRYPTO_SIGN_KEY_REQUIRED', 'No key provided to sign');
  const key = toKeyObject(options, true);
  const [hash, data] = subject(key);
  const size = pairSize(key, options);
  const failure = key.asymmetricKeyType === 'rsa' ? tooLarge : wrongKind;
  const signature = callHost(failure, 'key.sign', ...forHost(key), hash, saltOf(key, options), data, randomBytes(SEED_SIZE));
  return size > 0 ? derToPair(signature, size) : signature;
}

/** @type {(subject: Subject, options: any, signature: Uint8Array) => boolean} */
function verifyWith(subject, options, signature) {
  const key = toKeyObject(options, false);
  const [hash, data] = subject(key);
  const size = pairSize(key, options);
  if (size > 0 && signature.length !== 2 * size) return false;
  return `${callHost(wrongKind, 'key.verify', ...forHost(key), hash, saltOf(key, options), data, size > 0 ? pairToDer(signature) : signature)}` === 'true';
}

/** @type {(name: any, data: unknown) => Subject} */
const message = (name, data) => (key) => {
  const bytes = toBytes(data, 'data');
  if (key.asymmetricKeyType !== 'ed25519') return [keyedAlgorithm(name ?? 'sha256', 'algorithm').host, new Hash(name ?? 'sha256').update(bytes).digest()];
  if (name !== null && name !== undefined) throw opensslError('ERR_OSSL_INVALID_DIGEST', '1C80007A', 'Provider routines', 'invalid digest');
  return ['', bytes];
};

/** @type {(result: unknown, callback: any) => any} */
function answer(result, callback) {
  if (callback === undefined) return result;
  validateFunction(callback, 'callback');
  return queueCompletion(callback, null, result);
}

/** @type {(name: unknown, data: unknown, key: unknown, callback?: Function) => any} */
const sign = (name, data, key, callback) => answer(signWith(message(name, data), key), callback);

/** @type {(name: unknown, data: unknown, key: unknown, signature: unknown, callback?: Function) => any} */
const verify = (name, data, key, signature, callback) => answer(verifyWith(message(name, data), key, toBytes(signature, 'signature')), callback);

/** @type {(signer: any) => Subject} */
const streamed = (signer) => (key) => {
  if (key.asymmetricKeyType === 'ed25519') throw nodeError(Error, 'ERR_CRYPTO_UNSUPPORTED_OPERATION', 'Unsupported crypto operation');
  return [signer[ALGORITHM], signer[HASH].digest()];
};

/** @type {(name: string, members: Record<string, import('../core/classes').Method>) => any} */
const signerClass = (name, members) => oldClass(name, Writable, function (algorithm, options) {
  validateString(algorithm, 'algorithm');
  this[ALGORITHM] = findAlgorithm(algorithm)?.host;
  if (!this[ALGORITHM]) throw nodeError(TypeError, 'ERR_CRYPTO_INVALID_DIGEST', 'Invalid digest');
  this[HASH] = new Hash(algorithm);
  Writable.call(this, options);
}, {
  ...members,
  update(data, encoding) {
    this[HASH].update(data, encoding);
    return this;
  },
  _write(chunk, encoding, done) {
    this.update(chunk, encoding);
    done();
  },
});

const Sign = signerClass('Sign', { sign(key, encoding) { return present(signWith(streamed(this), key), encoding); } });
const Verify = signerClass('Verify', { verify(key, signature, encoding) { return verifyWith(streamed(this), key, toBytes(signature, 'signature', encoding)); } });

/** @type {(options: any, input: unknown, isPrivate: boolean, usual: number) => any} */
function rsaJob(options, input, isPrivate, usual) {
  const key = toKeyObject(options, isPrivate);
  if (key.asymmetricKeyType !== 'rsa') throw wrongKind();
  const { padding = usual, oaepHash = 'sha1', oaepLabel = '', encoding } = options;
  const oaep = [keyedAlgorithm(oaepHash, 'key.oaepHash').host, toBytes(oaepLabel, 'key.oaepLabel', encoding)];
  return { key: forHost(key), padding, oaep, data: toBytes(input, 'buffer', encoding), size: Buffer.from(materialOf(key).jwk.n, 'base64url').length };
}

/** @type {(options: unknown, input: unknown) => any} */
function publicEncrypt(options, input) {
  const { key, padding, oaep, data, size } = rsaJob(options, input, false, RSA_PKCS1_OAEP_PADDING);
  if (padding === RSA_PKCS1_OAEP_PADDING) return callHost(tooLarge, 'key.encrypt', ...key, ...oaep, data, randomBytes(SEED_SIZE));
  if (padding === RSA_NO_PADDING) return callHost(tooLarge, 'key.encrypt', ...key, '', '', data, '');
  if (padding !== RSA_PKCS1_PADDING) throw unsupported(`The padding ${padding}, for publicEncrypt,`);
  if (data.length > size - PADDING_SIZE) throw tooLarge();
  const filler = Array.from({ length: size - data.length - 3 }, () => randomInt(1, 256));
  return callHost(tooLarge, 'key.encrypt', ...key, '', '', Buffer.concat([Buffer.from([0, 2, ...filler, 0]), data]), '');
}

/** @type {(options: unknown, input: unknown) => any} */
function privateDecrypt(options, input) {
  const { key, padding, oaep, data } = rsaJob(options, input, true, RSA_PKCS1_OAEP_PADDING);
  if (padding !== RSA_PKCS1_OAEP_PADDING) throw unsupported(`The padding ${padding}, for privateDecrypt,`);
  return callHost(() => opensslError('ERR_OSSL_RSA_OAEP_DECODING_ERROR', '02000079', 'rsa routines', 'oaep decoding error'), 'key.decrypt', ...key, ...oaep, data);
}

/** @type {(options: unknown, input: unknown) => any} */
function privateEncrypt(options, input) {
  const { key, padding, data } = rsaJob(options, input, true, RSA_PKCS1_PADDING);
  if (padding !== RSA_PKCS1_PADDING) throw unsupported(`The padding ${padding}, for privateEncrypt,`);
  return callHost(tooLarge, 'key.sign', ...key, '', '', data, '');
}

/** @type {(options: unknown, input: unknown) => any} */
function publicDecrypt(options, input) {
  const { key, padding, data } = rsaJob(options, input, false, RSA_PKCS1_PADDING);
  const block = callHost(tooLarge, 'key.encrypt', ...key, '', '', data, '');
  if (padding === RSA_NO_PADDING) return block;
  const end = block.indexOf(0, 2);
  if (block.readUInt16BE() !== 1 || end < PADDING_SIZE - 1 || block.subarray(2, end).some((/** @type {number} */ byte) => byte !== 0xff)) {
    throw opensslError('ERR_OSSL_RSA_INVALID_PADDING', '0200008A', 'rsa routines', 'invalid padding');
  }
  return block.subarray(end + 1);
}

/** @param {{privateKey: any, publicKey: any}} options */
function diffieHellman(options) {
  validateObject(options, 'options');
  const { privateKey, publicKey } = options;
  for (const [name, key] of Object.entries({ privateKey, publicKey })) if (!(key instanceof KeyObject)) throw invalidValue(`options.${name}`, key);
  if (privateKey.type !== 'private') throw wrongKeyType(privateKey.type, 'private');
  const failure = () => nodeError(Error, 'ERR_CRYPTO_INCOMPATIBLE_KEY',
    `Incompatible key types for Diffie-Hellman: ${privateKey.asymmetricKeyType} and ${publicKey.asymmetricKeyType}`);
  return callHost(failure, 'key.agree', ...forHost(privateKey), ...forHost(toKeyObject(publicKey, false)));
}

/** A public key on a curve as bytes: for EC, a point of SEC 1. @type {(key: any, format?: string) => any} */
function pointOf(key, format = 'uncompressed') {
  const [x, y] = ['x', 'y'].map((field) => Buffer.from(materialOf(key).jwk[field] ?? '', 'base64url'));
  if (y.length === 0) return x;
  const odd = y.at(-1) & 1;
  const parts = { uncompressed: [[4], x, y], compressed: [[2 + odd], x], hybrid: [[6 + odd], x, y] }[format];
  if (!parts) throw nodeError(TypeError, 'ERR_CRYPTO_ECDH_INVALID_FORMAT', `Invalid ECDH format: ${format}`);
  return Buffer.concat(parts.map((part) => Buffer.from(part)));
}

/** @type {(crv: string, point: Uint8Array) => any} */
function keyAtPoint(crv, point) {
  const failure = () => nodeError(Error, 'ERR_CRYPTO_ECDH_INVALID_PUBLIC_KEY', 'Public key is not valid for specified curve');
  return new PublicKeyObject(readJwk({ kty: crv in CURVES ? 'EC' : 'OKP', crv, x: Buffer.from(point).toString('base64url') }, failure));
}

class ECDH {
  #curve;
  /** @type {any} */
  #key;

  /** @param {string} curve */
  constructor(curve) {
    if (typeof curve !== 'string') throw invalidType('curve', 'of type string', curve);
    this.#curve = findCurve(curve);
  }

  #own() {
    if (!this.#key) throw nodeError(Error, 'ERR_CRYPTO_OPERATION_FAILED', 'Failed to get ECDH public key');
    return this.#key;
  }

  /** @type {(encoding?: string, format?: string) => unknown} */
  generateKeys(encoding, format) {
    this.#key = api.generateKeyPairSync('ec', { namedCurve: this.#curve }).privateKey;
    return this.getPublicKey(encoding, format);
  }

  /** @type {(encoding?: string, format?: string) => unknown} */
  getPublicKey(encoding, format) { return present(pointOf(this.#own(), format), encoding); }

  /** @param {string} [encoding] */
  getPrivateKey(encoding) {
    const d = Buffer.from(materialOf(this.#own()).jwk.d, 'base64url');
    return present(d.subarray(d.findIndex((/** @type {number} */ byte) => byte > 0)), encoding);
  }

  /** @type {(key: unknown, encoding?: string) => this} */
  setPrivateKey(key, encoding) {
    const d = Buffer.from(toBytes(key, 'key', encoding)).toString('base64url');
    const failure = () => nodeError(RangeError, 'ERR_CRYPTO_INVALID_KEYTYPE', 'Private key is not valid for specified curve.');
    this.#key = new PrivateKeyObject(readJwk({ kty: 'EC', crv: this.#curve, d }, failure));
    return this;
  }

  /** @type {(point: unknown, inputEncoding?: string, outputEncoding?: string) => unknown} */
  computeSecret(point, inputEncoding, outputEncoding) {
    const publicKey = keyAtPoint(this.#curve, toBytes(point, 'key', inputEncoding));
    return present(diffieHellman({ privateKey: this.#own(), publicKey }), outputEncoding);
  }

  /** @type {(point: unknown, curve: string, inputEncoding?: string, outputEncoding?: string, format?: string) => unknown} */
  static convertKey(point, curve, inputEncoding, outputEncoding, format) {
    return present(pointOf(keyAtPoint(findCurve(curve), toBytes(point, 'key', inputEncoding)), format), outputEncoding);
  }
}

module.exports = {
  keyAtPoint,
  pointOf,
  api: {
    ECDH, Sign, Verify, diffieHellman, privateDecrypt, privateEncrypt, publicDecrypt, publicEncrypt, sign, verify,
    createECDH: (/** @type {string} */ curve) => new ECDH(curve),
    createSign: (/** @type {unknown[]} */ ...args) => new Sign(...args),
    createVerify: (/** @type {unknown[]} */ ...args) => new Verify(...args),
  },
};
