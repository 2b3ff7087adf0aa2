// The tests of `node:test`: how each runs, and the order in which results are reported.
'use strict';

const native = require('ijfw:native');
const { inspect } = require('../console/inspect');
const { AsyncLocalStorage } = require('../core/async-hooks');
const { invalidType, nodeError, validateInteger } = require('../core/errors');
const { clearTimeout, setTimeout } = require('../core/timers').api;
const { validateSignal } = require('../events/abort');
const { AbortController } = require('../web/abort');
const { SuiteContext, TestContext } = require('./context');

const MAX_TIMEOUT = 2 ** 31 - 1;

/** @typedef {'before' | 'after' | 'beforeEach' | 'afterEach'} HookName */
/** @typedef {{file: string, line: number, column: number} | undefined} Place */

/** The test or hook whose code is running, or whose code began what is running. */
const running = new AsyncLocalStorage();

/** @type {(cause: any, failureType: string) => any} */
function failure(cause, failureType) {
  const message = cause?.message ?? cause;
  const error = nodeError(Error, 'ERR_TEST_FAILURE', typeof message === 'string' ? message : inspect(message));
  return Object.assign(error, { failureType, cause, stack: `Error [ERR_TEST_FAILURE]: ${error.message}` });
}

/** @type {(error: any) => any} */
const asFailure = (error) => (error?.code === 'ERR_TEST_FAILURE' && 'failureType' in error ? error : failure(error, 'testCodeFailure'));

/** @type {(timeout: any, usual: number) => number} */
function timeoutOf(timeout, usual) {
  if (timeout === undefined || timeout === null || timeout === Infinity) return usual;
  validateInteger(typeof timeout === 'number' ? Math.ceil(timeout) : timeout, 'options.timeout', 0, MAX_TIMEOUT);
  return timeout;
}

/** Waits for work, a signal or a timeout, whichever comes first. @type {(work: () => unknown, signal: any, timeout: number) => Promise<unknown>} */
function within(work, signal, timeout) {
  /** @type {unknown} */
  let timer;
  return new Promise((resolve, reject) => {
    if (timeout !== Infinity) timer = setTimeout(() => reject(failure(`test timed out after ${timeout}ms`, 'testTimeoutFailure')), timeout).unref();
    signal.addEventListener('abort', resolve);
    Promise.resolve(work()).then(resolve, reject);
  }).finally(() => clearTimeout(timer));
}

/** A function that takes a second argument gets a callback. @type {(owner: object, fn: Function, context: object) => unknown} */
function call(owner, fn, context) {
  if (fn.length !== 2) return running.run(owner, () => fn.call(context, context));
  return new Promise((resolve, reject) => {
    let calls = 0;
    /** @param {unknown} [error] */
    const done = (error) => {
      if (++calls === 2) throw failure('callback invoked multiple times', 'multipleCallbackInvocations');
      native.enqueueJob(() => (error ? reject(error) : resolve(undefined)));
    };
    const result = running.run(owner, () => fn.call(context, context, done));
    if (result instanceof Promise) reject(failure('passed a callback but also returned a Promise', 'callbackAndPromisePresent'));
  });
}

class Hook {
  /** @type {Promise<unknown> | undefined} */
  #outcome;

  /**
   * @param {HookName} hookType
   * @param {unknown} fn
   * @param {any} options
   * @param {Place} place
   * @param {Test} test
   */
  constructor(hookType, fn, options, place, test) {
    this.hookType = hookType;
    this.fn = typeof fn === 'function' ? fn : () => {};
    this.timeout = timeoutOf(options?.timeout, Infinity);
    this.signal = options?.signal ?? new AbortController().signal;
    this.place = place;
    this.test = test;
  }

  /** `before` and `after` run once, however often they are waited for. @param {object} context */
  run(context) {
    if (this.hookType.endsWith('Each')) this.#outcome = undefined;
    return this.#outcome ??= within(() => call(this, this.fn, context), this.signal, this.timeout);
  }
}

class Test {
  /** @type {Test[]} */
  children = [];
  /** @type {Record<HookName, Hook[]>} */
  hooks = { before: [], after: [], beforeEach: [], afterEach: [] };
  /** @type {string[]} */
  diagnostics = [];
  /** @type {any} */
  error = null;
  /** @type {any} */
  mock = null;
  /** @type {number | null} how many assertions and subtests `plan` asked for */
  planned = null;
  assertions = 0;
  passed = false;
  cancelled = false;
  /** Whether a subtest must be marked `only` to run. */
  takesOnlyMarked = false;
  /** Whether it takes no more subtests. */
  closed = false;
  /** @type {number | undefined} */
  startTime;
  /** @type {number | undefined} */
  duration;
  /** @type {Set<() => void>} subtests that wait for their turn */
  #waiting = new Set();
  #active = 0;
  #reportedChildren = 0;
  #announced = false;
  #controller = new AbortController();
  signal = this.#controller.signal;
  /** @type {any} */
  context = new TestContext(this);

  /**
   * @param {Test | null} parent
   * @param {any} options with `name`, `fn` and `place`
   */
  constructor(parent, { name, fn, place, concurrency, only, plan, signal, skip, timeout, todo }) {
    if (typeof (concurrency ?? true) !== 'boolean') {
      if (typeof concurrency !== 'number') throw invalidType('options.concurrency', 'one of type boolean or number', concurrency);
      validateInteger(concurrency, 'options.concurrency', 1, 2 ** 32 - 1);
    }
    validateSignal(signal, 'options.signal');
    this.parent = parent;
    /** @type {any} */
    this.root = parent?.root ?? this;
    /** @type {number} */
    this.nesting = (parent?.nesting ?? -2) + 1;
    /** @type {string} */
    this.name = (typeof name === 'string' && name) || fn?.name || '<anonymous>';
    const passedOver = parent?.takesOnlyMarked && !only;
    if (passedOver && this.root.honoursOnly) skip = "'only' option not set";
    this.fn = typeof fn === 'function' && !skip ? fn : () => {};
    /** @type {Place} */
    this.place = place;
    /** @type {number} */
    this.concurrency = concurrency === true ? Infinity : Number(concurrency ?? parent?.concurrency) || 1;
    /** @type {number} */
    this.timeout = timeoutOf(timeout, parent?.timeout ?? Infinity);
    /** @type {string | boolean | undefined} */
    this.skip = skip === undefined || skip === false ? undefined : typeof skip !== 'string' || skip;
    /** @type {string | boolean | undefined} */
    this.todo = todo === undefined || todo === false ? undefined : typeof todo !== 'string' || todo;
    this.number = parent ? parent.children.push(this) : 0;
    /** Its ancestors' hooks, as they were when it was made. @type {{beforeEach: Hook[], afterEach: Hook[]}} */
    this.inherited = { beforeEach: parent?.hooksFor('beforeEach') ?? [], afterEach: parent?.hooksFor('afterEach') ?? [] };
    if (plan) this.context.plan(plan);
    if ((only || passedOver) && !this.root.honoursOnly) this.diagnostics.push("'only' and 'runOnly' require the --test-only command-line option.");
    const aborted = () => this.cancel(Object.assign(signal.reason instanceof Object ? signal.reason : new Error(signal.reason), { failureType: 'testAborted' }));
    if (signal?.aborted) aborted();
    else signal?.addEventListener('abort', aborted);
  }

  /** @type {(Type: typeof Test, args: any[], extra: object) => Test} args are [name][, options][, fn] */
  add(Type, args, extra) {
    const options = args.slice(0, 2).find((argument) => typeof argument === 'object' && argument !== null);
    const fn = args.find((argument) => typeof argument === 'function');
    const test = new Type(this.closed ? this.root : this, { name: args[0], fn, ...options, ...extra });
    if (this.closed) test.fail(failure('test could not be started because its parent finished', 'parentAlreadyFinished'));
    return test;
  }

  /** @type {(args: any[], place: Place) => Promise<void>} */
  subtest(args, place) {
    return this.add(Test, args, { place }).start();
  }

  /** @type {(name: HookName, fn: unknown, options: unknown, place: Place) => void} */
  addHook(name, fn, options, place) {
    const hook = new Hook(name, fn, options, place, this);
    this.hooks[name].push(hook);
    if (name === 'before' && this.startTime !== undefined) hook.run(this.context).catch((error) => this.fail(asFailure(error)));
  }

  /** @type {(name: HookName) => Hook[]} */
  hooksFor(name) {
    if (name === 'beforeEach') return [...this.inherited.beforeEach, ...this.hooks.beforeEach];
    return name === 'afterEach' ? [...this.hooks.afterEach, ...this.inherited.afterEach] : this.hooks[name];
  }

  /** @type {(name: HookName, context?: object) => Promise<void>} */
  async runHooks(name, context = this.context) {
    try {
      for (const hook of this.hooksFor(name)) await hook.run(context);
    } catch (error) {
      throw Object.assign(failure(`failed running ${name} hook`, 'hookFailed'), { cause: asFailure(error).cause });
    }
  }

  /** The first failure is the one that counts. @param {unknown} error */
  fail(error) {
    this.passed = false;
    this.error ??= error;
  }

  /** @param {unknown} error */
  abort(error) {
    this.fail(error);
    this.#controller.abort();
  }

  /** @param {unknown} error */
  cancel(error) {
    if (this.duration !== undefined || this.error) return;
    this.cancelled = true;
    this.abort(error);
  }

  /** Runs one stage, and keeps its failure. @param {() => unknown} stage */
  async attempt(stage) {
    try {
      await stage();
    } catch (error) {
      if (asFailure(error).failureType === 'testTimeoutFailure') this.cancel(error);
      else this.fail(asFailure(error));
    }
  }

  /** Runs the test when its parent has room for it. @returns {Promise<void>} */
  async start() {
    const parent = /** @type {Test} */ (this.parent);
    // The script's top level finishes before its first test begins.
    if (!this.root.open) await this.root.opening;
    if (parent.#active < parent.concurrency) parent.#active++;
    else await new Promise((resolve) => parent.#waiting.add(() => resolve(undefined)));
    if (this.duration !== undefined) return;
    if (!this.signal.aborted) await this.run(parent);
    this.finish();
    const [next] = parent.#waiting;
    if (parent.#waiting.delete(next)) next();
    else if (--parent.#active === 0) parent.idle();
  }

  /** Called when no subtest is running or waiting. */
  idle() {}

  /** @param {Test} parent */
  async run(parent) {
    this.startTime = native.monotonicClock();
    const hooked = this.skip === undefined;
    await this.attempt(async () => {
      if (parent.hooks.before.length > 0) await parent.runHooks('before');
      if (hooked && parent.hooksFor('beforeEach').length > 0) await parent.runHooks('beforeEach', this.context);
      await within(() => call(this, this.fn, this.context), this.signal, this.timeout);
      if (this.planned !== null && this.planned !== this.assertions) {
        throw failure(`plan expected ${this.planned} assertions but received ${this.assertions}`, 'testCodeFailure');
      }
      this.passed = !this.error;
    });
    if (this.skip === undefined) await this.attempt(() => parent.runHooks('afterEach', this.context));
    await this.attempt(() => this.runHooks('after'));
  }

  /** Ends the test and the subtests that it leaves behind. @param {unknown} [reason] why those are cancelled */
  finish(reason) {
    if (this.duration !== undefined) return;
    this.closed = true;
    for (const child of this.children) {
      if (child.duration === undefined) child.cancel(reason ?? failure('test did not finish before its parent and was cancelled', 'cancelledByParent'));
      child.finish(reason);
    }
    this.duration = this.startTime === undefined ? 0 : Math.round((native.monotonicClock() - this.startTime) * 1e6) / 1e6;
    const failed = this.children.filter((child) => !child.passed && child.todo === undefined).length;
    if (this.passed && failed > 0) this.fail(failure(`${failed} subtest${failed > 1 ? 's' : ''} failed`, 'subtestsFailed'));
    this.#controller.abort();
    this.mock?.reset();
    this.root.#reportReady();
  }

  /** Reports, in the order of their making, the subtests that have ended. */
  #reportReady() {
    for (; this.#reportedChildren < this.children.length; this.#reportedChildren++) {
      const child = this.children[this.#reportedChildren];
      child.#reportReady();
      if (child.duration === undefined) return;
      child.#announce();
      this.root.report(child);
    }
  }

  #announce() {
    if (this.#announced || !this.parent) return;
    this.#announced = true;
    this.parent.#announce();
    this.root.emit('test:start', this, { name: this.name });
  }
}

class Suite extends Test {
  context = new SuiteContext(this);
  #built;

  /**
   * @param {Test | null} parent
   * @param {any} options
   */
  constructor(parent, options) {
    super(parent, options);
    this.takesOnlyMarked = this.root.honoursOnly;
    this.#built = this.attempt(() => running.run(this, () => this.fn.call(this.context, this.context))).then(() => { this.closed = true; });
  }

  /** @param {Test} parent */
  async run(parent) {
    await this.#built;
    this.startTime = native.monotonicClock();
    await this.attempt(async () => {
      await parent.runHooks('before');
      await this.runHooks('before');
      if (!this.error) await within(() => Promise.all(this.children.map((child) => child.start())), this.signal, this.timeout);
    });
    await this.attempt(() => this.runHooks('after'));
    this.passed = !this.error;
  }
}

module.exports = { Hook, Suite, Test, failure, running };
