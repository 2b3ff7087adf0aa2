// The synchronous calls on descriptors.
'use strict';

const native = require('ijfw:native');
const { HEX, encodingNumber, isEncoding } = require('../buffer/encodings');
const { STATUS, check } = require('../core/errno');
const { invalidType, invalidValue, outOfRange, validateInteger, validateObject } = require('../core/errors');
const process = require('../process/object');
const { keepsOwner, toData, toFd, toFlags, toLength, toMode, toPath, toSeconds } = require('./arguments');
const { O_CREAT } = require('./constants');
const { toStats } = require('./stats');

const DEFAULT_MODE = 0o666;
const DEFAULT_UMASK = 0o022;
const MAX_POSITION = 2n ** 63n - 1n;
/** Asks for the descriptor's own position. */
const CURRENT = -1;

/** @param {unknown} buffer */
function validateView(buffer) {
  if (!ArrayBuffer.isView(buffer)) throw invalidType('buffer', 'an instance of Buffer, TypedArray, or DataView', buffer);
}

/** @type {(buffer: ArrayBufferView, offset: number, length: number) => Uint8Array} */
function region(buffer, offset, length) {
  if (length < 0) throw outOfRange('length', '>= 0', length);
  if (length > buffer.byteLength - offset) throw outOfRange('length', `<= ${buffer.byteLength - offset}`, length);
  return new Uint8Array(buffer.buffer, buffer.byteOffset + offset, length);
}

/** Unlike a read, a write takes anything else as no position. @type {(position: any) => number} */
const toPosition = (position) => (Number.isInteger(position) || typeof position === 'bigint' ? Number(position) : CURRENT);

/** @param {any} position */
function toReadPosition(position) {
  if (position === undefined || position === null) return CURRENT;
  if (typeof position === 'number') validateInteger(position, 'position', CURRENT);
  else if (typeof position !== 'bigint') throw invalidType('position', 'of type bigint or integer', position);
  else if (position < -MAX_POSITION - 1n || position > MAX_POSITION) throw outOfRange('position', `>= ${-MAX_POSITION - 1n} && <= ${MAX_POSITION}`, position);
  return Math.min(Number(position), Number.MAX_SAFE_INTEGER);
}

/** @type {(file: unknown, flags?: unknown, mode?: unknown) => number} */
function openSync(file, flags, mode) {
  const path = toPath(file);
  const how = toFlags(flags ?? 'r');
  const bits = mode === undefined || mode === null ? DEFAULT_MODE : toMode(mode);
  // WASI creates a file without a mode.
  const needsMode = (how & O_CREAT) !== 0 && (bits !== DEFAULT_MODE || process.umask() !== DEFAULT_UMASK) && typeof native.stat(path) === 'number';
  const fd = check(native.open(path, how, bits), 'open', path);
  if (needsMode) native.fchmod(fd, bits & ~process.umask());
  return fd;
}

/** @type {(fd: number) => void} */
function closeSync(fd) {
  check(native.close(toFd(fd)), 'close');
}

/** @type {(fd: number, buffer: any, offset?: any, length?: any, position?: unknown) => number} */
function readSync(fd, buffer, offset, length, position) {
  toFd(fd);
  validateView(buffer);
  if (arguments.length <= 3 || typeof offset === 'object') {
    if (offset !== undefined && offset !== null) validateObject(offset, 'options');
    if (offset !== null || arguments.length <= 3) ({ offset, length, position } = offset ?? {});
  }
  const start = offset ?? 0;
  validateInteger(start, 'offset', 0);
  const size = (length ?? buffer.byteLength - start) | 0;
  if (size === 0) return 0;
  if (buffer.byteLength === 0) throw invalidValue('buffer', buffer, 'is empty and cannot be written');
  return check(native.read(fd, region(buffer, start, size), toReadPosition(position)), 'read');
}

/** @type {(fd: number, text: any, position: unknown, encoding: unknown) => number} */
function writeText(fd, text, position, encoding) {
  const known = isEncoding(encoding) ? encoding : undefined;
  const data = toData(text, known, 'buffer');
  if (encodingNumber(known) === HEX && text.length % 2 !== 0) throw invalidValue('encoding', encoding, `is invalid for data of length ${text.length}`);
  return check(native.write(fd, data, toPosition(position)), 'write');
}

/** @type {(fd: number, data: unknown, offset?: any, length?: any, position?: unknown) => number} */
function writeSync(fd, data, offset, length, position) {
  toFd(fd);
  if (!ArrayBuffer.isView(data)) return writeText(fd, data, offset, length);
  if (typeof offset === 'object' && offset !== null) ({ offset, length, position } = offset);
  const start = offset ?? 0;
  validateInteger(start, 'offset', 0);
  if (start > data.byteLength) throw outOfRange('offset', `<= ${data.byteLength}`, start);
  const bytes = region(data, start, typeof length === 'number' ? length : data.byteLength - start);
  if (typeof length === 'number') validateInteger(length, 'length');
  return check(native.write(fd, bytes, toPosition(position)), 'write');
}

/** @type {(transfer: typeof readSync) => (fd: number, buffers: ArrayBufferView[], position?: unknown) => number} */
const vectored = (transfer) => (fd, buffers, position) => {
  toFd(fd);
  if (!Array.isArray(buffers) || !buffers.every(ArrayBuffer.isView)) throw invalidType('buffers', 'an ArrayBufferView[]', buffers);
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
function ftruncateSync(fd, length) {
  check(native.ftruncate(toFd(fd), toLength(length)), 'ftruncate');
}

/** @type {(fd: number) => void} */
function fsyncSync(fd) {
  check(native.fsync(toFd(fd)), 'fsync');
}

/** @type {(fd: number) => void} */
function fdatasyncSync(fd) {
  check(native.fsync(toFd(fd)), 'fdatasync');
}

/** @type {(fd: number, uid: unknown, gid: unknown) => void} */
function fchownSync(fd, uid, gid) {
  const allowed = keepsOwner(uid, gid);
  check(native.fstat(toFd(fd)), 'fchown');
  if (!allowed) check(STATUS.EPERM, 'fchown');
}

/** @type {(fd: number, mode: unknown) => void} */
function fchmodSync(fd, mode) {
  check(native.fchmod(toFd(fd), toMode(mode)), 'fchmod');
}

/** @type {(fd: number, atime: unknown, mtime: unknown) => void} */
function futimesSync(fd, atime, mtime) {
  check(native.futimes(toFd(fd), toSeconds(atime, 'atime'), toSeconds(mtime, 'mtime')), 'futime');
}

module.exports = {
  closeSync, fchmodSync, fchownSync, fdatasyncSync, fstatSync, fsyncSync, ftruncateSync, futimesSync, openSync,
  readSync, readvSync: vectored(readSync), writeSync, writevSync: vectored(writeSync),
};
