// The root of a script's tests. It counts them, prints the report and sets the exit code.
'use strict';

const native = require('ijfw:native');
const { relative } = require('path');
const { reportFailure } = require('../core/hints');
const { whenIdle } = require('../core/loop');
const process = require('../process/index');
const { chooseFormat } = require('./formats');
const { Hook, Suite, Test, failure, running } = require('./tree');

const EXIT_TESTS_FAILED = 1;

class Root extends Test {
  honoursOnly = /--test-only\b/.test(process.env.NODE_OPTIONS ?? '');
  takesOnlyMarked = this.honoursOnly;
  open = false;
  /** Settles once the code that made the first test has ended or begun to wait. @type {Promise<void>} */
  opening = new Promise((resolve) => process.nextTick(resolve)).then(() => { this.open = true; });
  #counts = { tests: 0, suites: 0, pass: 0, fail: 0, cancelled: 0, skipped: 0, todo: 0 };
  #format = chooseFormat(process.env.NODE_OPTIONS);
  #begun = false;
  /** @type {Set<Hook>} */
  #afterHooksRun = new Set();
  #listeners = {
    uncaughtException: (/** @type {unknown} */ error) => this.#caught(error, 'uncaughtException'),
    unhandledRejection: (/** @type {unknown} */ error) => this.#caught(error, 'unhandledRejection'),
  };

  constructor() {
    super(null, { name: '<root>' });
    this.startTime = native.monotonicClock();
    whenIdle(() => this.#end());
    // Until then, an error is the script's own.
    this.opening.then(() => {
      for (const [event, listener] of Object.entries(this.#listeners)) process.on(event, listener);
    });
  }

  /** @param {string | undefined} text */
  #print(text) {
    const start = this.#begun ? '' : this.#format.start ?? '';
    this.#begun = true;
    if (start || text) process.stdout.write(start + (text ?? ''));
  }

  /** @type {(type: string, source: {nesting: number, place: import('./tree').Place}, fields: object) => void} */
  emit(type, { nesting, place }, fields) {
    this.#print(this.#format.event({ type, data: { nesting: Math.max(nesting, 0), ...place, ...fields } }));
  }

  /** @param {Test} test */
  report(test) {
    const { name, number: testNumber, skip, todo, passed, error } = test;
    const isSuite = test instanceof Suite;
    this.#counts[isSuite ? 'suites' : 'tests']++;
    if (!isSuite) this.#counts[outcomeOf(test)]++;
    if (test.children.length > 0) this.emit('test:plan', { ...test, nesting: test.nesting + 1 }, { count: test.children.length });
    const details = { duration_ms: test.duration, ...(isSuite && { type: 'suite' }), ...(!passed && { error }) };
    const directive = skip === undefined ? todo !== undefined && { todo } : { skip };
    this.emit(passed ? 'test:pass' : 'test:fail', test, { name, testNumber, details, ...directive });
    for (const message of test.diagnostics) this.emit('test:diagnostic', test, { message });
    if (passed || (todo !== undefined && skip === undefined)) return;
    process.exitCode = EXIT_TESTS_FAILED;
    reportFailure(error);
  }

  /** The file's `after` hooks run when its tests are done, since they may be what lets the event loop end. */
  async idle() {
    for (const hook of this.hooks.after.filter((other) => !this.#afterHooksRun.has(other))) {
      this.#afterHooksRun.add(hook);
      try {
        await hook.run(this.context);
      } catch (error) {
        const details = { duration_ms: 0, error: failure(error, 'hookFailed') };
        this.emit('test:fail', { nesting: 0, place: hook.place }, { name: hook.place?.file, testNumber: this.children.length + 1, details });
        process.exitCode = EXIT_TESTS_FAILED;
        return;
      }
    }
  }

  /** @type {(error: unknown, event: string) => void} */
  #caught(error, event) {
    const owner = running.getStore();
    if (owner instanceof Test && owner.duration === undefined) return owner.abort(failure(error, event));
    const activity = `generated asynchronous activity after the test ended. This activity created the error "${String(error)}"`;
    const name = owner instanceof Hook ? `Test hook "${owner.hookType}"` : `Test "${owner?.name}"`;
    const place = owner?.place ? ` at ${relative(process.cwd(), owner.place.file)}:${owner.place.line}:${owner.place.column}` : '';
    this.diagnostics.push(owner
      ? `Error: ${name}${place} ${activity} and would have caused the test to fail, but instead triggered an ${event} event.`
      : `Error: A resource ${activity} which triggered an ${event} event, caught by the test runner.`);
    process.exitCode = EXIT_TESTS_FAILED;
    return undefined;
  }

  async #end() {
    for (const [event, listener] of Object.entries(this.#listeners)) process.off(event, listener);
    if (this.children.length === 0) await this.idle();
    this.finish(failure('Promise resolution is still pending but the event loop has already resolved', 'cancelledByParent'));
    this.emit('test:plan', this, { count: this.children.length });
    const totals = Object.entries({ ...this.#counts, duration_ms: this.duration }).map((entry) => entry.join(' '));
    for (const message of [...this.diagnostics, ...totals]) this.emit('test:diagnostic', this, { message });
    this.#print(this.#format.end?.());
  }
}

/** @param {Test} test */
function outcomeOf(test) {
  if (test.skip !== undefined) return 'skipped';
  if (test.todo !== undefined) return 'todo';
  if (test.cancelled) return 'cancelled';
  return test.passed ? 'pass' : 'fail';
}

module.exports = { Root };
