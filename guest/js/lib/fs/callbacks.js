// The calls that take a callback.
'use strict';

const { Buffer } = require('../buffer/index');
const { validateFunction, validateObject } = require('../core/errors');
const { queueCompletion } = require('../core/loop');
const { AbortError, throwIfAborted } = require('../events/abort');
const { RESULT_NAMES } = require('../util/functions');
const { keepsOwner, toData, toFd, toLength, toMode, toOptions, wantsFlush } = require('./arguments');
const { finishCopy, startCopy } = require('./copy');
const { deliver } = require('./deferred');
const sync = require('./sync');

const PROMISIFY = Symbol.for('nodejs.util.promisify.custom');
const DEFAULT_READ_SIZE = 16384;

/** Node opens, uses and closes a file in separate turns of the loop. @type {Record<string, number>} */
const TURNS = { appendFile: 3, readFile: 4, writeFile: 3 };

/** What Node complains of sooner than of a missing callback. @type {Record<string, (...args: unknown[]) => unknown>} */
const CHECKED_FIRST = {
  fchmod: (_, mode) => toMode(mode),
  fchown: (_, uid, gid) => keepsOwner(uid, gid),
  ftruncate: (_, length) => toLength(length),
  opendir: () => validateFunction(undefined, 'callback'),
  truncate: (_, length) => toLength(length),
};

/** @type {(name: string, call: Function) => (...args: any[]) => void} */
function withCallback(name, call) {
  const wrapper = (/** @type {any[]} */ ...args) => {
    // Some callers pass on arguments that they were not given.
    const at = args.findLastIndex((argument) => argument !== undefined);
    if (typeof args[at] !== 'function') CHECKED_FIRST[name]?.(...args);
    deliver(args.splice(at)[0], () => {
      const result = call(...args);
      return result === undefined ? [] : [result];
    }, TURNS[name]);
  };
  return Object.defineProperty(wrapper, 'name', { value: name });
}

/** @type {Record<string, any>} */
const calls = {};
for (const [name, call] of Object.entries(sync)) calls[name.slice(0, -'Sync'.length)] = withCallback(name.slice(0, -'Sync'.length), call);
calls.realpath.native = withCallback('realpath', sync.realpathSync.native);

const readAtOnce = calls.readFile;
calls.readFile = function readFile(/** @type {unknown} */ file, /** @type {any} */ options, callback = options) {
  validateFunction(callback, 'cb');
  const { signal } = toOptions(options);
  if (signal?.aborted) queueCompletion(callback, new AbortError(signal.reason));
  else if (signal) readAtOnce(file, options, (/** @type {unknown[]} */ ...outcome) => callback(...signal.aborted ? [new AbortError(signal.reason)] : outcome));
  else readAtOnce(file, options, callback);
};

/**
 * Opens, writes, flushes and closes in turns of their own, so that a signal can come in time to stop the write.
 * @type {(file: unknown, data: unknown, options: Record<string, any>, flag: string, callback: Function) => void}
 */
function writeInSteps(file, data, { encoding, flush, mode, signal }, flag, callback) {
  toData(data, encoding, 'data');
  /** @type {(fd: number, done: Function) => void} */
  const write = (fd, done) => deliver((/** @type {unknown} */ error) => (error || !flush ? done(error) : require('./index').fsync(fd, done)), () => {
    throwIfAborted(signal);
    sync.writeFileSync(fd, data, encoding);
    return [];
  });
  if (typeof file === 'number') write(file, callback);
  else if (signal?.aborted) queueCompletion(callback, new AbortError(signal.reason));
  else {
    calls.open(file, flag, mode, (/** @type {unknown} */ error, /** @type {number} */ fd) => {
      if (error) callback(error);
      else write(fd, (/** @type {unknown} */ failure) => calls.close(fd, (/** @type {unknown} */ last) => callback(failure || last)));
    });
  }
}

for (const [name, flag] of [['appendFile', 'a'], ['writeFile', 'w']]) {
  const atOnce = calls[name];
  /** @type {(file: unknown, data: unknown, options: any, callback?: any) => void} */
  const wrapper = (file, data, options, callback = options) => {
    validateFunction(callback, 'cb');
    const settings = toOptions(options);
    if (wantsFlush(settings) || settings.signal) writeInSteps(file, data, settings, settings.flag || flag, callback);
    else atOnce(file, data, settings, callback);
  };
  calls[name] = Object.defineProperty(wrapper, 'name', { value: name });
}

/** Takes the buffer and its range as arguments, as options, or not at all. @type {(fd: number, args: any[]) => [number, unknown]} */
function read(fd, args) {
  const [first, ...range] = args;
  if (range.length === 0 && !ArrayBuffer.isView(first)) {
    if (first !== undefined && first !== null) validateObject(first, 'options');
    const { buffer = Buffer.alloc(DEFAULT_READ_SIZE) } = first ?? {};
    return [sync.readSync(fd, buffer, first), buffer];
  }
  return [range.length === 1 && typeof range[0] !== 'number' ? sync.readSync(fd, first, range[0]) : sync.readSync(fd, first, range[0], range[1], range[2]), first];
}

/** @type {(call: Function) => typeof read} */
const withData = (call) => (fd, args) => [call(fd, ...args), args[0]];

/** The calls with two results, and the names that promises give those. @type {Record<string, [typeof read, string, string]>} */
const TRANSFERS = {
  read: [read, 'bytesRead', 'buffer'],
  readv: [withData(sync.readvSync), 'bytesRead', 'buffers'],
  write: [withData(sync.writeSync), 'bytesWritten', 'buffer'],
  writev: [withData(sync.writevSync), 'bytesWritten', 'buffers'],
};

for (const [name, [transfer, countName, dataName]] of Object.entries(TRANSFERS)) {
  const wrapper = (/** @type {number} */ fd, /** @type {any[]} */ ...args) => {
    toFd(fd);
    // Without a callback, a bad buffer is still the first complaint.
    if (typeof args.at(-1) !== 'function' && name === 'read' && !ArrayBuffer.isView(args[0])) sync.readSync(fd, args[0]);
    deliver(args.pop(), () => transfer(fd, args));
  };
  calls[name] = Object.defineProperty(wrapper, 'name', { value: name });
  Object.defineProperty(wrapper, RESULT_NAMES, { value: [countName, dataName] });
}

/** @param {unknown} error */
function rethrow(error) {
  if (error) throw error;
}

const { close } = calls;
calls.close = (/** @type {number} */ fd, callback = rethrow) => close(fd, callback);

/** @type {(file: unknown, callback: Function) => void} */
calls.exists = (file, callback) => {
  validateFunction(callback, 'cb');
  queueCompletion(callback, sync.existsSync(file));
};
calls.exists[PROMISIFY] = function exists(/** @type {unknown} */ file) {
  return new Promise((resolve) => calls.exists(file, resolve));
};

calls.cp = (/** @type {any[]} */ ...args) => {
  const callback = args.pop();
  validateFunction(callback, 'cb');
  finishCopy(startCopy(args[0], args[1], args[2])).then(() => queueCompletion(callback, null), (error) => queueCompletion(callback, error));
};

module.exports = { TRANSFERS, calls };
