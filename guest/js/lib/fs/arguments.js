// Checks and conversions of the arguments that `fs` functions share.
'use strict';

const native = require('ijfw:native');
const { UTF8, encodingNumber, isEncoding } = require('../buffer/encodings');
const { Buffer } = require('../buffer/index');
const { invalidType, invalidValue, nodeError, validateInteger } = require('../core/errors');
const { O_APPEND, O_CREAT, O_EXCL, O_RDONLY, O_RDWR, O_TRUNC, O_WRONLY } = require('./constants');

/** @typedef {string | Uint8Array | URL} PathLike */

/** @param {any} value */
function toPath(value, name = 'path') {
  let path = value;
  if (value instanceof Uint8Array) {
    path = native.decode(value, UTF8);
  } else if (typeof value?.href === 'string' && typeof value.protocol === 'string') {
    if (value.protocol !== 'file:') throw nodeError(TypeError, 'ERR_INVALID_URL_SCHEME', 'The URL must be of scheme file');
    if (value.hostname) throw nodeError(TypeError, 'ERR_INVALID_FILE_URL_HOST', 'File URL host must be "localhost" or empty on linux');
    if (/%2f/i.test(value.pathname)) throw nodeError(TypeError, 'ERR_INVALID_FILE_URL_PATH', 'File URL path must not include encoded / characters');
    path = decodeURIComponent(value.pathname);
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
  if (typeof flags === 'number') return flags;
  if (!/^(rs?|sr|[wa]x?|x[wa]|as|sa)\+?$/.test(flags)) throw invalidValue('flags', flags);
  const both = flags.includes('+');
  if (flags.includes('r')) return both ? O_RDWR : O_RDONLY;
  return (both ? O_RDWR : O_WRONLY) | O_CREAT | (flags.includes('a') ? O_APPEND : O_TRUNC) | (flags.includes('x') ? O_EXCL : 0);
}

/** @param {any} mode */
function toMode(mode) {
  if (typeof mode === 'string') {
    if (!/^[0-7]+$/.test(mode)) throw invalidValue('mode', mode, 'must be a 32-bit unsigned integer or an octal string');
    return parseInt(mode, 8);
  }
  validateInteger(mode, 'mode', 0, 2 ** 32 - 1);
  return /** @type {number} */ (mode);
}

/** @param {any} time */
function toSeconds(time) {
  const seconds = time instanceof Date ? time.getTime() / 1000 : Number(time);
  if (!Number.isFinite(seconds)) throw invalidType('time', 'an instance of Date or an Time in seconds', time);
  return seconds;
}

/**
 * @param {any} value an object, the name of an encoding, or nothing
 * @returns {Record<string, any>}
 */
function toOptions(value) {
  if (value === undefined || value === null || typeof value === 'function') return {};
  if (typeof value !== 'string' && typeof value !== 'object') throw invalidType('options', 'one of type string or object', value);
  const options = typeof value === 'string' ? { encoding: value } : value;
  const { encoding } = options;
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

module.exports = { encodeName, toData, toFd, toFlags, toMode, toOptions, toPath, toSeconds };
