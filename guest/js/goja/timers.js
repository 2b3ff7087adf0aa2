// Timers and immediates, in Node's order.
'use strict';

const host = require('ijfw:goja');
const { Heap } = require('../lib/core/heap');

const MAX_DELAY = 2 ** 31 - 1;

/** Timers set within this many milliseconds count from one moment, so that slowness does not reorder them. */
const SHARED_TIME_SPAN = 4;

/** @typedef {{callback: Function, args: unknown[], self: object}} Task */
/** @typedef {import('../lib/core/heap').Item & {take: () => Task}} Entry */

/** @type {Heap<Entry>} */
const scheduled = new Heap();
/** @type {Map<string, Timeout>} timers whose number the script has taken */
const numbered = new Map();
/** @type {Map<unknown, Task>} */
const immediates = new Map();
/** @type {Set<unknown>} what keeps the loop alive */
const referenced = new Set();
let sequence = 0;
let sharedTime = -Infinity;

/** @param {number} time */
function sleepUntil(time) {
  const span = time - host.now();
  if (span > 0) host.sleep(span);
}

class Timeout {
  #id = ++sequence;
  #hasRef = true;
  #closed = false;
  #notBefore = 0;
  #delay;
  /** @type {Entry} */
  #entry;

  /**
   * @param {Function} callback
   * @param {any} delay
   * @param {unknown[]} args
   * @param {boolean} repeats
   */
  constructor(callback, delay, args, repeats) {
    this.#delay = delay >= 1 && delay <= MAX_DELAY ? Math.trunc(delay) : 1;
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
    if (this.#closed) return this;
    this.#unschedule();
    const now = host.now();
    if (now - sharedTime > SHARED_TIME_SPAN) sharedTime = now;
    this.#notBefore = now + this.#delay;
    this.#entry.due = sharedTime + this.#delay;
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
    this.#closed = true;
    this.#unschedule();
    numbered.delete(String(this.#id));
    return this;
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

/** @param {unknown} immediate */
function clearImmediate(immediate) {
  if (immediates.delete(immediate)) referenced.delete(immediate);
}

function waitForTimer() {
  for (const immediate of immediates.keys()) {
    if (referenced.has(immediate)) return;
  }
  const first = scheduled.first();
  if (first && referenced.size > 0) sleepUntil(first.due);
}

/** @returns {Generator<Task, undefined>} */
function* loop() {
  // Node takes over a millisecond to reach its first turn, so a zero timeout is due by then.
  for (let slack = 1; referenced.size > 0; slack = 0) {
    const now = host.now() + slack;
    const newest = sequence;
    for (let entry = scheduled.first(); entry && entry.due <= now && entry.order <= newest; entry = scheduled.first()) {
      yield entry.take();
    }
    waitForTimer();
    for (const [immediate, task] of [...immediates]) {
      if (!immediates.has(immediate)) continue;
      clearImmediate(immediate);
      yield task;
    }
  }
  return undefined;
}

const tasks = loop();

module.exports = { addImmediate, addTimeout, clearImmediate, clearTimeout, next: () => tasks.next().value };
