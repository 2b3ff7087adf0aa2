// createCipheriv and createDecipheriv.
'use strict';

const { StringDecoder } = require('string_decoder');
const { Buffer } = require('../buffer/index');
const { oldClass } = require('../core/classes');
const { invalidType, nodeError, unsupported, validateString } = require('../core/errors');
const { Transform } = /** @type {any} */ (require('../stream/index'));
const { Aes, BLOCK, Gcm, wrap } = require('./aes');
const { toBytes, toKey } = require('./arguments');

const STATE = Symbol('kState');
const DECODER = Symbol('kDecoder');
const MAX_GCM_IV = 128;
const TAG_SIZES = [4, 8, 12, 13, 14, 15, 16];
/** The families that OpenSSL has beside these. */
const OTHER_CIPHERS = /^(id-|aes|aria|camellia|chacha20|des|sm4)/i;

/** OpenSSL's numbers for each mode, by the size of the key. */
const NIDS = {
  cbc: [419, 423, 427], cfb: [421, 425, 429], ctr: [904, 905, 906], ecb: [418, 422, 426], gcm: [895, 898, 901], ofb: [420, 424, 428],
  wrap: [788, 789, 790],
};

/** @type {Map<string, {mode: string, name: string, nid: number, blockSize: number, ivLength?: number, keyLength: number}>} */
const CIPHERS = new Map();
for (const [mode, nids] of Object.entries(NIDS)) {
  [128, 192, 256].forEach((bits, index) => {
    const name = mode === 'gcm' || mode === 'wrap' ? `id-aes${bits}-${mode}` : `aes-${bits}-${mode}`;
    const sizes = { blockSize: { cbc: BLOCK, ecb: BLOCK, wrap: 8 }[mode] ?? 1, ...(mode !== 'ecb' && { ivLength: { gcm: 12, wrap: 8 }[mode] ?? BLOCK }) };
    const info = { mode, name, nid: nids[index], ...sizes, keyLength: bits / 8 };
    const alias = { cbc: `aes${bits}`, wrap: `aes${bits}-wrap` }[mode] ?? `aes-${bits}-${mode}`;
    CIPHERS.set(name, info).set(alias, info);
  });
}

/** @param {string} name */
function findCipher(name) {
  const info = CIPHERS.get(name.toLowerCase());
  if (!info && OTHER_CIPHERS.test(name) && !/^aes-?(?!-|128|192|256)/i.test(name)) throw unsupported(`The cipher ${name}`);
  return info;
}

/** @type {(name: string | number, wanted?: {keyLength?: number, ivLength?: number}) => object | undefined} */
function getCipherInfo(name, { keyLength, ivLength } = {}) {
  const info = typeof name === 'number' ? [...CIPHERS.values()].find(({ nid }) => nid === name) : findCipher(name);
  if (!info || (keyLength ?? info.keyLength) !== info.keyLength) return undefined;
  if (ivLength === undefined) return { ...info };
  return info.mode === 'gcm' || ivLength === info.ivLength ? { ...info, ivLength } : undefined;
}

/** @param {string} operation */
const invalidState = (operation) => nodeError(Error, 'ERR_CRYPTO_INVALID_STATE', `Invalid state for operation ${operation}`);
/** @param {unknown} size */
const invalidTag = (size) => nodeError(TypeError, 'ERR_CRYPTO_INVALID_AUTH_TAG', `Invalid authentication tag length: ${size}`);

/** @type {(decrypts: boolean, name: string, secret: unknown, start: unknown, options: any) => object} */
function begin(decrypts, name, secret, start, options) {
  validateString(name, 'cipher');
  const key = toKey(secret, 'key', options?.encoding);
  const iv = start === null ? new Uint8Array(0) : toBytes(start, 'iv');
  const info = findCipher(name);
  if (!info) throw nodeError(Error, 'ERR_CRYPTO_UNKNOWN_CIPHER', 'Unknown cipher');
  const ivFits = info.mode === 'gcm' ? iv.length > 0 && iv.length <= MAX_GCM_IV : iv.length === (info.ivLength ?? 0);
  if (!ivFits) throw nodeError(TypeError, 'ERR_CRYPTO_INVALID_IV', 'Invalid initialization vector');
  if (key.length !== info.keyLength) throw nodeError(RangeError, 'ERR_CRYPTO_INVALID_KEYLEN', 'Invalid key length');
  if (info.mode === 'wrap') return { update: (/** @type {Uint8Array} */ data) => wrap(decrypts, key, data, iv), final: () => Buffer.alloc(0) };
  if (info.mode !== 'gcm') return new Aes(info.mode, decrypts, key, iv);
  if (!TAG_SIZES.includes(options?.authTagLength ?? BLOCK)) throw invalidTag(options.authTagLength);
  return new Gcm(decrypts, key, iv, options?.authTagLength);
}

/** @type {(cipher: any, bytes: Uint8Array, encoding: any, isLast: boolean) => unknown} */
function present(cipher, bytes, encoding, isLast) {
  if (!encoding || encoding === 'buffer') return bytes;
  const decoder = new StringDecoder(encoding);
  cipher[DECODER] ??= decoder;
  if (cipher[DECODER].encoding !== Reflect.get(decoder, 'encoding')) throw nodeError(Error, 'ERR_INTERNAL_ASSERTION', 'Cannot change encoding');
  return isLast ? cipher[DECODER].end(bytes) : cipher[DECODER].write(bytes);
}

/** @type {Record<string, import('../core/classes').Method>} */
const methods = {
  update(data, inputEncoding, outputEncoding) {
    if (typeof data !== 'string' && !ArrayBuffer.isView(data)) {
      throw invalidType('data', 'of type string or an instance of Buffer, TypedArray, or DataView', data);
    }
    if (this[STATE].ended) throw new Error('Trying to add data in unsupported state');
    return present(this, this[STATE].update(toBytes(data, 'data', inputEncoding)), outputEncoding, false);
  },
  final(encoding) {
    if (this[STATE].ended) throw nodeError(Error, 'ERR_CRYPTO_INVALID_STATE', 'Invalid state');
    this[STATE].ended = true;
    return present(this, this[STATE].final(), encoding, true);
  },
  setAutoPadding(padded) {
    if (this[STATE].ended) throw invalidState('setAutoPadding');
    this[STATE].padded = Boolean(padded);
    return this;
  },
  setAAD(data, options) {
    if (!(this[STATE] instanceof Gcm) || Reflect.get(this[STATE], 'ended')) throw invalidState('setAAD');
    this[STATE].authenticate(toBytes(data, 'aadbuf', options?.encoding));
    return this;
  },
  _transform(chunk, encoding, done) {
    done(null, this.update(chunk, encoding));
  },
  _flush(done) {
    let rest;
    try {
      rest = this.final();
    } catch (error) {
      return done(error);
    }
    return done(null, rest);
  },
};

/** @type {(name: string, decrypts: boolean, members: typeof methods) => any} */
const cipherClass = (name, decrypts, members) => oldClass(name, Transform, function (cipher, key, iv, options) {
  this[STATE] = begin(decrypts, cipher, key, iv, options);
  Transform.call(this, options);
}, { ...methods, ...members });

const Cipheriv = cipherClass('Cipheriv', false, {
  getAuthTag() {
    if (!this[STATE].tag) throw invalidState('getAuthTag');
    return Buffer.from(this[STATE].tag);
  },
});

const Decipheriv = cipherClass('Decipheriv', true, {
  setAuthTag(data, encoding) {
    const tag = Buffer.from(toBytes(data, 'buffer', encoding));
    const state = this[STATE];
    if (state.ended || state.tag || !(state instanceof Gcm)) throw invalidState('setAuthTag');
    if (!TAG_SIZES.includes(tag.length) || tag.length !== (state.tagSize ?? tag.length)) throw invalidTag(tag.length);
    state.tag = tag;
    return this;
  },
});

module.exports = {
  Cipheriv, Decipheriv, getCipherInfo,
  createCipheriv: (/** @type {unknown[]} */ ...args) => new Cipheriv(...args),
  createDecipheriv: (/** @type {unknown[]} */ ...args) => new Decipheriv(...args),
  getCiphers: () => [...CIPHERS.keys()].sort(),
};
