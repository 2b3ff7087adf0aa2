// Every builtin module and global. All of them are loaded into the image, in this order.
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

/** @param {string} id */
function withoutPrefix(id) {
  return id.startsWith('node:') ? id.slice('node:'.length) : id;
}

/** @param {string} id with or without `node:` */
function isBuiltin(id) {
  return Object.hasOwn(BUILTINS, withoutPrefix(id));
}

/** @type {Map<string, unknown>} */
const ready = new Map();

/**
 * @param {string} id with or without `node:`
 * @returns {any}
 */
function requireBuiltin(id) {
  const name = withoutPrefix(id);
  if (ready.has(name)) return ready.get(name);
  if (!isBuiltin(id)) throw require('./core/errors').nodeError(Error, 'ERR_UNKNOWN_BUILTIN_MODULE', `No such built-in module: ${id}`);
  return BUILTINS[name]();
}

function install() {
  for (const [name, load] of Object.entries(GLOBALS)) {
    Object.defineProperty(globalThis, name, { value: load(), writable: true, configurable: true });
  }
  for (const [name, load] of Object.entries(BUILTINS)) ready.set(name, load());
}

module.exports = { builtinNames: Object.keys(BUILTINS), install, isBuiltin, requireBuiltin };
