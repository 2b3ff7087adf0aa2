// Errors with Node's codes and wording, and the checks that throw them.
'use strict';

const { inspect } = require('../console/inspect');

const UNSUPPORTED = 'ERR_SANDBOX_UNSUPPORTED';

/** @this {Error & {code: string}} */
function toString() {
  return `${this.name} [${this.code}]: ${this.message}`;
}

/**
 * @param {ErrorConstructor} Type
 * @param {string} code
 * @param {string} message
 * @returns {Error & {code: string}}
 */
function nodeError(Type, code, message) {
  const error = Object.assign(new Type(message), { code });
  if (!code.startsWith('ERR_')) return error;
  if (typeof error.stack === 'string') error.stack = error.stack.replace(Type.name, `${Type.name} [${code}]`);
  return Object.defineProperty(error, 'toString', { value: toString, writable: true, configurable: true });
}

/** @param {any} value */
function describe(value) {
  if (value === null || value === undefined) return String(value);
  if (typeof value === 'function') return `function ${value.name}`;
  if (typeof value === 'object') {
    return value.constructor?.name ? `an instance of ${value.constructor.name}` : inspect(value, { depth: -1 });
  }
  const shown = inspect(value);
  return `type ${typeof value} (${shown.length > 28 ? `${shown.slice(0, 25)}...` : shown})`;
}

/**
 * @param {string} name
 * @param {string} expected such as "of type string"
 * @param {unknown} value
 */
function invalidType(name, expected, value) {
  const subject = name.endsWith(' argument') ? name : `"${name}" ${name.includes('.') ? 'property' : 'argument'}`;
  return nodeError(TypeError, 'ERR_INVALID_ARG_TYPE', `The ${subject} must be ${expected}. Received ${describe(value)}`);
}

/**
 * @param {string} name
 * @param {unknown} value
 */
function invalidValue(name, value, reason = 'is invalid') {
  const kind = name.includes('.') ? 'property' : 'argument';
  return nodeError(TypeError, 'ERR_INVALID_ARG_VALUE', `The ${kind} '${name}' ${reason}. Received ${inspect(value)}`);
}

/**
 * @param {string} name
 * @param {string} range
 * @param {unknown} value
 */
function outOfRange(name, range, value) {
  const message = `The value of "${name}" is out of range. It must be ${range}. Received ${inspect(value)}`;
  return nodeError(RangeError, 'ERR_OUT_OF_RANGE', message);
}

/** @param {string} feature what Node has and the sandbox lacks */
function unsupported(feature) {
  return nodeError(Error, UNSUPPORTED, `${feature} is not available in the wasm engine`);
}

/** @type {(value: unknown, name: string) => void} */
function validateString(value, name) {
  if (typeof value !== 'string') throw invalidType(name, 'of type string', value);
}

/** @type {(value: unknown, name: string) => void} */
function validateFunction(value, name) {
  if (typeof value !== 'function') throw invalidType(name, 'of type function', value);
}

/** @type {(value: unknown, name: string, min?: number, max?: number) => void} */
function validateInteger(value, name, min = Number.MIN_SAFE_INTEGER, max = Number.MAX_SAFE_INTEGER) {
  if (typeof value !== 'number') throw invalidType(name, 'of type number', value);
  if (!Number.isInteger(value)) throw outOfRange(name, 'an integer', value);
  if (value < min || value > max) throw outOfRange(name, `>= ${min} && <= ${max}`, value);
}

module.exports = {
  UNSUPPORTED, invalidType, invalidValue, nodeError, outOfRange, unsupported, validateFunction, validateInteger, validateString,
};
