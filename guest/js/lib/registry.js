// Every builtin module and global. The areas are loaded into the image, in this order.
'use strict';

const AREAS = [
  require('./registry/runtime'),
  require('./registry/web'),
  require('./registry/io'),
  require('./registry/util'),
  require('./registry/codecs'),
  require('./registry/intl'),
];

/** @type {Record<string, () => unknown>} */
const BUILTINS = Object.assign({}, ...AREAS.map((area) => area.builtins));

/** @type {Record<string, () => unknown>} */
const GLOBALS = Object.assign({}, ...AREAS.map((area) => area.globals));

const LAZY = require('./registry/lazy');

/** Node's names and ours. A few exist only with the prefix `node:`. */
const NAMES = new Set([...Object.keys(BUILTINS), ...Object.keys(LAZY.builtins), ...Object.keys(require('./absent/node20').modules)]);

/** @param {string} id */
function nameOf(id) {
  return id.startsWith('node:') && !NAMES.has(id) ? id.slice('node:'.length) : id;
}

/** @param {string} id with or without `node:` */
function isBuiltin(id) {
  return typeof id === 'string' && NAMES.has(nameOf(id));
}

/** @type {Map<string, unknown>} */
const ready = new Map();

/**
 * @param {string} id with or without `node:`
 * @returns {any}
 */
function requireBuiltin(id) {
  const name = nameOf(id);
  if (ready.has(name)) return ready.get(name);
  if (Object.hasOwn(BUILTINS, name)) return BUILTINS[name]();
  if (Object.hasOwn(LAZY.builtins, name)) {
    ready.set(name, require('./absent/index').completeModule(name, LAZY.builtins[name]()));
    return ready.get(name);
  }
  throw require('./core/errors').nodeError(Error, 'ERR_UNKNOWN_BUILTIN_MODULE', `No such built-in module: ${id}`);
}

function install() {
  require('./language/index');
  for (const [name, load] of Object.entries(GLOBALS)) {
    Object.defineProperty(globalThis, name, { value: load(), writable: true, configurable: true });
  }
  const { completeGlobals, completeModule, defineLazily } = require('./absent/index');
  for (const [name, load] of Object.entries(LAZY.globals)) defineLazily(globalThis, name, load);
  for (const [name, load] of Object.entries(BUILTINS)) ready.set(name, load());
  for (const name of NAMES) {
    if (!Object.hasOwn(LAZY.builtins, name)) ready.set(name, completeModule(name, ready.get(name)));
  }
  completeGlobals();
}

module.exports = { builtinNames: [...NAMES], install, isBuiltin, requireBuiltin };
