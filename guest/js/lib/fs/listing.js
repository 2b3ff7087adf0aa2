// The listing of folders.
'use strict';

const native = require('ijfw:native');
const { check } = require('../core/errno');
const { nodeError, validateBoolean, validateFunction, validateInteger } = require('../core/errors');
const { queueCompletion } = require('../core/loop');
const { join } = require('../path');
const { encodeName, toOptions, toPath } = require('./arguments');
const { S_IFDIR, S_IFLNK, S_IFMT } = require('./constants');
const { deliver, promised } = require('./deferred');
const { Dirent, FORMATS } = require('./stats');

/** @param {string} path */
function leadsToFolder(path) {
  const fields = native.stat(path);
  return typeof fields !== 'number' && (fields[2] & S_IFMT) === S_IFDIR;
}

/**
 * Node's calls differ in how they walk a tree.
 * @param {unknown} folder
 * @param {unknown} options
 * @param {{syscall?: string, newestFirst?: boolean, followLinks?: boolean}} walk
 * @returns {any[]}
 */
function list(folder, options, { syscall = 'scandir', newestFirst, followLinks }) {
  const root = toPath(folder);
  const { encoding, recursive, withFileTypes } = toOptions(options);
  if (recursive !== undefined && recursive !== null) validateBoolean(recursive, 'options.recursive');
  const found = [];
  const queue = [''];
  for (let next = 0; next < queue.length;) {
    const prefix = newestFirst ? /** @type {string} */ (queue.pop()) : queue[next++];
    const parent = prefix === '' ? root : join(root, prefix);
    const entries = check(native.readdir(parent), syscall, parent);
    for (let i = 0; i < entries.length; i += 2) {
      const name = entries[i];
      const type = entries[i + 1];
      const relative = prefix === '' ? name : `${prefix}/${name}`;
      found.push(withFileTypes ? new Dirent(encodeName(name, encoding), FORMATS.indexOf(type), parent) : encodeName(relative, encoding));
      if (!recursive) continue;
      if (type === S_IFDIR || (type === S_IFLNK && followLinks && leadsToFolder(`${parent}/${name}`))) queue.push(relative);
    }
  }
  return found;
}

/** @type {(folder: unknown, options?: any) => any[]} */
function readdirSync(folder, options) {
  return list(folder, options, { followLinks: !options?.withFileTypes });
}

/** In the order of fs.promises.readdir. @type {(folder: unknown, options?: any) => any[]} */
function readdirNewestFirst(folder, options) {
  return list(folder, options, { followLinks: !options?.withFileTypes, newestFirst: true });
}

class Dir {
  /** @type {Dirent[] | undefined} */
  #entries;
  #path;
  /** Asynchronous calls that have not reported yet. */
  #pending = 0;

  /**
   * @param {unknown} folder
   * @param {unknown} [options]
   */
  constructor(folder, options) {
    if (folder === undefined) throw nodeError(TypeError, 'ERR_MISSING_ARGS', 'The "handle" argument must be specified');
    this.#path = toPath(folder);
    const { bufferSize = 32, encoding, recursive } = toOptions(options);
    validateInteger(bufferSize, 'options.bufferSize', 1, 2 ** 32 - 1);
    this.#entries = list(folder, { encoding, recursive, withFileTypes: true }, { syscall: 'opendir' }).reverse();
  }

  get path() { return this.#path; }

  #remaining() {
    if (!this.#entries) throw nodeError(Error, 'ERR_DIR_CLOSED', 'Directory handle was closed');
    return this.#entries;
  }

  #next() {
    return this.#remaining().pop() ?? null;
  }

  #close() {
    this.#remaining();
    this.#entries = undefined;
  }

  #refuseWhilePending() {
    if (this.#pending === 0) return;
    throw nodeError(Error, 'ERR_DIR_CONCURRENT_OPERATION', 'Cannot do synchronous work on directory handle with concurrent asynchronous operations');
  }

  /** @type {(work: () => unknown, callback?: Function) => any} */
  #later(work, callback) {
    if (callback !== undefined) validateFunction(callback, 'callback');
    this.#pending++;
    queueCompletion(() => this.#pending--);
    return callback ? deliver(callback, () => [work()]) : promised(work);
  }

  readSync() {
    this.#refuseWhilePending();
    return this.#next();
  }

  closeSync() {
    this.#refuseWhilePending();
    this.#close();
  }

  /** @param {Function} [callback] */
  read(callback) {
    this.#remaining();
    return this.#later(() => this.#next(), callback);
  }

  /** @param {Function} [callback] */
  close(callback) {
    return this.#later(() => this.#close(), callback);
  }

  async* entries() {
    try {
      for (let entry = this.#next(); entry !== null; entry = this.#next()) yield entry;
    } finally {
      await this.close();
    }
  }

  [Symbol.asyncIterator]() {
    return this.entries();
  }
}

/** @type {(folder: unknown, options?: unknown) => Dir} */
const opendirSync = (folder, options) => new Dir(toPath(folder), options);

module.exports = { Dir, opendirSync, readdirNewestFirst, readdirSync };
