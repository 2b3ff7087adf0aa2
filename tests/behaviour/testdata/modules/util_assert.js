const assert = require('assert');
const { isDeepStrictEqual } = require('util');

const report = (e) => console.log(e.name, e.code, e.operator, e.generatedMessage, JSON.stringify(e.message));
const range = (n, f = (i) => i) => Array.from({ length: n }, (_, i) => f(i));
const boom = () => { throw Object.assign(new TypeError('boom'), { code: 'X' }); };
const zero = 0;
const tasks = [
  () => {
    assert(zero);
  },
  () => {
    assert.ok(range(2).length === 3 && /[)]/.test(')'));
  },
  () => {
    assert.ok(
      zero > 1,
    );
  },
  () => assert(), () => assert(null, 'why'), () => assert(0, new RangeError('own')),
  () => assert.fail(), () => assert.fail('no'), () => assert.ifError(new Error('x')), () => assert.ifError(0), () => assert.equal(1),
  () => assert.strictEqual(1, 2, 'custom'), () => assert.deepStrictEqual([1], [2], 'custom'),
  () => assert.match('a', /b/), () => assert.doesNotMatch('a', /a/), () => assert.match(1, /a/),
  () => assert.throws(() => {}), () => assert.throws(() => {}, TypeError, 'm'), () => assert.throws(boom, RangeError),
  () => assert.throws(boom, /x/), () => assert.throws(boom, { code: 'Y', message: /bo/ }), () => assert.throws(boom, () => false),
  () => assert.throws(boom, { code: 'X' }), () => assert.throws(boom, Error), () => assert.throws(boom, 'boom'),
  () => assert.throws(boom, new Error('z')), () => assert.doesNotThrow(boom), () => assert.doesNotThrow(boom, RangeError),
];
const loop = () => { const a = { n: 1 }; a.self = a; return a; };
const pairs = [
  [1, '1'], [0, -0], [NaN, NaN], ['a long string here', 'a long strong here'], ['a\nb', 'a\nc'], [{}, {}], [[1, 2], [1, 2, 3]], [[1, , 2], [1, undefined, 2]],
  [{ a: 1, b: { c: [1] } }, { a: 1, b: { c: [2] }, d: 1 }], [range(20), range(20, (i) => (i === 9 ? 0 : i))], [range(40), range(40, (i) => -i)],
  [new Set([1, { a: 1 }]), new Set([{ a: 1 }, '1'])], [new Map([[{}, 1]]), new Map([[{}, 1]])], [new Date(0), new Date(1)], [/a/g, /a/],
  [new Error('a'), new Error('b')], [Object.create(null), {}], [loop(), loop()], [Buffer.from('a'), Uint8Array.of(97)], [Object(1), Object(2)], [null, undefined],
];
for (const [a, b] of pairs) {
  console.log(isDeepStrictEqual(a, b));
  for (const name of ['equal', 'strictEqual', 'deepEqual', 'deepStrictEqual', 'notStrictEqual', 'notDeepEqual', 'notDeepStrictEqual']) {
    tasks.push(() => assert[name](a, b));
  }
}
for (const task of tasks) {
  try {
    task();
    console.log('passed');
  } catch (e) {
    report(e);
  }
}
try { assert.equal(1, 2); } catch (e) { console.log(e.stack.split('\n')[0], Object.keys(e), `${e}`); }
(async () => {
  await assert.rejects(async () => {}).catch(report);
  await assert.rejects(async () => boom(), { name: 'TypeError' });
  await assert.doesNotReject(Promise.reject(new Error('r'))).catch(report);
  await assert.rejects(() => 1).catch(report);
})();
