// Conversions between paths and file URLs.
'use strict';

const { invalidType, invalidValue, nodeError, validateString } = require('../core/errors');
const { posix, win32 } = require('../path');
const { percentEncode } = require('./percent');
const { URL } = require('./url');

/** Other implementations of URL count, and what `url.parse` gives does not. @param {any} value */
function isURL(value) {
  return Boolean(value?.href && value.protocol && value.auth === undefined && value.path === undefined);
}

/** @type {(reason: string) => Error} */
const invalidPath = (reason) => nodeError(TypeError, 'ERR_INVALID_FILE_URL_PATH', `File URL path ${reason}`);

/** @param {URL} url */
function toWindowsPath({ hostname, pathname }) {
  if (/%2f|%5c/i.test(pathname)) throw invalidPath('must not include encoded \\ or / characters');
  const path = decodeURIComponent(pathname.replaceAll('/', '\\'));
  if (hostname !== '') return `\\\\${require('ijfw:packages').punycode().toUnicode(hostname)}${path}`;
  if (!/^\\[a-z]:/i.test(path)) throw invalidPath('must be absolute');
  return path.slice(1);
}

/** @type {(input: any, options?: {windows?: boolean}) => string} */
function fileURLToPath(input, options) {
  const url = typeof input === 'string' ? new URL(input) : input;
  if (!isURL(url)) throw invalidType('path', 'of type string or an instance of URL', input);
  if (url.protocol !== 'file:') throw nodeError(TypeError, 'ERR_INVALID_URL_SCHEME', 'The URL must be of scheme file');
  if (options?.windows) return toWindowsPath(url);
  if (url.hostname !== '') throw nodeError(TypeError, 'ERR_INVALID_FILE_URL_HOST', 'File URL host must be "localhost" or empty on linux');
  if (/%2f/i.test(url.pathname)) throw invalidPath('must not include encoded / characters');
  return decodeURIComponent(url.pathname);
}

/** @type {(path: string) => string} */
const escape = (path) => path.replace(/[\0- #%?[\\\]^|~]/g, percentEncode);

/** @param {string} path */
function fromWindowsPath(path) {
  const plain = path.replace(/^\\\\\?\\(?=[a-z]:)/i, '').replace(/^\\\\\?\\UNC\\/, '\\\\');
  if (!plain.startsWith('\\\\')) {
    const resolved = win32.resolve(plain).replaceAll('\\', '/');
    return new URL(`file:///${escape(resolved.replace(/^\//, ''))}${/[\\/]$/.test(path) && !resolved.endsWith('/') ? '/' : ''}`);
  }
  const [host, ...rest] = plain.slice(2).split('\\');
  if (rest.length === 0) throw invalidValue('path', path, 'Missing UNC resource path');
  if (host === '') throw invalidValue('path', path, 'Empty UNC servername');
  return new URL(`file://${escape(host)}/${escape(rest.join('/'))}`);
}

/** @type {(path: string, options?: {windows?: boolean}) => URL} */
function pathToFileURL(path, options) {
  validateString(path, 'path');
  if (options?.windows) return fromWindowsPath(path);
  const resolved = posix.resolve(path);
  return new URL(`file://${escape(resolved)}${path.endsWith('/') && resolved !== '/' ? '/' : ''}`);
}

module.exports = { fileURLToPath, isURL, pathToFileURL };
