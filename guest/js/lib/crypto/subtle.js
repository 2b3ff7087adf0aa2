// crypto.subtle. Each operation is done at once, and its promise settles in a later turn.
'use strict';

const node = require('../absent/node20');
const { Buffer } = require('../buffer/index');
const { nodeError } = require('../core/errors');
const { promised } = require('../fs/deferred');
const { defineInterface } = require('../web/interface');
const { Aes, BLOCK, Gcm, inOnePiece, sameBytes, wrap } = require('./aes');
const { KEY_OBJECT } = require('./arguments');
const { hkdfSync, pbkdf2Sync } = require('./derive');
const { Hmac, hash } = require('./hash');
const { api: pairs } = require('./pairs');
const {
  CryptoKey, HASHES, bytesOf, domError, exportKey, failingAs, generateKey, hashOf, importKey, member, normalize, secretLength,
} = require('./web-keys');

const { RSA_PKCS1_PSS_PADDING } = node.modules.crypto.data.constants;
const TAG_LENGTHS = [32, 64, 96, 104, 112, 120, 128];

/** @type {(bytes: Uint8Array) => ArrayBufferLike} */
const toBuffer = (bytes) => new Uint8Array(bytes).buffer;
/** @type {<T>(work: () => T) => T} */
const operation = (work) => failingAs('OperationError', 'The operation failed for an operation-specific reason', work);
/** @type {(value: unknown, method: string, place: string) => Uint8Array} */
const argument = (value, method, place) => bytesOf(value, `Failed to execute '${method}' on 'SubtleCrypto': ${place} argument`);
/** @type {(algorithm: any, name: string) => Uint8Array} */
const bytesIn = (algorithm, name) => bytesOf(member(algorithm, name), `Failed to normalize algorithm: '${name}' of ${algorithm.name}`);

/** @type {(key: unknown) => CryptoKey} */
function checkKey(key) {
  if (key instanceof CryptoKey) return key;
  throw nodeError(TypeError, 'ERR_INVALID_ARG_TYPE', "Failed to execute on 'SubtleCrypto': the key is not of type CryptoKey.");
}

/** The KeyObject within, if the key is meant for this. @type {(key: unknown, algorithm: any, usage: string) => any} */
function keyFor(key, algorithm, usage) {
  const { algorithm: own, usages, [KEY_OBJECT]: inner } = checkKey(key);
  if (own.name === algorithm.name && usages.includes(usage)) return inner;
  const signs = usage === 'sign' || usage === 'verify';
  throw domError('InvalidAccessError', signs ? `Unable to use this key to ${usage}` : 'The requested operation is not valid for the provided key');
}

/** @type {(decrypts: boolean, algorithm: any, key: Uint8Array, data: Uint8Array) => Uint8Array} */
function runGcm(decrypts, algorithm, key, data) {
  const { tagLength = 128, additionalData } = algorithm;
  if (!TAG_LENGTHS.includes(tagLength)) throw domError('OperationError', `${tagLength} is not a valid AES-GCM tag length`);
  if (decrypts && data.length < tagLength / 8) throw domError('OperationError', 'The provided data is too small.');
  const iv = bytesIn(algorithm, 'iv');
  if (iv.length === 0) throw domError('OperationError', 'algorithm.iv must not be empty');
  const gcm = new Gcm(decrypts, key, iv, tagLength / 8);
  if (additionalData !== undefined) gcm.authenticate(bytesIn(algorithm, 'additionalData'));
  if (!decrypts) return Buffer.concat([inOnePiece(gcm, data), gcm.tag]);
  gcm.tag = data.subarray(-tagLength / 8);
  return operation(() => inOnePiece(gcm, data.subarray(0, -tagLength / 8)));
}

/** @type {(usage: string, given: unknown, key: any, data: Uint8Array) => Uint8Array} */
function cipher(usage, given, key, data) {
  const algorithm = normalize(given);
  const { name } = algorithm;
  const inner = keyFor(key, algorithm, usage);
  const decrypts = usage === 'decrypt' || usage === 'unwrapKey';
  if (name === 'RSA-OAEP') {
    const options = { key: inner, oaepHash: key.algorithm.hash.name, oaepLabel: algorithm.label && bytesIn(algorithm, 'label') };
    return operation(() => (decrypts ? pairs.privateDecrypt : pairs.publicEncrypt)(options, data));
  }
  if (name === 'AES-GCM') return runGcm(decrypts, algorithm, inner.export(), data);
  if (name === 'AES-KW') return operation(() => wrap(decrypts, inner.export(), data));
  const [mode, field, bits] = name === 'AES-CBC' ? ['cbc', 'iv', 128] : ['ctr', 'counter', member(algorithm, 'length')];
  const iv = bytesIn(algorithm, field);
  if (iv.length !== BLOCK) throw domError('OperationError', `algorithm.${field} must contain exactly 16 bytes`);
  if (!(bits >= 1 && bits <= 128)) throw domError('OperationError', 'AES-CTR algorithm.length must be between 1 and 128');
  if (data.length / BLOCK > 2 ** bits) throw domError('OperationError', 'The counter would repeat');
  return operation(() => inOnePiece(new Aes(mode, decrypts, inner.export(), iv, bits), data));
}

/** The digest and the key, as `crypto.sign` takes them. @type {(usage: string, given: unknown, key: any) => [digest: any, options: any]} */
function signing(usage, given, key) {
  const algorithm = normalize(given);
  const options = { key: keyFor(key, algorithm, usage), dsaEncoding: 'ieee-p1363' };
  if (algorithm.name === 'RSA-PSS') Object.assign(options, { padding: RSA_PKCS1_PSS_PADDING, saltLength: member(algorithm, 'saltLength') });
  return [algorithm.name === 'ECDSA' ? hashOf(algorithm) : key.algorithm.hash?.name, options];
}

/** @type {(usage: string, given: unknown, key: unknown, length: number | null) => Uint8Array} */
function derive(usage, given, key, length) {
  const algorithm = normalize(given);
  const inner = keyFor(key, algorithm, usage);
  if (inner.type === 'secret') {
    if (length === null || length % 8 !== 0) throw domError('OperationError', length === null ? 'length cannot be null' : 'length must be a multiple of 8');
    const [digest, salt] = [hashOf(algorithm), bytesIn(algorithm, 'salt')];
    const setting = algorithm.name === 'HKDF' ? bytesIn(algorithm, 'info') : member(algorithm, 'iterations');
    return operation(() => (algorithm.name === 'HKDF'
      ? new Uint8Array(hkdfSync(digest, inner, salt, setting, length / 8))
      : pbkdf2Sync(inner.export(), salt, setting, length / 8, digest)));
  }
  const other = checkKey(member(algorithm, 'public'));
  if (other.type !== 'public') throw domError('InvalidAccessError', 'algorithm.public must be a public key');
  if (JSON.stringify(other.algorithm) !== JSON.stringify(checkKey(key).algorithm)) throw domError('InvalidAccessError', 'Named curve mismatch');
  const secret = operation(() => pairs.diffieHellman({ privateKey: inner, publicKey: other[KEY_OBJECT] }));
  if (length === null) return secret;
  if (length > 8 * secret.length) throw domError('OperationError', 'derived bit length is too small');
  const bits = secret.subarray(0, Math.ceil(length / 8));
  if (length % 8 !== 0) bits[bits.length - 1] &= 0xff00 >> (length % 8);
  return bits;
}

/** @type {Record<string, (...args: any[]) => unknown>} */
const operations = {
  digest: (algorithm, data) => toBuffer(hash(normalize(algorithm, HASHES).name, argument(data, 'digest', '2nd'), 'buffer')),
  encrypt: (algorithm, key, data) => toBuffer(cipher('encrypt', algorithm, key, argument(data, 'encrypt', '3rd'))),
  decrypt: (algorithm, key, data) => toBuffer(cipher('decrypt', algorithm, key, argument(data, 'decrypt', '3rd'))),
  sign(algorithm, key, data) {
    const [digest, options] = signing('sign', algorithm, key);
    const bytes = argument(data, 'sign', '3rd');
    return toBuffer(key.type === 'secret' ? new Hmac(digest, key).update(bytes).digest() : operation(() => pairs.sign(digest, bytes, options)));
  },
  verify(algorithm, key, signature, data) {
    const [digest, options] = signing('verify', algorithm, key);
    const [claimed, bytes] = [argument(signature, 'verify', '3rd'), argument(data, 'verify', '4th')];
    return key.type === 'secret' ? sameBytes(new Hmac(digest, key).update(bytes).digest(), claimed) : pairs.verify(digest, bytes, options, claimed);
  },
  generateKey: (algorithm, extractable, usages) => generateKey(normalize(algorithm), extractable, [...usages]),
  importKey: (format, data, algorithm, extractable, usages) => importKey(format, data, normalize(algorithm), extractable, [...usages]),
  exportKey: (format, key) => (format === 'jwk' ? exportKey(format, checkKey(key)) : toBuffer(exportKey(format, checkKey(key)))),
  deriveBits: (algorithm, key, length = null) => toBuffer(derive('deriveBits', algorithm, key, length)),
  deriveKey(algorithm, key, wanted, extractable, usages) {
    return operations.importKey('raw', derive('deriveKey', algorithm, key, secretLength(normalize(wanted))), wanted, extractable, usages);
  },
  wrapKey(format, key, wrappingKey, algorithm) {
    let data = exportKey(format, checkKey(key));
    if (format === 'jwk') {
      const text = JSON.stringify(data);
      data = Buffer.from(normalize(algorithm).name === 'AES-KW' ? text.padEnd(8 * Math.ceil(text.length / 8)) : text);
    }
    return toBuffer(cipher('wrapKey', algorithm, wrappingKey, data));
  },
  unwrapKey(format, wrapped, wrappingKey, algorithm, ...rest) {
    const data = cipher('unwrapKey', algorithm, wrappingKey, argument(wrapped, 'unwrapKey', '2nd'));
    return operations.importKey(format, format === 'jwk' ? failingAs('DataError', 'Invalid wrapped JWK key', () => JSON.parse(`${data}`)) : data, ...rest);
  },
};

class SubtleCrypto {}

for (const [name, perform] of Object.entries(operations)) {
  Object.assign(SubtleCrypto.prototype, { async [name](/** @type {unknown[]} */ ...args) { return promised(() => perform(...args)); } });
}
defineInterface(SubtleCrypto);

module.exports = { SubtleCrypto };
