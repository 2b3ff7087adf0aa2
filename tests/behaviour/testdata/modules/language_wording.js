'use strict';

function show(action) {
  try {
    console.log(action());
  } catch (error) {
    console.log(String(error));
  }
}

class Point { x = 1; }
for (const target of [{ x: 1 }, new Point(), Object.assign([1], { x: 1 })].map(Object.freeze)) {
  show(() => { target.x = 2; });
  show(() => { target.y = 2; });
  show(() => delete target.x);
  show(() => Object.defineProperty(target, 'y', { value: 2 }));
  show(() => [Reflect.set(target, 'x', 2), Reflect.set(target, 'y', 2)]);
}
show(() => Object.freeze([1]).push(2));
show(() => Object.freeze([2, 1]).sort((a, b) => a - b));
for (const source of ['(', 'a)', '[a', '*', 'a\\', '(?x)', '(?<1>a)', '(?<a>.)(?<a>.)', '(?<a>.)\\k<b>', '[z-a]', 'a{2,1}', `${'a'.repeat(300)}(`]) {
  show(() => new RegExp(source));
}
show(() => new RegExp('\\p{Nope}', 'gu'));
show(() => new RegExp('\\-', 'u'));
show(() => eval('/(/g'));
