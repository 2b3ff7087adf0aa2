// The `url` module.
'use strict';

const { invalidType, validateObject } = require('../core/errors');
const { requireArguments } = require('../web/interface');
const { fileURLToPath, pathToFileURL } = require('./files');
const legacy = require('./legacy');
const { URLSearchParams } = require('./params');
const { URL } = require('./url');

const punycode = require('ijfw:packages').punycode();

/** @param {unknown} domain */
function domainToASCII(domain) {
  requireArguments(arguments.length, 'domain');
  const url = new URL('ws://x');
  url.hostname = `${domain}`;
  // The setter leaves the host alone if it refuses the new one.
  return url.hostname !== 'x' || URL.parse(`ws://${domain}`)?.hostname === 'x' ? url.hostname : '';
}

/** @param {unknown} domain */
function domainToUnicode(domain) {
  requireArguments(arguments.length, 'domain');
  return punycode.toUnicode(domainToASCII(domain));
}

/** @type {(url: any, options?: Record<string, boolean>) => string} */
function format(url, options) {
  if (typeof url === 'string') return legacy.parse(url).href;
  if (typeof url !== 'object' || url === null) throw invalidType('urlObject', 'one of type object or string', url);
  if (!(url instanceof URL)) return legacy.format(url);
  if (options) validateObject(options, 'options');
  const { auth = true, fragment = true, search = true, unicode = false } = options || {};
  const copy = Object.assign(new URL(url), !auth && { username: '', password: '' }, !fragment && { hash: '' }, !search && { search: '' });
  return unicode ? copy.href.replace(copy.hostname, punycode.toUnicode) : copy.href;
}

/** @param {URL} url */
function urlToHttpOptions(url) {
  const { protocol, hostname, hash, search, pathname, href, port, username, password } = url;
  const options = {
    __proto__: null, ...url, protocol, hostname: hostname?.replace(/^\[|\]$/g, ''), hash, search, pathname, path: `${pathname || ''}${search || ''}`, href,
  };
  const auth = (username || password) && `${decodeURIComponent(username)}:${decodeURIComponent(password)}`;
  return Object.assign(options, port !== '' && { port: Number(port) }, auth && { auth });
}

module.exports = { ...legacy, URL, URLSearchParams, domainToASCII, domainToUnicode, fileURLToPath, format, pathToFileURL, urlToHttpOptions };
