// Reads values in V8's wire format.
'use strict';

const { Buffer } = require('../buffer/index');
const { nodeError } = require('../core/errors');
const { CONSTANTS, ERRORS, FLAGS, HOST_VIEWS, VERSION, VIEWS } = require('./format');

const OLDEST_VERSION = 13;

const malformed = () => new Error('Unable to deserialize cloned data.');

/** @type {(target: object, key: any, value: unknown, enumerable?: boolean) => void} */
function define(target, key, value, enumerable = true) {
  Object.defineProperty(target, key, { value, enumerable, writable: true, configurable: true });
}

class Deserializer {
  #bytes;
  #at = 0;
  #version = 0;
  /** @type {any[]} */
  #objects = [];
  /** @type {Map<number, ArrayBuffer>} */
  #transfers = new Map();

  /** @param {ArrayBufferView} buffer */
  constructor(buffer) {
    if (!ArrayBuffer.isView(buffer)) throw nodeError(TypeError, 'ERR_INVALID_ARG_TYPE', 'buffer must be a TypedArray or a DataView');
    this.buffer = buffer;
    this.#bytes = Buffer.from(buffer.buffer, buffer.byteOffset, buffer.byteLength);
  }

  readHeader() {
    if (this.#takes('\xff')) this.#version = this.readUint32();
    if (this.#version >= OLDEST_VERSION && this.#version <= VERSION) return true;
    throw new Error('Unable to deserialize cloned data due to invalid or unsupported version.');
  }

  getWireFormatVersion() { return this.#version; }

  /** @type {(id: number, buffer: ArrayBuffer) => void} */
  transferArrayBuffer(id, buffer) { this.#transfers.set(id, buffer); }

  /** @returns {unknown} */
  _readHostObject() { throw malformed(); }

  /** @param {number} count */
  readRawBytes(count) {
    if (this.#at + count > this.#bytes.length) throw malformed();
    return this.#bytes.subarray(this.#at, this.#at += count);
  }

  #byte() {
    if (this.#at >= this.#bytes.length) throw malformed();
    return this.#bytes[this.#at++];
  }

  readUint32() {
    let value = 0;
    for (let shift = 0, byte = 128; byte > 127; shift += 7) {
      byte = this.#byte();
      if (shift < 32) value |= (byte & 127) << shift;
    }
    return value >>> 0;
  }

  readUint64() {
    let value = 0n;
    for (let shift = 0n, byte = 128; byte > 127; shift += 7n) {
      byte = this.#byte();
      if (shift < 64n) value |= BigInt(byte & 127) << shift;
    }
    return [Number(BigInt.asUintN(32, value >> 32n)), Number(BigInt.asUintN(32, value))];
  }

  readDouble() { return this.readRawBytes(8).readDoubleLE(); }

  #tag() {
    while (this.#bytes[this.#at] === 0) this.#at++;
    return String.fromCharCode(this.#byte());
  }

  /** Passes the next tag if it is this one. @param {string} letter */
  #takes(letter) {
    const start = this.#at;
    if (start < this.#bytes.length && this.#tag() === letter) return true;
    this.#at = start;
    return false;
  }

  /** @type {<T>(object: T) => T} */
  #keep(object) {
    this.#objects.push(object);
    return object;
  }

  #bigint() {
    const bits = this.readUint32();
    const size = BigInt(`0x0${Buffer.from(this.readRawBytes(bits >>> 1)).reverse().toString('hex')}`);
    return bits & 1 ? -size : size;
  }

  /** Reads items up to a closing tag, which some counts follow. @type {(end: string, counts: number, read: () => void) => void} */
  #until(end, counts, read) {
    while (!this.#takes(end)) read();
    for (let index = 0; index < counts; index++) this.readUint32();
  }

  /** @type {(target: object, end: string, counts: number) => object} */
  #properties(target, end, counts) {
    this.#until(end, counts, () => define(target, this.readValue(), this.readValue()));
    return target;
  }

  #denseArray() {
    const length = this.readUint32();
    if (length > this.#bytes.length - this.#at) throw malformed();
    /** @type {unknown[]} */
    const array = this.#keep([]);
    for (let index = 0; index < length; index++) if (!this.#takes('-')) array[index] = this.readValue();
    array.length = length;
    return this.#properties(array, '$', 2);
  }

  #error() {
    const error = this.#keep(new Error());
    define(error, 'stack', undefined, false);
    for (let tag = this.#tag(); tag !== '.'; tag = this.#tag()) {
      const field = { m: 'message', c: 'cause', s: 'stack' }[tag];
      if (field) define(error, field, this.readValue(), false);
      else if (tag in ERRORS) Object.setPrototypeOf(error, ERRORS[tag].prototype);
      else throw malformed();
    }
    return error;
  }

  /** @returns {any} */
  readValue() {
    const value = this.#value(this.#tag());
    if (!(value instanceof ArrayBuffer) || !this.#takes('V')) return value;
    const [Type, offset, size] = [VIEWS[this.#tag()], this.readUint32(), this.readUint32()];
    if (this.#version > OLDEST_VERSION) this.readUint32();
    if (!Type) throw malformed();
    return this.#keep(new Type(value, offset, size / (Type.BYTES_PER_ELEMENT ?? 1)));
  }

  /** @type {(tag: string) => unknown} */
  #value(tag) {
    switch (tag) {
      case 'I': {
        const zigzag = this.readUint32();
        return (zigzag >>> 1) ^ -(zigzag & 1);
      }
      case 'U': return this.readUint32();
      case 'N': return this.readDouble();
      case 'Z': return this.#bigint();
      case 'S': return this.readRawBytes(this.readUint32()).toString('utf8');
      case '"': return this.readRawBytes(this.readUint32()).toString('latin1');
      case 'c': return this.readRawBytes(this.readUint32()).toString('utf16le');
      case '^': return this.#objects[this.readUint32()] ?? this.#value('');
      case 't': return this.#keep(this.#transfers.get(this.readUint32()) ?? this.#value(''));
      case 'o': return this.#properties(this.#keep({}), '{', 1);
      case 'a': return this.#properties(this.#keep(new Array(this.readUint32())), '@', 2);
      case 'A': return this.#denseArray();
      case 'r': return this.#error();
      case 'D': return this.#keep(new Date(this.readDouble()));
      case 'y': case 'x': return this.#keep(Object(tag === 'y'));
      case 'n': return this.#keep(Object(this.readDouble()));
      case 'z': return this.#keep(Object(this.#bigint()));
      case 's': return this.#keep(Object(this.readValue()));
      case 'B': return this.#keep(new Uint8Array(this.readRawBytes(this.readUint32())).buffer);
      case '\\': {
        const id = this.#objects.push(undefined) - 1;
        return this.#objects[id] = this._readHostObject();
      }
      case 'R': {
        const [source, bits] = [this.readValue(), this.readUint32()];
        return this.#keep(new RegExp(source, [...FLAGS].filter((_, index) => bits & (1 << index)).join('')));
      }
      case ';': {
        const map = this.#keep(new Map());
        this.#until(':', 1, () => map.set(this.readValue(), this.readValue()));
        return map;
      }
      case "'": {
        const set = this.#keep(new Set());
        this.#until(',', 1, () => set.add(this.readValue()));
        return set;
      }
      default:
        if (Object.hasOwn(CONSTANTS, tag)) return CONSTANTS[tag];
        throw malformed();
    }
  }
}

class DefaultDeserializer extends Deserializer {
  _readHostObject() {
    const Type = HOST_VIEWS[this.readUint32()];
    if (!Type) throw malformed();
    const { buffer } = new Uint8Array(this.readRawBytes(this.readUint32()));
    return Type === Buffer ? Buffer.from(buffer) : new Type(buffer);
  }
}

module.exports = { DefaultDeserializer, Deserializer };
