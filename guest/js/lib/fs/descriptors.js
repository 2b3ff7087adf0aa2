// The synchronous calls on descriptors.
'use strict';

const native = require('ijfw:native');
const { check } = require('../core/errno');
const { invalidType, validateInteger } = require('../core/errors');
const process = require('../process/object');
const { toData, toFd, toFlags, toMode, toPath, toSeconds } = require('./arguments');
const { toStats } = require('./stats');

const DEFAULT_MODE = 0o666;

/** @type {(buffer: any, offset: any, length: any) => Uint8Array} */
function region(buffer, offset, length) {
  if (!ArrayBuffer.isView(buffer)) throw invalidType('buffer', 'an instance of Buffer, TypedArray, or DataView', buffer);
  const start = offset ?? 0;
  validateInteger(start, 'offset', 0, buffer.byteLength);
  const size = length ?? buffer.byteLength - start;
  validateInteger(size, 'length', 0, buffer.byteLength - start);
  return new Uint8Array(buffer.buffer, buffer.byteOffset + start, size);
}

/** @type {(position: unknown) => number} */
const toPosition = (position) => (typeof position === 'number' || typeof position === 'bigint' ? Number(position) : -1);

/** @type {(file: unknown, flags?: unknown, mode?: unknown) => number} */
function openSync(file, flags, mode) {
  const path = toPath(file);
  const bits = toMode(mode ?? DEFAULT_MODE);
  // WASI creates a file without a mode.
  const needsMode = bits !== DEFAULT_MODE && typeof native.stat(path) === 'number';
  const fd = check(native.open(path, toFlags(flags ?? 'r'), bits), 'open', path);
  if (needsMode) native.fchmod(fd, bits & ~process.umask());
  return fd;
}

/** @type {(fd: number) => void} */
function closeSync(fd) {
  check(native.close(toFd(fd)), 'close');
}

/** @type {(fd: number, buffer: unknown, offset?: any, length?: unknown, position?: unknown) => number} */
function readSync(fd, buffer, offset, length, position) {
  const range = typeof offset === 'object' && offset !== null ? offset : { offset, length, position };
  return check(native.read(toFd(fd), region(buffer, range.offset, range.length), toPosition(range.position)), 'read');
}

/** @type {(fd: number, data: unknown, offset?: any, length?: unknown, position?: unknown) => number} */
function writeSync(fd, data, offset, length, position) {
  if (!ArrayBuffer.isView(data)) {
    // For a string, the arguments are (fd, string, position, encoding).
    return check(native.write(toFd(fd), toData(data, length, 'buffer'), toPosition(offset)), 'write');
  }
  const range = typeof offset === 'object' && offset !== null ? offset : { offset, length, position };
  return check(native.write(toFd(fd), region(data, range.offset, range.length), toPosition(range.position)), 'write');
}

/** @type {(transfer: typeof readSync) => (fd: number, buffers: ArrayBufferView[], position?: unknown) => number} */
const vectored = (transfer) => (fd, buffers, position) => {
  const start = toPosition(position);
  let total = 0;
  for (const buffer of buffers) {
    const count = transfer(fd, buffer, 0, buffer.byteLength, start < 0 ? null : start + total);
    total += count;
    if (count < buffer.byteLength) break;
  }
  return total;
};

/** @type {(fd: number, options?: {bigint?: boolean}) => any} */
function fstatSync(fd, options) {
  return toStats(check(native.fstat(toFd(fd)), 'fstat'), options);
}

/** @type {(fd: number, length?: number) => void} */
function ftruncateSync(fd, length = 0) {
  validateInteger(length, 'len');
  check(native.ftruncate(toFd(fd), Math.max(length, 0)), 'ftruncate');
}

/** @type {(fd: number) => void} */
function fsyncSync(fd) {
  check(native.fsync(toFd(fd)), 'fsync');
}

/** @type {(fd: number, mode: unknown) => void} */
function fchmodSync(fd, mode) {
  check(native.fchmod(toFd(fd), toMode(mode)), 'fchmod');
}

/** @type {(fd: number, atime: unknown, mtime: unknown) => void} */
function futimesSync(fd, atime, mtime) {
  check(native.futimes(toFd(fd), toSeconds(atime), toSeconds(mtime)), 'futime');
}

module.exports = {
  closeSync, fchmodSync, fdatasyncSync: fsyncSync, fstatSync, fsyncSync, ftruncateSync, futimesSync, openSync,
  readSync, readvSync: vectored(readSync), writeSync, writevSync: vectored(writeSync),
};
