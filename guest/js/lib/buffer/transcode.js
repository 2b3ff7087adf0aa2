// buffer.transcode.
'use strict';

const native = require('ijfw:native');
const { ASCII, LATIN1, UTF16LE, UTF8, encodingNumber, isEncoding } = require('./encodings');
const { validateBytes } = require('./methods');

/** What each encoding cannot hold. @type {Record<number, RegExp>} */
const FOREIGN = { [ASCII]: /[\u0080-\u{10ffff}]/gu, [LATIN1]: /[\u0100-\u{10ffff}]/gu };

/** @param {unknown} name */
function textEncoding(name) {
  const number = isEncoding(name) ? encodingNumber(name) : -1;
  if ([ASCII, LATIN1, UTF16LE, UTF8].includes(number)) return number;
  throw Object.assign(new Error('Unable to transcode Buffer [U_ILLEGAL_ARGUMENT_ERROR]'), { code: 'U_ILLEGAL_ARGUMENT_ERROR', errno: 1 });
}

/** @type {(source: Uint8Array, from: unknown, to: unknown) => ArrayBuffer} */
function transcode(source, from, to) {
  validateBytes(source, 'source');
  const text = native.decode(source, textEncoding(from));
  const target = textEncoding(to);
  return native.encode(target in FOREIGN ? text.replace(FOREIGN[target], '?') : text, target);
}

module.exports = { transcode };
