// The `fs` module.
'use strict';

const constants = require('./constants');
const { Dir } = require('./listing');
const promises = require('./promises');
const { Dirent, Stats } = require('./stats');
const { ReadStream, WriteStream } = require('./streams');

const { F_OK, R_OK, W_OK, X_OK } = constants;

/** @type {Record<string, any>} */
const fs = {
  ...require('./sync'),
  ...require('./callbacks').calls,
  createReadStream: (/** @type {unknown} */ file, /** @type {unknown} */ options) => new ReadStream(file, options),
  createWriteStream: (/** @type {unknown} */ file, /** @type {unknown} */ options) => new WriteStream(file, options),
  openAsBlob: async (/** @type {unknown} */ file, /** @type {any} */ options) =>
    new (Reflect.get(globalThis, 'Blob'))([await promises.readFile(file)], options),
  Dir, Dirent, ReadStream, Stats, WriteStream, FileReadStream: ReadStream, FileWriteStream: WriteStream,
  constants, promises, F_OK, R_OK, W_OK, X_OK,
};

module.exports = fs;
