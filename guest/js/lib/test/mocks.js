// Mocks of functions, methods and accessors.
'use strict';

const { invalidType, invalidValue, validateFunction, validateInteger, validateObject } = require('../core/errors');

/** @type {(original: Function, implementation: Function, times: any, undo?: () => void) => any} */
function createMock(original, implementation, times = Infinity, undo = undefined) {
  validateFunction(implementation, 'implementation');
  if (times !== Infinity) validateInteger(times, 'options.times', 1);
  /** @type {object[]} */
  let calls = [];
  let current = implementation;
  /** Implementations for single calls, by the call's index. @type {Map<number, Function>} */
  const once = new Map();
  const context = {
    get calls() { return [...calls]; },
    callCount: () => calls.length,
    resetCalls() { calls = []; },
    restore: undo ?? (() => { current = original; }),
    /** @param {Function} next */
    mockImplementation(next) {
      validateFunction(next, 'implementation');
      current = next;
    },
    /** @param {Function} next */
    mockImplementationOnce(next, onCall = calls.length) {
      validateFunction(next, 'implementation');
      validateInteger(onCall, 'onCall', calls.length);
      once.set(onCall, next);
    },
  };

  /** @type {(args: unknown[], self: unknown, target: Function | undefined, run: (fn: Function) => any) => any} */
  function track(args, self, target, run) {
    const fn = once.get(calls.length) ?? current;
    once.delete(calls.length);
    if (calls.length + 1 === times) context.restore();
    let result;
    let error;
    try {
      result = run(fn);
      return result;
    } catch (thrown) {
      error = thrown;
      throw thrown;
    } finally {
      calls.push({ __proto__: null, arguments: args, error, result, stack: new Error(), target, this: target ? result : self });
    }
  }

  return new Proxy(original, {
    apply: (_, self, args) => track(args, self, undefined, (fn) => Reflect.apply(fn, self, args)),
    construct: (target, args, newTarget) => track(args, undefined, target, (fn) => Reflect.construct(fn, args, newTarget)),
    get: (target, key, receiver) => (key === 'mock' ? context : Reflect.get(target, key, receiver)),
  });
}

/** Options may stand in the place of what is left out. @type {(args: any[]) => [options: any, ...others: any[]]} */
function optionsFirst(args) {
  const index = args.findIndex((argument) => typeof argument === 'object' && argument !== null);
  return index < 0 ? [{}, ...args] : [args[index], ...args.slice(0, index)];
}

/** @type {(object: object | null, name: PropertyKey) => any} */
const findProperty = (object, name) => object && (Object.getOwnPropertyDescriptor(object, name) ?? findProperty(Object.getPrototypeOf(object), name));

class MockTracker {
  /** @type {{restore: () => void}[]} */
  #mocks = [];
  /** @type {import('./timers').MockTimers | undefined} */
  #timers;

  get timers() { return this.#timers ??= new (require('./timers').MockTimers)(); }

  /** @param {any} mock */
  #keep(mock) {
    this.#mocks.push(mock.mock);
    return mock;
  }

  /** @param {unknown[]} args [original][, implementation][, options] */
  fn(...args) {
    const [{ times }, original = function () {}, implementation = original] = optionsFirst(args);
    validateFunction(original, 'original');
    return this.#keep(createMock(original, implementation, times));
  }

  /** @type {(object: any, name: any, ...rest: unknown[]) => any} rest is [implementation][, options] */
  method(object, name, ...rest) {
    if (typeof name !== 'string' && typeof name !== 'symbol') throw invalidType('methodName', 'one of type string or symbol', name);
    if (typeof object !== 'function') validateObject(object, 'object');
    const [{ getter, setter, times }, implementation] = optionsFirst(rest);
    if (getter && setter) throw invalidValue('options.setter', setter, "cannot be used with 'options.getter'");
    const slot = (getter && 'get') || (setter && 'set') || 'value';
    const descriptor = findProperty(object, name);
    const original = descriptor?.[slot];
    if (typeof original !== 'function') throw invalidValue('methodName', original, 'must be a method');
    const mock = createMock(original, implementation ?? original, times, () => Object.defineProperty(object, name, descriptor));
    Object.defineProperty(object, name, { ...descriptor, [slot]: mock });
    return this.#keep(mock);
  }

  /** @type {(object: object, name: unknown, ...rest: unknown[]) => any} */
  getter(object, name, ...rest) {
    const [options, implementation] = optionsFirst(rest);
    return this.method(object, name, implementation, { ...options, getter: true });
  }

  /** @type {(object: object, name: unknown, ...rest: unknown[]) => any} */
  setter(object, name, ...rest) {
    const [options, implementation] = optionsFirst(rest);
    return this.method(object, name, implementation, { ...options, setter: true });
  }

  restoreAll() {
    for (const mock of this.#mocks.toReversed()) mock.restore();
  }

  reset() {
    this.restoreAll();
    this.#timers?.reset();
    this.#mocks = [];
  }
}

module.exports = { MockTracker };
