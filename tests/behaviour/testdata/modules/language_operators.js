// Every operator on every pair of awkward values, and the edges of the interpreter's shortcuts.
const { createHash } = require('crypto');

const show = (v) => (Object.is(v, -0) ? '-0' : `${typeof v} ${String(v)}`);
function attempt(action, ...args) {
  try {
    return show(action(...args));
  } catch (error) {
    return error.name;
  }
}
const digest = (lines) => createHash('sha1').update(lines.join('\n')).digest('hex').slice(0, 12);

const values = [0, -0, 1, -1, 7, -7, 31, 33, 65536, 2 ** 31 - 1, -(2 ** 31), 2 ** 31, 2 ** 32 + 5, 2 ** 53, 2 ** 63,
  -(2 ** 63), 1e30, 0.5, -2.5, NaN, Infinity, '7', '', true, false, null, undefined, 3n, { valueOf: () => 2 }];
for (const op of '+ - * / % & | ^ << >> >>> < <= > >= == != === !== ??'.split(' ')) {
  const far = 'a = b;'.repeat(80);
  const forms = [`return a ${op} b`, `if (a ${op} b) return 1; return 2`, `if (a ${op} b) { ${far} return 1 } return 2`];
  if (!/^[<>]$|=/.test(op)) forms.push(`let x = a; x ${op}= b; return x`, `var x = a; x ${op}= b; return x`);
  const functions = forms.map((form) => new Function('a', 'b', form));
  console.log(op, digest(functions.flatMap((f) => values.flatMap((a) => values.map((b) => attempt(f, a, b))))));
}
for (const form of ['x++', 'x--', '++x', '--x', '!x', 'x === null', 'x === undefined']) {
  const functions = ['let', 'var'].flatMap((kind) =>
    [`${kind} x = a; ${form}; return x`, `${kind} x = a; return ${form}`].map((body) => new Function('a', body)));
  console.log(form, digest(functions.flatMap((f) => values.map((a) => attempt(f, a)))));
}
for (const Kind of [Array, Uint8Array, Uint8ClampedArray, Int32Array, Uint32Array, Float64Array]) {
  const store = (value, i) => {
    const items = new Kind(2);
    items[i] = value;
    return items[i];
  };
  console.log(Kind.name, digest(values.flatMap((value) => [-1, 1, 2, 0.5].map((i) => attempt(store, value, i)))));
}

for (const action of [
  () => { x = 1; let x; },
  () => { let a = 1; return a + x; let x; },
  () => { (() => x)(); let x; },
  () => { 'use strict'; const o = Object.freeze({ a: 1 }); o.a = 2; },
  () => { 'use strict'; const a = Object.freeze([1]); a[0] = 2; },
  () => Object.defineProperty([1], 'length', { writable: false }).push(2),
  () => { const a = [1, 2, 3]; a.length = 1; return a.join(); },
  () => { const o = Object.create({ set a(v) { this.b = v; } }); o.a = 4; return o.b; },
  () => Object.create(new Proxy({}, { get: (_, key) => key })).anything,
  () => { const { 0: first, length } = 'abc'; return first + length; },
  () => { const a = [1, , 3]; let seen = ''; for (const v of a) seen += v; return seen; },
  () => { const a = [1, 2]; let seen = ''; for (const v of a) { seen += v; if (v < 4) a.push(v + 2); } return seen; },
  () => { const a = [1, 2, 3]; let seen = ''; for (const v of a) { seen += v; a.pop(); } return seen; },
  () => JSON.stringify(JSON.parse('{"a":1,"0":2,"a":3,"__proto__":4}')),
  () => { const g = (function* () { try { yield 1; } catch (e) { yield e; } })(); g.next(); return g.throw(5).value; },
  () => 'abc'.replace('b') + Math.sqrt() + Math.abs('-2') + Math.round(-0.2),
]) console.log(attempt(action));

class Later extends Promise {}
const settling = [undefined, 1, {}, [], { then: 0 }, { then: (resolve) => resolve('thenable') }, Promise.resolve('promise'),
  Later.resolve('subclass'), { get then() { throw new RangeError('getter'); } }, new Proxy({}, {})];
settling.forEach((value, i) => {
  const promise = Promise.resolve(value);
  promise.then(show, (error) => error.name).then((text) => console.log(i, text, promise === value));
});
