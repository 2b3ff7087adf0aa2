// shift, unshift and splice, against the same steps on an object that is only like an array.
let seed = 7;
const random = (below) => (seed = (seed * 48271) % 2147483647) % below;
let checked = 0;
for (const bias of [['push', 'shift'], ['unshift', 'pop'], ['unshift', 'push'], ['splice', 'splice'], ['shift', 'splice']]) {
  const array = [];
  const model = { length: 0 };
  for (let step = 0; step < 1200; step++) {
    const method = [...bias, ...bias, 'push', 'pop', 'shift', 'unshift', 'splice'][random(9)];
    const items = Array.from({ length: random(4) }, () => [step]);
    if (method === 'splice') items.unshift(random(array.length + 3) - 1, random(3));
    const results = [array, model].map((each) => `${Array.prototype[method].apply(each, items)}`);
    if (results[0] !== results[1] || array.length !== model.length) throw new Error(`${method} at step ${step}`);
    if (step % 500 === 499) array.length = model.length = array.length >> 1;
  }
  checked += array.filter((item, index) => item === model[index]).length - array.length;
  array[array.length + 5] = 'leaves holes';
}
console.log(checked);

const attempt = (change) => { try { return change(); } catch (error) { return error.name; } };
console.log(attempt(() => Object.preventExtensions([1, 2]).unshift(0)), attempt(() => Object.freeze([1, 2]).splice(0, 1)),
  attempt(() => Object.defineProperty([1, 2], 'length', { writable: false }).unshift()));
const shrinking = [1, 2, 3, 4];
console.log(shrinking.splice({ valueOf: () => { shrinking.length = 2; return 1; } }, 1, 'a', 'b'), shrinking);
const watched = Object.setPrototypeOf([1, 2], Object.create(Array.prototype, { 2: { set(value) { console.log('set', value); } } }));
console.log(watched.unshift(0), Object.keys(watched));
(function shiftArguments() { 'use strict'; console.log([].shift.call(arguments), [].unshift.call(arguments, 7, 8), [...arguments]); })(1, 2, 3);

// Keys with a large stride.
const sparse = {};
for (let i = 0; i < 3000; i++) sparse[i * 16384] = i;
for (let i = 0; i < 3000; i += 2) delete sparse[i * 16384];
console.log(Object.keys(sparse).length, sparse[16384 * 2999], sparse[16384 * 2998], Object.keys(sparse).slice(0, 2));
