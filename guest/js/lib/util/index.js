// The `util` module.
'use strict';

const { isDeepStrictEqual } = require('../assert/equal');
const { format, formatWithOptions, inspect } = require('../console/inspect');
const { validateSignal } = require('../events/abort');
const { TextDecoder, TextEncoder } = require('../web/encoding');
const { toUSVString } = require('../web/interface');
const { callbackify, debuglog, deprecate, inherits, promisify } = require('./functions');
const types = require('./types');

/** The deprecated checks. @type {Record<string, (value: any) => boolean>} */
const legacy = {
  isArray: Array.isArray,
  isBoolean: (value) => typeof value === 'boolean',
  isBuffer: (value) => require('node:buffer').Buffer.isBuffer(value),
  isDate: types.isDate,
  isError: (value) => types.isNativeError(value) || value instanceof Error,
  isFunction: (value) => typeof value === 'function',
  isNull: (value) => value === null,
  isNullOrUndefined: (value) => value === null || value === undefined,
  isNumber: (value) => typeof value === 'number',
  isObject: (value) => value !== null && typeof value === 'object',
  isPrimitive: (value) => Object(value) !== value,
  isRegExp: types.isRegExp,
  isString: (value) => typeof value === 'string',
  isSymbol: (value) => typeof value === 'symbol',
  isUndefined: (value) => value === undefined,
};

/** @param {any} signal */
async function aborted(signal) {
  validateSignal(signal ?? null, 'signal');
  if (signal.aborted) return undefined;
  return new Promise((resolve) => signal.addEventListener('abort', resolve, { once: true }));
}

/** @param {unknown[]} args */
function log(...args) {
  const [, month, day, , time] = new Date().toString().split(' ');
  require('node:console').log('%s - %s', `${Number(day)} ${month} ${time}`, format(...args));
}

/** @type {(target: any, source: unknown) => unknown} */
const extend = (target, source) => (legacy.isObject(source) ? Object.assign(target, source) : target);

module.exports = {
  callbackify, debuglog, deprecate, inherits, promisify,
  ...legacy, TextDecoder, TextEncoder, _extend: extend, aborted, debug: debuglog,
  ...require('./arguments'), ...require('./mime'), ...require('./text'),
  format, formatWithOptions, inspect, isDeepStrictEqual, log, toUSVString, types,
};
