import assert from 'node:assert/strict';
import { test, describe, it, before, after, beforeEach, afterEach, mock } from 'node:test';
import timers from 'node:timers/promises';

const log = [];
const server = setInterval(() => {}, 1000);
before(() => log.push('before'));
after(() => clearInterval(server));
describe('hooks', () => {
  before(async () => { await timers.setTimeout(1); log.push('suite before'); });
  beforeEach((t) => log.push(`each ${t.name}`));
  afterEach((t) => log.push(`done ${t.passed}`));
  after(() => log.push('suite after'));
  it('a', () => { log.push('a'); });
  it.skip('skipped # one', () => assert.fail());
  describe('inner', () => {
    beforeEach(() => log.push('inner each'));
    afterEach(() => log.push('inner done'));
    it('b', (t, done) => { log.push(t.fullName); setImmediate(done); });
  });
});
test('order', (t) => t.diagnostic(log.join()));
test('todo', { todo: 'later' }, () => { throw 'text'; });
test.only(function named(t) { t.skip('why'); });
describe.skip('skipped suite', () => it('never'));
describe('at once', { concurrency: true }, () => {
  const seen = [];
  it('slow', async () => { await timers.setTimeout(20); assert.deepEqual(seen, [1]); });
  it('fast', () => { seen.push(1); });
});
test('subtests', async (t) => {
  t.plan(3);
  await t.test('awaited', (t) => t.test('deeper'));
  t.assert.ok(1);
  t.test('not awaited', () => {});
});

class Store { get size() { return 1; } load(key) { return `real ${key}`; } }
const store = new Store();
test('mocks', (t) => {
  const add = mock.fn((a, b) => a + b, () => 0, { times: 2 });
  add.mock.mockImplementationOnce(() => -1);
  assert.deepEqual([add(1, 2), add(1, 2), add(1, 2), add.length], [-1, 0, 3, 2]);
  assert.deepEqual([add.mock.calls[2].arguments, add.mock.calls[2].result], [[1, 2], 3]);
  const Mocked = t.mock.fn(Store);
  assert.equal(new Mocked(), Mocked.mock.calls[0].this);
  t.mock.method(store, 'load', () => { throw new Error('down'); });
  t.mock.getter(store, 'size', () => 9);
  assert.throws(() => store.load('k'), /down/);
  assert.deepEqual([store.size, store.load.mock.calls[0].error.message], [9, 'down']);
  assert.throws(() => t.mock.method(store, 'none'), { code: 'ERR_INVALID_ARG_VALUE' });
});
test('mocks are restored', () => assert.deepEqual([store.load('k'), store.size], ['real k', 1]));
test('mock timers', async (t) => {
  t.mock.timers.enable({ now: 1000 });
  const fired = [];
  setTimeout((x) => fired.push(x), 50, 'timeout');
  clearTimeout(setTimeout(() => fired.push('cleared'), 10));
  const interval = setInterval(() => fired.push('interval'), 20);
  const slept = timers.setTimeout(5000, 'slept');
  t.mock.timers.tick(50);
  clearInterval(interval);
  assert.deepEqual([fired, Date.now(), new Date().getTime(), new Date(1).getTime()], [['interval', 'interval', 'timeout'], 1050, 1050, 1]);
  t.mock.timers.runAll();
  assert.deepEqual([await slept, Date.now()], ['slept', 6000]);
});
test('the clock is real again', () => assert.ok(Date.now() > 1e6));
