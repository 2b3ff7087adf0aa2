console.log('imports come first', area({ side: 3 }));
import { Direction, Shape, area, Unused } from './shapes';
import fs = require('node:fs');
import legacy = require('./legacy');
import type { Stats } from 'node:fs';

const enum Flag { None, Read = 1 << 0, Write = 1 << 1, Both = Read | Write }
enum Merged { A = 1, B }
enum Merged { C = B * 2, D = 'd' }
console.log(Flag.Both, Merged, Direction.Up, Direction[1]);

namespace Outer.Inner {
  export let count = 0;
  export function bump() { return ++count; }
}
namespace Outer.Inner { export const twice = () => bump() + bump(); }
function tagged() { return tagged.label; }
namespace tagged { export const label = 'label'; }
import bump = Outer.Inner.bump;
console.log(Outer.Inner.twice(), bump(), Outer.Inner.count, tagged());

abstract class Base {
  declare shown: string;
  blank?: number;
  constructor(protected readonly id: number, public name = 'base') { this.shown = 'set'; }
  abstract kind(): string;
}
class Derived extends Base {
  declare shown: 'set';
  static #made = 0;
  accessor size = 3;
  constructor(private extra: string) { super(++Derived.#made); }
  override kind(): string { return `${this.extra}${this.id}`; }
}
const derived = new Derived('x');
console.log(Object.entries(derived), derived.kind(), derived.size);

function overloaded(a: string): string;
function overloaded(a: number): number;
function overloaded(this: void, a: any) { return a; }
const square = { side: 2 } satisfies Shape;
const identity = <T>(value: T) => value;
console.log(overloaded(<number>(1 as unknown)), area(square), identity<string>('a')!, legacy(2), legacy.version);

function logged(method: (n: number) => number, context: ClassMethodDecoratorContext) {
  return (n: number) => `${String(context.name)}(${n}) = ${method(n)}` as any;
}
class Maths { @logged double(n: number) { return n * 2; } }
console.log(new Maths().double(4));

{
  using first = { [Symbol.dispose]: () => console.log('disposed') };
  console.log('using');
}
console.log(typeof fs.statSync, require.main === module, __filename === import.meta.filename, import.meta.url.endsWith('/main.ts'));
import('node:path').then(({ dirname }) => console.log(dirname(__filename) === import.meta.dirname));
