// What zlib's stream classes share.
'use strict';

const { Buffer } = require('../buffer/index');
const { unsupported } = require('../core/errors');
const { queueCompletion } = require('../core/loop');
const { nextTick } = require('../core/ticks');
const { Transform, finished } = /** @type {any} */ (require('../stream/index'));
const { Codec } = require('./codec');
const { BROTLI_OPERATION_FLUSH, Z_FULL_FLUSH } = require('./constants');

/** @typedef {(error?: unknown) => void} Done */

/** Empty chunks that stand for a flush, which so keeps its place among the writes. @type {WeakMap<object, number>} */
const flushes = new WeakMap();

class ZlibBase extends Transform {
  #codec;
  /** Goes on with a chunk once the reader has made room. @type {(() => void) | undefined} */
  #resume;

  /**
   * @param {string} kind
   * @param {object} [options]
   */
  constructor(kind, options) {
    super({ ...options, encoding: null, objectMode: false, writableObjectMode: false, flush: undefined });
    this.#codec = new Codec(kind, options);
  }

  get bytesWritten() { return this.#codec.bytesRead; }
  get bytesRead() { return this.#codec.bytesRead; }

  /** @type {(output: Iterator<Uint8Array>, done: Done) => void} */
  #pump(output, done) {
    while (!this.destroyed) {
      let step;
      try {
        step = output.next();
      } catch (error) {
        done(error);
        return;
      }
      if (step.done) break;
      if (!this.push(step.value)) {
        this.#resume = () => this.#pump(output, done);
        return;
      }
    }
    done();
  }

  /** @type {(chunk: Uint8Array, encoding: string, done: Done) => void} */
  _transform(chunk, encoding, done) {
    const output = this.#codec.convert(chunk, flushes.get(chunk) ?? this.#codec.usualFlush, false);
    queueCompletion(() => this.#pump(output, done));
  }

  /** @param {Done} done */
  _flush(done) {
    const output = this.#codec.convert(Buffer.alloc(0), this.#codec.lastFlush, true);
    queueCompletion(() => this.#pump(output, done));
  }

  /** As in Node, the writable side finishes without waiting for a reader. @param {Done} done */
  _final(done) {
    done();
  }

  /** @param {number} size */
  _read(size) {
    const resume = this.#resume;
    this.#resume = undefined;
    if (resume) queueCompletion(resume);
    else super._read(size);
  }

  /** @type {(error: unknown, done: Done) => void} */
  _destroy(error, done) {
    this.#codec.close();
    done(error);
  }

  /** @type {(kind?: any, callback?: any) => void} */
  flush(kind, callback) {
    const done = typeof kind === 'function' ? kind : callback;
    const usual = this.#codec.isBrotli ? BROTLI_OPERATION_FLUSH : Z_FULL_FLUSH;
    if (!this.writableEnded) {
      const marker = Buffer.alloc(0);
      flushes.set(marker, this.#codec.toMode(typeof kind === 'number' ? kind : usual));
      this.write(marker, done);
    } else if (done) {
      if (this.writableFinished) nextTick(done);
      else this.once('end', done);
    }
  }

  /** @param {Function} [callback] */
  close(callback) {
    if (callback) finished(this, callback);
    this.destroy();
  }

  reset() {
    this.#codec.reset();
  }

  params() {
    throw unsupported('Changing the level of a zlib stream with params()');
  }
}

module.exports = { ZlibBase };
