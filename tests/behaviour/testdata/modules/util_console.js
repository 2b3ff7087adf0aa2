class Point { x = 1; #hidden = 2; get y() { return this.#hidden; } static z = 1; }
const bare = (error) => Object.assign(error, { stack: `${error.name}: ${error.message}` });
const loop = { list: [] };
loop.list.push(loop);
const values = [
  Point, new Point(), class extends Point {}, async function* gen() {}, () => {}, Math.max, { get a() { return 1; }, set b(v) {} },
  Object.assign(bare(new Error('a', { cause: bare(new TypeError('b')) })), { code: 1 }), bare(new AggregateError([bare(new Error('i'))], 'm')),
  new Float64Array(3), new ArrayBuffer(2), new DataView(new ArrayBuffer(1)), Buffer.from('ab'), [1, , , 4], Array.from({ length: 120 }, (_, i) => i * 7),
  new Map([[1, { a: 1 }]]).entries(), new Set([1]).values(), new WeakMap(), new WeakRef(loop), Object('s'), Object(1n), Object(Symbol('q')), { [Symbol('k')]: -0 },
  new Proxy([1], {}), Promise.resolve(1), new Promise(() => {}), Object.create(null), loop, { a: { b: { c: { d: 1 } } } }, new Date(0), new Date(NaN),
  ['x'.repeat(90) + '\nyy', "it's"], 'ab'.match(/(?<n>a)/), (function () { return arguments; })(1), [][Symbol.iterator](), (function* () {})(),
  Math, JSON, new (class Bag extends Map {})([[1, 2]]), new (class List extends Array {})(2), Object.setPrototypeOf([1], null), Object.create(new Point()),
  ['日本語', 'é', '😀', 'a', 'bb', 'ccc', 'dddd', 'x'.repeat(12)], { 'a-b': undefined, f() {} }, new SharedArrayBuffer(1), Object.prototype, Error.prototype,
];
for (const value of values) console.log(value);
console.log('a', 1, -0, 0, 1e21, '%s');
console.log('%d%%', 5, 'x');
console.log();
console.table([{ a: '日本語', b: '😀é' }, { a: [1, 2, 3, 4], c: { x: 1 } }, 5, { a: '👨‍👩‍👧 ✅ ⚠️ ✓ e\u0301 🚀 🟢 ⭐ 한' }]);
console.table([{ a: 1, b: 2 }], ['b', 'z']);
console.table(new Map([['k', { v: 1 }]]));
console.table(new Map([['k', 1]]).entries());
console.table(new Map([['k', 1]]).keys());
console.table(new Set(['s']));
console.table([]);
console.table({ r: [1, 2] });
console.group('g');
console.dir({ a: { b: { c: 1 } } }, { depth: 0 });
console.count();
console.log('two\nlines');
console.groupEnd();
const own = new console.Console({ stdout: process.stdout, groupIndentation: 4, inspectOptions: { depth: 0 } });
own.group();
own.error({ a: {} });
own.assert(false, 'x %d', 1);
