// Checks and conversions of the arguments that `fs` functions share.
'use strict';

const native = require('ijfw:native');
const { UTF8, encodingNumber, isEncoding } = require('../buffer/encodings');
const { Buffer } = require('../buffer/index');
const { invalidType, invalidValue, nodeError, validateBoolean, validateInteger } = require('../core/errors');
const { validateSignal } = require('../events/abort');
const process = require('../process/object');
const { fileURLToPath, isURL } = require('../url/files');
const { O_APPEND, O_CREAT, O_EXCL, O_RDONLY, O_RDWR, O_TRUNC, O_WRONLY } = require('./constants');

/** @typedef {string | Uint8Array | URL} PathLike */

/** @param {any} value */
function toPath(value, name = 'path') {
  let path = value;
  if (typeof value !== 'string') {
    if (native.classOf(value) === 'Uint8Array') path = native.decode(value, UTF8);
    else if (isURL(value)) path = fileURLToPath(value);
  }
  if (typeof path !== 'string') throw invalidType(name, 'of type string or an instance of Buffer or URL', value);
  if (path.includes('\0')) throw invalidValue(name, value, 'must be a string, Uint8Array, or URL without null bytes');
  return path;
}

/** @param {any} fd */
function toFd(fd) {
  validateInteger(fd, 'fd', 0, 2 ** 31 - 1);
  return /** @type {number} */ (fd);
}

/** @param {any} flags */
function toFlags(flags) {
  if (typeof flags === 'number') {
    if ((flags | 0) !== flags) validateInteger(flags, 'flags', -(2 ** 31), 2 ** 31 - 1);
    return flags;
  }
  if (flags === 'r') return O_RDONLY;
  if (flags === 'w') return O_WRONLY | O_CREAT | O_TRUNC;
  if (typeof flags !== 'string' || !/^(rs?|sr|[wa]x?|x[wa]|as|sa)\+?$/.test(flags)) throw invalidValue('flags', flags);
  const both = flags.includes('+');
  if (flags.includes('r')) return both ? O_RDWR : O_RDONLY;
  return (both ? O_RDWR : O_WRONLY) | O_CREAT | (flags.includes('a') ? O_APPEND : O_TRUNC) | (flags.includes('x') ? O_EXCL : 0);
}

/** @param {any} mode */
function toMode(mode, name = 'mode') {
  if (typeof mode === 'string') {
    if (!/^[0-7]+$/.test(mode)) throw invalidValue(name, mode, 'must be a 32-bit unsigned integer or an octal string');
    return parseInt(mode, 8);
  }
  validateInteger(mode, name, 0, 2 ** 32 - 1);
  return /** @type {number} */ (mode);
}

/** The bits that `access` and `copyFile` take. @param {unknown} mode */
function toModeBits(mode) {
  if (mode === undefined || mode === null) return 0;
  if (typeof mode !== 'number') throw nodeError(TypeError, 'ERR_INVALID_ARG_TYPE', 'mode must be int32 or null/undefined');
  if (!(mode > -1 && mode < 8)) throw nodeError(RangeError, 'ERR_OUT_OF_RANGE', `mode is out of range${Number.isFinite(mode) ? ': >= 0 && <= 7' : ''}`);
  return Math.trunc(mode);
}

/** @param {any} length */
function toLength(length = 0) {
  validateInteger(length, 'len');
  return Math.max(length, 0);
}

/** Whether these leave a file to its owner, which is always 0. @type {(uid: any, gid: any) => boolean} */
function keepsOwner(uid, gid) {
  validateInteger(uid, 'uid', -1, 2 ** 32 - 1);
  validateInteger(gid, 'gid', -1, 2 ** 32 - 1);
  return [uid, gid].every((id) => id <= 0 || id === 2 ** 32 - 1);
}

/** A negative number means the present. @param {any} time */
function toSeconds(time, name = 'time') {
  if (typeof time === 'string' && !Number.isNaN(Number(time))) return Number(time);
  if (Number.isFinite(time)) return time < 0 ? native.wallClock() / 1000 : time;
  if (native.classOf(time) === 'Date') return time.getTime() / 1000;
  throw invalidType(name, 'an instance of Date or an Time in seconds', time);
}

/** @param {Record<string, any>} options */
function wantsFlush({ flush }) {
  validateBoolean(flush ?? false, 'options.flush');
  return flush === true;
}

/** @type {Set<string>} */
const warned = new Set();

/** @type {(message: string, code?: string) => void} with a code, it is a deprecation */
function warnOnce(message, code) {
  if (!warned.has(message)) process.emitWarning(message, code ? 'DeprecationWarning' : 'Warning', code);
  warned.add(message);
}

/**
 * @param {any} value an object, the name of an encoding, or nothing
 * @returns {Record<string, any>}
 */
function toOptions(value) {
  if (value === 'utf8') return { encoding: value };
  if (value === undefined || value === null || typeof value === 'function') return {};
  if (typeof value !== 'string' && typeof value !== 'object') throw invalidType('options', 'one of type string or object', value);
  const options = typeof value === 'string' ? { encoding: value } : value;
  const { encoding, signal } = options;
  if (signal !== undefined) validateSignal(signal);
  if (encoding && encoding !== 'buffer' && !isEncoding(encoding)) throw invalidValue('encoding', encoding, 'is invalid encoding');
  return options;
}

/** @type {(data: unknown, encoding: unknown, name: string) => string | ArrayBuffer | ArrayBufferView} */
function toData(data, encoding, name) {
  if (ArrayBuffer.isView(data)) return data;
  if (typeof data !== 'string') throw invalidType(name, 'of type string or an instance of Buffer, TypedArray, or DataView', data);
  const number = encodingNumber(encoding);
  return number === UTF8 ? data : native.encode(data, number);
}

/** Gives a name or path in the encoding that the caller asked for. @type {(name: string, encoding?: string) => any} */
function encodeName(name, encoding) {
  if (!encoding) return name;
  return encoding === 'buffer' ? Buffer.from(name) : Buffer.from(name).toString(encoding);
}

module.exports = {
  encodeName, keepsOwner, toData, toFd, toFlags, toLength, toMode, toModeBits, toOptions, toPath, toSeconds, wantsFlush, warnOnce,
};
