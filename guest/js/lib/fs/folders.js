// The synchronous calls that make and remove folders and trees.
'use strict';

const native = require('ijfw:native');
const { STATUS, check, systemError } = require('../core/errno');
const { nodeError, validateBoolean, validateInteger, validateObject } = require('../core/errors');
const process = require('../process/object');
const { dirname } = require('../path');
const { encodeName, toMode, toOptions, toPath, warnOnce } = require('./arguments');
const { readdirSync } = require('./listing');
const { lstatSync, statSync, unlinkSync } = require('./paths');

const NAME_CHARACTERS = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789';

const ERRNO = { EEXIST: 17, EINVAL: 22, EISDIR: 21, ENOTDIR: 20 };

/** @type {Record<string, string>} */
const REFUSALS = {
  ERR_FS_CP_DIR_TO_NON_DIR: 'Cannot overwrite non-directory with directory',
  ERR_FS_CP_EEXIST: 'Target already exists',
  ERR_FS_CP_EINVAL: 'Invalid src or dest',
  ERR_FS_CP_NON_DIR_TO_DIR: 'Cannot overwrite directory with non-directory',
  ERR_FS_EISDIR: 'Path is a directory',
};

/**
 * What Node calls a SystemError: one that it finds itself, before any system call.
 * @type {(code: string, syscall: string, cause: keyof ERRNO, message: string, path: string) => Error}
 */
function refusal(code, syscall, cause, message, path) {
  const error = nodeError(Error, code, `${REFUSALS[code]}: ${syscall} returned ${cause} (${message}) ${path}`);
  const errno = ERRNO[cause];
  Object.defineProperty(error, 'name', { value: 'SystemError', writable: true, configurable: true });
  return Object.assign(error, { info: { code: cause, message, path, syscall, errno }, errno, syscall, path });
}

/**
 * WASI creates a folder without a mode.
 * @type {(path: string, mode: number) => number}
 */
function makeFolder(path, mode) {
  const status = native.mkdir(path, mode);
  if (status === 0 && (mode !== 0o777 || process.umask() !== 0o022)) native.chmod(path, mode & ~process.umask());
  return status;
}

/** @type {(path: string, mode: number) => string | undefined} the first folder made */
function makeAll(path, mode) {
  let first;
  let status = makeFolder(path, mode);
  if (status === STATUS.ENOENT && dirname(path) !== path && dirname(path) !== '.') {
    first = makeAll(dirname(path), mode);
    status = makeFolder(path, mode);
  }
  if (status < 0 && statSync(path, { throwIfNoEntry: false })?.isDirectory()) return first;
  check(status, 'mkdir', path);
  return first ?? path;
}

/** @type {(folder: unknown, options?: any) => string | undefined} */
function mkdirSync(folder, options) {
  const path = toPath(folder);
  const mode = toMode((typeof options === 'object' ? options?.mode : options) ?? 0o777);
  if (options?.recursive !== undefined) validateBoolean(options.recursive, 'options.recursive');
  if (options?.recursive) return makeAll(path, mode);
  check(makeFolder(path, mode), 'mkdir', path);
  return undefined;
}

/** @type {(prefix: unknown, options?: unknown) => any} */
function mkdtempSync(prefix, options) {
  const { encoding } = toOptions(options);
  const start = toPath(prefix, 'prefix');
  if (start.endsWith('X')) warnOnce('mkdtemp() templates ending with X are not portable. For details see: https://nodejs.org/api/fs.html');
  const random = new Uint8Array(6);
  for (;;) {
    native.randomFill(random);
    const path = start + Array.from(random, (byte) => NAME_CHARACTERS[byte % NAME_CHARACTERS.length]).join('');
    const status = makeFolder(path, 0o700);
    if (status === 0) return encodeName(path, encoding);
    if (status !== STATUS.EEXIST) throw systemError(status, 'mkdtemp', `${start}XXXXXX`);
  }
}

/** @type {(options: any, ...switches: string[]) => void} */
function validateRemoval(options, ...switches) {
  if (options === undefined) return;
  validateObject(options, 'options');
  for (const name of switches) {
    if (name in options) validateBoolean(options[name], `options.${name}`);
  }
  if ('retryDelay' in options) validateInteger(options.retryDelay, 'options.retryDelay', 0, 2 ** 31 - 1);
  if ('maxRetries' in options) validateInteger(options.maxRetries, 'options.maxRetries', 0, 2 ** 32 - 1);
}

/** @param {string} path */
function removeTree(path) {
  for (const entry of readdirSync(path, { withFileTypes: true })) (entry.isDirectory() ? removeTree : unlinkSync)(`${path}/${entry.name}`);
  check(native.rmdir(path), 'rmdir', path);
}

/** @type {(folder: unknown, options?: {recursive?: boolean}) => void} */
function rmdirSync(folder, options) {
  const path = toPath(folder);
  validateRemoval(options, 'recursive');
  if (options?.recursive) {
    warnOnce('In future versions of Node.js, fs.rmdir(path, { recursive: true }) will be removed. Use fs.rm(path, { recursive: true }) instead', 'DEP0147');
  }
  if (options?.recursive && lstatSync(path).isDirectory()) removeTree(path);
  else check(native.rmdir(path), 'rmdir', path);
}

/** @type {(file: unknown, options?: {recursive?: boolean, force?: boolean}) => void} */
function rmSync(file, options) {
  const path = toPath(file);
  validateRemoval(options, 'recursive', 'force');
  const stats = lstatSync(path, { throwIfNoEntry: !options?.force });
  if (!stats) return;
  if (!stats.isDirectory()) unlinkSync(path);
  else if (options?.recursive) removeTree(path);
  else throw refusal('ERR_FS_EISDIR', 'rm', 'EISDIR', 'is a directory', path);
}

module.exports = { mkdirSync, mkdtempSync, refusal, rmSync, rmdirSync };
