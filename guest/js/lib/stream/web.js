// The `stream/web` module: the npm package, and the transforms that it lacks.
'use strict';

const { invalidValue } = require('../core/errors');

const standard = require('ijfw:packages')['web-streams-polyfill']();
const { ReadableStream, TransformStream, WritableStream } = standard;

/** @type {any} */
const scope = globalThis;

// Node's `finished` and `pipeline` learn of a web stream's end through this property.
for (const Type of [ReadableStream, WritableStream]) {
  Object.defineProperty(Type.prototype, Symbol.for('nodejs.webstream.isClosedPromise'), {
    get() {
      return { promise: whenClosed(this) };
    },
  });
}

// The package keeps its state in plain properties, which would all be printed.
for (const [Type, details] of /** @type {[any, (stream: any) => object][]} */ ([
  [ReadableStream, (stream) => ({
    locked: stream.locked, state: stream._state, supportsBYOB: stream._readableStreamController instanceof standard.ReadableByteStreamController,
  })],
  [WritableStream, (stream) => ({ locked: stream.locked, state: stream._state })],
  [TransformStream, (stream) => ({ readable: stream.readable, writable: stream.writable, backpressure: stream._backpressure })],
])) {
  Object.defineProperty(Type.prototype, Symbol.for('nodejs.util.inspect.custom'), {
    writable: true,
    configurable: true,
    /** @type {(this: object, depth: number, options: any, inspect: Function) => unknown} */
    value(depth, options, inspect) {
      return depth < 0 ? this : `${Type.name} ${inspect(details(this), { ...options, depth: options.depth === null ? null : options.depth - 1 })}`;
    },
  });
}

/**
 * The package tells only the holder of a stream's lock that it has ended, so this watches its state.
 * @param {any} stream
 * @returns {Promise<void>}
 */
function whenClosed(stream) {
  return new Promise((resolve, reject) => {
    const { get, set, value } = Object.getOwnPropertyDescriptor(stream, '_state') ?? {};
    let state = get ? get() : value;
    const settle = () => {
      if (state === 'closed') resolve();
      if (state === 'errored') Promise.resolve().then(() => reject(stream._storedError));
    };
    Object.defineProperty(stream, '_state', {
      get: () => state,
      set: (next) => {
        state = next;
        set?.(next);
        settle();
      },
    });
    settle();
  });
}

class Pair {
  #pair;

  /** @param {{readable: unknown, writable: unknown}} pair */
  constructor(pair) {
    this.#pair = pair;
  }

  get readable() { return this.#pair.readable; }
  get writable() { return this.#pair.writable; }
}

/** @type {(convert: (chunk: any) => ArrayLike<unknown>, finish: () => ArrayLike<unknown>) => any} */
function converting(convert, finish) {
  /** @type {(result: ArrayLike<unknown>, controller: any) => void} */
  const pass = (result, controller) => {
    if (result.length > 0) controller.enqueue(result);
  };
  return new TransformStream({
    transform: (/** @type {unknown} */ chunk, /** @type {unknown} */ controller) => pass(convert(chunk), controller),
    flush: (/** @type {unknown} */ controller) => pass(finish(), controller),
  });
}

class TextEncoderStream extends Pair {
  constructor() {
    const encoder = new scope.TextEncoder();
    let halfPair = '';
    super(converting((chunk) => {
      const text = `${halfPair}${chunk}`;
      halfPair = /[\ud800-\udbff]/.test(text.slice(-1)) ? text.slice(-1) : '';
      return encoder.encode(halfPair ? text.slice(0, -1) : text);
    }, () => encoder.encode(halfPair)));
  }

  get encoding() { return 'utf-8'; }
}

class TextDecoderStream extends Pair {
  #decoder;

  constructor(encoding = 'utf-8', options = {}) {
    const decoder = new scope.TextDecoder(encoding, options);
    super(converting((chunk) => decoder.decode(chunk, { stream: true }), () => decoder.decode()));
    this.#decoder = decoder;
  }

  get encoding() { return this.#decoder.encoding; }
  get fatal() { return this.#decoder.fatal; }
  get ignoreBOM() { return this.#decoder.ignoreBOM; }
}

/** @type {(format: string, classes: Record<string, string>) => any} */
function zlibPair(format, classes) {
  if (!Object.hasOwn(classes, format)) throw invalidValue('format', format);
  return require('./adapters').toWeb.Duplex(new (Reflect.get(require('node:zlib'), classes[format]))());
}

class CompressionStream extends Pair {
  /** @param {string} format */
  constructor(format) {
    super(zlibPair(format, { 'deflate': 'Deflate', 'deflate-raw': 'DeflateRaw', 'gzip': 'Gzip' }));
  }
}

class DecompressionStream extends Pair {
  /** @param {string} format */
  constructor(format) {
    super(zlibPair(format, { 'deflate': 'Inflate', 'deflate-raw': 'InflateRaw', 'gzip': 'Gunzip' }));
  }
}

/** @type {Record<string, any>} */
const web = { ...standard, CompressionStream, DecompressionStream, TextDecoderStream, TextEncoderStream };
for (const [name, Type] of Object.entries(web)) Object.defineProperty(Type, 'name', { value: name });

module.exports = web;
