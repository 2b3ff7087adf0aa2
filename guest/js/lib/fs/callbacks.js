// The calls that take a callback.
'use strict';

const { Buffer } = require('../buffer/index');
const { validateFunction } = require('../core/errors');
const { queueCompletion } = require('../core/loop');
const { throwIfAborted } = require('../events/abort');
const { cp } = require('./copy');
const { deliver } = require('./deferred');
const sync = require('./sync');

const PROMISIFY = Symbol.for('nodejs.util.promisify.custom');
const DEFAULT_READ_SIZE = 16384;

/** Node opens, uses and closes a file in separate turns of the loop. @type {Record<string, number>} */
const TURNS = { appendFile: 3, readFile: 4, writeFile: 3 };

/** @type {(name: string, call: Function) => (...args: any[]) => void} */
function withCallback(name, call) {
  const wrapper = (/** @type {any[]} */ ...args) => deliver(args.pop(), () => {
    if (name in TURNS) throwIfAborted(args[name === 'readFile' ? 1 : 2]?.signal);
    const result = call(...args);
    return result === undefined ? [] : [result];
  }, TURNS[name]);
  return Object.defineProperty(wrapper, 'name', { value: name });
}

/** @type {Record<string, any>} */
const calls = {};
for (const [name, call] of Object.entries(sync)) calls[name.slice(0, -'Sync'.length)] = withCallback(name.slice(0, -'Sync'.length), call);
calls.realpath.native = withCallback('realpath', sync.realpathSync.native);

/** @type {(fd: number, args: any[]) => [number, unknown]} */
function read(fd, args) {
  if (ArrayBuffer.isView(args[0])) return [sync.readSync(fd, ...args), args[0]];
  const buffer = args[0]?.buffer ?? Buffer.alloc(DEFAULT_READ_SIZE);
  return [sync.readSync(fd, buffer, args[0] ?? {}), buffer];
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
  calls[name] = (/** @type {number} */ fd, /** @type {any[]} */ ...args) => deliver(args.pop(), () => transfer(fd, args));
  calls[name][PROMISIFY] = (/** @type {unknown[]} */ ...args) => new Promise((resolve, reject) => {
    calls[name](...args, (/** @type {unknown[]} */ ...[error, count, data]) => {
      if (error) reject(error);
      else resolve({ [countName]: count, [dataName]: data });
    });
  });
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
calls.exists[PROMISIFY] = (/** @type {unknown} */ file) => new Promise((resolve) => calls.exists(file, resolve));

calls.cp = (/** @type {any[]} */ ...args) => {
  const callback = args.pop();
  validateFunction(callback, 'cb');
  cp(args[0], args[1], args[2]).then(() => queueCompletion(callback, null), (error) => queueCompletion(callback, error));
};

module.exports = { TRANSFERS, TURNS, calls };
