// The global `crypto`.
'use strict';

const { randomFillSync, randomUUID } = require('./random');
const { SubtleCrypto } = require('./subtle');
const { CryptoKey, domError } = require('./web-keys');

const MAX_RANDOM_BYTES = 65536;

const subtle = new SubtleCrypto();

class Crypto {
  get subtle() { return subtle; }
  get CryptoKey() { return CryptoKey; }

  /** @param {unknown} array */
  getRandomValues(array) {
    if (!ArrayBuffer.isView(array) || array instanceof DataView || array instanceof Float32Array || array instanceof Float64Array) {
      throw domError('TypeMismatchError', 'The data argument must be an integer-type TypedArray');
    }
    if (array.byteLength > MAX_RANDOM_BYTES) throw domError('QuotaExceededError', 'The requested length exceeds 65,536 bytes');
    return randomFillSync(array);
  }

  randomUUID() {
    return randomUUID();
  }
}

module.exports = { Crypto, CryptoKey, SubtleCrypto, webcrypto: new Crypto() };
