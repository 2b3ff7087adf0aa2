// Node's names for encodings, and the numbers that the native codecs take.
'use strict';

const { nodeError } = require('../core/errors');

const [UTF8, LATIN1, ASCII, UTF16LE, BASE64, BASE64URL, HEX] = [0, 1, 2, 3, 4, 5, 6];

const NUMBERS = new Map(Object.entries({
  'utf8': UTF8, 'utf-8': UTF8, 'latin1': LATIN1, 'binary': LATIN1, 'ascii': ASCII,
  'utf16le': UTF16LE, 'utf-16le': UTF16LE, 'ucs2': UTF16LE, 'ucs-2': UTF16LE,
  'base64': BASE64, 'base64url': BASE64URL, 'hex': HEX,
}));

/** @param {unknown} name */
function isEncoding(name) {
  return typeof name === 'string' && NUMBERS.has(name.toLowerCase());
}

/** @param {any} name UTF-8 if missing */
function encodingNumber(name) {
  if (name === undefined || name === null || name === '') return UTF8;
  const number = NUMBERS.get(name) ?? NUMBERS.get(`${name}`.toLowerCase());
  if (number === undefined) throw nodeError(TypeError, 'ERR_UNKNOWN_ENCODING', `Unknown encoding: ${name}`);
  return number;
}

module.exports = { ASCII, BASE64, BASE64URL, HEX, LATIN1, UTF16LE, UTF8, encodingNumber, isEncoding };
