// Public and private keys: reading, writing and making them. The host parses a key again for each use.
'use strict';

const native = require('ijfw:native');
const { Buffer } = require('../buffer/index');
const { invalidType, invalidValue, nodeError, unsupported, validateFunction, validateInteger, validateObject, validateString } = require('../core/errors');
const { queueCompletion } = require('../core/loop');
const { COPY } = require('../web/clone');
const { KeyObject, createSecretKey, toBytes, unwrapKey, wrongKeyType } = require('./arguments');
const { fromPem, isLocked, lock, toPem, undecodable, unlock } = require('./containers');
const { withCallback } = require('./derive');
const { randomBytes } = require('./random');

/** OpenSSL's name for each curve, and the bits of its numbers. @type {Record<string, [name: string, bits: number]>} */
const CURVES = { 'P-224': ['secp224r1', 224], 'P-256': ['prime256v1', 256], 'P-384': ['secp384r1', 384], 'P-521': ['secp521r1', 521] };
const PUBLIC_FIELDS = ['kty', 'n', 'e', 'x', 'y', 'crv'];
const PRIVATE_FIELDS = [...PUBLIC_FIELDS, 'd', 'p', 'q', 'dp', 'dq', 'qi'];
const PRIVATE_FORMATS = ['pkcs8', 'encrypted', 'pkcs1', 'sec1'];
const PUBLIC_FORMATS = ['spki', 'pkcs1Public', 'certificate', ...PRIVATE_FORMATS];
const SEED_SIZE = 32;
const UNSUPPORTED = 'unsupported: ';
/** The identifiers, in hex, of kinds of key that OpenSSL has and Go lacks. */
const OTHER_KINDS = {
  '06052b8104000a': 'The curve secp256k1', '06032b6571': 'Ed448', '06032b656f': 'X448', '06092a864886f70d01010a': 'An RSA-PSS key',
  '06072a8648ce380401': 'DSA', '06092b240303020801': 'A Brainpool curve',
};

/** Calls a service, and turns its failure into Node's. @type {(failure: () => Error, service: string, ...args: any[]) => any} */
function callHost(failure, service, ...args) {
  try {
    return Buffer.from(native.call(service, ...args));
  } catch (/** @type {any} */ error) {
    if (error.name !== 'Error') throw error;
    throw error.message.startsWith(UNSUPPORTED) ? unsupported(error.message.slice(UNSUPPORTED.length)) : failure();
  }
}

/** @typedef {{jwk: Record<string, string>, der: Record<string, string>}} Material the host's description of a key */
/** @type {(key: AsymmetricKeyObject) => Material} */
let materialOf;

/** @type {(jwk: Record<string, string>, fields: string[]) => Record<string, string>} */
const pick = (jwk, fields) => Object.fromEntries(fields.filter((field) => jwk[field] !== undefined).map((field) => [field, jwk[field]]));
/** @type {(text: string) => bigint} */
const toBigInt = (text) => BigInt(`0x0${Buffer.from(text, 'base64url').toString('hex')}`);

class AsymmetricKeyObject extends KeyObject {
  #material;

  static {
    materialOf = (key) => key.#material;
  }

  /** @param {Material} material */
  constructor(material) {
    super();
    this.#material = material;
  }

  /** @returns {string} */
  get type() { return this instanceof PrivateKeyObject ? 'private' : 'public'; }

  get asymmetricKeyType() {
    const { kty, crv } = this.#material.jwk;
    return (kty === 'OKP' ? crv : kty).toLowerCase();
  }

  get asymmetricKeyDetails() {
    const { kty, crv, n, e } = this.#material.jwk;
    if (kty === 'RSA') return { modulusLength: toBigInt(n).toString(2).length, publicExponent: toBigInt(e) };
    return kty === 'EC' ? { namedCurve: CURVES[crv][0] } : {};
  }

  /** @param {any} options */
  export(options) {
    validateObject(options, 'options');
    const { format, type, cipher, passphrase } = options;
    const isPrivate = this.type === 'private';
    const { jwk, der } = this.#material;
    if (format === 'jwk') return pick(jwk, jwk.kty === 'OKP' ? ['crv', ...(isPrivate ? ['d'] : []), 'x', 'kty'] : this.#fields());
    if (format !== 'pem' && format !== 'der') throw invalidValue('options.format', format);
    if (!(isPrivate ? ['pkcs8', 'pkcs1', 'sec1'] : ['spki', 'pkcs1']).includes(type)) throw invalidValue('options.type', type);
    const name = type === 'pkcs1' && !isPrivate ? 'pkcs1Public' : type;
    if (!der[name]) {
      const message = `The selected key encoding ${type} can only be used for ${type === 'sec1' ? 'EC' : 'RSA'} keys.`;
      throw nodeError(Error, 'ERR_CRYPTO_INCOMPATIBLE_KEY_OPTIONS', message);
    }
    const locked = isPrivate && (cipher !== undefined || passphrase !== undefined);
    if (locked) validateString(cipher, 'options.cipher');
    if (locked && type !== 'pkcs8') throw unsupported('A key under a passphrase that is not PKCS #8');
    const bytes = locked ? lock(Buffer.from(der[name], 'base64'), cipher, passphrase) : Buffer.from(der[name], 'base64');
    return format === 'der' ? bytes : toPem(locked ? 'encrypted' : name, bytes);
  }

  #fields() { return this.type === 'private' ? PRIVATE_FIELDS : PUBLIC_FIELDS; }

  /** @param {any} other */
  equals(other) {
    if (!(other instanceof KeyObject)) throw invalidType('otherKeyObject', 'an instance of KeyObject', other);
    return other instanceof AsymmetricKeyObject && other.type === this.type && other.#material.der.spki === this.#material.der.spki;
  }

  [COPY]() { return new (this instanceof PrivateKeyObject ? PrivateKeyObject : PublicKeyObject)(this.#material); }
}

class PublicKeyObject extends AsymmetricKeyObject {}
class PrivateKeyObject extends AsymmetricKeyObject {}

/** A key as the two arguments that the host takes. @type {(key: AsymmetricKeyObject) => [string, Uint8Array]} */
function forHost(key) {
  const format = key.type === 'private' ? 'pkcs8' : 'spki';
  return [format, Buffer.from(materialOf(key).der[format], 'base64')];
}

/** @type {(jwk: object, failure: () => Error) => Material} */
const readJwk = (jwk, failure) => JSON.parse(callHost(failure, 'key.read', 'jwk', JSON.stringify(jwk)));

/** @type {(format: string, der: any, passphrase: unknown) => Material} */
function readDer(format, der, passphrase) {
  if (format === 'encrypted' || (format === 'pkcs8' && isLocked(der))) return readDer('pkcs8', unlock(der, passphrase), undefined);
  const failure = () => {
    const other = Object.entries(OTHER_KINDS).find(([oid]) => der.includes(oid, 'hex'));
    return other ? unsupported(other[1]) : undecodable();
  };
  return JSON.parse(callHost(failure, 'key.read', format, der));
}

/** Takes a key in any of the forms that Node does. @type {(input: any, isPrivate: boolean) => AsymmetricKeyObject} */
function toKeyObject(input, isPrivate) {
  const { key: given, format = 'pem', type, passphrase, encoding } = input?.key === undefined ? /** @type {any} */ ({ key: input }) : input;
  const key = unwrapKey(given);
  const Type = isPrivate ? PrivateKeyObject : PublicKeyObject;
  if (key instanceof AsymmetricKeyObject && (key.type === 'private' || !isPrivate)) return new Type(materialOf(key));
  if (key instanceof KeyObject) throw wrongKeyType(Reflect.get(key, 'type'), isPrivate ? 'private' : 'private or public');
  if (format === 'jwk') {
    validateObject(key, 'key.key');
    if (isPrivate) validateString(key.d, 'key.d');
    const fields = Object.entries(pick(key, isPrivate ? PRIVATE_FIELDS : PUBLIC_FIELDS));
    const tidy = fields.map(([field, text]) => [field, field === 'kty' || field === 'crv' ? text : Buffer.from(text, 'base64').toString('base64url')]);
    return new Type(readJwk(Object.fromEntries(tidy), () => nodeError(TypeError, 'ERR_CRYPTO_INVALID_JWK', 'Invalid JWK data')));
  }
  const bytes = Buffer.from(toBytes(key, 'key', encoding));
  const formats = isPrivate ? PRIVATE_FORMATS : PUBLIC_FORMATS;
  if (format === 'pem') return new Type(readDer(...fromPem(bytes.toString('latin1'), formats), passphrase));
  if (format !== 'der') throw invalidValue('options.format', format);
  if (!formats.includes(type)) throw invalidValue('options.type', type);
  // PKCS #1 has one name for both halves. A private key begins with the version 0.
  const isPublicRsa = !isPrivate && type === 'pkcs1' && !bytes.subarray(0, 7).includes('020100', 'hex');
  return new Type(readDer(isPublicRsa ? 'pkcs1Public' : type, bytes, passphrase));
}

/** The curve's name in a JWK. @param {any} name */
function findCurve(name) {
  validateString(name, 'options.namedCurve');
  const found = Object.keys(CURVES).find((curve) => curve === name || CURVES[curve][0] === name);
  if (found) return found;
  throw /^(sec[pt]\d+[kr]\d|prime\d+v\d|brainpool|[BKP]-\d|SM2)/.test(name) && name !== 'secp256r1' ? unsupported(`The curve ${name}`) : invalidCurve();
}

const invalidCurve = () => nodeError(TypeError, 'ERR_CRYPTO_INVALID_CURVE', 'Invalid EC curve name');

/** @type {(type: string, options: any) => Material} */
function generate(type, options) {
  if (type === 'ed25519' || type === 'x25519') {
    return readJwk({ kty: 'OKP', crv: type === 'x25519' ? 'X25519' : 'Ed25519', d: randomBytes(SEED_SIZE).toString('base64url') }, undecodable);
  }
  if (type === 'ec') {
    if (options?.paramEncoding === 'explicit') throw unsupported("The paramEncoding 'explicit'");
    const crv = findCurve(options?.namedCurve);
    const [, bits] = CURVES[crv];
    for (;;) {
      const d = randomBytes(Math.ceil(bits / 8));
      d[0] >>= -bits & 7;
      // The order of each curve is above any number with fewer than 32 leading ones.
      if (d.readUInt32BE() < 2 ** (32 - (-bits & 7)) - 1) return readJwk({ kty: 'EC', crv, d: d.toString('base64url') }, undecodable);
    }
  }
  if (/^(rsa-pss|dsa|dh|ed448|x448)$/.test(type)) throw unsupported(`The key type ${type}`);
  if (type !== 'rsa') throw invalidValue('type', type, 'must be a supported key type');
  validateObject(options, 'options');
  const { modulusLength, publicExponent = 0x10001 } = options;
  validateInteger(modulusLength, 'options.modulusLength', 0, 2 ** 32 - 1);
  validateInteger(publicExponent, 'options.publicExponent', 0, 2 ** 32 - 1);
  const failure = () => invalidValue('options.publicExponent', publicExponent);
  return JSON.parse(callHost(failure, 'key.generate', modulusLength, publicExponent, randomBytes(SEED_SIZE)));
}

/** @type {(type: string, options?: any) => {publicKey: any, privateKey: any}} */
function generateKeyPairSync(type, options) {
  validateString(type, 'type');
  const material = generate(type, options);
  /** @type {(key: AsymmetricKeyObject, encoding: unknown) => unknown} */
  const present = (key, encoding) => (encoding ? key.export(encoding) : key);
  return {
    publicKey: present(new PublicKeyObject(material), options?.publicKeyEncoding),
    privateKey: present(new PrivateKeyObject(material), options?.privateKeyEncoding),
  };
}

/** @type {(type: string, ...rest: any[]) => void} */
function generateKeyPair(type, ...rest) {
  const callback = rest.pop();
  validateFunction(callback, 'callback');
  queueCompletion(callback, null, ...Object.values(generateKeyPairSync(type, rest[0])));
}
Object.defineProperty(generateKeyPair, Symbol.for('nodejs.util.promisify.custom'), {
  value: (/** @type {string} */ type, /** @type {object} */ options) => require('../fs/deferred').promised(() => generateKeyPairSync(type, options)),
});

/** @type {(type: string, options: {length: number}) => any} */
function generateKeySync(type, options) {
  validateObject(options, 'options');
  if (type !== 'hmac' && type !== 'aes') throw invalidValue('type', type, 'must be a supported key type');
  if (type === 'aes' && ![128, 192, 256].includes(options.length)) throw invalidValue('options.length', options.length, 'must be one of: 128, 192, 256');
  validateInteger(options.length, 'options.length', 8, 2 ** 31 - 1);
  return createSecretKey(randomBytes(options.length >> 3));
}

const api = {
  generateKey: withCallback(generateKeySync), generateKeyPair, generateKeyPairSync, generateKeySync,
  createPrivateKey: (/** @type {unknown} */ key) => toKeyObject(key, true),
  createPublicKey: (/** @type {unknown} */ key) => toKeyObject(key, false),
  getCurves: () => Object.values(CURVES).map(([name]) => name).sort(),
};

module.exports = {
  CURVES, PrivateKeyObject, PublicKeyObject, SEED_SIZE, api, callHost, findCurve, forHost, materialOf, readJwk, toKeyObject,
};
