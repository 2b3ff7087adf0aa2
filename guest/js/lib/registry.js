// Every builtin module and global. All of them are loaded into the image, in this order.
'use strict';

/** @type {Record<string, () => unknown>} */
const BUILTINS = {
  'buffer': () => require('./buffer/index'),
  'console': () => require('./console/index'),
  'events': () => require('./events'),
  'fs': () => require('./fs/index'),
  'path': () => require('./path'),
  'path/posix': () => require('./path'),
  'process': () => require('./process/index'),
  'timers': () => require('./core/timers').api,
};

/** @type {Record<string, () => unknown>} */
const GLOBALS = {
  global: () => globalThis,
  process: () => require('./process/index'),
  Buffer: () => require('./buffer/index').Buffer,
  console: () => require('./console/index'),
  queueMicrotask: () => require('./core/ticks').queueMicrotask,
  setTimeout: () => require('./core/timers').api.setTimeout,
  setInterval: () => require('./core/timers').api.setInterval,
  setImmediate: () => require('./core/timers').api.setImmediate,
  clearTimeout: () => require('./core/timers').api.clearTimeout,
  clearInterval: () => require('./core/timers').api.clearInterval,
  clearImmediate: () => require('./core/timers').api.clearImmediate,
};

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
