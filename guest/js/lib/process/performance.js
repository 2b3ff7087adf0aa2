// The `perf_hooks` builtin and the global `performance`: the clock, marks and measures.
'use strict';

const native = require('ijfw:native');
const { invalidType, nodeError, validateFunction } = require('../core/errors');
const { idleTime } = require('../core/schedule');
const { setImmediate } = require('../core/timers').api;
const { elapsed } = require('./usage');

/** @type {PerformanceEntry[]} */
let timeline = [];
/** @type {Map<PerformanceObserver, {types: Set<string>, entries: PerformanceEntry[], deliver: () => void}>} */
const observers = new Map();
/** @type {number | undefined} */
let timeOrigin;

class PerformanceEntry {
  /**
   * @param {string} name
   * @param {string} entryType
   * @param {number} startTime
   * @param {number} duration
   * @param {unknown} detail
   */
  constructor(name, entryType, startTime, duration, detail = null) {
    this.name = name;
    this.entryType = entryType;
    this.startTime = startTime;
    this.duration = duration;
    this.detail = detail;
  }

  toJSON() {
    return { ...this };
  }
}

class PerformanceMark extends PerformanceEntry {
  /**
   * @param {string} name
   * @param {{startTime?: number, detail?: unknown}} [options]
   */
  constructor(name, options) {
    super(`${name}`, 'mark', options?.startTime ?? elapsed(), 0, options?.detail);
  }
}

class PerformanceMeasure extends PerformanceEntry {}

class PerformanceResourceTiming extends PerformanceEntry {}

class PerformanceObserverEntryList {
  #source;

  /** @param {() => PerformanceEntry[]} source */
  constructor(source) {
    this.#source = source;
  }

  getEntries() {
    return this.#source().toSorted((a, b) => a.startTime - b.startTime);
  }

  /** @param {string} type */
  getEntriesByType(type) {
    return this.getEntries().filter((entry) => entry.entryType === type);
  }

  /** @type {(name: string, type?: string) => PerformanceEntry[]} */
  getEntriesByName(name, type) {
    return (type === undefined ? this.getEntries() : this.getEntriesByType(type)).filter((entry) => entry.name === name);
  }
}

class PerformanceObserver {
  static supportedEntryTypes = ['function', 'mark', 'measure'];
  #callback;

  /** @param {Function} callback */
  constructor(callback) {
    validateFunction(callback, 'callback');
    this.#callback = callback;
  }

  /** @param {{entryTypes?: string[], type?: string, buffered?: boolean}} options */
  observe({ entryTypes, type, buffered } = {}) {
    if (!entryTypes && !type) throw nodeError(TypeError, 'ERR_MISSING_ARGS', 'The "options.entryTypes" and "options.type" arguments must be specified');
    const deliver = () => {
      const entries = this.takeRecords();
      if (entries.length > 0) this.#callback(new PerformanceObserverEntryList(() => entries), this);
    };
    const state = observers.get(this) ?? { types: new Set(), entries: [], deliver };
    state.types = type ? state.types.add(type) : new Set(entryTypes);
    observers.set(this, state);
    if (!buffered) return;
    state.entries = state.entries.concat(timeline.filter((entry) => entry.entryType === type));
    setImmediate(deliver);
  }

  disconnect() {
    observers.delete(this);
  }

  takeRecords() {
    return observers.get(this)?.entries.splice(0) ?? [];
  }
}

/** @param {PerformanceEntry} entry */
function record(entry) {
  if (entry.entryType !== 'function') timeline.push(entry);
  for (const { types, entries, deliver } of observers.values()) {
    if (types.has(entry.entryType) && entries.push(entry) === 1) setImmediate(deliver);
  }
  return entry;
}

/** @param {string | number | undefined} mark */
function timeOf(mark) {
  if (mark === undefined || typeof mark === 'number') return mark;
  const found = timeline.findLast((entry) => entry.entryType === 'mark' && entry.name === `${mark}`);
  if (!found) throw new /** @type {any} */ (globalThis).DOMException(`The "${mark}" performance mark has not been set`, 'SyntaxError');
  return found.startTime;
}

/** @type {(type: string, name?: string) => void} */
function clear(type, name) {
  timeline = timeline.filter((entry) => entry.entryType !== type || (name !== undefined && entry.name !== name));
}

class Performance extends PerformanceObserverEntryList {
  now() {
    return elapsed();
  }

  get timeOrigin() {
    return timeOrigin ??= native.wallClock() - elapsed();
  }

  /** @type {(name: string, options?: object) => PerformanceEntry} */
  mark(name, options) {
    return record(new PerformanceMark(name, options));
  }

  /** @type {(name: string, from?: any, to?: string) => PerformanceEntry} */
  measure(name, from, to) {
    if (typeof name !== 'string') throw invalidType('name', 'of type string', name);
    const { start, end = to, duration, detail } = typeof from === 'object' && from !== null ? from : /** @type {any} */ ({ start: from });
    const given = timeOf(start);
    const endTime = timeOf(end) ?? (given !== undefined && duration !== undefined ? given + duration : elapsed());
    const startTime = given ?? (duration === undefined ? 0 : endTime - duration);
    return record(new PerformanceMeasure(name, 'measure', startTime, endTime - startTime, detail));
  }

  /** @param {string} [name] */
  clearMarks(name) {
    clear('mark', name);
  }

  /** @param {string} [name] */
  clearMeasures(name) {
    clear('measure', name);
  }

  // Nothing here records a resource's timing.
  clearResourceTimings() {}
  setResourceTimingBufferSize() {}

  /** The run starts with the layer already loaded. */
  get nodeTiming() {
    const marks = { nodeStart: 0, v8Start: 0, environment: 0, bootstrapComplete: 0, loopStart: 0, loopExit: -1, idleTime: idleTime() };
    return Object.assign(new PerformanceEntry('node', 'node', 0, elapsed()), marks);
  }

  /** @type {(first?: {idle: number, active: number}, second?: {idle: number, active: number}) => object} */
  eventLoopUtilization(first, second) {
    const now = { idle: idleTime(), active: elapsed() - idleTime() };
    const [to, from] = first && second ? [first, second] : [now, first ?? { idle: 0, active: 0 }];
    const [idle, active] = [to.idle - from.idle, to.active - from.active];
    return { idle, active, utilization: active / (idle + active) || 0 };
  }

  /** @type {(fn: Function, options?: {histogram?: {record: (nanoseconds: number) => void}}) => Function} */
  timerify(fn, { histogram } = {}) {
    validateFunction(fn, 'fn');
    /** @type {(this: unknown, ...args: unknown[]) => unknown} */
    const timed = function (...args) {
      const start = elapsed();
      const finish = () => {
        const { duration } = record(new PerformanceEntry(fn.name, 'function', start, elapsed() - start, args));
        histogram?.record(Math.max(1, Math.ceil(duration * 1e6)));
      };
      const result = new.target ? Reflect.construct(fn, args) : fn.apply(this, args);
      if (typeof result?.finally === 'function') return result.finally(finish);
      finish();
      return result;
    };
    return Object.defineProperties(timed, { name: { value: `timerified ${fn.name}` }, length: { value: fn.length } });
  }

  toJSON() {
    return { timeOrigin: this.timeOrigin };
  }
}

module.exports = {
  Performance, PerformanceEntry, PerformanceMark, PerformanceMeasure, PerformanceObserver, PerformanceObserverEntryList,
  PerformanceResourceTiming,
  createHistogram: (/** @type {object} */ options) => require('./histogram').createHistogram(options),
  monitorEventLoopDelay: (/** @type {object} */ options) => require('./histogram').monitorEventLoopDelay(options),
  performance: new Performance(() => timeline),
};
