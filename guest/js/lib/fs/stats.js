// Stats and Dirent.
'use strict';

const { S_IFBLK, S_IFCHR, S_IFDIR, S_IFIFO, S_IFLNK, S_IFMT, S_IFREG, S_IFSOCK } = require('./constants');

const TYPE = Symbol('type');
const TIMES = ['atime', 'mtime', 'ctime', 'birthtime'];

class FileType {
  /** @param {number} mode */
  constructor(mode) {
    Object.defineProperty(this, TYPE, { value: mode & S_IFMT });
  }

  isFile() { return Reflect.get(this, TYPE) === S_IFREG; }
  isDirectory() { return Reflect.get(this, TYPE) === S_IFDIR; }
  isSymbolicLink() { return Reflect.get(this, TYPE) === S_IFLNK; }
  isCharacterDevice() { return Reflect.get(this, TYPE) === S_IFCHR; }
  isBlockDevice() { return Reflect.get(this, TYPE) === S_IFBLK; }
  isFIFO() { return Reflect.get(this, TYPE) === S_IFIFO; }
  isSocket() { return Reflect.get(this, TYPE) === S_IFSOCK; }
}

class Stats extends FileType {
  /**
   * @param {number[]} fields as the native stat calls give them
   * @param {{bigint?: boolean}} [options]
   */
  constructor([dev, ino, mode, nlink, size, atimeMs, mtimeMs, ctimeMs], options) {
    super(mode);
    // WASI has no owners, block counts or birth times.
    /** @type {any} */
    const stats = Object.assign(this, {
      dev, mode, nlink, uid: 0, gid: 0, rdev: 0, blksize: 4096, ino, size, blocks: Math.ceil(size / 512),
      atimeMs, mtimeMs, ctimeMs, birthtimeMs: Math.min(mtimeMs, ctimeMs),
    });
    if (options?.bigint) {
      for (const time of TIMES) stats[`${time}Ns`] = stats[`${time}Ms`] * 1e6;
      for (const key of Object.keys(stats)) stats[key] = BigInt(Math.floor(stats[key]));
    }
    for (const time of TIMES) stats[time] = new Date(Math.round(Number(stats[`${time}Ms`])));
  }
}

class Dirent extends FileType {
  /**
   * @param {string} name
   * @param {number} type
   * @param {string} parentPath
   */
  constructor(name, type, parentPath) {
    super(type);
    this.name = name;
    this.parentPath = parentPath;
    this.path = parentPath;
  }
}

module.exports = { Dirent, Stats };
