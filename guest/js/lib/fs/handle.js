// FileHandle, and what it shares with the rest of `fs/promises`.
'use strict';

const { invalidState } = require('../core/errors');
const EventEmitter = require('../events');
const { throwIfAborted } = require('../events/abort');
const { createInterface } = /** @type {any} */ (require('../readline/index'));
const { toData, toOptions, wantsFlush } = require('./arguments');
const { TRANSFERS, TURNS } = require('./callbacks');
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

/** @type {(file: unknown, options?: any) => Promise<any>} */
async function readFile(file, options) {
  throwIfAborted(options?.signal);
  const contents = await promised(() => sync.readFileSync(unwrap(file, 'readFile'), options), TURNS.readFile);
  throwIfAborted(options?.signal);
  return contents;
}

/** @type {(file: unknown, data: any, options?: unknown) => Promise<void>} */
async function writeFile(file, data, options) {
  const settings = toOptions(options);
  const target = unwrap(file, 'writeFile');
  const { encoding, signal } = settings;
  const flush = wantsFlush(settings);
  const isWhole = typeof data === 'string' || ArrayBuffer.isView(data) || !(data?.[Symbol.iterator] || data?.[Symbol.asyncIterator]);
  if (isWhole && !signal) {
    await promised(() => sync.writeFileSync(target, data, settings), TURNS.writeFile);
    return;
  }
  if (isWhole) toData(data, encoding, 'data');
  throwIfAborted(signal);
  const fd = file instanceof FileHandle ? target : sync.openSync(file, settings.flag || 'w', settings.mode);
  try {
    // Node's write starts a turn later, so a signal can come in time to stop it.
    if (signal) await promised(() => {});
    throwIfAborted(signal);
    for await (const chunk of isWhole ? [data] : data) {
      throwIfAborted(signal);
      sync.writeFileSync(fd, chunk, encoding);
    }
    if (flush) sync.fsyncSync(fd);
  } finally {
    if (fd !== target) sync.closeSync(fd);
  }
}

class FileHandle extends EventEmitter {
  #fd;
  #hasWebStream = false;

  /** @param {number} fd */
  constructor(fd) {
    super();
    this.#fd = fd;
  }

  get fd() { return this.#fd; }

  /** Bound, as in Node. */
  close = () => promised(() => {
    const fd = this.#fd;
    if (fd === -1) return;
    this.#fd = -1;
    sync.closeSync(fd);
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

module.exports = { FileHandle, readFile, writeFile };
