// A compressor or decompressor in the host. Output is written straight into guest memory, a chunk at a time.
'use strict';

const native = require('ijfw:native');
const { types } = require('../console/inspect-bindings');
const { Buffer } = require('../buffer/index');
const { invalidType, nodeError, outOfRange, validateInteger } = require('../core/errors');
const constants = require('./constants');

const { BROTLI_OPERATION_FINISH, BROTLI_PARAM_LGWIN, BROTLI_PARAM_QUALITY, Z_BLOCK, Z_FINISH, Z_SYNC_FLUSH } = constants;
const USUAL_LEVEL = 6;

/** @type {(options: any, name: string, min: number, max: number, usual: number) => number} */
function numberOption(options, name, min, max, usual) {
  const value = options?.[name];
  if (value === undefined || Number.isNaN(value)) return usual;
  if (typeof value !== 'number') throw invalidType(`options.${name}`, 'of type number', value);
  if (value < min || value > max) throw outOfRange(`options.${name}`, max === Infinity ? `>= ${min}` : `>= ${min} and <= ${max}`, value);
  return Math.trunc(value);
}

/** @type {(kind: string, options: any) => [level: number, windowBits: number, dictionary: any]} */
function zlibSettings(kind, options) {
  const detected = options?.windowBits === 0 && !/^(Deflate|Gzip)/.test(kind);
  const windowBits = detected ? 15 : numberOption(options, 'windowBits', kind === 'Gzip' ? 9 : 8, 15, 15);
  const level = numberOption(options, 'level', -1, 9, -1);
  // These two only tune zlib's search.
  numberOption(options, 'memLevel', 1, 9, 8);
  numberOption(options, 'strategy', 0, 4, 0);
  const dictionary = options?.dictionary;
  if (dictionary !== undefined && !ArrayBuffer.isView(dictionary) && !types.isAnyArrayBuffer(dictionary)) {
    throw invalidType('options.dictionary', 'an instance of Buffer, TypedArray, DataView, or ArrayBuffer', dictionary);
  }
  return [level < 0 ? USUAL_LEVEL : level, windowBits, dictionary ?? ''];
}

/** @type {(params?: Record<string, number>) => [level: number, windowBits: number, dictionary: any]} */
function brotliSettings(params = {}) {
  for (const key of Object.keys(params)) {
    if (!/^[0-8]$/.test(key)) throw nodeError(RangeError, 'ERR_BROTLI_INVALID_PARAM', `${key} is not a valid Brotli parameter`);
  }
  const quality = params[BROTLI_PARAM_QUALITY] ?? constants.BROTLI_DEFAULT_QUALITY;
  const window = params[BROTLI_PARAM_LGWIN] ?? constants.BROTLI_DEFAULT_WINDOW;
  return [Math.min(quality, constants.BROTLI_MAX_QUALITY), Math.min(Math.max(window, 10), 24), ''];
}

/** @param {string} fault as the host words it: a code, a colon and a message */
function zlibError(fault) {
  const [, code, message] = /^(Z_\w+): (.*)/.exec(fault) ?? [fault, 'Z_STREAM_ERROR', fault];
  return Object.assign(new Error(message), { errno: Reflect.get(constants, code), code });
}

class Codec {
  #kind;
  #settings;
  /** Taken at the first step, so that a stream holds host memory only while it works. */
  #handle = '';
  /** The room left for output. */
  #room = Buffer.alloc(0);
  ended = false;
  bytesRead = 0;

  /**
   * @param {string} kind the name of Node's class
   * @param {any} options
   */
  constructor(kind, options) {
    this.#kind = kind;
    this.isBrotli = kind.startsWith('Brotli');
    this.#settings = this.isBrotli ? brotliSettings(options?.params) : zlibSettings(kind, options);
    this.chunkSize = numberOption(options, 'chunkSize', constants.Z_MIN_CHUNK, Infinity, constants.Z_DEFAULT_CHUNK);
    this.maxOutputLength = numberOption(options, 'maxOutputLength', 1, Number.MAX_SAFE_INTEGER, Infinity);
    this.usualFlush = this.toMode(numberOption(options, 'flush', 0, Z_BLOCK, 0));
    this.lastFlush = this.toMode(numberOption(options, 'finishFlush', 0, Z_BLOCK, this.isBrotli ? BROTLI_OPERATION_FINISH : Z_FINISH));
    this.decodes = !/^(Deflate|Gzip|BrotliCompress)/.test(kind);
  }

  /** Gives the host's number, which is zlib's, for a kind of flush. @param {number} flush */
  toMode(flush) {
    validateInteger(flush, 'kind', 0, Z_BLOCK);
    if (!this.isBrotli || flush === 0) return flush;
    return flush === BROTLI_OPERATION_FINISH ? Z_FINISH : Z_SYNC_FLUSH;
  }

  /**
   * Yields the output that follows from some input.
   * @param {Uint8Array} input
   * @param {number} mode
   * @param {boolean} last whether no input follows
   * @returns {Generator<Uint8Array, void>}
   */
  * convert(input, mode, last) {
    // A decoder gives up the last of a stream that is cut short only when told that the input has ended.
    const lenient = this.decodes && last && mode !== Z_FINISH;
    for (let rest = input, full = true; full && !this.ended;) {
      if (this.#room.length === 0) this.#room = Buffer.alloc(this.chunkSize);
      const room = this.#room;
      const [read, written, ended, fault] = this.#step(lenient ? Z_FINISH : mode, room, rest);
      rest = rest.subarray(Math.max(read, 0));
      full = written === room.length;
      this.#room = room.subarray(written);
      this.bytesRead += read;
      if (ended) this.close();
      if (written > 0) yield room.subarray(0, written);
      if (fault && !(lenient && fault.startsWith('Z_BUF_ERROR'))) throw zlibError(fault);
    }
  }

  /** @type {(mode: number, room: Uint8Array, input: Uint8Array) => [number, number, boolean, string?]} */
  #step(mode, room, input) {
    try {
      this.#handle ||= native.callText('codec.open', this.#kind, ...this.#settings);
    } catch (/** @type {any} */ error) {
      throw zlibError(error.message);
    }
    return JSON.parse(native.callText('codec.step', this.#handle, mode, room, input));
  }

  close() {
    if (this.#handle) native.call('codec.close', this.#handle);
    this.#handle = '';
    this.ended = true;
  }

  reset() {
    this.close();
    this.ended = false;
  }
}

module.exports = { Codec };
