// ReadStream and WriteStream. They are functions, because old packages inherit from them with `apply`.
'use strict';

const { Buffer } = require('../buffer/index');
const { invalidType, nodeError, outOfRange, validateFunction, validateInteger } = require('../core/errors');
const { Readable, Writable, finished } = /** @type {any} */ (require('../stream/index'));
const { toFd, toOptions, toPath, wantsFlush, warnOnce } = require('./arguments');

/** @typedef {(error?: unknown) => void} Done */

const READ_SIZE = 64 * 1024;
/** How often a write may make no progress. */
const MAX_STALLS = 5;
const FS = Symbol('kFs');
const FLUSH = Symbol('kFlush');
/** While a read or write is under way, what waits for its end. */
const WAITING = Symbol('kWaiting');

/** A FileHandle's methods, in the shape of the `fs` functions. @param {any} handle */
function callsOf(handle) {
  /** @type {(name: string, count?: string) => (fd: number, ...args: any[]) => void} */
  const adapt = (name, count = '') => (_fd, ...args) => {
    const callback = args.pop();
    handle[name](...args).then((/** @type {any} */ result) => callback(null, result?.[count]), callback);
  };
  return {
    close: adapt('close'), fsync: adapt('sync'),
    read: adapt('read', 'bytesRead'), write: adapt('write', 'bytesWritten'), writev: adapt('writev', 'bytesWritten'),
  };
}

/** @type {(stream: any, file: unknown, given: unknown, flags: string) => Record<string, any>} the options, for the base class */
function setUp(stream, file, given, flags) {
  /** @type {Record<string, any>} */
  const options = {};
  const source = toOptions(given);
  for (const key in source) options[key] = source[key];
  const { fd, start } = options;
  // The module itself, so that a stream uses the functions that a script has put there.
  stream[FS] = options.fs || require('./index');
  if (fd === undefined || fd === null) {
    validateFunction(stream[FS].open, 'options.fs.open');
    const path = toPath(file);
    Object.assign(stream, { fd: null, path: Buffer.isBuffer(file) ? file : path, flags: options.flags ?? flags, mode: options.mode ?? 0o666 });
  } else if (typeof fd === 'number') {
    stream.fd = toFd(fd);
  } else if (fd instanceof require('./handle').FileHandle) {
    if (options.fs) throw nodeError(Error, 'ERR_METHOD_NOT_IMPLEMENTED', 'The FileHandle with fs method is not implemented');
    stream.fd = fd.fd;
    stream[FS] = callsOf(fd);
  } else {
    throw invalidType('options.fd', 'of type number or an instance of FileHandle', fd);
  }
  options.autoDestroy = options.autoClose === undefined ? true : options.autoClose;
  if (options.autoDestroy) validateFunction(stream[FS].close, 'options.fs.close');
  if (start !== undefined) validateInteger(start, 'start', 0);
  stream.start = start;
  stream.pos = start;
  stream[WAITING] = undefined;
  return options;
}

/** @type {(stream: any, fd: any) => void} */
function closeWithHandle(stream, fd) {
  fd?.once?.('close', () => stream.close());
}

/** Old subclasses, graceful-fs among them, open the file in a method of their own, and tell of the outcome by an event. @type {(stream: any, done: Done) => void} */
function openTheOldWay(stream, done) {
  const { emit } = stream;
  stream.emit = (/** @type {string} */ type, /** @type {unknown[]} */ ...args) => {
    if (type === 'open' || type === 'error') {
      stream.emit = emit;
      done(type === 'error' ? args[0] : undefined);
    }
    return type === 'error' || emit.call(stream, type, ...args);
  };
  stream.open();
}

/** @this {any} */
function open() {
  warnOnce(`${this instanceof ReadStream ? 'Read' : 'Write'}Stream.prototype.open() is deprecated`, 'DEP0135');
}

/** @type {(this: any, done: Done) => void} */
function construct(done) {
  if (typeof this.fd === 'number') done();
  else if (this.open !== open) openTheOldWay(this, done);
  else {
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
}

/** @type {(stream: any, error: unknown, done: Done) => void} */
function close(stream, error, done) {
  const { fd } = stream;
  /** @param {unknown} earlier */
  const release = (earlier) => {
    stream[FS].close(fd, (/** @type {unknown} */ failure) => done(failure || earlier));
    stream.fd = null;
  };
  if (fd === null) done(error);
  else if (stream[FLUSH]) stream[FS].fsync(fd, (/** @type {unknown} */ failure) => release(failure || error));
  else release(error);
}

/** @type {(this: any, error: unknown, done: Done) => void} */
function destroy(error, done) {
  if (this[WAITING]) this[WAITING].push((/** @type {unknown} */ failure) => close(this, error || failure, done));
  else close(this, error, done);
}

/** Ends a read or write. @type {(stream: any, error: unknown) => void} */
function settle(stream, error) {
  const waiting = stream[WAITING];
  stream[WAITING] = undefined;
  for (const resume of waiting ?? []) resume(error);
}

/** @type {(Type: Function, Base: Function, state: string, methods: object) => void} */
function inherit(Type, Base, state, methods) {
  Object.setPrototypeOf(Type, Base);
  Object.setPrototypeOf(Type.prototype, Base.prototype);
  Object.assign(Type.prototype, methods, { open, _construct: construct, _destroy: destroy });
  /** @type {PropertyDescriptorMap & ThisType<any>} */
  const accessors = {
    pending: { configurable: true, get() { return this.fd === null; } },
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
  const settings = setUp(this, file, options, 'r');
  validateFunction(this[FS].read, 'options.fs.read');
  const { start = 0, end = Infinity, highWaterMark = READ_SIZE } = settings;
  if (end !== Infinity) validateInteger(end, 'end', 0);
  if (start > end) throw outOfRange('start', `<= "end" (here: ${end})`, start);
  Object.assign(this, { end, bytesRead: 0 });
  Readable.call(this, { ...settings, highWaterMark });
  closeWithHandle(this, settings.fd);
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
    this[WAITING] = [];
    this[FS].read(this.fd, chunk, 0, size, this.pos, (/** @type {unknown} */ error, /** @type {number} */ count) => {
      settle(this, error);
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
  const settings = setUp(this, file, options, 'w');
  const { write, writev, fsync } = this[FS];
  if (write || !writev) validateFunction(write, 'options.fs.write');
  if (writev) validateFunction(writev, 'options.fs.writev');
  else this._writev = null;
  this[FLUSH] = wantsFlush(settings);
  if (this[FLUSH]) validateFunction(fsync, 'options.fs.fsync');
  this.bytesWritten = 0;
  Writable.call(this, { ...settings, decodeStrings: true });
  closeWithHandle(this, settings.fd);
  if (settings.encoding) this.setDefaultEncoding(settings.encoding);
  return this;
});

/** Writes all of the chunks, even through functions that take only part at a time. @type {(stream: any, chunks: Uint8Array[], done: Done, stalls?: number) => void} */
function writeAll(stream, chunks, done, stalls = 0) {
  /** @type {(error: any, count?: number) => void} */
  const written = (error, count = 0) => {
    let failure = error?.code === 'EAGAIN' ? null : error;
    const taken = error ? 0 : count;
    stream.bytesWritten += taken;
    if (stream.pos !== undefined) stream.pos += taken;
    const left = chunks.reduce((sum, chunk) => sum + chunk.length, -taken);
    if (stream.destroyed) failure ||= nodeError(Error, 'ERR_STREAM_DESTROYED', 'Cannot call write after a stream was destroyed');
    if (left > 0 && taken === 0 && stalls === MAX_STALLS) failure ||= nodeError(Error, 'ERR_SYSTEM_ERROR', 'A system error occurred: write failed');
    if (left > 0 && !failure) {
      writeAll(stream, [Buffer.concat(chunks).subarray(taken)], done, taken === 0 ? stalls + 1 : 0);
      return;
    }
    const waiting = stream[WAITING];
    stream[WAITING] = undefined;
    done(failure);
    for (const resume of waiting ?? []) resume(failure);
  };
  stream[WAITING] ??= [];
  if (chunks.length === 1 && stream[FS].write) stream[FS].write(stream.fd, chunks[0], 0, chunks[0].length, stream.pos, written);
  else stream[FS].writev(stream.fd, chunks, stream.pos, written);
}

inherit(WriteStream, Writable, '_writableState', {
  /** @type {(this: any, chunk: Uint8Array, encoding: string, done: Done) => void} */
  _write(chunk, encoding, done) {
    writeAll(this, [chunk], done);
  },
  /** @type {(this: any, writes: {chunk: Uint8Array}[], done: Done) => void} */
  _writev(writes, done) {
    writeAll(this, writes.map((write) => write.chunk), done);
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
