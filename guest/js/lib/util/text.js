// util.styleText, util.parseEnv and the names of system errors.
'use strict';

const { inspect, stripVTControlCharacters: stripSequences } = require('../console/inspect');
const { BY_WASI_NUMBER } = require('../core/errno');
const { invalidType, invalidValue, outOfRange, validateBoolean, validateString } = require('../core/errors');

/** @type {(format: string | string[], text: string, options?: {validateStream?: boolean, stream?: any}) => string} */
function styleText(format, text, { validateStream = true, stream } = {}) {
  validateString(text, 'text');
  validateBoolean(validateStream, 'options.validateStream');
  if (validateStream && stream !== undefined && typeof (stream?.write ?? stream?.pipe ?? stream?.getReader ?? stream?.getWriter) !== 'function') {
    throw invalidType('stream', 'an instance of ReadableStream, WritableStream, or Stream', stream);
  }
  const codes = [format].flat().map((name) => {
    if (inspect.colors[name]) return inspect.colors[name];
    throw invalidValue('format', name, `must be one of: ${Object.keys(inspect.colors).map((key) => `'${key}'`).join(', ')}`);
  });
  const forced = require('node:process').env.FORCE_COLOR;
  const coloured = forced === undefined ? stream?.isTTY : ['', '1', '2', '3', 'true'].includes(forced);
  if (validateStream && !coloured) return text;
  return codes.reduceRight((inner, [on, off]) => `\x1b[${on}m${inner}\x1b[${off}m`, text);
}

// eslint-disable-next-line no-control-regex
const HYPERLINK = /\x1b\]8;[^\x07\x1b\x9c]*(?:\x07|\x1b\\|\x9c)/g;

/** The package knows only one of the three ways to end a hyperlink. @param {string} text */
function stripVTControlCharacters(text) {
  validateString(text, 'str');
  return stripSequences(text.replace(HYPERLINK, ''));
}

const ASSIGNMENT = /^[ \t]*(?:export +)?([^#=\s][^=\n]*)=[ \t]*(?:(["'`])([^]*?)\2.*|([^#\n]*).*)/gm;

/** @param {string} content */
function parseEnv(content) {
  validateString(content, 'content');
  const entries = [...content.replaceAll('\r', '').matchAll(ASSIGNMENT)].map(([, name, quote, quoted, bare]) =>
    [name.trim(), quote === '"' ? quoted.replaceAll('\\n', '\n') : quoted ?? bare.trim()]);
  return Object.fromEntries(entries.sort(([left], [right]) => Number(left > right) - Number(left < right)));
}

/** @type {[code: string, errno: number, text: string][]} */
const OTHER_ERRORS = [
  ['ESRCH', 3, 'no such process'], ['E2BIG', 7, 'argument list too long'], ['EFAULT', 14, 'bad address in system call argument'],
  ['ENOTTY', 25, 'inappropriate ioctl for device'], ['ETXTBSY', 26, 'text file is busy'], ['ERANGE', 34, 'result too large'],
  ['EADDRINUSE', 98, 'address already in use'], ['EADDRNOTAVAIL', 99, 'address not available'], ['ENETDOWN', 100, 'network is down'],
  ['ENETUNREACH', 101, 'network is unreachable'], ['ECONNABORTED', 103, 'software caused connection abort'],
  ['ECONNRESET', 104, 'connection reset by peer'], ['ENOTCONN', 107, 'socket is not connected'], ['ETIMEDOUT', 110, 'connection timed out'],
  ['ECONNREFUSED', 111, 'connection refused'], ['EHOSTUNREACH', 113, 'host is unreachable'], ['ECANCELED', 125, 'operation canceled'],
  ['EAI_AGAIN', 3001, 'temporary failure'], ['EAI_NONAME', 3008, 'unknown node or service'], ['UNKNOWN', 4094, 'unknown error'],
  ['EOF', 4095, 'end of file'],
];

function getSystemErrorMap() {
  return new Map([...Object.values(BY_WASI_NUMBER), ...OTHER_ERRORS].map(([code, errno, text]) => [-errno, [code, text]]));
}

/** @param {number} errno */
function getSystemErrorName(errno) {
  if (typeof errno !== 'number') throw invalidType('err', 'of type number', errno);
  if (errno >= 0 || !Number.isSafeInteger(errno)) throw outOfRange('err', 'a negative integer', errno);
  const known = getSystemErrorMap().get(errno)?.[0] ?? Object.entries(require('node:os').constants.errno).find(([, number]) => number === -errno)?.[0];
  return known ?? `Unknown system error ${errno}`;
}

module.exports = { getSystemErrorMap, getSystemErrorName, parseEnv, stripVTControlCharacters, styleText };
