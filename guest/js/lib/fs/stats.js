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

/**
 * A function, because old packages call it on objects of their own.
 * @this {any}
 * @param {number[]} fields
 */
function Stats(...fields) {
  fill(this, ...fields);
}
Object.setPrototypeOf(Stats.prototype, FileType.prototype);

/** @type {(stats: any, ...fields: number[]) => any} */
function fill(stats, dev, mode, nlink, uid, gid, rdev, blksize, ino, size, blocks, atimeMs, mtimeMs, ctimeMs, birthtimeMs) {
  stats.dev = dev;
  stats.mode = mode;
  stats.nlink = nlink;
  stats.uid = uid;
  stats.gid = gid;
  stats.rdev = rdev;
  stats.blksize = blksize;
  stats.ino = ino;
  stats.size = size;
  stats.blocks = blocks;
  stats.atimeMs = atimeMs;
  stats.mtimeMs = mtimeMs;
  stats.ctimeMs = ctimeMs;
  stats.birthtimeMs = birthtimeMs;
  stats.atime = new Date(Math.round(atimeMs));
  stats.mtime = new Date(Math.round(mtimeMs));
  stats.ctime = new Date(Math.round(ctimeMs));
  stats.birthtime = new Date(Math.round(birthtimeMs));
  return stats;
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

/** @type {(fields: number[], options?: {bigint?: boolean}) => any} from what the native stat calls give */
function toStats(fields, options) {
  // WASI has no owners, block counts or birth times.
  const stats = fill(Object.create(Stats.prototype), fields[0], fields[2], fields[3], 0, 0, 0, 4096, fields[1], fields[4],
    Math.ceil(fields[4] / 4096) * 8, fields[5], fields[6], fields[7], Math.min(fields[6], fields[7]));
  return options?.bigint ? new BigIntStats(stats) : stats;
}

/** What a watcher reports of a file that is missing. @param {{bigint?: boolean}} options */
function emptyStats(options) {
  const stats = fill(Object.create(Stats.prototype), ...Array(14).fill(0));
  return options.bigint ? new BigIntStats(stats) : stats;
}

class Dirent extends FileType {
  /**
   * @param {string} name
   * @param {number} type one of the UV_DIRENT constants
   * @param {string} parentPath
   */
  constructor(name, type, parentPath) {
    super();
    this.name = name;
    this.parentPath = parentPath;
    this.path = parentPath;
    this[TYPE] = type;
  }

  /** @param {number} format */
  _checkModeProperty(format) { return FORMATS[this[TYPE]] === format; }
}

module.exports = { Dirent, FORMATS, Stats, emptyStats, toStats };
