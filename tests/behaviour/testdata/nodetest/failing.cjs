const assert = require('node:assert');
const { test, describe, it, before } = require('node:test');

test('equal', () => assert.strictEqual(1 + 1, 3));
test('deep', () => assert.deepStrictEqual({ a: [1], b: null }, { a: [2], b: 'x\ny' }));
test('type error', async () => { throw Object.assign(new TypeError('bad'), { code: 'E_BAD' }); });
test('callback', (t, done) => done(new Error('passed on')));
test('both', async (t, done) => {});
test('plan', (t) => t.plan(1));
test('timeout', { timeout: 5 }, () => new Promise((resolve) => setTimeout(resolve, 100)));
test('uncaught', () => new Promise(() => setTimeout(() => { throw new Error('in a timer'); })));
test('rejection', () => new Promise(() => Promise.reject(new Error('unhandled'))));
test('late', () => { setTimeout(() => { throw new Error('afterwards'); }, 5); });
test('subtests that are not awaited', (t) => {
  t.test('ends in time', () => {});
  t.test('is too late', () => {});
});
test('parent', async (t) => {
  await t.test('child', () => { throw new Error('child'); });
  t.test('left behind', () => new Promise((resolve) => setTimeout(resolve, 20)));
});
describe('broken hook', () => {
  before(() => { throw new Error('setup'); });
  it('is cancelled', () => {});
});
describe('broken body', () => {
  it('is cancelled too', () => {});
  throw new Error('body');
});
test('never ends', () => new Promise(() => {}));
test('never starts', () => {});
