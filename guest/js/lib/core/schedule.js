// Timers and immediates, in Node's order. It says what is due and calls nothing itself,
// so that the goja engine, whose host runs each task, shares it.
'use strict';

const native = require('ijfw:native');
const { Heap } = require('./heap');

const MAX_DELAY = 2 ** 31 - 1;
const DISPOSE = Symbol.for('nodejs.dispose');

/** @typedef {{callback: Function, args: unknown[], self: object}} Task */
/** @typedef {import('./heap').Item & {take: () => Task}} Entry */
/** @type {Heap<Entry>} */
const scheduled = new Heap();
/** @type {Map<string, Timeout>} timers whose number the script has taken */
const numbered = new Map();
/** @type {Map<Immediate, Task>} */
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
    this._idleTimeout = delay >= 1 && delay <= MAX_DELAY ? Math.trunc(delay) : 1;
    this._destroyed = false;
    const take = () => {
      sleepUntil(this.#notBefore);
      if (repeats) this.refresh();
      else this.#unschedule();
      return { callback, args, self: this };
    };
    this.#entry = { due: 0, order: 0, place: -1, take };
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

/** @type {(callback: Function, delay: unknown, args: unknown[], repeats: boolean) => Timeout} */
const addTimeout = (callback, delay, args, repeats) => new Timeout(callback, delay, args, repeats);

/** @param {unknown} timer */
function clearTimeout(timer) {
  if (timer instanceof Timeout) timer.close();
  else if (typeof timer === 'number' || typeof timer === 'string') numbered.get(String(timer))?.close();
}

/** @type {(callback: Function, args: unknown[]) => Immediate} */
function addImmediate(callback, args) {
  const self = new Immediate();
  immediates.set(self, { callback, args, self });
  return self.ref();
}

/** @param {any} immediate */
function clearImmediate(immediate) {
  if (immediates.delete(immediate)) referenced.delete(immediate);
}

/**
 * The timers of one turn of the loop. Each must be run before the next is asked for.
 * @param {boolean} first whether it is the loop's first turn
 * @returns {Generator<Task, void>}
 */
function* dueTimers(first) {
  if (!scheduled.first()) return;
  // Node takes over a millisecond to reach its first turn, so a zero timeout is due by then.
  const now = native.monotonicClock() + (first ? 1 : 0);
  const newest = sequence;
  for (let entry = scheduled.first(); entry && entry.due <= now && entry.order <= newest; entry = scheduled.first()) {
    yield entry.take();
  }
}

/** @returns {Generator<Task, void>} the immediates of one turn */
function* dueImmediates() {
  for (const [immediate, task] of [...immediates]) {
    if (!immediates.has(immediate)) continue;
    clearImmediate(immediate);
    yield task;
  }
}

/** The time of the next timer, or 0 if an immediate is waiting. */
function nextDue() {
  for (const immediate of immediates.keys()) {
    if (immediate.hasRef()) return 0;
  }
  return scheduled.first()?.due ?? Infinity;
}

/** Sleeps until a timer is due, unless an immediate is waiting. */
function waitForTimer() {
  if (scheduled.first() && referenced.size > 0) sleepUntil(nextDue());
}

function dropTimers() {
  for (let entry = scheduled.first(); entry; entry = scheduled.first()) scheduled.remove(entry);
  numbered.clear();
  immediates.clear();
  referenced.clear();
  sharedTime = undefined;
}

module.exports = {
  activeResources: () => [...referenced].map((timer) => timer.constructor.name),
  addImmediate,
  addTimeout,
  clearImmediate,
  clearTimeout,
  dropTimers,
  dueImmediates,
  dueTimers,
  hasTimers: () => referenced.size > 0,
  idleTime: () => idle,
  nextDue,
  waitForTimer,
};
