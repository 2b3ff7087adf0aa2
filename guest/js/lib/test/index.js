// The `node:test` builtin.
'use strict';

const { callerPlace } = require('./context');
const { MockTracker } = require('./mocks');
const { Root } = require('./root');
const { Hook, Suite, Test, running } = require('./tree');

/** @type {Root | undefined} */
let root;

/** @returns {Test} */
function currentTest() {
  // A session's call ends with a report, and the next call's tests begin another.
  if (!root || root.duration !== undefined) root = new Root();
  const owner = running.getStore();
  return (owner instanceof Hook ? owner.test : owner) ?? root;
}

/** @param {typeof Test} Type */
function declarer(Type) {
  /** @param {object} [extra] */
  const declare = (extra) => (/** @type {unknown[]} */ ...args) => {
    const test = currentTest().add(Type, args, { ...extra, place: callerPlace() });
    return test.parent instanceof Suite ? Promise.resolve() : test.start();
  };
  return Object.assign(declare(), { skip: declare({ skip: true }), todo: declare({ todo: true }), only: declare({ only: true }) });
}

/** @type {(name: import('./tree').HookName) => (fn: Function, options?: object) => void} */
const hook = (name) => (fn, options) => currentTest().addHook(name, fn, options, callerPlace());

const test = declarer(Test);
const suite = declarer(Suite);

module.exports = Object.assign(test, {
  after: hook('after'), afterEach: hook('afterEach'), before: hook('before'), beforeEach: hook('beforeEach'),
  describe: suite, it: test, mock: new MockTracker(), suite, test,
});
