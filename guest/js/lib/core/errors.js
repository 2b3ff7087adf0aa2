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
  if (typeof value !== 'string') return `type ${typeof value} (${inspect(value)})`;
  const start = value.length > 28 ? `${value.slice(0, 25)}...` : value;
  return `type string (${start.includes("'") ? JSON.stringify(start) : `'${start}'`})`;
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
  const shown = inspect(value);
  const received = shown.length > 128 ? `${shown.slice(0, 128)}...` : shown;
  return nodeError(TypeError, 'ERR_INVALID_ARG_VALUE', `The ${kind} '${name}' ${reason}. Received ${received}`);
}

/**
 * @param {string} name
 * @param {string} range
 * @param {unknown} value
 */
function outOfRange(name, range, value) {
  const isLarge = (typeof value === 'bigint' || Number.isInteger(value)) && Math.abs(Number(value)) > 2 ** 32;
  const received = inspect(value, { numericSeparator: isLarge });
  return nodeError(RangeError, 'ERR_OUT_OF_RANGE', `The value of "${name}" is out of range. It must be ${range}. Received ${received}`);
}

/** @param {string} type what `this` should have been */
function invalidThis(type) {
  return nodeError(TypeError, 'ERR_INVALID_THIS', `Value of "this" must be of type ${type}`);
}

/** @param {string} reason */
function invalidState(reason, Type = Error) {
  return nodeError(Type, 'ERR_INVALID_STATE', `Invalid state: ${reason}`);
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

/** @type {(value: unknown, name: string) => void} */
function validateBoolean(value, name) {
  if (typeof value !== 'boolean') throw invalidType(name, 'of type boolean', value);
}

/** @type {(value: unknown, name: string) => void} */
function validateObject(value, name) {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) throw invalidType(name, 'of type object', value);
}

/** @type {(value: unknown, name: string, min?: number, max?: number) => void} */
function validateInteger(value, name, min = Number.MIN_SAFE_INTEGER, max = Number.MAX_SAFE_INTEGER) {
  if (typeof value !== 'number') throw invalidType(name, 'of type number', value);
  if (!Number.isInteger(value)) throw outOfRange(name, 'an integer', value);
  if (value < min || value > max) throw outOfRange(name, `>= ${min} && <= ${max}`, value);
}

module.exports = {
  UNSUPPORTED, invalidState, invalidThis, invalidType, invalidValue, nodeError, outOfRange, unsupported,
  validateBoolean, validateFunction, validateInteger, validateObject, validateString,
};
