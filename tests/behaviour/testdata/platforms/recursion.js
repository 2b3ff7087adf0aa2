// Endless recursion is the language's own error, however large the processor's stack frames are.
const nest = (open, close) => open.repeat(200000) + "1" + close.repeat(200000);
let deep = [];
for (let i = 0; i < 200000; i++) deep = [deep];
const ways = {
  call: function f() { f(); },
  construct: function F() { new F(); },
  getter: () => ({ get x() { return this.x; } }).x,
  callback: function f() { [1].map(f); },
  sort: function f() { [1, 2].sort(f); },
  replace: function f() { "a".replace(/a/, f); },
  proxy: () => { const p = new Proxy({}, { get: () => p.x }); return p.x; },
  generator: () => { function* g() { yield* g(); } return [...g()]; },
  string: () => `${{ toString() { return `${this}`; } }}`,
  json: () => JSON.parse("[".repeat(200000)),
  regexp: () => new RegExp("(?:".repeat(200000)),
  blocks: () => eval(nest("{", "}")),
  arrays: () => eval(nest("[", "]")),
  proxies: () => { let p = {}; for (let i = 0; i < 200000; i++) p = new Proxy(p, {}); return p.x; },
  join: () => deep.join(),
  flat: () => deep.flat(Infinity),
  parser: () => eval(nest("(", ")")),
};
for (const [name, way] of Object.entries(ways)) {
  try {
    way();
    console.log(name, "returned");
  } catch {
    console.log(name, "threw");
  }
}
