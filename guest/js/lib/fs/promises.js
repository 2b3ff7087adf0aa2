// The `fs/promises` module.
'use strict';

const { nodeError } = require('../core/errors');
const { toOptions } = require('./arguments');
const constants = require('./constants');
const { finishCopy, startCopy } = require('./copy');
const { promised } = require('./deferred');
const { FileHandle, readFile, truncate, writeFile } = require('./handle');
const { readdirNewestFirst } = require('./listing');
const sync = require('./sync');

const PLAIN = `access chmod chown copyFile lchown link lstat lutimes mkdir mkdtemp opendir readlink rename rm rmdir stat statfs
  symlink unlink utimes`;

/** @type {Record<string, Function>} */
const calls = {
  ...Object.fromEntries(PLAIN.split(/\s+/).map((name) => [name, sync[`${name}Sync`]])),
  open: (/** @type {unknown[]} */ ...args) => new FileHandle(sync.openSync(...args)),
  readdir: readdirNewestFirst,
  realpath: sync.realpathSync.native,
};

/** @type {(file: unknown, data: unknown, options?: unknown) => Promise<void>} */
async function appendFile(file, data, options) {
  const settings = toOptions(options);
  return writeFile(file, data, { ...settings, flag: settings.flag || 'a' });
}

/** @type {(source: unknown, destination: unknown, options?: unknown) => Promise<void>} */
const cp = async (source, destination, options) => finishCopy(startCopy(source, destination, options));

/** Linux has none. */
async function lchmod() {
  throw nodeError(Error, 'ERR_METHOD_NOT_IMPLEMENTED', 'The lchmod() method is not implemented');
}

/** @type {(file: unknown, options?: unknown) => unknown} */
const watch = (file, options) => require('./watch').changes(file, options);

/** @type {Record<string, any>} */
const promises = { appendFile, constants, cp, lchmod, readFile, truncate, watch, writeFile };
for (const [name, call] of Object.entries(calls)) {
  promises[name] = Object.defineProperty((/** @type {unknown[]} */ ...args) => promised(() => call(...args)), 'name', { value: name });
}

module.exports = promises;
