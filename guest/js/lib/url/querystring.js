// The `querystring` module.
'use strict';

const { nodeError } = require('../core/errors');
const { percentDecode, percentDecodeBytes } = require('./percent');

/** @param {any} text */
function escape(text) {
  try {
    return encodeURIComponent(text);
  } catch (error) {
    throw error instanceof URIError ? nodeError(URIError, 'ERR_INVALID_URI', 'URI malformed') : error;
  }
}

/** @param {unknown} value */
function toText(value) {
  return ['string', 'bigint', 'boolean'].includes(typeof value) || Number.isFinite(value) ? `${value}` : '';
}

/** @type {(object: any, separator?: string, equals?: string, options?: any) => string} */
function stringify(object, separator, equals, options) {
  if (typeof object !== 'object' || object === null) return '';
  const encode = options?.encodeURIComponent ?? querystring.escape;
  const fields = Object.keys(object).flatMap((key) => [object[key]].flat().map((value) => `${encode(key)}${equals || '='}${encode(toText(value))}`));
  return fields.join(separator || '&');
}

/** @type {(query: unknown, separator?: string, equals?: string, options?: any) => Record<string, string | string[]>} */
function parse(query, separator, equals, options) {
  const result = Object.create(null);
  if (typeof query !== 'string') return result;
  const custom = options?.decodeURIComponent ?? (querystring.unescape === unescape ? undefined : querystring.unescape);
  /** @param {string} text */
  function decode(text) {
    try {
      if (custom && text !== '') return custom(text.replaceAll('+', '%20'));
    } catch {
      // As in Node, the usual decoder takes over.
    }
    return percentDecode(text.replaceAll('+', ' '));
  }
  const maxKeys = options?.maxKeys ?? 1000;
  const sign = `${equals || '='}`;
  for (const field of query.split(separator || '&', maxKeys > 0 && maxKeys < Infinity ? maxKeys : undefined)) {
    if (field === '') continue;
    const at = field.indexOf(sign);
    const key = decode(at < 0 ? field : field.slice(0, at));
    const value = at < 0 ? '' : decode(field.slice(at + sign.length));
    if (result[key] === undefined) result[key] = value;
    else if (Array.isArray(result[key])) result[key].push(value);
    else result[key] = [result[key], value];
  }
  return result;
}

/** @type {(text: unknown) => string} */
const unescape = (text) => percentDecode(`${text}`);

/** @type {(text: string, decodeSpaces?: boolean) => Uint8Array} */
const unescapeBuffer = (text, decodeSpaces) => require('node:buffer').Buffer.from(percentDecodeBytes(decodeSpaces ? text.replaceAll('+', ' ') : text));

const querystring = { unescapeBuffer, unescape, escape, stringify, encode: stringify, parse, decode: parse };

module.exports = querystring;
