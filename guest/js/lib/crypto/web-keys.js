// The keys of Web Crypto: which algorithms there are, and how a key for each is made, imported and exported.
'use strict';

const native = require('ijfw:native');
const { Buffer } = require('../buffer/index');
const { UNSUPPORTED, nodeError, unsupported } = require('../core/errors');
const { COPY } = require('../web/clone');
const { DOMException } = require('../web/exception');
const { defineInterface } = require('../web/interface');
const { KEY_OBJECT, createSecretKey, toBytes } = require('./arguments');
const { api: keys, materialOf, toKeyObject } = require('./keys');
const { keyAtPoint, pointOf } = require('./pairs');
const { randomBytes } = require('./random');

const INTERNAL = Symbol('internal');
const HASHES = ['SHA-1', 'SHA-256', 'SHA-384', 'SHA-512'];
const SIGNS = ['sign', 'verify'];
const WRAPS = ['wrapKey', 'unwrapKey'];
const ENCRYPTS = ['encrypt', 'decrypt', ...WRAPS];
const DERIVES = ['deriveKey', 'deriveBits'];
const PUBLIC_USAGES = ['verify', 'encrypt', 'wrapKey'];

/** Each algorithm's type of key, what such a key can do, and the start of its `alg` in a JWK. @type {Record<string, [string, string[], string?]>} */
const ALGORITHMS = {
  'AES-CBC': ['aes', ENCRYPTS], 'AES-CTR': ['aes', ENCRYPTS], 'AES-GCM': ['aes', ENCRYPTS], 'AES-KW': ['aes', WRAPS],
  'HMAC': ['hmac', SIGNS, 'HS'], 'HKDF': ['kdf', DERIVES], 'PBKDF2': ['kdf', DERIVES],
  'RSASSA-PKCS1-v1_5': ['rsa', SIGNS, 'RS'], 'RSA-PSS': ['rsa', SIGNS, 'PS'], 'RSA-OAEP': ['rsa', ENCRYPTS, 'RSA-OAEP-'],
  'ECDSA': ['ec', SIGNS], 'ECDH': ['ec', DERIVES], 'Ed25519': ['ed25519', SIGNS], 'X25519': ['x25519', DERIVES],
};

/** @type {(name: string, message: string, cause?: unknown) => any} */
const domError = (name, message, cause) => new DOMException(message, cause ? { name, cause } : name);

/** Gives any failure of the work one name. @type {<T>(name: string, message: string, work: () => T) => T} */
function failingAs(name, message, work) {
  try {
    return work();
  } catch (/** @type {any} */ error) {
    throw error instanceof DOMException || error.code === UNSUPPORTED || error.name === 'InternalError' ? error : domError(name, message, error);
  }
}

/** @type {(value: any, label: string) => Uint8Array} */
function bytesOf(value, label) {
  if (ArrayBuffer.isView(value)) return toBytes(value, label);
  if (native.classOf(value) === 'ArrayBuffer') return new Uint8Array(value);
  throw nodeError(TypeError, 'ERR_INVALID_ARG_TYPE', `${label} is not instance of ArrayBuffer, Buffer, TypedArray, or DataView.`);
}

/** A required member of an algorithm. @type {(algorithm: any, name: string) => any} */
function member(algorithm, name) {
  if (algorithm[name] !== undefined) return algorithm[name];
  throw nodeError(TypeError, 'ERR_MISSING_OPTION', `Failed to normalize algorithm: '${name}' is required for ${algorithm.name}.`);
}

/** Returns the algorithm as an object, with its name as the standard spells it. @type {(algorithm: any, names?: string[]) => any} */
function normalize(algorithm, names = Object.keys(ALGORITHMS)) {
  const given = `${algorithm?.name ?? algorithm}`.toUpperCase();
  const name = names.find((known) => known.toUpperCase() === given);
  if (name) return Object.create(Object(algorithm), { name: { value: name } });
  throw /^(ED|X)448$/.test(given) ? unsupported(given.replace('D', 'd')) : domError('NotSupportedError', 'Unrecognized algorithm name');
}

/** @type {(algorithm: any) => string} */
const hashOf = (algorithm) => normalize(member(algorithm, 'hash'), HASHES).name;

class CryptoKey {
  #fields;

  /**
   * @param {symbol} [token]
   * @param {any} [fields] `key`, `algorithm`, `extractable` and `usages`
   */
  constructor(token = undefined, fields = undefined) {
    if (token !== INTERNAL) throw nodeError(TypeError, 'ERR_ILLEGAL_CONSTRUCTOR', 'Illegal constructor');
    this.#fields = fields;
  }

  get type() { return this.#fields.key.type; }
  get extractable() { return this.#fields.extractable; }
  get algorithm() { return this.#fields.algorithm; }
  get usages() { return [...this.#fields.usages]; }
  get [KEY_OBJECT]() { return this.#fields.key; }

  [COPY]() { return new CryptoKey(INTERNAL, this.#fields); }
}
defineInterface(CryptoKey, ['type', 'extractable', 'algorithm', 'usages']);

/** @type {(name: string, type: string) => string[]} */
const usagesFor = (name, type) => ALGORITHMS[name][1].filter((usage) => type === 'secret' || PUBLIC_USAGES.includes(usage) === (type === 'public'));

/** @type {(name: string, usages: string[], allowed: string[]) => void} */
function checkUsages(name, usages, allowed) {
  if (usages.some((usage) => !allowed.includes(usage))) throw domError('SyntaxError', `Unsupported key usage for ${/^[AEHRX]/.test(name) ? 'an' : 'a'} ${name} key`);
}

/** A key's `algorithm`. @type {(algorithm: any, key: any) => object} */
function describe(algorithm, key) {
  const { name } = algorithm;
  const [kind] = ALGORITHMS[name];
  const length = 8 * key.symmetricKeySize;
  if ((key.asymmetricKeyType ?? 'secret') !== (/^(aes|hmac|kdf)$/.test(kind) ? 'secret' : kind)) throw domError('DataError', 'Invalid key type');
  if (kind === 'aes' && ![128, 192, 256].includes(length)) throw domError('DataError', 'Invalid key length');
  if (kind === 'aes') return { name, length };
  if (kind === 'hmac') {
    if (length === 0) throw domError('DataError', 'Zero-length key is not supported');
    if ((algorithm.length ?? length) !== length) throw domError('DataError', 'Invalid key length');
    return { name, hash: { name: hashOf(algorithm) }, length };
  }
  if (kind === 'rsa') {
    const publicExponent = new Uint8Array(Buffer.from(materialOf(key).jwk.e, 'base64url'));
    return { name, modulusLength: key.asymmetricKeyDetails.modulusLength, publicExponent, hash: { name: hashOf(algorithm) } };
  }
  if (kind === 'ec' && curveOf(algorithm) !== materialOf(key).jwk.crv) throw domError('DataError', 'Named curve mismatch');
  return kind === 'ec' ? { name, namedCurve: algorithm.namedCurve } : { name };
}

/** @param {any} algorithm */
function curveOf(algorithm) {
  if (!/^P-(256|384|521)$/.test(member(algorithm, 'namedCurve'))) throw domError('NotSupportedError', 'Unrecognized namedCurve');
  return algorithm.namedCurve;
}

/** @type {(key: any, algorithm: any, extractable: unknown, usages: string[]) => CryptoKey} */
function createKey(key, algorithm, extractable, usages) {
  checkUsages(algorithm.name, usages, usagesFor(algorithm.name, key.type));
  if (usages.length === 0 && key.type !== 'public') throw domError('SyntaxError', `Usages cannot be empty when importing a ${key.type} key.`);
  return new CryptoKey(INTERNAL, { key, algorithm: describe(algorithm, key), extractable: Boolean(extractable), usages: [...new Set(usages)] });
}

/** The bits of a secret key for the algorithm, or null if it takes any number. @type {(algorithm: any) => number | null} */
function secretLength(algorithm) {
  const [kind] = ALGORITHMS[algorithm.name];
  if (kind === 'hmac') return algorithm.length ?? (/^SHA-(1|256)$/.test(hashOf(algorithm)) ? 512 : 1024);
  if (kind !== 'aes') return null;
  if (![128, 192, 256].includes(member(algorithm, 'length'))) throw domError('OperationError', 'AES key length must be 128, 192, or 256 bits');
  return algorithm.length;
}

/** @type {(algorithm: any, extractable: unknown, usages: string[]) => object} */
function generateKey(algorithm, extractable, usages) {
  const [kind, allowed] = ALGORITHMS[algorithm.name];
  if (kind === 'kdf') throw domError('NotSupportedError', 'Unrecognized algorithm name');
  checkUsages(algorithm.name, usages, allowed);
  const length = secretLength(algorithm);
  if (length !== null) return createKey(createSecretKey(randomBytes(length >> 3)), algorithm, extractable, usages);
  const options = kind === 'rsa' ? {
    modulusLength: member(algorithm, 'modulusLength'),
    publicExponent: bytesOf(member(algorithm, 'publicExponent'), 'publicExponent').reduce((sum, byte) => sum * 256 + byte, 0),
  } : { namedCurve: kind === 'ec' && curveOf(algorithm) };
  const pair = failingAs('OperationError', 'The operation failed for an operation-specific reason', () => keys.generateKeyPairSync(kind, options));
  /** @type {(key: any, canLeave: unknown) => CryptoKey} */
  const half = (key, canLeave) => createKey(key, algorithm, canLeave, usagesFor(algorithm.name, key.type).filter((usage) => usages.includes(usage)));
  return { publicKey: half(pair.publicKey, true), privateKey: half(pair.privateKey, extractable) };
}

/** @type {(algorithm: any) => string | undefined} a key's `alg` in a JWK */
function jwkAlgorithm({ name, length, hash }) {
  const [kind, , start] = ALGORITHMS[name];
  if (kind === 'aes') return `A${length}${name.slice('AES-'.length)}`;
  return name === 'Ed25519' ? name : start && `${start}${hash.name.slice('SHA-'.length)}`.replace(/-1$/, '');
}

/** @type {(jwk: any, algorithm: any, extractable: unknown, usages: string[]) => CryptoKey} */
function importJwk(jwk, algorithm, extractable, usages) {
  if (jwk?.ext === false && extractable) throw domError('DataError', 'JWK "ext" Parameter and extractable mismatch');
  if (jwk?.key_ops && usages.some((usage) => !jwk.key_ops.includes(usage))) throw domError('DataError', 'Key operations and usage mismatch');
  const use = ALGORITHMS[algorithm.name][1] === SIGNS ? 'sig' : 'enc';
  if (usages.length > 0 && (jwk?.use ?? use) !== use) throw domError('DataError', 'Invalid JWK "use" Parameter');
  const read = () => (jwk.kty === 'oct' ? createSecretKey(jwk.k, 'base64url') : toKeyObject({ key: jwk, format: 'jwk' }, jwk.d !== undefined));
  const key = createKey(failingAs('DataError', 'Invalid keyData', read), algorithm, extractable, usages);
  const expected = jwkAlgorithm(key.algorithm);
  if (expected && jwk.alg !== undefined && jwk.alg.replace('EdDSA', 'Ed25519') !== expected) {
    throw domError('DataError', 'JWK "alg" does not match the requested algorithm');
  }
  return key;
}

/** @type {(format: string, data: any, algorithm: any, extractable: unknown, usages: string[]) => CryptoKey} */
function importKey(format, data, algorithm, extractable, usages) {
  const { name } = algorithm;
  const [kind] = ALGORITHMS[name];
  const isSecret = /^(aes|hmac|kdf)$/.test(kind);
  if (kind === 'hmac' || kind === 'rsa') hashOf(algorithm);
  if (kind === 'kdf' && extractable) throw domError('SyntaxError', `${name} keys are not extractable`);
  if (format === 'jwk' && kind !== 'kdf') return importJwk(data, algorithm, extractable, usages);
  if (format === 'raw' ? kind === 'rsa' : isSecret || !/^(spki|pkcs8)$/.test(format)) {
    throw domError('NotSupportedError', `Unable to import ${name} key with format ${format}`);
  }
  const bytes = bytesOf(data, "Failed to execute 'importKey' on 'SubtleCrypto': 2nd argument");
  const key = isSecret ? createSecretKey(bytes) : failingAs('DataError', 'Invalid keyData', () => (format === 'raw'
    ? keyAtPoint(kind === 'ec' ? curveOf(algorithm) : name, bytes)
    : toKeyObject({ key: bytes, format: 'der', type: format }, format === 'pkcs8')));
  return createKey(key, algorithm, extractable, usages);
}

/** @type {(format: string, key: CryptoKey) => any} bytes, or a JWK */
function exportKey(format, key) {
  if (!key.extractable) throw domError('InvalidAccessException', 'key is not extractable');
  const inner = key[KEY_OBJECT];
  if (format === 'jwk') {
    const alg = jwkAlgorithm(key.algorithm);
    return { key_ops: key.usages, ext: true, ...inner.export({ format }), ...(alg && { alg }) };
  }
  if (format === 'raw' && key.type === 'secret') return inner.export();
  if (format === 'raw' && key.type === 'public' && inner.asymmetricKeyType !== 'rsa') return pointOf(inner);
  if (format === { public: 'spki', private: 'pkcs8' }[/** @type {string} */ (key.type)]) return inner.export({ format: 'der', type: format });
  throw domError('InvalidAccessError', `Unable to export a ${key.algorithm.name} ${key.type} key as ${format}`);
}

module.exports = {
  CryptoKey, HASHES, bytesOf, domError, exportKey, failingAs, generateKey, hashOf, importKey, member, normalize, secretLength,
};
