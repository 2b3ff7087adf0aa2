// Endless recursion is the language's own error, however large the processor's stack frames are.
const nest = (open, close) => open.repeat(200000) + "1" + close.repeat(200000);
let deep = [];
for (let i = 0; i < 200000; i++) deep = [deep];
let proxies = function () {};
for (let i = 0; i < 200000; i++) proxies = new Proxy(proxies, {});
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
  join: () => deep.join(),
  flat: () => deep.flat(Infinity),
  parser: () => eval(nest("(", ")")),
  functions: () => eval(nest("function f() {", "}")),
  arrows: () => eval(nest("a => ", "")),
  classes: () => eval(nest("(class extends ", "{})")),
  templates: () => eval(nest("`${", "}`")),
  news: () => eval(nest("new ", "")),
  unary: () => eval(nest("!", "")),
  assignments: () => eval(nest("a = ", "")),
  ifs: () => eval(nest("if (a) ", "")),
  spread: function f(...values) { f(...values); },
  delegation: () => { function* g() { yield [...g()]; } return g().next(); },
  sets: () => new RegExp("[".repeat(200000), "v"),
  reviver: () => JSON.parse("[1, 2]", function (key, value) { this[1] = deep; return value; }),
};
const traps = {
  get: ["x"], set: ["x", 1], has: ["x"], deleteProperty: ["x"], getOwnPropertyDescriptor: ["x"], defineProperty: ["x", {}], ownKeys: [],
  getPrototypeOf: [], setPrototypeOf: [null], isExtensible: [], preventExtensions: [], apply: [null, []], construct: [[], Object],
};
for (const [name, way] of Object.entries(ways)) {
  try {
    way();
    console.log(name, "returned");
  } catch {
    console.log(name, "threw");
  }
}
// V8 passes through some of these in a loop, so either end will do.
for (const [trap, values] of Object.entries(traps)) {
  try {
    Reflect[trap](proxies, ...values);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
  }
  console.log("proxies", trap, "ended");
}
