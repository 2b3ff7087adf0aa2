// Stands in for whatever Node 20 has and this layer lacks, so that using it throws by name.
'use strict';

const { unsupported } = require('../core/errors');
const { lacking } = require('../core/hints');
const node = require('./node20');

/** @typedef {{callable?: boolean, functions?: string, objects?: string, values?: string, data?: object}} Listing */
/** @type {Record<string, Listing>} */
const MODULES = node.modules;

const NEEDS_PROCESS = /^(child_process|cluster|worker_threads|node:test\.run)\b/;
const NEEDS_NETWORK = /^(dgram|dns|http|http2|https|net|tls)\b/;
/** Packages test for these with `typeof` and manage without them, so they stay undefined. */
const PROBED_GLOBALS = /^WebAssembly$/;

/** What was filled in, by module. `*` is the whole module. @type {Record<string, string[]>} */
const absent = {};

/** @param {string} name */
function refusal(name) {
  if (NEEDS_PROCESS.test(name)) return lacking('process', name);
  if (NEEDS_NETWORK.test(name)) return lacking('network', name);
  return name === 'process.dlopen' ? lacking('compiled', name) : unsupported(name);
}

/** @type {(label: string, name: string) => Function} */
function absentFunction(label, name) {
  const rejects = label.includes('/promises.') && /^[a-z]/.test(name);
  // Not an arrow, so that `new` and `extends` reach the refusal too.
  const standIn = function () {
    if (rejects) return Promise.reject(refusal(label));
    throw refusal(label);
  };
  return Object.defineProperty(standIn, 'name', { value: name });
}

/** @param {string} label */
function absentObject(label) {
  return new Proxy({}, {
    get(target, key) {
      if (typeof key === 'symbol' || key in target || key === 'then' || key === 'toJSON') return Reflect.get(target, key);
      throw refusal(`${label}.${key}`);
    },
  });
}

/** @type {(list?: string) => string[]} */
const words = (list) => list?.split(' ') ?? [];

/** @type {(listing: Listing) => string[]} */
const namesIn = (listing) => [listing.functions, listing.objects, listing.values].flatMap(words);

/** @type {(owner: any, listing: Listing, prefix: string) => string[]} */
function fill(owner, listing, prefix) {
  const missing = namesIn(listing).filter((name) => !(name in owner));
  const [functions, objects] = [words(listing.functions), words(listing.objects)];
  for (const name of missing) {
    const label = prefix + name;
    if (prefix === '' && PROBED_GLOBALS.test(name)) continue;
    const plain = { writable: true, configurable: true, enumerable: prefix !== '' };
    if (functions.includes(name)) Object.defineProperty(owner, name, { ...plain, value: absentFunction(label, name) });
    else if (objects.includes(name)) Object.defineProperty(owner, name, { ...plain, value: absentObject(label) });
    else {
      const set = (/** @type {unknown} */ value) => Object.defineProperty(owner, name, { ...plain, value });
      // No hint here: an `import` reads every export, used or not.
      const get = () => {
        throw unsupported(label);
      };
      Object.defineProperty(owner, name, { configurable: true, get, set });
    }
  }
  return missing.sort();
}

/**
 * @param {string} name a builtin's
 * @param {any} [exports] what the layer has of it
 */
function completeModule(name, exports) {
  const listing = MODULES[name];
  if (!listing) return exports;
  const all = exports ?? (listing.callable ? absentFunction(name, name) : {});
  for (const [key, value] of Object.entries(listing.data ?? {})) {
    if (!(key in all)) all[key] = value;
  }
  const missing = fill(all, listing, `${name}.`);
  if (!exports) absent[name] = ['*'];
  else if (missing.length > 0) absent[name] = missing;
  return all;
}

/** Defines a property whose value is made when it is first read. @type {(owner: object, name: string, load: () => unknown, enumerable?: boolean) => void} */
function defineLazily(owner, name, load, enumerable = false) {
  const set = (/** @type {unknown} */ value) => Reflect.defineProperty(owner, name, { value, enumerable, writable: true, configurable: true });
  const get = () => {
    const value = load();
    set(value);
    return value;
  };
  Object.defineProperty(owner, name, { get, set, enumerable, configurable: true });
}

function completeGlobals() {
  absent.globalThis = fill(globalThis, node.globals, '');
  // docs/reference/node-absent.md is written from this, once every builtin has been loaded.
  Object.defineProperty(require('../process/object'), Symbol.for('ijfw.absent'), { value: absent });
}

/** @param {string} url `node:` and a builtin's name */
function namesOf(url) {
  return namesIn(MODULES[url] ?? MODULES[url.slice('node:'.length)] ?? {});
}

module.exports = { completeGlobals, completeModule, defineLazily, namesOf };
