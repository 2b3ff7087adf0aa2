// The synchronous calls that act on one or two paths.
'use strict';

const native = require('ijfw:native');
const { STATUS, check } = require('../core/errno');
const { resolve } = require('../path');
const { encodeName, toMode, toOptions, toPath, toSeconds } = require('./arguments');
const { toStats } = require('./stats');

/** @type {(call: 'stat' | 'lstat') => (file: unknown, options?: {bigint?: boolean, throwIfNoEntry?: boolean}) => any} */
const statWith = (call) => (file, options) => {
  const path = toPath(file);
  const result = native[call](path);
  if (options?.throwIfNoEntry === false && (result === STATUS.ENOENT || result === STATUS.ENOTDIR)) return undefined;
  return toStats(check(result, call, path), options);
};

/** @type {(call: 'rename' | 'link' | 'symlink') => (source: unknown, destination: unknown) => void} */
const pairWith = (call) => (source, destination) => {
  const from = toPath(source, 'oldPath');
  const to = toPath(destination, 'newPath');
  check(native[call](from, to), call, from, to);
};

/** @type {(call: 'readlink' | 'realpath', syscall: string) => (file: unknown, options?: unknown) => any} */
const nameWith = (call, syscall) => (file, options) => {
  const path = toPath(file);
  const result = native[call](path);
  // Node's own realpath walks the absolute path.
  const shown = syscall === 'lstat' && typeof result === 'number' ? resolve(path) : path;
  return encodeName(check(result, syscall, shown), toOptions(options).encoding);
};

/** @type {(call: 'utimes' | 'lutimes') => (file: unknown, atime: unknown, mtime: unknown) => void} */
const timesWith = (call) => (file, atime, mtime) => {
  const path = toPath(file);
  check(native[call](path, toSeconds(atime), toSeconds(mtime)), call.slice(0, -1), path);
};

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
  check(native.access(path, mode ?? 0), 'access', path);
}

/** @type {(file: unknown, mode: unknown) => void} */
function chmodSync(file, mode) {
  const path = toPath(file);
  check(native.chmod(path, toMode(mode)), 'chmod', path);
}

/** @param {unknown} file */
function unlinkSync(file) {
  const path = toPath(file);
  check(native.unlink(path), 'unlink', path);
}

module.exports = {
  accessSync, chmodSync, existsSync, unlinkSync,
  linkSync: pairWith('link'),
  lstatSync: statWith('lstat'),
  lutimesSync: timesWith('lutimes'),
  readlinkSync: nameWith('readlink', 'readlink'),
  realpathSync: Object.assign(nameWith('realpath', 'lstat'), { native: nameWith('realpath', 'realpath') }),
  renameSync: pairWith('rename'),
  statSync: statWith('stat'),
  symlinkSync: pairWith('symlink'),
  utimesSync: timesWith('utimes'),
};
