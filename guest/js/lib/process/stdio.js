// process.stdout and process.stderr. Writes are synchronous and never ask for a drain.
'use strict';

const native = require('ijfw:native');
const { Buffer } = require('../buffer/index');
const { check } = require('../core/errno');
const { invalidType } = require('../core/errors');
const { nextTick } = require('../core/ticks');
const EventEmitter = require('../events');

class WriteStream extends EventEmitter {
  /** @param {number} fd */
  constructor(fd) {
    super();
    this.fd = fd;
    this.writable = true;
    this._isStdio = true;
  }

  /**
   * @param {unknown} chunk
   * @param {string | Function} [encoding]
   * @param {Function} [callback]
   */
  write(chunk, encoding, callback) {
    if (typeof chunk !== 'string' && !(chunk instanceof Uint8Array)) {
      throw invalidType('chunk', 'of type string or an instance of Buffer, TypedArray, or DataView', chunk);
    }
    const data = typeof chunk === 'string' && typeof encoding === 'string' ? Buffer.from(chunk, encoding) : chunk;
    check(native.write(this.fd, data), 'write');
    const done = typeof encoding === 'function' ? encoding : callback;
    if (typeof done === 'function') nextTick(done, null);
    return true;
  }

  /** @param {any[]} args the last chunk, its encoding and a callback, each optional */
  end(...args) {
    if (typeof args.at(-1) === 'function') nextTick(args.pop());
    if (args[0] !== undefined && args[0] !== null) this.write(args[0], args[1]);
    nextTick(() => this.emit('finish'));
    return this;
  }

  cork() {}

  uncork() {}
}

module.exports = { stdout: new WriteStream(1), stderr: new WriteStream(2) };
