// The `assert` module.
'use strict';

const { inspect } = require('../console/inspect');
const { invalidType } = require('../core/errors');
const { isRegExp } = require('../console/inspect-bindings').types;
const { requireArguments } = require('../web/interface');
const { isDeepEqual, isDeepStrictEqual, isError, isObject, looselyEqual } = require('./equal');
const { AssertionError } = require('./error');
const { describeFalsyCall } = require('./source');

/**
 * @param {unknown} message the caller's, which may be the error to throw
 * @param {{actual?: unknown, expected?: unknown, operator: string}} fields
 * @param {string} [fallback] replaces the message made from the fields
 */
function failure(message, fields, fallback) {
  if (isError(message)) return message;
  return Object.assign(new AssertionError({ ...fields, message: message ?? fallback }), { generatedMessage: !message });
}

/** @param {unknown[]} args */
function ok(...args) {
  const [actual, message] = args;
  if (actual) return;
  let fallback;
  if (args.length === 0) fallback = 'No value argument passed to `assert.ok()`';
  else if (message === undefined || message === null) fallback = describeFalsyCall();
  throw failure(message, { actual, expected: true, operator: '==' }, fallback);
}

/** @type {(name: string, test: (left: unknown, right: unknown) => boolean, wanted: boolean, operator?: string) => void} */
function defineComparison(name, test, wanted, operator = name) {
  /** @type {(actual: unknown, expected: unknown, message?: unknown) => void} */
  function compare(actual, expected, message) {
    if (arguments.length < 2) requireArguments(0, 'actual', 'expected');
    if (test(actual, expected) !== wanted) throw failure(message, { actual, expected, operator });
  }
  Reflect.set(ok, name, Object.defineProperty(compare, 'name', { value: name }));
}

defineComparison('equal', looselyEqual, true, '==');
defineComparison('notEqual', looselyEqual, false, '!=');
defineComparison('deepEqual', isDeepEqual, true);
defineComparison('notDeepEqual', isDeepEqual, false);
defineComparison('deepStrictEqual', isDeepStrictEqual, true);
defineComparison('notDeepStrictEqual', isDeepStrictEqual, false);
defineComparison('strictEqual', Object.is, true);
defineComparison('notStrictEqual', Object.is, false);

/** @type {(operator: string) => (actual: unknown, expected: RegExp, message?: unknown) => void} */
const matching = (operator) => (actual, expected, message) => {
  if (!isRegExp(expected)) throw invalidType('regexp', 'an instance of RegExp', expected);
  let fallback;
  if (typeof actual === 'string') {
    if (expected.test(actual) === (operator === 'match')) return;
    const verb = operator === 'match' ? 'did not match' : 'was expected to not match';
    fallback = `The input ${verb} the regular expression ${inspect(expected)}. Input:\n\n${inspect(actual)}\n`;
  } else {
    fallback = `The "string" argument must be of type string. Received type ${typeof actual} (${inspect(actual)})`;
  }
  throw failure(message || undefined, { actual, expected, operator }, fallback);
};

/** @param {any[]} args a message, or the deprecated `actual, expected, message, operator` */
function fail(...args) {
  if (args.length < 2) throw failure(args[0], { operator: 'fail' }, 'Failed');
  const [actual, expected, message, operator = args.length === 2 ? '!=' : 'fail'] = args;
  throw failure(message, { actual, expected, operator });
}

/** @param {any} actual */
function ifError(actual) {
  if (actual === undefined || actual === null) return;
  const text = isObject(actual) && typeof actual.message === 'string' ? actual.message || actual.constructor?.name : inspect(actual);
  throw failure(`ifError got unwanted exception: ${text}`, { actual, expected: null, operator: 'ifError' });
}

/** @param {unknown[]} args */
function strict(...args) {
  ok(...args);
}

/** @type {any} */
const assert = Object.assign(ok, require('./throws'), {
  AssertionError, doesNotMatch: matching('doesNotMatch'), fail, ifError, match: matching('match'), ok, strict,
});

Object.assign(strict, assert, {
  equal: assert.strictEqual, notEqual: assert.notStrictEqual, deepEqual: assert.deepStrictEqual, notDeepEqual: assert.notDeepStrictEqual,
});

module.exports = assert;
