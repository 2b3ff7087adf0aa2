// Stats and Dirent.
'use strict';

const { S_IFBLK, S_IFCHR, S_IFDIR, S_IFIFO, S_IFLNK, S_IFMT, S_IFREG, S_IFSOCK } = require('./constants');

const TYPE = Symbol('type');
const TIMES = ['atime', 'mtime', 'ctime', 'birthtime'];

/** The S_IFMT bits of each of libuv's entry types. */
const FORMATS = [0, S_IFREG, S_IFDIR, S_IFLNK, S_IFIFO, S_IFSOCK, S_IFCHR, S_IFBLK];

class FileType {
  /** @type {(this: any, format: number) => boolean} */
  _checkModeProperty(format) { return (Number(this.mode) & S_IFMT) === format; }

  isFile() { return this._checkModeProperty(S_IFREG); }
  isDirectory() { return this._checkModeProperty(S_IFDIR); }
  isSymbolicLink() { return this._checkModeProperty(S_IFLNK); }
  isCharacterDevice() { return this._checkModeProperty(S_IFCHR); }
  isBlockDevice() { return this._checkModeProperty(S_IFBLK); }
  isFIFO() { return this._checkModeProperty(S_IFIFO); }
  isSocket() { return this._checkModeProperty(S_IFSOCK); }
}

class Stats extends FileType {
  /** @param {number[]} fields as the native stat calls give them */
  constructor([dev, ino, mode, nlink, size, atimeMs, mtimeMs, ctimeMs]) {
    super();
    // WASI has no owners, block counts or birth times.
    const birthtimeMs = Math.min(mtimeMs, ctimeMs);
    Object.assign(this, {
      dev, mode, nlink, uid: 0, gid: 0, rdev: 0, blksize: 4096, ino, size, blocks: Math.ceil(size / 4096) * 8,
      atimeMs, mtimeMs, ctimeMs, birthtimeMs,
      atime: new Date(Math.round(atimeMs)),
      mtime: new Date(Math.round(mtimeMs)),
      ctime: new Date(Math.round(ctimeMs)),
      birthtime: new Date(Math.round(birthtimeMs)),
    });
  }
}

class BigIntStats extends FileType {
  /** @param {any} stats */
  constructor(stats) {
    super();
    for (const [key, value] of Object.entries(stats)) {
      if (typeof value === 'number') Reflect.set(this, key, BigInt(Math.floor(value)));
    }
    for (const time of TIMES) {
      const whole = Math.floor(stats[`${time}Ms`]);
      Reflect.set(this, `${time}Ns`, BigInt(whole) * 1000000n + BigInt(Math.round((stats[`${time}Ms`] - whole) * 1e6)));
    }
    for (const time of TIMES) Reflect.set(this, time, new Date(Math.floor(stats[`${time}Ms`])));
  }
}

/** @type {(fields: number[], options?: {bigint?: boolean}) => any} */
function toStats(fields, options) {
  const stats = new Stats(fields);
  return options?.bigint ? new BigIntStats(stats) : stats;
}

class Dirent extends FileType {
  /**
   * @param {string} name
   * @param {number} format its S_IFMT bits
   * @param {string} parentPath
   */
  constructor(name, format, parentPath) {
    super();
    this.name = name;
    this.parentPath = parentPath;
    this.path = parentPath;
    this[TYPE] = FORMATS.indexOf(format);
  }

  /** @param {number} format */
  _checkModeProperty(format) { return FORMATS[this[TYPE]] === format; }
}

module.exports = { Dirent, Stats, toStats };
