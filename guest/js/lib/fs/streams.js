// ReadStream and WriteStream. They are functions, because old packages inherit from them with `apply`.
'use strict';

const { Buffer } = require('../buffer/index');
const { outOfRange, validateInteger } = require('../core/errors');
const { Readable, Writable, finished } = /** @type {any} */ (require('../stream/index'));
const { toFd, toOptions, toPath } = require('./arguments');
const { calls } = require('./callbacks');

/** @typedef {(error?: unknown) => void} Done */

const READ_SIZE = 64 * 1024;
const FS = Symbol('kFs');
const HANDLE = Symbol('kHandle');
const FLUSH = Symbol('kFlush');

/** @type {(stream: any, file: unknown, options: Record<string, any>, flags: string) => object} the base class's options */
function setUp(stream, file, options, flags) {
  stream[FS] = options.fs ?? calls;
  if (options.fd === undefined || options.fd === null) {
    const path = toPath(file);
    Object.assign(stream, { fd: null, path: Buffer.isBuffer(file) ? file : path, flags: options.flags ?? flags, mode: options.mode ?? 0o666 });
  } else if (typeof options.fd === 'object') {
    stream.fd = options.fd.fd;
    stream[HANDLE] = options.fd.once('close', () => stream.close());
  } else {
    stream.fd = toFd(options.fd);
  }
  if (options.start !== undefined) validateInteger(options.start, 'start', 0);
  stream.start = options.start;
  stream.pos = options.start;
  return { ...options, autoDestroy: options.autoClose ?? true };
}

/** @type {(this: any, done: Done) => void} */
function construct(done) {
  if (this.fd !== null) {
    done();
    return;
  }
  this[FS].open(this.path, this.flags, this.mode, (/** @type {unknown} */ error, /** @type {number} */ fd) => {
    if (error) {
      done(error);
      return;
    }
    this.fd = fd;
    done();
    this.emit('open', fd);
    this.emit('ready');
  });
}

/** @type {(this: any, error: unknown, done: Done) => void} */
function destroy(error, done) {
  const { fd } = this;
  const closed = (/** @type {unknown} */ failure) => done(failure || error);
  this.fd = null;
  if (fd === null) done(error);
  else if (this[HANDLE]) this[HANDLE].close().then(() => closed(null), closed);
  else if (this[FLUSH]) this[FS].fsync(fd, (/** @type {unknown} */ failure) => this[FS].close(fd, () => closed(failure)));
  else this[FS].close(fd, closed);
}

/** @type {(Type: Function, Base: Function, state: string, methods: object) => void} */
function inherit(Type, Base, state, methods) {
  Object.setPrototypeOf(Type, Base);
  Object.setPrototypeOf(Type.prototype, Base.prototype);
  Object.assign(Type.prototype, methods, { _construct: construct, _destroy: destroy });
  /** @type {PropertyDescriptorMap & ThisType<any>} */
  const accessors = {
    pending: { get() { return this.fd === null; } },
    autoClose: {
      get() { return this[state].autoDestroy; },
      set(value) { this[state].autoDestroy = value; },
    },
  };
  Object.defineProperties(Type.prototype, accessors);
}

/** @type {any} */
const ReadStream = /** @type {(this: any, file: unknown, options?: unknown) => unknown} */ (function (file, options) {
  if (!(this instanceof ReadStream)) return new ReadStream(file, options);
  const settings = toOptions(options);
  const base = setUp(this, file, settings, 'r');
  const { start = 0, end = Infinity, highWaterMark = READ_SIZE } = settings;
  if (end !== Infinity) validateInteger(end, 'end', 0);
  if (start > end) throw outOfRange('start', `<= "end" (here: ${end})`, start);
  Object.assign(this, { end, bytesRead: 0 });
  Readable.call(this, { ...base, highWaterMark });
  return this;
});

inherit(ReadStream, Readable, '_readableState', {
  /** @type {(this: any, wanted: number) => void} */
  _read(wanted) {
    const size = Math.min(wanted, this.end - (this.pos ?? this.bytesRead) + 1);
    if (size <= 0) {
      this.push(null);
      return;
    }
    const chunk = Buffer.alloc(size);
    this[FS].read(this.fd, chunk, 0, size, this.pos, (/** @type {unknown} */ error, /** @type {number} */ count) => {
      if (this.destroyed) return;
      if (error) {
        if (this.autoClose) this.destroy(error);
        else this.emit('error', error);
        return;
      }
      if (this.pos !== undefined) this.pos += count;
      this.bytesRead += count;
      if (count === 0) this.push(null);
      else this.push(count === size ? chunk : Buffer.concat([chunk], count));
    });
  },
  /** @type {(this: any, callback?: Function) => void} */
  close(callback) {
    if (typeof callback === 'function') finished(this, callback);
    this.destroy();
  },
});

/** @type {any} */
const WriteStream = /** @type {(this: any, file: unknown, options?: unknown) => unknown} */ (function (file, options) {
  if (!(this instanceof WriteStream)) return new WriteStream(file, options);
  const settings = toOptions(options);
  Writable.call(this, { ...setUp(this, file, settings, 'w'), decodeStrings: true });
  this.bytesWritten = 0;
  this[FLUSH] = settings.flush;
  if (settings.encoding) this.setDefaultEncoding(settings.encoding);
  return this;
});

inherit(WriteStream, Writable, '_writableState', {
  /** @type {(this: any, chunk: Uint8Array, encoding: string, done: Done) => void} */
  _write(chunk, encoding, done) {
    this[FS].write(this.fd, chunk, 0, chunk.length, this.pos, (/** @type {unknown} */ error, /** @type {number} */ count) => {
      if (!error) this.bytesWritten += count;
      done(error);
    });
    if (this.pos !== undefined) this.pos += chunk.length;
  },
  /** @type {(this: any, writes: {chunk: Uint8Array}[], done: Done) => void} */
  _writev(writes, done) {
    this._write(Buffer.concat(writes.map((write) => write.chunk)), 'buffer', done);
  },
  /** @type {(this: any, callback?: Function) => void} */
  close(callback) {
    if (callback) finished(this, () => callback());
    if (!this.autoClose) this.on('finish', this.destroy);
    this.end();
  },
  destroySoon: Writable.prototype.end,
});

module.exports = { ReadStream, WriteStream };
