// The three standard streams. They are built for the image, so using one loads nothing.
'use strict';

const native = require('ijfw:native');
const { Readable, Writable } = require('stream');
const { Buffer } = require('../buffer/index');
const { check, systemError } = require('../core/errno');
const { queueCompletion } = require('../core/loop');
const { nextTick } = require('../core/ticks');

const CHUNK_SIZE = 64 * 1024;

/** Writes are synchronous and never ask for a drain. */
class WriteStream extends Writable {
  /** @param {number} fd */
  constructor(fd) {
    super();
    this.fd = fd;
    this._isStdio = true;
  }

  /**
   * Text, the usual case, goes straight out.
   * @param {any} chunk
   * @param {any} [encoding]
   * @param {any} [callback]
   */
  write(chunk, encoding, callback) {
    if (typeof chunk === 'string' && encoding === undefined && callback === undefined) check(native.write(this.fd, chunk), 'write');
    else super.write(chunk, encoding, callback);
    return true;
  }

  /** @type {(chunk: Uint8Array, encoding: string, done: (error?: Error) => void) => void} */
  _write(chunk, _encoding, done) {
    const status = native.write(this.fd, chunk);
    done(status < 0 ? systemError(status, 'write') : undefined);
  }

  /**
   * As in Node, the stream outlives `end` and `destroy`.
   * @type {(error: Error | null, done: (error: Error | null) => void) => void}
   */
  _destroy(error, done) {
    done(error);
    nextTick(() => /** @type {any} */ (this)._undestroy());
  }

  // Holding writes back would let plain text overtake them.
  cork() {}
}

class ReadStream extends Readable {
  #waiting = false;

  /** @param {number} fd */
  constructor(fd) {
    super({ highWaterMark: CHUNK_SIZE });
    this.fd = fd;
    const wake = () => this.#waiting && this._read();
    this.on('resume', wake).on('newListener', wake);
  }

  _read() {
    this.#waiting = false;
    queueCompletion(() => this.#fill());
  }

  #fill() {
    // A read blocks, so none is made ahead for a script that has stopped listening.
    this.#waiting = this.readableFlowing === false && this.listenerCount('readable') === 0;
    if (this.#waiting || this.destroyed) return;
    const chunk = Buffer.allocUnsafeSlow(CHUNK_SIZE);
    const count = native.read(this.fd, chunk);
    if (count < 0) this.destroy(systemError(count, 'read'));
    else if (count === CHUNK_SIZE) this.push(chunk);
    else this.push(count === 0 ? null : Buffer.from(chunk.subarray(0, count)));
  }
}

module.exports = { stdin: new ReadStream(0), stdout: new WriteStream(1), stderr: new WriteStream(2) };
