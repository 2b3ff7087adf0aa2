const o = { a: {}, n: 1, list: [1], f: () => ({}) }, key = 'k';
let nothing;
class A { run() { this.gone(); } }
for (const f of [() => o.a.b(o.n ? 1 : 2, o.n || 3), () => key(), () => o.f().g(), () => o.list[0](), () => new A().run(), () => new o.n(), () => [1].map(nothing),
  () => { for (const x of o.a); }, () => { for (const x of nothing); }, () => [...o], () => new Map(5), () => nothing[key], () => nothing.x, () => null[0], () => missing,
  () => 1n + 1, () => 2 * 1n, () => Math.abs(1n), () => 1n / 0n, () => Array(-1), () => Object.keys(null), () => [].reduce((a) => a), () => new Date(NaN).toISOString(),
  () => { const { p, q } = o.none; }, () => (({ p }) => p)(), () => { const { p } = nothing; }, () => { key = 1; }, () => { 'use strict'; Object.freeze({ a: 1 }).a = 2; }]) {
  try { f(); console.log('no error'); } catch (e) { console.log(String(e)); }
}
for (const text of ['', '{', '{"a":1,}', "{'a':1}", '{"a" 1}', '{"a":1,"b" 1}', '{"a":1 "b":2}', '[1,]', '[1 2]', '[1', '"abc', '"a\nb"', '"\\x"', '"\\u12"', '-', '01', '-01', '1.', '1.e2', '"C:\\dir"', '"\\u{41}"', '["\\u0041\\/\\n\\\\\\"", -0.5e+1]', '1e', 'tru', 'trux', '{} x', undefined, {},
  'not json at all, and rather long too', '{"name": "value", "other": oops, "more": "text here"}', '{"name": "value", "other": x}', '\ufeff{}', '<html>']) {
  try { console.log(JSON.parse(text)); } catch (e) { console.log(String(e)); }
}
/(\d+)-(x)?(\w)/.test('é€ 12-a!');
console.log(RegExp.$1, RegExp.$2, RegExp.$3, RegExp.$4, RegExp.lastMatch, RegExp.leftContext, RegExp.rightContext);
Error.prepareStackTrace = (_, sites) => sites;
function here() { return new Error().stack[0]; }
const site = here();
Error.prepareStackTrace = undefined;
console.log(site.getFunctionName(), site.getFileName() === __filename, site.getLineNumber(), typeof new Error().stack);
const shared = new Int32Array(new SharedArrayBuffer(4));
console.log(Atomics.wait(shared, 0, 0, 1), Atomics.add(shared, 0, 2), Atomics.compareExchange(shared, 0, 2, 5), Atomics.load(shared, 0), typeof Symbol.dispose);
console.log(['1.2.3.4', '1.2.3.04', '::', '::1', 'fe80::1%eth0', '::ffff:1.2.3.4', '1::2::3', '1:2:3:4:5:6:7:8', '1:2:3', ''].map(require('net').isIP).join());
