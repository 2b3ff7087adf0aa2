// What a test's function is given as `t`.
'use strict';

const assert = /** @type {any} */ (require('../assert/index'));
const { validateInteger } = require('../core/errors');
const { fromUrl } = require('../modules/files');
const { MockTracker } = require('./mocks');

const ASSERTIONS = `deepEqual deepStrictEqual doesNotMatch doesNotReject doesNotThrow equal fail ifError match notDeepEqual
  notDeepStrictEqual notEqual notStrictEqual ok rejects strictEqual throws`.split(/\s+/);

/** Where the script called the layer. @returns {import('./tree').Place} */
function callerPlace() {
  const frame = /^ {4}at (?:.*? \()?((?:file:\/\/)?\/.*):(\d+):(\d+)\)?$/m.exec(`${new Error().stack}`);
  if (!frame) return undefined;
  return { line: Number(frame[2]), column: Number(frame[3]), file: frame[1].startsWith('/') ? frame[1] : fromUrl(frame[1]) };
}

/** @type {(test: any) => string} */
const fullName = (test) => (test.nesting > 0 ? `${fullName(test.parent)} > ${test.name}` : test.name);

class SuiteContext {
  #test;

  /** @param {any} test */
  constructor(test) {
    this.#test = test;
  }

  get name() { return this.#test.name; }
  get fullName() { return fullName(this.#test); }
  get signal() { return this.#test.signal; }
}

class TestContext extends SuiteContext {
  #test;
  /** @type {object | undefined} */
  #assert;

  /** @param {any} test */
  constructor(test) {
    super(test);
    this.#test = test;
  }

  get error() { return this.#test.error; }
  get passed() { return this.#test.passed; }
  get mock() { return this.#test.mock ??= new MockTracker(); }

  get assert() {
    return this.#assert ??= Object.fromEntries(ASSERTIONS.map((name) => [name, (/** @type {unknown[]} */ ...args) => {
      if (this.#test.planned !== null) this.#test.assertions++;
      return assert[name](...args);
    }]));
  }

  /** @param {number} count */
  plan(count) {
    if (this.#test.planned !== null) throw require('./tree').failure('cannot set plan more than once', 'testCodeFailure');
    validateInteger(count, 'count', 0, 2 ** 32 - 1);
    this.#test.planned = count;
  }

  /** @param {unknown[]} args */
  test(...args) {
    if (this.#test.planned !== null) this.#test.assertions++;
    return this.#test.subtest(args, callerPlace());
  }

  /** @param {string} message */
  diagnostic(message) { this.#test.diagnostics.push(message); }
  /** @param {unknown} only */
  runOnly(only) { this.#test.takesOnlyMarked = Boolean(only); }
  /** @param {string} [message] */
  skip(message) { this.#test.skip = message ?? true; }
  /** @param {string} [message] */
  todo(message) { this.#test.todo = message ?? true; }

  /** @type {(fn: Function, options?: object) => void} */
  before(fn, options) { this.#test.addHook('before', fn, options, callerPlace()); }
  /** @type {(fn: Function, options?: object) => void} */
  after(fn, options) { this.#test.addHook('after', fn, options, callerPlace()); }
  /** @type {(fn: Function, options?: object) => void} */
  beforeEach(fn, options) { this.#test.addHook('beforeEach', fn, options, callerPlace()); }
  /** @type {(fn: Function, options?: object) => void} */
  afterEach(fn, options) { this.#test.addHook('afterEach', fn, options, callerPlace()); }
}

module.exports = { SuiteContext, TestContext, callerPlace };
