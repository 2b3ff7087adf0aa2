// What is built in acts as built in, whichever language it is written in.
const ROOTS = ['Array', 'Atomics', 'BigInt', 'Date', 'Intl', 'JSON', 'Number', 'Promise', 'RegExp', 'String', 'Uint8Array', 'decodeURI', 'encodeURIComponent'];
const seen = new Set();
const odd = [];
function visit(value, path) {
  if (Object(value) !== value || seen.has(value)) return;
  seen.add(value);
  if (typeof value === 'function') {
    let constructs = true;
    try { Reflect.construct(Object, [], value); } catch { constructs = false; }
    if (!/^function [^(]*\(\) \{ \[native code\] \}$/.test(Function.prototype.toString.call(value))) odd.push(`${path} shows its source`);
    if (!/^[A-Z][a-z]/.test(value.name) && value.name !== 'Uint8Array' && (constructs || Object.hasOwn(value, 'prototype'))) odd.push(`${path} is a class`);
  }
  for (const key of Reflect.ownKeys(value)) {
    const found = Object.getOwnPropertyDescriptor(value, key);
    for (const each of [found.value, found.get, found.set]) visit(each, `${path}.${String(key)}`);
  }
}
for (const name of ROOTS) visit(globalThis[name], name);
console.log(odd, seen.size > 300, ['log', 'error', 'group', 'groupEnd', 'timeLog'].filter((name) => 'prototype' in console[name]));

const calls = {
  dates: () => new Date(0).toLocaleString('de', { timeZone: 'Asia/Tokyo', timeZoneName: 'long' }),
  numbers: () => (1234.5).toLocaleString('fr', { style: 'currency', currency: 'EUR' }),
  collation: () => 'a'.localeCompare('b', 'sv-u-kn'),
  json() { try { JSON.parse('{"a": 01}'); } catch { /* only its wording matters here */ } },
  url: () => new URL('https://example.com/a b?c=d#e').searchParams.get('c'),
  atomics: () => Atomics.add(new Int32Array(1), 0, 1),
};
for (const [name, call] of Object.entries(calls)) {
  /(\w+)-(\d+)/.test(`see ${name}-7 here`);
  call();
  console.log(RegExp.$1, RegExp.$2, RegExp.lastMatch, RegExp.leftContext, RegExp.rightContext);
}
[1].forEach(() => 'a1b2'.replace(/(\d)/g, ''));
console.log(RegExp.$1);

// An error in the script's own code comes through.
const fails = (message) => () => { throw new Error(message); };
const attempts = [
  () => new Date({ valueOf: fails('valueOf') }),
  () => new Date({ valueOf: () => ({}), toString: fails('toString') }),
  () => new Date({ [Symbol.toPrimitive]: 5 }),
  () => new Date(Object.create(null)),
  () => new Date({ valueOf: () => ({}), toString: () => '2020-01-02' }).getTime(),
  () => new Date(Object.assign(new Date(5), { valueOf: fails('unused') })).getTime(),
  () => new Date(Object.create(Date.prototype)),
  () => 'a'.localeCompare(Symbol('b')),
  () => 'a'.localeCompare({ toString: fails('toString') }),
  () => [{ toLocaleString: fails('item') }].toLocaleString(),
  () => BigInt({ valueOf: fails('valueOf') }),
  () => BigInt.asUintN({ valueOf: () => 64 }, -1n),
  () => 'a'.repeat({ valueOf: fails('valueOf') }),
  () => new Intl.DateTimeFormat().format(1n),
  () => Atomics.add(new Int32Array(1), { valueOf: fails('index') }, 1),
  () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1),
  () => Uint8Array.prototype.toLocaleString.call([1]),
  () => {
    const { prepareStackTrace } = Error;
    Error.prepareStackTrace = fails('prepareStackTrace');
    try { return new Error().stack; } finally { Error.prepareStackTrace = prepareStackTrace; }
  },
  () => {
    let conversions = 0;
    try { return JSON.parse({ toString: () => `{${conversions++}` }); } catch { return conversions; }
  },
];
for (const attempt of attempts) {
  try {
    console.log(attempt());
  } catch (error) {
    console.log(error.constructor === Error ? error.message : error.name);
  }
}
Promise.any([Promise.reject(new AggregateError([]))]).catch((error) => console.log(error.message, JSON.stringify(error.errors[0].message)));
