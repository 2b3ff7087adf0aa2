import { h, Group } from './h';
import { badge } from './badge';

class Base { constructor() { (this as any).field = 'from the base'; } }
class Assigned extends Base { field?: string; doubled = this.n * 2; constructor(public n: number) { super(); } }
console.log({ ...new Assigned(2) });

const note = (what: string) => (_target: object, key?: string, at?: unknown) => { console.log(what, key, typeof at); };
@note('class')
class Service {
  @note('field') port = 1;
  @note('method') start(@note('parameter') now: boolean) {}
}

const rest = { id: 1 };
console.log(JSON.stringify(<><a href="x" {...rest} hidden>
  one &amp; {1 + 1}
</a>{badge}</>));
