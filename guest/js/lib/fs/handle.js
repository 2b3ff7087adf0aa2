// FileHandle, and what it shares with the rest of `fs/promises`.
'use strict';

const native = require('ijfw:native');
const { check } = require('../core/errno');
const { invalidState } = require('../core/errors');
const EventEmitter = require('../events');
const { throwIfAborted } = require('../events/abort');
const process = require('../process/object');
const { createInterface } = /** @type {any} */ (require('../readline/index'));
const { MOVE } = require('../web/clone');
const { DOMException } = require('../web/exception');
const { toData, toOptions, wantsFlush, warnOnce } = require('./arguments');
const { TRANSFERS } = require('./callbacks');
const { promised } = require('./deferred');
const { ReadStream, WriteStream } = require('./streams');
const sync = require('./sync');

const WEB_CHUNK_SIZE = 16384;

/** @type {(file: unknown, syscall: string) => any} a handle's descriptor; anything else as it is */
function unwrap(file, syscall) {
  if (!(file instanceof FileHandle)) return file;
  if (file.fd === -1) throw Object.assign(new Error('file closed'), { code: 'EBADF', syscall });
  return file.fd;
}

/**
 * Lends `use` the caller's handle, or one that is opened for it and then closed.
 * @type {<T>(file: unknown, flag: unknown, mode: unknown, use: (handle: unknown) => Promise<T>) => Promise<T>}
 */
async function withHandle(file, flag, mode, use) {
  if (file instanceof FileHandle || typeof file === 'number') return use(file);
  const handle = await promised(() => new FileHandle(sync.openSync(file, flag, mode)));
  let result;
  try {
    result = await use(handle);
  } catch (/** @type {any} */ error) {
    await handle.close().catch((last) => {
      throw Object.assign(new AggregateError([error, last], error?.message), { code: error?.code });
    });
    throw error;
  }
  await handle.close();
  return result;
}

/** @type {(file: unknown, options?: any) => Promise<any>} */
async function readFile(file, options) {
  const { flag, signal } = toOptions(options);
  throwIfAborted(signal);
  return withHandle(file, flag, undefined, async (handle) => {
    const contents = await promised(() => sync.readFileSync(unwrap(handle, 'readFile'), options), 2);
    throwIfAborted(signal);
    return contents;
  });
}

/** @type {(file: unknown, data: any, options?: unknown) => Promise<void>} */
async function writeFile(file, data, options) {
  const settings = toOptions(options);
  const { encoding, flag, mode, signal } = settings;
  const flush = wantsFlush(settings);
  const isWhole = typeof data === 'string' || ArrayBuffer.isView(data) || !(data?.[Symbol.iterator] || data?.[Symbol.asyncIterator]);
  const whole = isWhole ? toData(data, encoding, 'data') : undefined;
  throwIfAborted(signal);
  return withHandle(file, flag || 'w', mode, async (handle) => {
    const fd = unwrap(handle, 'writeFile');
    // Node's write starts a turn later, so a signal can come in time to stop it.
    if (signal) await promised(() => {});
    throwIfAborted(signal);
    if (whole !== undefined) await promised(() => check(native.write(fd, whole), 'write'));
    else {
      for await (const chunk of data) {
        throwIfAborted(signal);
        sync.writeFileSync(fd, chunk, encoding);
      }
    }
    if (flush) sync.fsyncSync(fd);
  });
}

/** @type {(file: unknown, length?: number) => Promise<void>} */
const truncate = (file, length) => withHandle(file, 'r+', undefined, (handle) => promised(() => sync.ftruncateSync(unwrap(handle, 'ftruncate'), length)));

/** A script has few descriptors, so those of the handles that it drops are taken back, as in Node. */
const dropped = new FinalizationRegistry((/** @type {number} */ fd) => {
  native.close(fd);
  process.emitWarning(`Closing file descriptor ${fd} on garbage collection`);
  warnOnce('Closing a FileHandle object on garbage collection is deprecated. Please close FileHandle objects explicitly using FileHandle.prototype.close(). '
    + 'In the future, an error will be thrown if a file descriptor is closed during garbage collection.', 'DEP0137');
});

class FileHandle extends EventEmitter {
  #fd;
  #hasWebStream = false;

  /** @param {number} fd */
  constructor(fd) {
    super();
    this.#fd = fd;
    dropped.register(this, fd, this);
  }

  /** Gives up the descriptor. */
  #release() {
    const fd = this.#fd;
    this.#fd = -1;
    dropped.unregister(this);
    return fd;
  }

  [MOVE]() {
    if (this.#hasWebStream || this.#fd === -1) throw new DOMException('The FileHandle cannot be transferred while in use', 'DataCloneError');
    return new FileHandle(this.#release());
  }

  get fd() { return this.#fd; }

  /** Bound, as in Node. */
  close = () => promised(() => {
    if (this.#fd === -1) return;
    sync.closeSync(this.#release());
    this.emit('close');
  });

  /** @param {unknown} [options] */
  readFile(options) {
    return readFile(this, options);
  }

  /** @type {(data: unknown, options?: unknown) => Promise<void>} */
  writeFile(data, options) {
    return writeFile(this, data, options);
  }

  /** @type {(data: unknown, options?: unknown) => Promise<void>} */
  appendFile(data, options) {
    return writeFile(this, data, options);
  }

  /** @param {object} [options] */
  createReadStream(options) {
    return new ReadStream(undefined, { ...options, fd: this });
  }

  /** @param {object} [options] */
  createWriteStream(options) {
    return new WriteStream(undefined, { ...options, fd: this });
  }

  /** @param {object} [options] */
  readLines(options) {
    return createInterface({ input: this.createReadStream(options), crlfDelay: Infinity });
  }

  /** @param {{type?: string}} [options] */
  readableWebStream({ type } = {}) {
    if (this.#fd === -1) throw invalidState('The FileHandle is closed');
    if (this.#hasWebStream) throw invalidState('The FileHandle is locked');
    this.#hasWebStream = true;
    let ended = false;
    /** @param {any} controller */
    const end = (controller) => {
      if (ended) return;
      ended = true;
      controller.close();
      controller.byobRequest?.respond(0);
    };
    return new (require('../stream/web').ReadableStream)({
      type,
      start: (/** @type {unknown} */ controller) => this.once('close', () => end(controller)),
      cancel: () => {
        ended = true;
      },
      pull: (/** @type {any} */ controller) => {
        const chunk = new Uint8Array(WEB_CHUNK_SIZE);
        const count = sync.readSync(this.#fd, chunk);
        if (count === 0) end(controller);
        else controller.enqueue(type === 'bytes' ? chunk.subarray(0, count) : chunk.buffer.slice(0, count));
      },
    }, { highWaterMark: 0 });
  }

  [Reflect.get(Symbol, 'asyncDispose')]() {
    return this.close();
  }
}

/** @type {any} */
const { prototype } = FileHandle;

for (const name of ['chmod', 'chown', 'datasync', 'stat', 'sync', 'truncate', 'utimes']) {
  prototype[name] = function (/** @type {unknown[]} */ ...args) {
    return promised(() => sync[`f${name}Sync`](unwrap(this, `f${name}`), ...args));
  };
}

for (const [name, [transfer, countName, dataName]] of Object.entries(TRANSFERS)) {
  prototype[name] = function (/** @type {unknown[]} */ ...args) {
    return promised(() => {
      const [count, data] = transfer(unwrap(this, name), args);
      return { __proto__: null, [countName]: count, [dataName]: data };
    });
  };
}

module.exports = { FileHandle, readFile, truncate, writeFile };
