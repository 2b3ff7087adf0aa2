// Blob and File.
'use strict';

const native = require('ijfw:native');
const { UTF8 } = require('../buffer/encodings');
const { types } = require('../console/inspect-bindings');
const { nodeError } = require('../core/errors');
const { TextDecoder, bytesOf } = require('./encoding');
const { defineInterface, requireArguments, toUSVString } = require('./interface');

/** The bytes themselves, which must not be changed. @type {(blob: Blob) => Uint8Array} */
let contentOf;

class Blob {
  /** @type {Uint8Array} */
  #bytes;
  #type;

  static {
    contentOf = (blob) => blob.#bytes;
  }

  /**
   * @param {any} [sources]
   * @param {any} [options]
   */
  constructor(sources = [], options = undefined) {
    if (typeof sources !== 'object' || !sources?.[Symbol.iterator]) {
      throw nodeError(TypeError, 'ERR_INVALID_ARG_TYPE', 'The "sources" argument must be a sequence');
    }
    const parts = Array.from(sources, (/** @type {any} */ part) => {
      if (part instanceof Blob) return part.#bytes;
      if (ArrayBuffer.isView(part) || types.isAnyArrayBuffer(part)) return bytesOf(part);
      return new Uint8Array(native.encode(options?.endings === 'native' ? `${part}`.replaceAll('\r\n', '\n') : `${part}`, UTF8));
    });
    this.#bytes = new Uint8Array(parts.reduce((size, part) => size + part.length, 0));
    let offset = 0;
    for (const part of parts) {
      this.#bytes.set(part, offset);
      offset += part.length;
    }
    const type = `${options?.type ?? ''}`;
    this.#type = /[^ -~]/.test(type) ? '' : type.toLowerCase();
  }

  get size() { return this.#bytes.length; }
  get type() { return this.#type; }

  slice(start = 0, end = this.size, type = '') { return new Blob([this.#bytes.subarray(start, end)], { type }); }
  async arrayBuffer() { return this.#bytes.slice().buffer; }
  async bytes() { return this.#bytes.slice(); }
  async text() { return new TextDecoder().decode(this.#bytes); }

  stream() {
    return new (require('node:stream/web').ReadableStream)({
      type: 'bytes',
      start: (/** @type {any} */ controller) => {
        if (this.size > 0) controller.enqueue(this.#bytes.slice());
        controller.close();
      },
    });
  }
}

class File extends Blob {
  #name;
  #lastModified;

  /**
   * @param {any} sources
   * @param {unknown} name
   * @param {any} [options]
   */
  constructor(sources, name, options = undefined) {
    requireArguments(arguments.length, 'fileBits', 'fileName');
    super(sources, options);
    this.#name = toUSVString(name);
    this.#lastModified = Number(options?.lastModified ?? Date.now()) || 0;
  }

  get name() { return this.#name; }
  get lastModified() { return this.#lastModified; }
}

defineInterface(Blob, ['size', 'type']);
defineInterface(File, ['size', 'type', 'name', 'lastModified']);

module.exports = { Blob, File, contentOf };
