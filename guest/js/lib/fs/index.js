// The `fs` module.
'use strict';

const { toSeconds } = require('./arguments');
const constants = require('./constants');
const { Dir } = require('./listing');
const promises = require('./promises');
const { Dirent, Stats } = require('./stats');
const { ReadStream, WriteStream } = require('./streams');

const { F_OK, R_OK, W_OK, X_OK } = constants;

// Not arrows, because some scripts call them with `new`.
/** @type {(file: unknown, options?: unknown) => unknown} */
function createReadStream(file, options) {
  return new fs.ReadStream(file, options);
}

/** @type {(file: unknown, options?: unknown) => unknown} */
function createWriteStream(file, options) {
  return new fs.WriteStream(file, options);
}

/** @type {Record<string, any>} */
const fs = {
  ...require('./sync'),
  ...require('./callbacks').calls,
  createReadStream, createWriteStream, _toUnixTimestamp: toSeconds,
  openAsBlob: async (/** @type {unknown} */ file, /** @type {any} */ options) =>
    new (Reflect.get(globalThis, 'Blob'))([await promises.readFile(file)], options),
  Dir, Dirent, ReadStream, Stats, WriteStream, FileReadStream: ReadStream, FileWriteStream: WriteStream,
  constants, promises, F_OK, R_OK, W_OK, X_OK,
};

// Few scripts watch files, so that code is not in the image.
for (const name of ['unwatchFile', 'watch', 'watchFile']) {
  fs[name] = Object.defineProperty((/** @type {unknown[]} */ ...args) => Reflect.get(require('./watch'), name)(...args), 'name', { value: name });
}

module.exports = fs;
