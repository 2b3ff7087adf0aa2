// Writes values in V8's wire format.
'use strict';

const native = require('ijfw:native');
const { Buffer } = require('../buffer/index');
const { CONSTANTS, ERRORS, FLAGS, HOST_VIEWS, VERSION, VIEWS } = require('./format');

const MAX_INDEX = 2 ** 32 - 2;

/** @type {(view: ArrayBufferView) => Uint8Array} */
const bytesOf = (view) => new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
/** @type {(table: Record<string, any>, test: (value: any) => boolean) => string | undefined} */
const letterFor = (table, test) => Object.keys(table).find((letter) => test(table[letter]));

class Serializer {
  #bytes = Buffer.alloc(256);
  #size = 0;
  /** @type {Map<object, number>} */
  #ids = new Map();
  /** @type {Map<object, number>} */
  #transfers = new Map();
  #viewsAreHostObjects = false;

  writeHeader() { this.writeRawBytes(Uint8Array.of(0xff, VERSION)); }

  releaseBuffer() {
    const written = Buffer.from(this.#bytes.subarray(0, this.#size));
    this.#size = 0;
    return written;
  }

  /** @type {(id: number, buffer: ArrayBuffer) => void} */
  transferArrayBuffer(id, buffer) { this.#transfers.set(buffer, id); }

  /** @param {boolean} flag */
  _setTreatArrayBufferViewsAsHostObjects(flag) { this.#viewsAreHostObjects = flag; }

  /** @param {string} message */
  _getDataCloneError(message) { return new Error(message); }

  /** @param {any} value */
  _writeHostObject(value) { throw this._getDataCloneError(`Unserializable host object: ${Object.prototype.toString.call(value)}`); }

  /** @param {number} count */
  #reserve(count) {
    if (this.#size + count > this.#bytes.length) this.#bytes = Buffer.concat([this.#bytes], 2 * (this.#size + count));
    this.#size += count;
    return this.#size - count;
  }

  /** @param {number} byte */
  #byte(byte) {
    const at = this.#reserve(1);
    this.#bytes[at] = byte;
  }

  /** @param {ArrayBufferView} source */
  writeRawBytes(source) {
    const at = this.#reserve(source.byteLength);
    this.#bytes.set(bytesOf(source), at);
  }

  /** @param {number} value */
  writeUint32(value) {
    let rest = value >>> 0;
    for (; rest > 127; rest >>>= 7) this.#byte(rest | 128);
    this.#byte(rest);
  }

  /** @type {(high: number, low: number) => void} */
  writeUint64(high, low) {
    let rest = (BigInt(high >>> 0) << 32n) | BigInt(low >>> 0);
    for (; rest > 127n; rest >>= 7n) this.#byte(Number(rest & 127n) | 128);
    this.#byte(Number(rest));
  }

  /** @param {number} value */
  writeDouble(value) { this.writeRawBytes(Float64Array.of(value)); }

  /** @type {(letter: string, ...numbers: number[]) => void} */
  #tag(letter, ...numbers) {
    this.#byte(letter.charCodeAt(0));
    for (const number of numbers) this.writeUint32(number);
  }

  /** @type {(letter: string, value: number) => void} */
  #double(letter, value) {
    this.#tag(letter);
    this.writeDouble(value);
  }

  /** @type {(letter: string, value: bigint) => void} */
  #bigint(letter, value) {
    const hex = value === 0n ? '' : (value < 0n ? -value : value).toString(16);
    const digits = Buffer.from(hex.padStart(16 * Math.ceil(hex.length / 16), '0'), 'hex').reverse();
    this.#tag(letter, 2 * digits.length + Number(value < 0n));
    this.writeRawBytes(digits);
  }

  /** @param {string} text */
  #string(text) {
    const wide = /[\u0100-\uffff]/.test(text);
    const bytes = Buffer.from(text, wide ? 'utf16le' : 'latin1');
    // Two-byte characters start at an even offset.
    if (wide && (this.#size + 1 + Math.ceil(bytes.length.toString(2).length / 7)) % 2 === 1) this.#byte(0);
    this.#tag(wide ? 'c' : '"', bytes.length);
    this.writeRawBytes(bytes);
  }

  /** @param {any} value */
  writeValue(value) {
    if (typeof value === 'string') this.#string(value);
    else if (typeof value === 'bigint') this.#bigint('Z', value);
    else if (typeof value === 'number' && Object.is(value, value | 0)) this.#tag('I', (value << 1) ^ (value >> 31));
    else if (typeof value === 'number') this.#double('N', value);
    else if (typeof value === 'function' || typeof value === 'symbol') throw this._getDataCloneError(`${String(value)} could not be cloned.`);
    else if (Object(value) !== value) this.#tag(/** @type {string} */ (letterFor(CONSTANTS, (constant) => constant === value)));
    else if (this.#ids.has(value)) this.#tag('^', /** @type {number} */ (this.#ids.get(value)));
    else {
      if (ArrayBuffer.isView(value) && !this.#viewsAreHostObjects) this.writeValue(value.buffer);
      this.#ids.set(value, this.#ids.size);
      this.#object(value, native.classOf(value) ?? '');
    }
    return true;
  }

  /** @type {(value: any, keys: string[]) => number} */
  #properties(value, keys) {
    for (const key of keys) {
      this.writeValue(`${Number(key) >>> 0}` === key && Number(key) <= MAX_INDEX ? Number(key) : key);
      this.writeValue(value[key]);
    }
    return keys.length;
  }

  /** @param {unknown[]} array */
  #array(array) {
    const { length } = array;
    const keys = Object.keys(array);
    const dense = length === 0 || keys[length - 1] === `${length - 1}`;
    this.#tag(dense ? 'A' : 'a', length);
    if (dense) for (let index = 0; index < length; index++) this.writeValue(array[index]);
    this.#tag(dense ? '$' : '@', this.#properties(array, dense ? keys.slice(length) : keys), length);
  }

  /** @param {any} error */
  #error(error) {
    this.#tag('r');
    const kind = letterFor(ERRORS, (Type) => Type.name === error.name);
    if (kind) this.#tag(kind);
    const fields = [['m', Object.hasOwn(error, 'message'), `${error.message}`], ['c', Object.hasOwn(error, 'cause'), error.cause],
      ['s', typeof error.stack === 'string', error.stack]];
    for (const [letter, , value] of fields.filter((field) => field[1])) {
      this.#tag(letter);
      this.writeValue(value);
    }
    this.#tag('.');
  }

  /** @type {(value: any, kind: string) => void} */
  #object(value, kind) {
    if (kind === 'Object') {
      this.#tag('o');
      this.#tag('{', this.#properties(value, Object.keys(value)));
    } else if (kind === 'Map' || kind === 'Set') {
      const items = kind === 'Map' ? [...value].flat() : [...value];
      this.#tag(kind === 'Map' ? ';' : "'");
      for (const item of items) this.writeValue(item);
      this.#tag(kind === 'Map' ? ':' : ',', items.length);
    } else if (kind === 'RegExp' || kind === 'String') {
      this.#tag(kind === 'RegExp' ? 'R' : 's');
      this.#string(kind === 'RegExp' ? value.source : value.valueOf());
      if (kind === 'RegExp') this.writeUint32([...value.flags].reduce((bits, flag) => bits | (1 << FLAGS.indexOf(flag)), 0));
    } else if (kind === 'ArrayBuffer') {
      const id = this.#transfers.get(value);
      this.#tag(id === undefined ? 'B' : 't', id ?? value.byteLength);
      if (id === undefined) this.writeRawBytes(new Uint8Array(value));
    } else if (ArrayBuffer.isView(value)) {
      this.#tag(this.#viewsAreHostObjects ? '\\' : 'V');
      if (this.#viewsAreHostObjects) this._writeHostObject(value);
      else this.#tag(/** @type {string} */ (letterFor(VIEWS, (Type) => Type.name === kind)), value.byteOffset, value.byteLength, 0);
    } else if (kind === 'Array') this.#array(value);
    else if (kind === 'Error') this.#error(value);
    else if (kind === 'Date' || kind === 'Number') this.#double(kind === 'Date' ? 'D' : 'n', value.valueOf());
    else if (kind === 'Boolean') this.#tag(value.valueOf() ? 'y' : 'x');
    else if (kind === 'BigInt') this.#bigint('z', value.valueOf());
    else throw this._getDataCloneError(`#<${kind === 'Proxy' ? 'Object' : kind}> could not be cloned.`);
  }
}

class DefaultSerializer extends Serializer {
  constructor() {
    super();
    this._setTreatArrayBufferViewsAsHostObjects(true);
  }

  /** @param {ArrayBufferView} view */
  _writeHostObject(view) {
    const kind = view.constructor === Buffer ? 'Buffer' : native.classOf(view);
    this.writeUint32(HOST_VIEWS.findIndex((Type) => Type.name === kind));
    this.writeUint32(view.byteLength);
    this.writeRawBytes(view);
  }
}

module.exports = { DefaultSerializer, Serializer };
