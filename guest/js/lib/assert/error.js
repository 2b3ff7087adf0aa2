// AssertionError and the messages that it makes.
'use strict';

const { inspect } = require('../console/inspect');
const { invalidType } = require('../core/errors');
const { abridge, describeDifference, show } = require('./diff');
const { isObject } = require('./equal');

/** @type {(text: string, most: number) => string} */
const clip = (text, most) => (text.length > most ? `${text.slice(0, most - 3)}...` : text);

/** @type {(actual: unknown, operator: string) => string} */
function describeSameness(actual, operator) {
  let heading = 'Expected "actual" not to be strictly deep-equal to:';
  if (operator === 'notStrictEqual') {
    heading = `Expected "actual" ${Object(actual) === actual ? 'not to be reference-equal to "expected"' : 'to be strictly unequal to'}:`;
  }
  const text = show(actual);
  if (text.includes('\n')) return `${heading}\n\n${abridge(text.split('\n'))}\n`;
  return `${heading}${text.length > 5 ? '\n\n' : ' '}${text}`;
}

/** @type {(actual: unknown, expected: unknown, operator: string, message: unknown) => string} */
function describe(actual, expected, operator, message) {
  if (operator === 'strictEqual' || operator === 'deepStrictEqual') return describeDifference(actual, expected, operator, message);
  if (message !== undefined && message !== null) return String(message);
  if (operator === 'notStrictEqual' || operator === 'notDeepStrictEqual') return describeSameness(actual, operator);
  const [got, wanted] = [show(actual), show(expected)];
  if (operator === 'notDeepEqual' && got === wanted) return clip(`Expected "actual" not to be loosely deep-equal to:\n\n${got}`, 1024);
  if (operator !== 'deepEqual' && operator !== 'notDeepEqual') return `${clip(got, 512)} ${operator} ${clip(wanted, 512)}`;
  const not = operator === 'deepEqual' ? '' : 'not ';
  return `Expected values ${not}to be loosely deep-equal:\n\n${clip(got, 512)}\n\nshould ${not}loosely deep-equal\n\n${clip(wanted, 512)}`;
}

/** @param {Error} error */
function withoutStack(error) {
  const copy = Object.assign(Object.create(Object.getPrototypeOf(error)), error);
  return Object.defineProperty(copy, 'message', { value: error.message });
}

class AssertionError extends Error {
  /** @param {any} options */
  constructor(options) {
    if (!isObject(options)) throw invalidType('options', 'of type object', options);
    const { message, operator } = options;
    let { actual, expected } = options;
    if ((message === undefined || message === null) && actual instanceof Error && expected instanceof Error) {
      [actual, expected] = [withoutStack(actual), withoutStack(expected)];
    }
    super(describe(actual, expected, operator, message));
    this.generatedMessage = !message;
    Object.defineProperty(this, 'name', { value: 'AssertionError [ERR_ASSERTION]', writable: true, configurable: true });
    this.code = 'ERR_ASSERTION';
    this.actual = actual;
    this.expected = expected;
    this.operator = operator;
    Error.captureStackTrace(this, options.stackStartFn);
    // Reading the stack fixes its wording while the name still has the code.
    void this.stack;
    this.name = 'AssertionError';
  }

  toString() {
    return `${this.name} [${this.code}]: ${this.message}`;
  }

  /** @type {(depth: number, options: object) => string} */
  [inspect.custom](_depth, options) {
    return inspect(this, { ...options, customInspect: false, depth: 0 });
  }
}

module.exports = { AssertionError };
