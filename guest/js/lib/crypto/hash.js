// Hashes and HMACs. The host computes them, but their state is kept here.
'use strict';

const native = require('ijfw:native');
const { UTF8, encodingNumber, isEncoding } = require('../buffer/encodings');
const { Buffer } = require('../buffer/index');
const { invalidType, invalidValue, nodeError, validateInteger, validateString } = require('../core/errors');
const { Transform } = /** @type {any} */ (require('../stream/index'));
const { findAlgorithm, keyedAlgorithm, toBytes, toKey } = require('./arguments');

const STATE = Symbol('kState');
const OPTIONS = Symbol('kOptions');

/** @type {(digest: Uint8Array, encoding: unknown) => any} */
const present = (digest, encoding) => (isEncoding(encoding) ? native.decode(digest, encodingNumber(encoding)) : digest);

const finalized = () => nodeError(Error, 'ERR_CRYPTO_HASH_FINALIZED', 'Digest already called');

class Progress {
  /** @type {ArrayBuffer | string} */
  saved = '';
  /** All the data, for the one algorithm whose state the host cannot save. @type {Uint8Array[]} */
  held = [];
  /** @type {Uint8Array | undefined} */
  result;
  finished = false;

  /**
   * @param {string} host
   * @param {number} size
   * @param {Uint8Array[]} key empty, or an HMAC's key
   */
  constructor(host, size, key) {
    this.host = host;
    this.size = size;
    this.key = key;
  }

  /** @type {(data: any, encoding: unknown) => void} */
  update(data, encoding) {
    let bytes = data;
    if (typeof data === 'string') {
      if (encoding === 'hex' && data.length % 2 !== 0) throw invalidValue('encoding', encoding, `is invalid for data of length ${data.length}`);
      bytes = native.encode(data, isEncoding(encoding) ? encodingNumber(encoding) : UTF8);
    } else if (!ArrayBuffer.isView(data)) {
      throw invalidType('data', 'of type string or an instance of Buffer, TypedArray, or DataView', data);
    }
    if (this.host === 'ripemd160') this.held.push(toKey(bytes, 'data'));
    else this.saved = native.call('hash.update', this.host, this.saved, bytes, ...this.key);
  }

  sum() {
    if (!this.result) {
      const out = Buffer.alloc(this.size);
      native.call('hash.sum', this.host, out, this.saved, this.held.length > 0 ? Buffer.concat(this.held) : '', ...this.key);
      this.result = out;
    }
    return this.result;
  }
}

/** @type {(host: string, usual: number, options: any) => number} */
function outputSize(host, usual, options) {
  const size = options?.outputLength ?? usual;
  validateInteger(size, 'options.outputLength', 0, 2 ** 32 - 1);
  if (size === usual || host.startsWith('shake')) return size;
  throw nodeError(Error, 'ERR_OSSL_EVP_NOT_XOF_OR_INVALID_LENGTH', `${host} cannot give a digest of ${size} bytes`);
}

/** @param {any} name */
function plainAlgorithm(name) {
  validateString(name, 'algorithm');
  const algorithm = findAlgorithm(name);
  if (!algorithm) throw new Error(`Digest method not supported: ${name}`);
  return algorithm;
}

/** @type {any} */
const Hash = /** @type {(this: any, name: any, options?: object) => unknown} */ (function (name, options) {
  if (!(this instanceof Hash)) return new Hash(name, options);
  const { host, size } = name instanceof Progress ? name : plainAlgorithm(name);
  this[STATE] = new Progress(host, outputSize(host, size, options), []);
  this[OPTIONS] = options;
  return this;
});

/** @type {any} */
const Hmac = /** @type {(this: any, name: unknown, key: unknown, options?: any) => unknown} */ (function (name, key, options) {
  if (!(this instanceof Hmac)) return new Hmac(name, key, options);
  const { host, size } = keyedAlgorithm(name, 'hmac');
  this[STATE] = new Progress(host, size, [toKey(key, 'key', options?.encoding)]);
  this[OPTIONS] = options;
  return this;
});

/** @type {Record<string, (this: any, ...args: any[]) => unknown>} */
const methods = {
  update(data, encoding) {
    if (this[STATE].finished) throw finalized();
    this[STATE].update(data, encoding);
    return this;
  },
  digest(encoding) {
    const progress = this[STATE];
    if (progress.finished && this instanceof Hash) throw finalized();
    const digest = progress.finished ? Buffer.alloc(0) : progress.sum();
    progress.finished = true;
    return present(digest, encoding);
  },
  _transform(chunk, encoding, done) {
    this[STATE].update(chunk, encoding);
    done();
  },
  _flush(done) {
    done(null, this[STATE].sum());
  },
};

/** Few hashes are used as streams, so each becomes one when its stream state is first asked for. @param {string} name */
const streamState = (name) => ({
  /** @this {any} */
  get() {
    for (const key of ['_readableState', '_writableState']) Object.defineProperty(this, key, { value: undefined, writable: true });
    Transform.call(this, this[OPTIONS]);
    return this[name];
  },
});

for (const Type of [Hash, Hmac]) {
  Object.setPrototypeOf(Type, Transform);
  Object.setPrototypeOf(Object.assign(Type.prototype, methods), Transform.prototype);
  Object.defineProperties(Type.prototype, { _readableState: streamState('_readableState'), _writableState: streamState('_writableState') });
}

/** @type {(this: any, options?: object) => unknown} */
Hash.prototype.copy = function copy(options) {
  const progress = this[STATE];
  if (progress.finished) throw finalized();
  const twin = new Hash(progress, options);
  Object.assign(twin[STATE], { saved: progress.saved, held: [...progress.held] });
  return twin;
};

/** @type {(name: unknown, data: unknown, encoding?: string) => any} */
function hash(name, data, encoding = 'hex') {
  const { host, size } = plainAlgorithm(name);
  if (encoding !== 'buffer' && !isEncoding(encoding)) throw invalidValue('outputEncoding', encoding);
  const out = Buffer.alloc(size);
  native.call('hash.sum', host, out, '', toBytes(data, 'input'));
  return present(out, encoding);
}

module.exports = {
  Hash, Hmac, hash, present,
  createHash: (/** @type {unknown} */ name, /** @type {unknown} */ options) => new Hash(name, options),
  createHmac: (/** @type {unknown[]} */ ...args) => new Hmac(...args),
};
