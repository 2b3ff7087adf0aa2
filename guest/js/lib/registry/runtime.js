// The process, its modules and its timers.
'use strict';

/** @type {Record<string, () => unknown>} */
const builtins = {
  'module': () => require('../modules/builtin'),
  'process': () => require('../process/index'),
  'timers': () => require('../core/timers').api,
};

/** @type {Record<string, () => unknown>} */
const globals = {
  global: () => globalThis,
  process: () => require('../process/index'),
  queueMicrotask: () => require('../core/ticks').queueMicrotask,
  setTimeout: () => require('../core/timers').api.setTimeout,
  setInterval: () => require('../core/timers').api.setInterval,
  setImmediate: () => require('../core/timers').api.setImmediate,
  clearTimeout: () => require('../core/timers').api.clearTimeout,
  clearInterval: () => require('../core/timers').api.clearInterval,
  clearImmediate: () => require('../core/timers').api.clearImmediate,
};

module.exports = { builtins, globals };
