// The synchronous calls on folders and trees.
'use strict';

const native = require('ijfw:native');
const { STATUS, check, systemError } = require('../core/errno');
const { nodeError } = require('../core/errors');
const { dirname, join, resolve } = require('../path');
const { encodeName, toMode, toOptions, toPath } = require('./arguments');
const { S_IFDIR } = require('./constants');
const { copyFileSync } = require('./contents');
const { lstatSync, readlinkSync, statSync, symlinkSync, unlinkSync, utimesSync } = require('./paths');
const { Dirent } = require('./stats');

const NAME_CHARACTERS = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789';

/** @type {(folder: unknown, options?: unknown) => any[]} */
function readdirSync(folder, options) {
  const root = toPath(folder);
  const { encoding, recursive, withFileTypes } = toOptions(options);
  const found = [];
  const queue = [''];
  for (const prefix of queue) {
    const parent = prefix === '' ? root : join(root, prefix);
    const entries = check(native.readdir(parent), 'scandir', parent);
    for (let i = 0; i < entries.length; i += 2) {
      const [name, type] = [entries[i], entries[i + 1]];
      const relative = prefix === '' ? name : `${prefix}/${name}`;
      found.push(withFileTypes ? new Dirent(encodeName(name, encoding), type, parent) : encodeName(relative, encoding));
      if (recursive && type === S_IFDIR) queue.push(relative);
    }
  }
  return found;
}

class Dir {
  #entries;

  /**
   * @param {unknown} folder
   * @param {unknown} [options]
   */
  constructor(folder, options) {
    this.path = toPath(folder);
    this.#entries = readdirSync(folder, { ...toOptions(options), withFileTypes: true }).reverse();
  }

  readSync() {
    return this.#entries.pop() ?? null;
  }

  closeSync() {
    this.#entries = [];
  }
}

/** @type {(path: string, mode: number) => string | undefined} the first folder made */
function makeAll(path, mode) {
  let first;
  let status = native.mkdir(path, mode);
  if (status === STATUS.ENOENT && dirname(path) !== path) {
    first = makeAll(dirname(path), mode);
    status = native.mkdir(path, mode);
  }
  if (status < 0 && statSync(path, { throwIfNoEntry: false })?.isDirectory()) return first;
  check(status, 'mkdir', path);
  return first ?? resolve(path);
}

/** @type {(folder: unknown, options?: any) => string | undefined} */
function mkdirSync(folder, options) {
  const path = toPath(folder);
  const mode = toMode((typeof options === 'object' ? options?.mode : options) ?? 0o777);
  if (options?.recursive) return makeAll(path, mode);
  check(native.mkdir(path, mode), 'mkdir', path);
  return undefined;
}

/** @type {(prefix: unknown, options?: unknown) => any} */
function mkdtempSync(prefix, options) {
  const start = toPath(prefix, 'prefix');
  const random = new Uint8Array(6);
  for (;;) {
    native.randomFill(random);
    const path = start + Array.from(random, (byte) => NAME_CHARACTERS[byte % NAME_CHARACTERS.length]).join('');
    const status = native.mkdir(path, 0o700);
    if (status === 0) return encodeName(path, toOptions(options).encoding);
    if (status !== STATUS.EEXIST) throw systemError(status, 'mkdtemp', `${start}XXXXXX`);
  }
}

/** @type {(folder: unknown, options?: {recursive?: boolean}) => void} */
function rmdirSync(folder, options) {
  const path = toPath(folder);
  if (options?.recursive && lstatSync(path).isDirectory()) {
    for (const name of readdirSync(path)) rmSync(`${path}/${name}`, options);
  }
  check(native.rmdir(path), 'rmdir', path);
}

/** @type {(file: unknown, options?: {recursive?: boolean, force?: boolean}) => void} */
function rmSync(file, options) {
  const path = toPath(file);
  const stats = lstatSync(path, { throwIfNoEntry: !options?.force });
  if (!stats) return;
  if (!stats.isDirectory()) unlinkSync(path);
  else if (options?.recursive) rmdirSync(path, options);
  else throw nodeError(Error, 'ERR_FS_EISDIR', `Path is a directory: rm returned EISDIR (is a directory) ${path}`);
}

/** @type {(source: unknown, destination: unknown, options?: import('fs').CopySyncOptions) => void} */
function cpSync(source, destination, options = {}) {
  const from = toPath(source, 'src');
  const to = toPath(destination, 'dest');
  if (options.filter && !options.filter(from, to)) return;
  const stats = options.dereference ? statSync(from) : lstatSync(from);
  if (`${resolve(to)}/`.startsWith(`${resolve(from)}/`)) {
    throw nodeError(Error, 'ERR_FS_CP_EINVAL', `Cannot copy ${from} to itself or a subdirectory of itself, ${to}`);
  }
  if (stats.isDirectory()) {
    if (!options.recursive) throw nodeError(Error, 'ERR_FS_EISDIR', `Recursive option is required to copy the directory ${from}`);
    makeAll(to, 0o777);
    for (const name of readdirSync(from)) cpSync(join(from, name), join(to, name), options);
    return;
  }
  if (lstatSync(to, { throwIfNoEntry: false })) {
    if (options.force === false && options.errorOnExist) throw nodeError(Error, 'ERR_FS_CP_EEXIST', `${to} already exists`);
    if (options.force === false) return;
  }
  makeAll(dirname(to), 0o777);
  if (stats.isSymbolicLink()) {
    symlinkSync(options.verbatimSymlinks ? readlinkSync(from) : resolve(dirname(from), readlinkSync(from)), to);
    return;
  }
  copyFileSync(from, to, options.mode);
  if (options.preserveTimestamps) utimesSync(to, stats.atime, stats.mtime);
}

/** @type {(folder: unknown, options?: unknown) => Dir} */
const opendirSync = (folder, options) => new Dir(folder, options);

module.exports = { Dir, cpSync, mkdirSync, mkdtempSync, opendirSync, readdirSync, rmSync, rmdirSync };
