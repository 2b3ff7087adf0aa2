// Turns the negated WASI errno of a native call into the error that Node throws on Linux.
'use strict';

/** @type {Record<number, [code: string, errno: number, text: string]>} */
const BY_WASI_NUMBER = {
  2: ['EACCES', 13, 'permission denied'],
  6: ['EAGAIN', 11, 'resource temporarily unavailable'],
  8: ['EBADF', 9, 'bad file descriptor'],
  10: ['EBUSY', 16, 'resource busy or locked'],
  20: ['EEXIST', 17, 'file already exists'],
  22: ['EFBIG', 27, 'file too large'],
  25: ['EILSEQ', 84, 'illegal byte sequence'],
  27: ['EINTR', 4, 'interrupted system call'],
  28: ['EINVAL', 22, 'invalid argument'],
  29: ['EIO', 5, 'i/o error'],
  31: ['EISDIR', 21, 'illegal operation on a directory'],
  32: ['ELOOP', 40, 'too many symbolic links encountered'],
  33: ['EMFILE', 24, 'too many open files'],
  34: ['EMLINK', 31, 'too many links'],
  37: ['ENAMETOOLONG', 36, 'name too long'],
  41: ['ENFILE', 23, 'file table overflow'],
  43: ['ENODEV', 19, 'no such device'],
  44: ['ENOENT', 2, 'no such file or directory'],
  48: ['ENOMEM', 12, 'not enough memory'],
  51: ['ENOSPC', 28, 'no space left on device'],
  52: ['ENOSYS', 38, 'function not implemented'],
  54: ['ENOTDIR', 20, 'not a directory'],
  55: ['ENOTEMPTY', 39, 'directory not empty'],
  58: ['ENOTSUP', 95, 'operation not supported on socket'],
  60: ['ENXIO', 6, 'no such device or address'],
  61: ['EOVERFLOW', 75, 'value too large for defined data type'],
  63: ['EPERM', 1, 'operation not permitted'],
  64: ['EPIPE', 32, 'broken pipe'],
  69: ['EROFS', 30, 'read-only file system'],
  70: ['ESPIPE', 29, 'invalid seek'],
  75: ['EXDEV', 18, 'cross-device link not permitted'],
  76: ['EACCES', 13, 'permission denied'],
};

/** What native calls return. */
const STATUS = { EEXIST: -20, EISDIR: -31, ENOENT: -44, ENOTDIR: -54, EPERM: -63 };

/**
 * @param {number} status
 * @param {string} syscall
 * @param {string} [path]
 * @param {string} [dest]
 * @returns {NodeJS.ErrnoException}
 */
function systemError(status, syscall, path, dest) {
  const [code, errno, text] = BY_WASI_NUMBER[-status] ?? ['UNKNOWN', 4094, 'unknown error'];
  const from = path === undefined ? '' : ` '${path}'`;
  const to = dest === undefined ? '' : ` -> '${dest}'`;
  const error = new Error(`${code}: ${text}, ${syscall}${from}${to}`);
  return Object.assign(error, { errno: -errno, code, syscall }, from && { path }, to && { dest });
}

/**
 * Returns the result of a native call, or throws its failure.
 * @template T
 * @param {T | number} result
 * @param {string} syscall
 * @param {string} [path]
 * @param {string} [dest]
 * @returns {T}
 */
function check(result, syscall, path, dest) {
  if (typeof result === 'number' && result < 0) throw systemError(result, syscall, path, dest);
  return /** @type {T} */ (result);
}

module.exports = { BY_WASI_NUMBER, STATUS, check, systemError };
