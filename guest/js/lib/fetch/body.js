// The body of a Request or Response. One that is given as bytes gets a stream only when asked for it.
'use strict';

const { Buffer } = require('../buffer/index');
const { types } = require('../console/inspect-bindings');
const { ReadableStream } = /** @type {any} */ (require('../stream/web'));
const { URLSearchParams } = require('../url/params');
const { Blob, contentOf } = require('../web/blob');
const { TextDecoder, bytesOf } = require('../web/encoding');
const { FormData, decodeMultipart, encodeMultipart } = require('./form-data');

class Body {
  /** @type {any} */
  #stream;
  #taken = false;

  /**
   * @param {Uint8Array | null} bytes all of it, which is never changed
   * @param {any} [stream]
   */
  constructor(bytes, stream = undefined) {
    this.bytes = bytes;
    this.#stream = stream;
  }

  get stream() {
    if (!this.#stream) {
      this.#stream = new Blob(this.#taken ? [] : [this.bytes]).stream();
      if (this.#taken) this.#stream.getReader().read();
    }
    return this.#stream;
  }

  /** @returns {boolean} */
  get used() { return this.#taken || Boolean(this.#stream?._disturbed); }
  get unusable() { return this.used || Boolean(this.#stream?.locked); }

  clone() {
    if (this.bytes) return new Body(this.bytes);
    const [kept, given] = this.#stream.tee();
    this.#stream = kept;
    return new Body(null, given);
  }

  /** Returns a body with the same content, and leaves this one used. */
  move() {
    this.#taken = true;
    if (!this.bytes) return new Body(null, streamOf(this.#stream.values()));
    this.#stream?.getReader();
    return new Body(this.bytes);
  }

  /** @returns {Promise<Uint8Array>} */
  async read() {
    if (this.unusable) throw new TypeError('Body is unusable: Body has already been read');
    this.#taken = true;
    if (this.bytes && !this.#stream) return this.bytes;
    const reader = this.#stream.getReader();
    const chunks = [];
    for (let step = await reader.read(); !step.done; step = await reader.read()) {
      if (!(step.value instanceof Uint8Array)) throw new TypeError('Received non-Uint8Array chunk');
      chunks.push(step.value);
    }
    return Buffer.concat(chunks);
  }
}

/** @param {AsyncIterable<any>} source */
function streamOf(source) {
  const iterator = source[Symbol.asyncIterator]();
  return new ReadableStream({
    async pull(/** @type {any} */ controller) {
      const { done, value } = await iterator.next();
      if (done) controller.close();
      else controller.enqueue(new Uint8Array(Buffer.from(value)));
    },
    cancel: (/** @type {unknown} */ reason) => iterator.return?.(reason),
  }, { highWaterMark: 0 });
}

/** @type {(given: any) => [body: Body, type?: string]} */
function extractBody(given) {
  if (given instanceof ReadableStream || typeof given[Symbol.asyncIterator] === 'function') {
    if (given._disturbed || given.locked) throw new TypeError('Response body object should not be disturbed or locked');
    return [new Body(null, given instanceof ReadableStream ? given : streamOf(given))];
  }
  if (given instanceof Blob) return [new Body(contentOf(given)), given.type];
  if (ArrayBuffer.isView(given) || types.isAnyArrayBuffer(given)) return [new Body(new Uint8Array(bytesOf(given)))];
  if (given instanceof FormData) {
    const [bytes, type] = encodeMultipart(/** @type {any} */ (given));
    return [new Body(bytes), type];
  }
  const type = given instanceof URLSearchParams ? 'application/x-www-form-urlencoded' : 'text/plain';
  return [new Body(Buffer.from(`${given}`)), `${type};charset=UTF-8`];
}

/** @type {(bytes: Uint8Array) => string} */
const toText = (bytes) => new TextDecoder().decode(bytes);

/** @type {(bytes: Uint8Array, type: string) => unknown} */
function toForm(bytes, type) {
  if (/^multipart\/form-data\s*(;|$)/i.test(type)) return decodeMultipart(bytes, type);
  if (!/^application\/x-www-form-urlencoded\s*(;|$)/i.test(type)) {
    throw new TypeError('Content-Type was not one of "multipart/form-data" or "application/x-www-form-urlencoded".');
  }
  const form = new FormData();
  for (const [name, value] of /** @type {any} */ (new URLSearchParams(toText(bytes)))) form.append(name, value);
  return form;
}

/** @type {Record<string, (bytes: Uint8Array, type: string) => unknown>} */
const READERS = {
  blob: (bytes, type) => new Blob([bytes], { type: type.replace(/\s*;\s*/g, ';') }),
  arrayBuffer: (bytes) => new Uint8Array(bytes).buffer,
  text: toText,
  json: (bytes) => JSON.parse(toText(bytes)),
  formData: toForm,
  bytes: (bytes) => new Uint8Array(bytes),
};

/**
 * Gives a class the methods that read a body.
 * @type {(Type: Function, stateOf: (self: any) => {body: Body | null, headers: any}) => void}
 */
function defineReaders(Type, stateOf) {
  for (const [name, convert] of Object.entries(READERS)) {
    Object.assign(Type.prototype, {
      async [name]() {
        const { body, headers } = stateOf(this);
        return convert(body ? await body.read() : new Uint8Array(), headers.get('content-type') ?? '');
      },
    });
  }
}

module.exports = { Body, defineReaders, extractBody };
