// The process, its modules and its timers.
'use strict';

/** @type {Record<string, () => unknown>} */
const builtins = {
  'async_hooks': () => require('../core/async-hooks'),
  'child_process': () => require('../child-process/index'),
  'constants': () => require('../process/constants'),
  'module': () => require('../modules/builtin'),
  'os': () => require('../process/os'),
  'perf_hooks': () => require('../process/performance'),
  'process': () => require('../process/index'),
  'timers': () => require('../core/timers').api,
  'timers/promises': () => require('../core/timer-promises').api,
  'tty': () => require('../process/tty'),
  'vm': () => require('../modules/vm'),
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

for (const name of ['performance', 'Performance', 'PerformanceEntry', 'PerformanceMark', 'PerformanceMeasure', 'PerformanceObserver',
  'PerformanceObserverEntryList', 'PerformanceResourceTiming']) {
  globals[name] = () => /** @type {any} */ (require('../process/performance'))[name];
}

module.exports = { builtins, globals };
