// Mock timers: a clock that moves only when the test says so.
'use strict';

const { invalidState, invalidType, invalidValue } = require('../core/errors');
const { Heap } = require('../core/heap');
const { promisedTimers } = require('../core/timer-promises');

const APIS = ['setTimeout', 'setInterval', 'setImmediate', 'Date', 'scheduler.wait'];
const MAX_DELAY = 2 ** 31 - 1;

/** @type {(time: any, name: string) => number} */
function checkTime(time, name) {
  if (typeof time !== 'number') throw invalidType(name, 'of type number', time);
  if (!(time >= 0)) throw invalidValue(name, time, 'must be a positive integer');
  return time;
}

class MockTimers {
  #now = 0;
  #count = 0;
  /** @type {Heap<any>} */
  #queue = new Heap();
  /** What was replaced, or null while the clock is real. @type {[object, string, PropertyDescriptor][] | null} */
  #replaced = null;

  /** @type {(callback: Function, delay: number, args: unknown[], repeats?: boolean) => object} */
  #add(callback, delay, args, repeats = false) {
    const wait = delay > MAX_DELAY ? 1 : Number(delay) || 0;
    const timer = {
      due: this.#now + wait, order: ++this.#count, place: -1, clock: this, callback, args, interval: repeats ? Math.max(wait, 1) : 0,
      hasRef: () => true, ref: () => timer, unref: () => timer, refresh: () => timer,
      close: () => this.#clear(timer), [Symbol.for('nodejs.dispose')]: () => this.#clear(timer),
    };
    this.#queue.add(timer);
    return timer;
  }

  /** @param {any} timer */
  #clear(timer) {
    if (timer?.clock === this && timer.place >= 0) this.#queue.remove(timer);
  }

  #mockDate() {
    const RealDate = Date;
    const now = () => this.#now;
    /** @type {(...args: unknown[]) => unknown} */
    const MockDate = function (...args) {
      if (!new.target) return new RealDate(now()).toString();
      return Reflect.construct(RealDate, args.length === 0 ? [now()] : args, new.target);
    };
    Object.defineProperties(MockDate, { name: { value: 'Date' }, prototype: { value: RealDate.prototype } });
    return Object.assign(MockDate, { now, parse: RealDate.parse, UTC: RealDate.UTC, isMock: true, toString: () => `${RealDate}` });
  }

  /** @param {{apis?: string[], now?: number | Date}} [options] */
  enable({ apis = APIS, now = 0 } = {}) {
    if (this.#replaced) throw invalidState('MockTimers is already enabled!');
    if (!Array.isArray(apis)) throw invalidType('options.apis', 'an instance of Array', apis);
    const unknown = apis.find((api) => !APIS.includes(api));
    if (unknown) throw invalidValue('options.apis', unknown, `option ${unknown} is not supported`);
    if (apis.includes('Date') && 'isMock' in Date) throw invalidState('Date is already being mocked!');
    this.#now = now instanceof Date ? now.getTime() : checkTime(now, 'now');
    /** @type {Record<string, Function>} */
    const fakes = {
      setTimeout: (/** @type {Function} */ callback, delay = 0, /** @type {unknown[]} */ ...args) => this.#add(callback, delay, args),
      setInterval: (/** @type {Function} */ callback, delay = 0, /** @type {unknown[]} */ ...args) => this.#add(callback, delay, args, true),
      setImmediate: (/** @type {Function} */ callback, /** @type {unknown[]} */ ...args) => this.#add(callback, -1, args),
    };
    const promised = /** @type {any} */ (promisedTimers(fakes));
    const [timers, promises] = /** @type {any[]} */ ([require('timers'), require('timers/promises')]);
    const replaced = this.#replaced = /** @type {any[]} */ ([]);
    /** @type {(owner: object, name: string, value: unknown) => void} */
    const replace = (owner, name, value) => {
      replaced.push([owner, name, Object.getOwnPropertyDescriptor(owner, name)]);
      Object.defineProperty(owner, name, { value });
    };
    for (const api of new Set(apis)) {
      if (api === 'Date') replace(globalThis, api, this.#mockDate());
      else if (api === 'scheduler.wait') replace(promises.scheduler, 'wait', promised.scheduler.wait);
      else {
        replace(promises, api, promised[api]);
        for (const owner of [globalThis, timers]) {
          replace(owner, api, fakes[api]);
          replace(owner, api.replace('set', 'clear'), (/** @type {unknown} */ timer) => this.#clear(timer));
        }
      }
    }
  }

  #requireEnabled() {
    if (!this.#replaced) throw invalidState('You should enable MockTimers first by calling the .enable function');
  }

  /** As in Node, the clock moves the whole way before the first timer runs. */
  tick(time = 1) {
    this.#requireEnabled();
    this.#now += checkTime(time, 'time');
    for (let timer = this.#queue.first(); timer && timer.due <= this.#now; timer = this.#queue.first()) {
      this.#queue.remove(timer);
      if (timer.interval > 0) this.#queue.add(Object.assign(timer, { due: timer.due + timer.interval }));
      Reflect.apply(timer.callback, undefined, timer.args);
    }
  }

  /** Empties the queue, and returns what it held in order. */
  #takeAll() {
    const timers = [];
    for (let timer = this.#queue.first(); timer; timer = this.#queue.first()) {
      this.#queue.remove(timer);
      timers.push(timer);
    }
    return timers;
  }

  runAll() {
    this.#requireEnabled();
    const timers = this.#takeAll();
    for (const timer of timers) this.#queue.add(timer);
    if (timers.length > 0) this.tick(Math.max(0, timers[timers.length - 1].due - this.#now));
  }

  setTime(time = 0) {
    this.#requireEnabled();
    this.#now = checkTime(time, 'time');
  }

  reset() {
    for (const [owner, name, descriptor] of this.#replaced ?? []) Object.defineProperty(owner, name, descriptor);
    this.#replaced = null;
    this.#takeAll();
  }

  [Symbol.for('nodejs.dispose')]() { this.reset(); }
}

module.exports = { MockTimers };
