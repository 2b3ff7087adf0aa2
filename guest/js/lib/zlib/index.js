// The `zlib` module.
'use strict';

const native = require('ijfw:native');
const { types } = require('../console/inspect-bindings');
const { Buffer } = require('../buffer/index');
const { invalidType, nodeError, validateFunction, validateInteger } = require('../core/errors');
const { deliver } = require('../fs/deferred');
const { Codec } = require('./codec');
const constants = require('./constants');
const { ZlibBase } = require('./stream');

const KINDS = 'BrotliCompress BrotliDecompress Deflate DeflateRaw Gunzip Gzip Inflate InflateRaw Unzip';
const CODES = 'Z_OK Z_STREAM_END Z_NEED_DICT Z_ERRNO Z_STREAM_ERROR Z_DATA_ERROR Z_MEM_ERROR Z_BUF_ERROR Z_VERSION_ERROR';
const MAX_CHUNK_SIZE = 1 << 20;

/** @param {unknown} data */
function toInput(data) {
  if (typeof data === 'string' || types.isAnyArrayBuffer(data)) return Buffer.from(data);
  if (ArrayBuffer.isView(data)) return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  throw invalidType('buffer', 'of type string or an instance of Buffer, TypedArray, DataView, or ArrayBuffer', data);
}

/** @type {(kind: string, data: unknown, options?: any) => any} */
function convertAll(kind, data, options) {
  const codec = new Codec(kind, options);
  const chunks = [];
  let size = 0;
  try {
    for (const chunk of codec.convert(toInput(data), codec.lastFlush, true)) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > codec.maxOutputLength) {
        throw nodeError(RangeError, 'ERR_BUFFER_TOO_LARGE', `Cannot create a Buffer larger than ${codec.maxOutputLength} bytes`);
      }
      codec.chunkSize = Math.min(codec.chunkSize * 2, MAX_CHUNK_SIZE);
    }
  } finally {
    codec.close();
  }
  const buffer = Buffer.concat(chunks, size);
  if (!options?.info) return buffer;
  return { buffer, engine: Object.defineProperty(new zlib[kind](options), 'bytesWritten', { value: codec.bytesRead }) };
}

/** @type {(data: any, value?: number) => number} */
function crc32(data, value = 0) {
  if (typeof data !== 'string' && !ArrayBuffer.isView(data)) {
    throw invalidType('data', 'of type string or an instance of Buffer, TypedArray, or DataView', data);
  }
  validateInteger(value, 'value', 0, 2 ** 32 - 1);
  return Number(native.callText('hash.crc32', `${value}`, toInput(data)));
}

const codes = Object.fromEntries(CODES.split(' ').flatMap((name) => {
  const number = Reflect.get(constants, name);
  return [[name, number], [number, name]];
}));

/** @type {Record<string, any>} */
const zlib = { codes: Object.freeze(codes), constants, crc32 };

for (const [name, value] of Object.entries(constants)) {
  if (name.startsWith('Z_')) Object.defineProperty(zlib, name, { value });
}

for (const kind of KINDS.split(' ')) {
  const Type = class extends ZlibBase {
    /** @param {object} [options] */
    constructor(options) {
      super(kind, options);
    }
  };
  const name = kind[0].toLowerCase() + kind.slice(1);
  zlib[kind] = Object.defineProperty(Type, 'name', { value: kind });
  zlib[`create${kind}`] = (/** @type {object} */ options) => new Type(options);
  zlib[`${name}Sync`] = (/** @type {unknown} */ data, /** @type {unknown} */ options) => convertAll(kind, data, options);
  zlib[name] = (/** @type {unknown} */ data, /** @type {unknown[]} */ ...rest) => {
    const callback = rest.pop();
    validateFunction(callback, 'callback');
    deliver(callback, () => [convertAll(kind, data, rest[0])], 2);
  };
}

module.exports = zlib;
