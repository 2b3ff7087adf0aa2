const vm = require('vm');
const box = vm.createContext({ n: 1, log: (x) => console.log('log', x), module: { exports: {} } });
console.log(vm.runInContext('n += 1; var v = 3; let l = 4; function f() { return n + l } module.exports.x = 1; log(n); typeof require', box));
box.n = 10;
box.v = 7;
console.log(box.f(), vm.runInContext('l + v', box), box.l, box.module, Object.keys(box).sort(), typeof v);
console.log(vm.runInNewContext('[1, {a: 2}]'), vm.runInNewContext('[]') instanceof Array, vm.isContext(box), vm.isContext({}));
console.log(vm.runInThisContext('var shared = 5; shared'), globalThis.shared, vm.compileFunction('return a + b', ['a', 'b'])(1, 2));
for (const f of [() => new vm.Script('let = = 1'), () => vm.runInNewContext('for (;;) try { for (;;); } catch {}', {}, { timeout: 20 }), () => vm.runInNewContext('process'), () => vm.runInContext('1', {})]) {
  try { f(); } catch (e) { console.log(e.name, e.code); }
}
console.log(vm.runInNewContext('6 * 7', {}, { timeout: 5000 }));
