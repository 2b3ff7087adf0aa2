// Prints the same on the wasm and goja engines.
const bare = (error) => Object.assign(error, { stack: `${error.name}: ${error.message}` });
class Point { x = 1; #hidden = 2; get y() { return this.#hidden; } static z = 3; }
class Sub extends Point {}
class List extends Array {}
class Failure extends Error { name = 'Failure'; code = 7; }
const circular = { name: 'c' };
circular.self = [circular];
const map = new Map([['a', { b: 1 }], [{ k: 1 }, new Set([1, 'two'])]]);
const started = map.entries();
started.next();
const spent = new Set().values();
spent.next();
const rejected = Promise.reject(3);
rejected.catch(() => {});

const values = [
  undefined, null, true, 0, -0, NaN, -Infinity, 1e21, 1e-7, 0.1 + 0.2, 10n ** 30n, '', 'it\'s "q"\n', 'é😀\ud800', Symbol('s'), Symbol.iterator,
  [], [1, , , 4], new Array(5), Object.assign([1], { extra: 2, é: 3, [Symbol('k')]: 4 }), List.from([1, 2]), [[[[[1]]]]],
  Array.from({ length: 120 }, (_, i) => i * 37), Array.from({ length: 30 }, (_, i) => `名前${i}`), Object.assign([], { 5000000: 1 }),
  {}, { 'a-b': 1, 2: 2, [Symbol('k')]: 3 }, Object.create(null), Object.create({ inherited: 1 }), { a: { b: { c: { d: 1 } } } },
  { get a() { return 1; }, set b(v) {}, get c() { return 1; }, set c(v) {} }, { long: 'x'.repeat(90), lines: 'line of text\n'.repeat(9) },
  { [Symbol.toStringTag]: 'Tag' }, { [Symbol.for('nodejs.util.inspect.custom')]: () => 'custom' }, circular,
  new Point(), new Sub(), Point, Sub, function named() {}, () => {}, async function later() {}, function* each() {}, Math.max,
  async () => {}, { *b() {} }, function f() {}.bind(null), Object.assign(() => {}, { a: 1 }), (function* () {})(),
  (function () { return arguments; })(1, 2), (function () { 'use strict'; return arguments; })(1),
  map, new Map(), map.keys(), map.values(), started, spent, new Set([1]).entries(), new Set([1]).values(), [1].values(),
  new WeakMap(), new WeakSet(), Promise.resolve({ a: 1 }), new Promise(() => {}), rejected, new Proxy({ a: 1 }, {}), new Proxy([1], {}),
  new Date(0), new Date(NaN), /a\/[b-d]/gi, Object(1), Object('ab'), Object(false), Object(1n), Object(Symbol('b')),
  new Uint8Array([1, 2]), new Uint8ClampedArray(1), new Float64Array([0.5]), new BigInt64Array(1), Object.assign(new Int16Array(200), { a: 1 }),
  new ArrayBuffer(3), new DataView(new ArrayBuffer(2)), Math, JSON,
  bare(new Error('plain')), bare(new Failure('own')), bare(new TypeError('outer', { cause: bare(new Error('inner')) })),
  bare(new AggregateError([bare(new Error('one'))], 'all')),
];
for (const value of values) {
  console.log(value);
  console.log({ value });
}
console.log(started.next().value, started.next().done);
console.log('%s|%d|%i|%f|%j|%o|%O|%c|%%', 'a', '1.5', 2.7, '3.5', { a: 1 }, [1], { b: 2 }, 'css', 'rest');
console.log('%s %s %s', 1n, { a: 1 }, null);
console.dir({ a: { b: { c: { d: 1 } } } }, { depth: null, colors: true });
console.dir(new Proxy({}, { a: 1 }), { showProxy: true });
console.table([{ a: 1, b: '😀' }, { a: '日本', c: 'e\u0301' }]);
console.table(map);
console.table(map.entries());
console.table({ row: [1, 2] }, ['1']);
console.group('group');
console.warn('two\nlines', [1]);
console.groupEnd();
console.count();
console.assert(false, 'because %d', 1);
