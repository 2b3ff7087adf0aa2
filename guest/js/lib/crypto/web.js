// The global `crypto`.
'use strict';

const { unsupported } = require('../core/errors');
const { promised } = require('../fs/deferred');
const { hash } = require('./hash');
const { randomFillSync, randomUUID } = require('./random');

const MAX_RANDOM_BYTES = 65536;
const WITH_KEYS = 'decrypt deriveBits deriveKey encrypt exportKey generateKey importKey sign unwrapKey verify wrapKey';

/** @type {(message: string, name: string) => Error} */
const domError = (message, name) => new (Reflect.get(globalThis, 'DOMException'))(message, name);

class SubtleCrypto {
  /** @type {(algorithm: any, data: unknown) => Promise<ArrayBuffer>} */
  async digest(algorithm, data) {
    const name = `${algorithm?.name ?? algorithm}`;
    if (!/^sha-(1|256|384|512)$/i.test(name)) throw domError('Unrecognized algorithm name', 'NotSupportedError');
    if (!ArrayBuffer.isView(data) && !(data instanceof ArrayBuffer)) {
      const message = "Failed to execute 'digest' on 'SubtleCrypto': 2nd argument is not instance of ArrayBuffer, Buffer, TypedArray, or DataView.";
      throw Object.assign(new TypeError(message), { code: 'ERR_INVALID_ARG_TYPE' });
    }
    return promised(() => hash(name, data, 'buffer').buffer);
  }
}

for (const name of WITH_KEYS.split(' ')) {
  Reflect.set(SubtleCrypto.prototype, name, () => Promise.reject(unsupported(`crypto.subtle.${name}`)));
}

const subtle = new SubtleCrypto();

class Crypto {
  get subtle() { return subtle; }

  /** @param {unknown} array */
  getRandomValues(array) {
    if (!ArrayBuffer.isView(array) || array instanceof DataView || array instanceof Float32Array || array instanceof Float64Array) {
      throw domError('The data argument must be an integer-type TypedArray', 'TypeMismatchError');
    }
    if (array.byteLength > MAX_RANDOM_BYTES) throw domError('The requested length exceeds 65,536 bytes', 'QuotaExceededError');
    return randomFillSync(array);
  }

  randomUUID() {
    return randomUUID();
  }
}

module.exports = { Crypto, SubtleCrypto, webcrypto: new Crypto() };
