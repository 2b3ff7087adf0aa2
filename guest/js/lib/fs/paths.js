// The synchronous calls that act on one or two paths.
'use strict';

const native = require('ijfw:native');
const { STATUS, check } = require('../core/errno');
const { nodeError } = require('../core/errors');
const { resolve } = require('../path');
const { encodeName, keepsOwner, toMode, toModeBits, toOptions, toPath, toSeconds } = require('./arguments');
const { toStats } = require('./stats');

const BLOCK_SIZE = 4096;

/** @type {(call: 'stat' | 'lstat') => (file: unknown, options?: {bigint?: boolean, throwIfNoEntry?: boolean}) => any} */
const statWith = (call) => (file, options) => {
  const path = toPath(file);
  const result = native[call](path);
  if (options?.throwIfNoEntry === false && (result === STATUS.ENOENT || result === STATUS.ENOTDIR)) return undefined;
  return toStats(check(result, call, path), options);
};

/** @type {(call: 'rename' | 'link' | 'symlink', ...names: string[]) => (source: unknown, destination: unknown) => void} */
const pairWith = (call, sourceName, destinationName) => (source, destination) => {
  const from = toPath(source, sourceName);
  const to = toPath(destination, destinationName);
  check(native[call](from, to), call, from, to);
};

/** @type {(call: 'readlink' | 'realpath', syscall: string) => (file: unknown, options?: unknown) => any} */
const nameWith = (call, syscall) => (file, options) => {
  const { encoding } = toOptions(options);
  const path = toPath(file);
  const result = native[call](path);
  // Node's own realpath walks the absolute path.
  const shown = syscall === 'lstat' && typeof result === 'number' ? resolve(path) : path;
  return encodeName(check(result, syscall, shown), encoding);
};

/** @type {(call: 'utimes' | 'lutimes') => (file: unknown, atime: unknown, mtime: unknown) => void} */
const timesWith = (call) => (file, atime, mtime) => {
  const path = toPath(file);
  check(native[call](path, toSeconds(atime), toSeconds(mtime)), call.slice(0, -1), path);
};

/** @type {(call: 'stat' | 'lstat', syscall: string) => (file: unknown, uid: unknown, gid: unknown) => void} */
const ownerWith = (call, syscall) => (file, uid, gid) => {
  const path = toPath(file);
  const allowed = keepsOwner(uid, gid);
  check(native[call](path), syscall, path);
  if (!allowed) check(STATUS.EPERM, syscall, path);
};

const symlink = pairWith('symlink', 'target', 'path');

/** @type {(target: unknown, file: unknown, type?: unknown) => void} */
function symlinkSync(target, file, type) {
  if (typeof type === 'string' && !['dir', 'file', 'junction'].includes(type)) {
    throw nodeError(Error, 'ERR_FS_INVALID_SYMLINK_TYPE', `Symlink type must be one of "dir", "file", or "junction". Received "${type}"`);
  }
  symlink(target, file);
}

/** @param {unknown} file */
function existsSync(file) {
  try {
    return typeof native.stat(toPath(file)) !== 'number';
  } catch {
    return false;
  }
}

/** @type {(file: unknown, mode?: number) => void} */
function accessSync(file, mode) {
  const path = toPath(file);
  check(native.access(path, toModeBits(mode)), 'access', path);
}

/** @type {(file: unknown, mode: unknown) => void} */
function chmodSync(file, mode) {
  const path = toPath(file);
  check(native.chmod(path, toMode(mode)), 'chmod', path);
}

class StatFs {}

/** Every path lies on one disk, whose size is the run's limit. @type {(file: unknown, options?: {bigint?: boolean}) => StatFs} */
function statfsSync(file, options) {
  const path = toPath(file);
  check(native.stat(path), 'statfs', path);
  const [limit, used] = native.callText('run.disk').split(' ').map(Number);
  const [blocks, free] = [limit, limit - used].map((bytes) => Math.floor(bytes / BLOCK_SIZE));
  const fields = Object.entries({ type: 0, bsize: BLOCK_SIZE, blocks, bfree: free, bavail: free, files: blocks, ffree: free });
  return Object.assign(new StatFs(), Object.fromEntries(fields.map(([name, count]) => [name, options?.bigint ? BigInt(count) : count])));
}

/** @param {unknown} file */
function unlinkSync(file) {
  const path = toPath(file);
  check(native.unlink(path), 'unlink', path);
}

module.exports = {
  accessSync, chmodSync, existsSync, statfsSync, symlinkSync, unlinkSync,
  chownSync: ownerWith('stat', 'chown'),
  lchownSync: ownerWith('lstat', 'lchown'),
  linkSync: pairWith('link', 'existingPath', 'newPath'),
  lstatSync: statWith('lstat'),
  lutimesSync: timesWith('lutimes'),
  readlinkSync: nameWith('readlink', 'readlink'),
  realpathSync: Object.assign(nameWith('realpath', 'lstat'), { native: nameWith('realpath', 'realpath') }),
  renameSync: pairWith('rename', 'oldPath', 'newPath'),
  statSync: statWith('stat'),
  utimesSync: timesWith('utimes'),
};
