// AES in its modes, as a state that takes bytes piece by piece. The host does the arithmetic.
'use strict';

const native = require('ijfw:native');
const { Buffer } = require('../buffer/index');
const { nodeError } = require('../core/errors');

const BLOCK = 16;
const WRAP_CHECK = Buffer.alloc(8, 0xa6);

/** An error as Node passes on OpenSSL's. @type {(code: string, number: string, library: string, reason: string) => Error} */
function opensslError(code, number, library, reason) {
  return Object.assign(new Error(`error:${number}:${library}::${reason}`), { library, reason, code });
}

const badLength = () => opensslError('ERR_OSSL_WRONG_FINAL_BLOCK_LENGTH', '1C80006B', 'Provider routines', 'wrong final block length');

/** Compares in a time that does not depend on where they differ. @type {(a: Uint8Array, b: Uint8Array) => boolean} */
const sameBytes = (a, b) => a.length === b.length && a.reduce((difference, byte, index) => difference | (byte ^ b[index]), 0) === 0;

class Aes {
  padded = true;
  /** The input that has not yet moved the IV on. */
  #pending = Buffer.alloc(0);

  /**
   * @param {string} mode
   * @param {boolean} decrypts
   * @param {Uint8Array} key
   * @param {Uint8Array} iv
   */
  constructor(mode, decrypts, key, iv, counterBits = 128) {
    this.mode = mode;
    this.decrypts = decrypts;
    this.key = key;
    this.iv = Buffer.concat([iv], BLOCK);
    this.counterBits = counterBits;
    this.inBlocks = mode === 'ecb' || mode === 'cbc';
  }

  /** @param {any} data changed in place */
  #run(data) {
    native.call('aes.run', this.mode, Number(this.decrypts), this.counterBits, this.key, this.iv, data);
    return data;
  }

  /** @type {(input: Uint8Array) => any} */
  update(input) {
    const held = this.#pending.length;
    const data = Buffer.concat([this.#pending, input]);
    // The last block may be padding, so it waits for what follows.
    const kept = Math.min(data.length, data.length % BLOCK || (this.inBlocks && this.decrypts && this.padded ? BLOCK : 0));
    this.#pending = Buffer.from(data.subarray(data.length - kept));
    return this.inBlocks ? this.#run(data.subarray(0, data.length - kept)) : this.#run(data).subarray(held);
  }

  /** @returns {any} */
  final() {
    const rest = this.#pending;
    if (!this.inBlocks) return Buffer.alloc(0);
    if (this.padded && !this.decrypts) return this.#run(Buffer.concat([rest, Buffer.alloc(BLOCK - rest.length, BLOCK - rest.length)]));
    if (rest.length % BLOCK !== 0 || (this.padded && rest.length === 0)) throw badLength();
    this.#run(rest);
    if (!this.padded) return rest;
    const padding = rest[BLOCK - 1];
    if (padding === 0 || padding > BLOCK || rest.subarray(-padding).some((/** @type {number} */ byte) => byte !== padding)) {
      throw opensslError('ERR_OSSL_BAD_DECRYPT', '1C800064', 'Provider routines', 'bad decrypt');
    }
    return rest.subarray(0, BLOCK - padding);
  }
}

/** GCM's hash of two runs of bytes, each padded to whole blocks, and then of their lengths. */
class GHash {
  #key;
  #state = Buffer.alloc(BLOCK);
  #pending = Buffer.alloc(0);
  sizes = [0, 0];

  /** @param {Uint8Array} key */
  constructor(key) {
    this.#key = key;
  }

  #flush() {
    native.call('aes.ghash', this.#key, this.#state, this.#pending);
    this.#pending = Buffer.alloc(0);
  }

  /** @type {(run: 0 | 1, bytes: Uint8Array) => GHash} */
  add(run, bytes) {
    if (bytes.length === 0) return this;
    if (this.sizes[run] === 0) this.#flush();
    this.sizes[run] += bytes.length;
    const data = Buffer.concat([this.#pending, bytes]);
    const whole = data.length - (data.length % BLOCK);
    native.call('aes.ghash', this.#key, this.#state, data.subarray(0, whole));
    this.#pending = Buffer.from(data.subarray(whole));
    return this;
  }

  sum() {
    this.#flush();
    this.#pending = Buffer.alloc(BLOCK);
    this.sizes.forEach((size, run) => this.#pending.writeBigUInt64BE(BigInt(8 * size), 8 * run));
    this.#flush();
    return this.#state;
  }
}

/** NIST SP 800-38D, section 7. */
class Gcm {
  #counter;
  #hash;
  #mask;
  /** The tag to check, or once an encryption has ended, the one that it made. @type {Uint8Array | undefined} */
  tag;

  /**
   * @param {boolean} decrypts
   * @param {Uint8Array} key
   * @param {Uint8Array} iv
   * @param {number} [tagSize]
   */
  constructor(decrypts, key, iv, tagSize) {
    const first = iv.length === 12 ? Buffer.concat([iv, Buffer.from([0, 0, 0, 1])]) : new GHash(key).add(1, iv).sum();
    this.decrypts = decrypts;
    this.tagSize = tagSize;
    this.#counter = new Aes('ctr', false, key, first, 32);
    this.#mask = this.#counter.update(Buffer.alloc(BLOCK));
    this.#hash = new GHash(key);
  }

  /** @param {Uint8Array} bytes */
  authenticate(bytes) {
    if (this.#hash.sizes[1] > 0) throw nodeError(Error, 'ERR_CRYPTO_INVALID_STATE', 'Invalid state for operation setAAD');
    this.#hash.add(0, bytes);
  }

  /** @param {Uint8Array} input */
  update(input) {
    const output = this.#counter.update(input);
    this.#hash.add(1, this.decrypts ? input : output);
    return output;
  }

  final() {
    const tag = this.#hash.sum().map((/** @type {number} */ byte, /** @type {number} */ index) => byte ^ this.#mask[index]);
    if (!this.decrypts) this.tag = tag.subarray(0, this.tagSize);
    else if (!this.tag || !sameBytes(this.tag, tag.subarray(0, this.tag.length))) throw new Error('Unsupported state or unable to authenticate data');
    return Buffer.alloc(0);
  }
}

/** @type {(state: Aes | Gcm, input: Uint8Array) => any} */
const inOnePiece = (state, input) => Buffer.concat([state.update(input), state.final()]);

/** The key wrap of RFC 3394. @type {(undoes: boolean, key: Uint8Array, input: Uint8Array, check?: Uint8Array) => Uint8Array} */
function wrap(undoes, key, input, check = WRAP_CHECK) {
  const data = Buffer.concat(undoes ? [input] : [check, input]);
  native.call('aes.wrap', Number(undoes), key, data);
  if (undoes && !sameBytes(check, data.subarray(0, check.length))) throw new Error('The wrapped key is not intact');
  return undoes ? data.subarray(check.length) : data;
}

module.exports = { Aes, BLOCK, Gcm, inOnePiece, opensslError, sameBytes, wrap };
