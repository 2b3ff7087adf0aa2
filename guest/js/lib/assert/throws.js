// The assertions about what a function throws or a promise rejects with.
'use strict';

const { inspect } = require('../console/inspect');
const { invalidType, invalidValue, nodeError, validateFunction } = require('../core/errors');
const { isRegExp } = require('../console/inspect-bindings').types;
const { isDeepStrictEqual, isError, isObject } = require('./equal');
const { AssertionError } = require('./error');

const NOTHING = Symbol('nothing thrown');

/** Holds the compared properties, under the name that Node prints. */
class Comparison {}

/** @type {(actual: any, expected: any, key: string) => boolean} */
const matchesPattern = (actual, expected, key) => typeof actual[key] === 'string' && isRegExp(expected[key]) && expected[key].test(actual[key]);

/** @type {(actual: any, expected: any, message: unknown) => unknown} */
function objectMismatch(actual, expected, message) {
  const describe = (/** @type {unknown} */ left, /** @type {unknown} */ right) =>
    new AssertionError({ actual: left, expected: right, message, operator: 'deepStrictEqual' }).message;
  if (!isObject(actual)) return describe(actual, expected);
  const keys = [...Object.keys(expected), ...(expected instanceof Error ? ['name', 'message'] : [])];
  if (keys.length === 0) throw invalidValue('error', expected, 'may not be an empty object');
  if (keys.every((key) => matchesPattern(actual, expected, key) || (key in actual && isDeepStrictEqual(actual[key], expected[key])))) return undefined;
  if (message) return message;
  const [got, wanted] = [new Comparison(), new Comparison()];
  for (const key of keys) {
    if (key in actual) Reflect.set(got, key, actual[key]);
    Reflect.set(wanted, key, matchesPattern(actual, expected, key) ? actual[key] : expected[key]);
  }
  return describe(got, wanted);
}

/** @type {(actual: any, expected: Function) => string} */
function wrongClass(actual, expected) {
  const start = `The error is expected to be an instance of "${expected.name}". Received`;
  if (!isError(actual)) return `${start} "${inspect(actual, { depth: -1 })}"`;
  const name = actual.constructor?.name || actual.name;
  const received = name === expected.name ? 'an error with identical name but a different prototype.' : `"${name}"`;
  return `${start} ${received}${actual.message ? `\n\nError message:\n\n${actual.message}` : ''}`;
}

/** Says why `actual` is not the expected error, if it is not. @type {(actual: any, expected: any, message?: unknown) => unknown} */
function mismatch(actual, expected, message) {
  if (isRegExp(expected)) {
    if (expected.test(String(actual))) return undefined;
    return message || `The input did not match the regular expression ${inspect(expected)}. Input:\n\n${inspect(String(actual))}\n`;
  }
  if (typeof expected !== 'function') return objectMismatch(actual, expected, message);
  if (expected.prototype !== undefined && actual instanceof expected) return undefined;
  if (Object.prototype.isPrototypeOf.call(Error, expected)) return message || wrongClass(actual, expected);
  const result = expected.call({}, actual);
  if (result === true) return undefined;
  const name = expected.name ? `"${expected.name}" ` : '';
  const caught = isError(actual) ? `\n\nCaught error:\n\n${actual}` : '';
  return message || `The ${name}validation function is expected to return "true". Received ${inspect(result)}${caught}`;
}

/** @type {(operator: string, actual: any, expected?: any, message?: unknown) => void} */
function expectError(operator, actual, expected, message) {
  if (typeof expected === 'string' && message === undefined) {
    if ((isObject(actual) ? actual.message : actual) === expected) {
      const subject = isObject(actual) ? 'error message' : 'error';
      const reason = `The ${subject} "${expected}" is identical to the message.`;
      throw nodeError(TypeError, 'ERR_AMBIGUOUS_ARGUMENT', `The "error/message" argument is ambiguous. ${reason}`);
    }
    expectError(operator, actual, undefined, expected);
    return;
  }
  if (expected !== undefined && expected !== null && Object(expected) !== expected) {
    throw invalidType('error', 'of type function or an instance of Error, RegExp, or Object', expected);
  }
  if (actual === NOTHING) {
    const details = `${expected?.name ? ` (${expected.name})` : ''}${message ? `: ${message}` : '.'}`;
    throw new AssertionError({ expected, operator, message: `Missing expected ${operator === 'rejects' ? 'rejection' : 'exception'}${details}` });
  }
  const reason = expected ? mismatch(actual, expected, message) : undefined;
  if (reason) throw Object.assign(new AssertionError({ actual, expected, operator, message: reason }), { generatedMessage: !message });
}

/** @type {(operator: string, actual: any, expected?: any, message?: unknown) => void} */
function expectNoError(operator, actual, expected, message) {
  if (actual === NOTHING) return;
  const [filter, note] = typeof expected === 'string' ? [undefined, expected] : [expected, message];
  if (filter && typeof filter !== 'function' && !isRegExp(filter)) throw invalidType('expected', 'of type function or an instance of RegExp', filter);
  if (filter && mismatch(actual, filter)) throw actual;
  const kind = operator === 'doesNotReject' ? 'rejection' : 'exception';
  const text = `Got unwanted ${kind}${note ? `: ${note}` : '.'}\nActual message: "${actual?.message}"`;
  throw new AssertionError({ actual, expected: filter, operator, message: text });
}

/** @param {Function} task */
function thrownBy(task) {
  validateFunction(task, 'fn');
  try {
    task();
  } catch (error) {
    return error;
  }
  return NOTHING;
}

/** @param {any} task */
async function rejectionOf(task) {
  const promise = typeof task === 'function' ? task() : task;
  if (typeof promise?.then !== 'function' || typeof promise.catch !== 'function') {
    const error = invalidType('promiseFn', 'of type function or an instance of Promise', promise);
    if (promise === task) throw error;
    const got = error.message.split('Received ')[1];
    throw nodeError(TypeError, 'ERR_INVALID_RETURN_VALUE', `Expected instance of Promise to be returned from the "promiseFn" function but got ${got}.`);
  }
  try {
    await promise;
  } catch (error) {
    return error;
  }
  return NOTHING;
}

/** @type {Record<string, (task: any, expected?: unknown, message?: unknown) => unknown>} */
module.exports = {
  throws: (task, expected, message) => expectError('throws', thrownBy(task), expected, message),
  doesNotThrow: (task, expected, message) => expectNoError('doesNotThrow', thrownBy(task), expected, message),
  rejects: async (task, expected, message) => expectError('rejects', await rejectionOf(task), expected, message),
  doesNotReject: async (task, expected, message) => expectNoError('doesNotReject', await rejectionOf(task), expected, message),
};
