// Timers and immediates, and the two phases of the event loop that run them.
'use strict';

const native = require('ijfw:native');
const { validateFunction } = require('./errors');
const { Heap } = require('./heap');
const { runTask } = require('./ticks');

const MAX_DELAY = 2 ** 31 - 1;
const DISPOSE = Symbol.for('nodejs.dispose');

/** @typedef {import('./heap').Item & {fire: () => void}} Entry */
/** @type {Heap<Entry>} */
const scheduled = new Heap();
/** @type {Map<string, Timeout>} timers whose number the script has taken */
const numbered = new Map();
/** @type {Map<Immediate, () => void>} */
const immediates = new Map();
/** @type {Set<Timeout | Immediate>} what keeps the loop alive */
const referenced = new Set();
let sequence = 0;
/**
 * Timers set close together count from one moment. Otherwise the interpreter's
 * slowness between two calls would change the order in which they fire.
 * @type {number | undefined}
 */
let sharedTime;

/** Milliseconds after which timers count from a new moment. */
const SHARED_TIME_SPAN = 4;

/** Milliseconds spent waiting for timers. */
let idle = 0;

/** @param {number} time */
function sleepUntil(time) {
  const span = time - native.monotonicClock();
  if (span <= 0) return;
  native.sleep(span);
  idle += span;
}

function startTime() {
  const now = native.monotonicClock();
  if (sharedTime === undefined || now - sharedTime > SHARED_TIME_SPAN) sharedTime = now;
  return { shared: sharedTime, now };
}

class Timeout {
  #id = ++sequence;
  #hasRef = true;
  #notBefore = 0;
  /** @type {Entry} */
  #entry;

  /**
   * @param {Function} callback
   * @param {any} delay
   * @param {unknown[]} args
   * @param {boolean} repeats
   */
  constructor(callback, delay, args, repeats) {
    validateFunction(callback, 'callback');
    this._idleTimeout = delay >= 1 && delay <= MAX_DELAY ? Math.trunc(delay) : 1;
    this._destroyed = false;
    const fire = () => {
      sleepUntil(this.#notBefore);
      if (repeats) this.refresh();
      else this.#unschedule();
      runTask(callback, args, this);
    };
    this.#entry = { due: 0, order: 0, place: -1, fire };
    this.refresh();
  }

  #unschedule() {
    if (this.#entry.place >= 0) scheduled.remove(this.#entry);
    referenced.delete(this);
  }

  refresh() {
    if (this._destroyed) return this;
    this.#unschedule();
    const { shared, now } = startTime();
    this.#notBefore = now + this._idleTimeout;
    this.#entry.due = shared + this._idleTimeout;
    this.#entry.order = ++sequence;
    scheduled.add(this.#entry);
    return this.#hasRef ? this.ref() : this;
  }

  ref() {
    this.#hasRef = true;
    if (this.#entry.place >= 0) referenced.add(this);
    return this;
  }

  unref() {
    this.#hasRef = false;
    referenced.delete(this);
    return this;
  }

  hasRef() {
    return this.#hasRef;
  }

  close() {
    this._destroyed = true;
    this.#unschedule();
    numbered.delete(String(this.#id));
    return this;
  }

  [DISPOSE]() {
    this.close();
  }

  [Symbol.toPrimitive]() {
    numbered.set(String(this.#id), this);
    return this.#id;
  }
}

class Immediate {
  ref() {
    if (immediates.has(this)) referenced.add(this);
    return this;
  }

  unref() {
    referenced.delete(this);
    return this;
  }

  hasRef() {
    return referenced.has(this);
  }

  [DISPOSE]() {
    clearImmediate(this);
  }
}

/** @type {(callback: Function, delay?: unknown, ...args: unknown[]) => Timeout} */
const setTimeout = (callback, delay, ...args) => new Timeout(callback, delay, args, false);

/** @type {(callback: Function, delay?: unknown, ...args: unknown[]) => Timeout} */
const setInterval = (callback, delay, ...args) => new Timeout(callback, delay, args, true);

/** @param {unknown} timer */
function clearTimeout(timer) {
  if (timer instanceof Timeout) timer.close();
  else if (typeof timer === 'number' || typeof timer === 'string') numbered.get(String(timer))?.close();
}

/** @type {(callback: Function, ...args: unknown[]) => Immediate} */
function setImmediate(callback, ...args) {
  validateFunction(callback, 'callback');
  const immediate = new Immediate();
  immediates.set(immediate, () => runTask(callback, args, immediate));
  return immediate.ref();
}

/** @param {Immediate} immediate */
function clearImmediate(immediate) {
  if (immediates.delete(immediate)) referenced.delete(immediate);
}

/** @param {number} slack milliseconds by which a timer may be early and still run in this turn */
function runTimers(slack) {
  if (!scheduled.first()) return;
  const now = native.monotonicClock() + slack;
  const newest = sequence;
  for (let entry = scheduled.first(); entry && entry.due <= now && entry.order <= newest; entry = scheduled.first()) {
    entry.fire();
  }
}

function runImmediates() {
  for (const [immediate, run] of [...immediates]) {
    if (!immediates.has(immediate)) continue;
    clearImmediate(immediate);
    run();
  }
}

/** Sleeps until a timer is due, unless an immediate is waiting. */
function waitForTimer() {
  const next = scheduled.first();
  if (!next || referenced.size === 0) return;
  for (const immediate of immediates.keys()) {
    if (immediate.hasRef()) return;
  }
  sleepUntil(next.due);
}

function dropTimers() {
  for (let entry = scheduled.first(); entry; entry = scheduled.first()) scheduled.remove(entry);
  numbered.clear();
  immediates.clear();
  referenced.clear();
  sharedTime = undefined;
}

module.exports = {
  api: { setTimeout, clearTimeout, setInterval, clearInterval: clearTimeout, setImmediate, clearImmediate },
  activeResources: () => [...referenced].map((timer) => timer.constructor.name),
  dropTimers,
  idleTime: () => idle,
  hasTimers: () => referenced.size > 0,
  runImmediates,
  runTimers,
  waitForTimer,
};
