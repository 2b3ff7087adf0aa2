// TextEncoder, TextDecoder, atob and btoa.
'use strict';

const native = require('ijfw:native');
const { BASE64, LATIN1, UTF16LE, UTF8 } = require('../buffer/encodings');
const { types } = require('../console/inspect-bindings');
const { invalidType, nodeError, validateString } = require('../core/errors');
const { DOMException } = require('./exception');
const { defineInterface, requireArguments } = require('./interface');

const EMPTY = new Uint8Array(0);

class TextEncoder {
  get encoding() { return 'utf-8'; }

  encode(input = '') {
    return new Uint8Array(native.encode(`${input}`, UTF8));
  }

  /** @type {(source: string, destination: Uint8Array) => {read: number, written: number}} */
  encodeInto(source, destination) {
    validateString(source, 'src');
    if (native.classOf(destination) !== 'Uint8Array') throw invalidType('dest', 'an instance of Uint8Array', destination);
    const written = native.encodeInto(source, UTF8, destination);
    return { read: native.decode(destination, UTF8, 0, written).length, written };
  }
}

/** @typedef {[text: string, used: number, valid: boolean]} Decoded */

/**
 * The length without a last character that more bytes could complete.
 * @param {Uint8Array} bytes
 */
function wholeUtf8(bytes) {
  for (let start = bytes.length - 1; start >= Math.max(0, bytes.length - 3); start--) {
    const lead = bytes[start];
    if ((lead & 0xc0) === 0x80) continue;
    const size = 2 + Number(lead >= 0xe0) + Number(lead >= 0xf0);
    const unfinished = lead >= 0xc2 && lead <= 0xf4 && bytes.length - start < size;
    return unfinished && native.decode(bytes, UTF8, start, bytes.length).length === 1 ? start : bytes.length;
  }
  return bytes.length;
}

/** @type {(bytes: Uint8Array, more: boolean, fatal: boolean) => Decoded} */
function decodeUtf8(bytes, more, fatal) {
  const used = more ? wholeUtf8(bytes) : bytes.length;
  return [native.decode(bytes, UTF8, 0, used), used, !fatal || native.isUtf8(bytes.subarray(0, used))];
}

/** @type {(bytes: Uint8Array, more: boolean, bigEndian: boolean) => Decoded} */
function decodeUtf16(bytes, more, bigEndian) {
  let used = bytes.length - (bytes.length % 2);
  if (used > 0 && (bytes[used - (bigEndian ? 2 : 1)] & 0xfc) === 0xd8) used -= 2;
  const units = bigEndian ? require('node:buffer').Buffer.from(bytes.subarray(0, used)).swap16() : bytes;
  /** @type {any} */
  const text = native.decode(units, UTF16LE, 0, used);
  if (!more && used < bytes.length) return [`${text.toWellFormed()}\ufffd`, bytes.length, false];
  return [text.toWellFormed(), used, text.isWellFormed()];
}

/** @type {(bytes: Uint8Array, more: boolean, encoding: string) => Decoded} */
function decodeOnHost(bytes, more, encoding) {
  const utf8 = new Uint8Array(3 * bytes.length);
  const [used, stored] = JSON.parse(native.callText('text.decode', encoding, utf8, bytes, Number(more)));
  const text = native.decode(utf8, UTF8, 0, stored);
  return [text, used, !text.includes('\ufffd')];
}

/** @param {string} label */
function encodingOf(label) {
  const name = label === 'utf-8' || label === 'utf8' ? 'utf-8' : native.callText('text.encoding', label.trim());
  if (name === '') throw nodeError(RangeError, 'ERR_ENCODING_NOT_SUPPORTED', `The "${label}" encoding is not supported`);
  return name;
}

/** @param {any} input */
function bytesOf(input) {
  if (input instanceof Uint8Array) return input;
  if (ArrayBuffer.isView(input)) return new Uint8Array(input.buffer, input.byteOffset, input.byteLength);
  if (types.isAnyArrayBuffer(input)) return new Uint8Array(input);
  const message = 'The "list" argument must be an instance of SharedArrayBuffer, ArrayBuffer or ArrayBufferView.';
  throw nodeError(TypeError, 'ERR_INVALID_ARG_TYPE', message);
}

class TextDecoder {
  #encoding;
  #fatal;
  #ignoreBOM;
  #pending = EMPTY;
  #started = false;
  #hasStreamed = false;

  /** @param {any} [options] */
  constructor(label = 'utf-8', options = undefined) {
    if (typeof (options ?? {}) !== 'object') throw invalidType('options', 'of type object', options);
    this.#encoding = encodingOf(`${label}`);
    this.#fatal = !!options?.fatal;
    this.#ignoreBOM = !!options?.ignoreBOM;
  }

  get encoding() { return this.#encoding; }
  get fatal() { return this.#fatal; }
  get ignoreBOM() { return this.#ignoreBOM; }

  /** @type {(input?: unknown, options?: {stream?: boolean}) => string} */
  decode(input = EMPTY, options = undefined) {
    const more = !!options?.stream;
    let bytes = bytesOf(input);
    if (this.#pending.length > 0) bytes = require('node:buffer').Buffer.concat([this.#pending, bytes]);
    this.#hasStreamed ||= more;
    const [text, used, valid] = this.#convert(bytes, more);
    const atStart = !this.#started;
    this.#pending = used < bytes.length ? new Uint8Array(bytes.subarray(used)) : EMPTY;
    this.#started = more && (this.#started || text !== '');
    if (this.#fatal && !valid) {
      this.#pending = EMPTY;
      throw nodeError(TypeError, 'ERR_ENCODING_INVALID_ENCODED_DATA', `The encoded data was not valid for encoding ${this.#encoding}`);
    }
    return atStart && !this.#ignoreBOM && text[0] === '\ufeff' ? text.slice(1) : text;
  }

  /** @type {(bytes: Uint8Array, more: boolean) => Decoded} */
  #convert(bytes, more) {
    const encoding = this.#encoding;
    if (encoding === 'utf-8') return decodeUtf8(bytes, more, this.#fatal);
    if (encoding.startsWith('utf-16')) return decodeUtf16(bytes, more, encoding === 'utf-16be');
    // Node 20 reads windows-1252 as ISO 8859-1 until a decoder is first asked to stream.
    if (encoding === 'windows-1252' && !this.#hasStreamed) return [native.decode(bytes, LATIN1), bytes.length, true];
    return decodeOnHost(bytes, more, encoding);
  }
}

defineInterface(TextEncoder);
defineInterface(TextDecoder, ['encoding', 'fatal', 'ignoreBOM']);
Object.defineProperty(TextEncoder.prototype, Symbol.for('nodejs.util.inspect.custom'), { value: () => ({ encoding: 'utf-8' }), configurable: true });

/** @param {unknown} input */
function btoa(input) {
  requireArguments(arguments.length, 'input');
  if (/[\u0100-\uffff]/.test(`${input}`)) throw new DOMException('Invalid character', 'InvalidCharacterError');
  return native.decode(native.encode(`${input}`, LATIN1), BASE64);
}

/** @param {unknown} input */
function atob(input) {
  requireArguments(arguments.length, 'input');
  let text = `${input}`.replace(/[\t\n\f\r ]+/g, '');
  if (text.length % 4 === 0 && text.endsWith('=')) text = text.slice(0, text.endsWith('==') ? -2 : -1);
  if (/[^A-Za-z0-9+/]/.test(text)) throw new DOMException('Invalid character', 'InvalidCharacterError');
  if (text.length % 4 === 1) throw new DOMException('The string to be decoded is not correctly encoded.', 'InvalidCharacterError');
  return native.decode(native.encode(text, BASE64), LATIN1);
}

module.exports = { TextDecoder, TextEncoder, atob, btoa, bytesOf };
