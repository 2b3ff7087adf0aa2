// Percent-decoding that tolerates malformed input.
'use strict';

const native = require('ijfw:native');
const { LATIN1, UTF8 } = require('../buffer/encodings');

/** @param {string} text */
function percentDecodeBytes(text) {
  const bytes = native.decode(native.encode(text, UTF8), LATIN1);
  return native.encode(bytes.replace(/%([\da-f]{2})/gi, (_, hex) => String.fromCharCode(parseInt(hex, 16))), LATIN1);
}

/** @param {string} text */
function percentDecode(text) {
  if (!text.includes('%')) return text;
  try {
    return decodeURIComponent(text);
  } catch {
    return native.decode(percentDecodeBytes(text), UTF8);
  }
}

/** @type {(character: string) => string} for one of ASCII */
const percentEncode = (character) => `%${character.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`;

module.exports = { percentDecode, percentDecodeBytes, percentEncode };
