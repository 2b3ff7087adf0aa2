// The `string_decoder` module: the npm package, with base64url and any view of bytes.
'use strict';

const { encodingNumber, BASE64URL } = require('../buffer/encodings');
const { Buffer } = require('../buffer/index');
const { invalidType } = require('../core/errors');

const Base = require('ijfw:packages').string_decoder().StringDecoder;
const INNER = Symbol('kNativeDecoder');

/** @param {unknown} bytes */
function toBuffer(bytes) {
  if (typeof bytes === 'string' || Buffer.isBuffer(bytes)) return bytes;
  if (!ArrayBuffer.isView(bytes)) throw invalidType('buf', 'an instance of Buffer, TypedArray, or DataView', bytes);
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

/** @type {(decoder: any, text: string) => string} */
const respell = (decoder, text) => (decoder.encoding === 'base64url' ? Buffer.from(text, 'base64').toString('base64url') : text);

/** @type {any} A function, because old packages inherit from it with `call`. */
const StringDecoder = /** @type {(this: any, encoding?: string) => void} */ (function StringDecoder(encoding) {
  const forUrls = encodingNumber(encoding) === BASE64URL;
  const inner = new Base(forUrls ? 'base64' : encoding);
  this.encoding = forUrls ? 'base64url' : inner.encoding;
  this[INNER] = inner;
});

/** @type {(this: any, bytes: unknown) => string} */
StringDecoder.prototype.write = function write(bytes) {
  return typeof bytes === 'string' ? bytes : respell(this, this[INNER].write(toBuffer(bytes)));
};

/** @type {(this: any, bytes?: unknown) => string} */
StringDecoder.prototype.end = function end(bytes) {
  const text = (bytes === undefined ? '' : this.write(bytes)) + respell(this, this[INNER].end());
  this[INNER] = new Base(this[INNER].encoding);
  return text;
};

for (const name of ['lastChar', 'lastNeed', 'lastTotal']) {
  Object.defineProperty(StringDecoder.prototype, name, {
    enumerable: true,
    get() {
      return this[INNER][name];
    },
  });
}

module.exports = { StringDecoder };
