// The `url` module.
'use strict';

const { invalidType, invalidValue, nodeError, unsupported, validateString } = require('../core/errors');
const legacy = require('./legacy');
const { URLSearchParams } = require('./params');
const { percentEncode } = require('./percent');
const { URL } = require('./url');

const punycode = require('ijfw:packages').punycode();

/** @type {(domain: unknown) => string} */
const domainToASCII = (domain) => URL.parse(`ws://${domain}`)?.hostname ?? '';
/** @type {(domain: unknown) => string} */
const domainToUnicode = (domain) => punycode.toUnicode(domainToASCII(domain));

/** @type {(input: any, options?: {windows?: boolean}) => string} */
function fileURLToPath(input, options) {
  const url = typeof input === 'string' ? new URL(input) : input;
  if (!url?.href || !url.protocol || url.path !== undefined) throw invalidType('path', 'of type string or an instance of URL', input);
  if (url.protocol !== 'file:') throw nodeError(TypeError, 'ERR_INVALID_URL_SCHEME', 'The URL must be of scheme file');
  if (options?.windows) throw unsupported('url.fileURLToPath with {windows: true}');
  if (url.hostname !== '') throw nodeError(TypeError, 'ERR_INVALID_FILE_URL_HOST', 'File URL host must be "localhost" or empty on linux');
  if (/%2f/i.test(url.pathname)) throw nodeError(TypeError, 'ERR_INVALID_FILE_URL_PATH', 'File URL path must not include encoded / characters');
  return decodeURIComponent(url.pathname);
}

/** @type {(path: string, options?: {windows?: boolean}) => URL} */
function pathToFileURL(path, options) {
  validateString(path, 'path');
  if (options?.windows) throw unsupported('url.pathToFileURL with {windows: true}');
  const resolved = require('node:path').resolve(path);
  const slash = path.endsWith('/') && resolved !== '/' ? '/' : '';
  return new URL(`file://${resolved.replace(/[\t\n\r #%?[\\\]^|~]/g, percentEncode)}${slash}`);
}

/** @type {(url: any, options?: Record<string, boolean>) => string} */
function format(url, options) {
  if (typeof url === 'string') return legacy.parse(url).href;
  if (typeof url !== 'object' || url === null) throw invalidType('urlObject', 'one of type object or string', url);
  if (!(url instanceof URL)) return legacy.format(url);
  if (options && typeof options !== 'object') throw invalidValue('options', options);
  const { auth = true, fragment = true, search = true, unicode = false } = options ?? {};
  const copy = Object.assign(new URL(url), !auth && { username: '', password: '' }, !fragment && { hash: '' }, !search && { search: '' });
  return unicode ? copy.href.replace(copy.hostname, punycode.toUnicode) : copy.href;
}

/** @param {URL} url */
function urlToHttpOptions(url) {
  const { protocol, hostname, hash, search, pathname, href, port, username, password } = url;
  const options = { __proto__: null, protocol, hostname: hostname.replace(/^\[|\]$/g, ''), hash, search, pathname, path: pathname + search, href };
  const auth = `${decodeURIComponent(username)}:${decodeURIComponent(password)}`;
  return Object.assign(options, port !== '' && { port: Number(port) }, auth !== ':' && { auth });
}

module.exports = { ...legacy, URL, URLSearchParams, domainToASCII, domainToUnicode, fileURLToPath, format, pathToFileURL, urlToHttpOptions };
