// Event, CustomEvent and EventTarget.
'use strict';

const native = require('ijfw:native');
const { invalidType, nodeError } = require('../core/errors');
const { nextTick } = require('../core/ticks');
const { defineInterface, requireArguments } = require('./interface');

/** @typedef {{target: unknown, dispatching: boolean, stopped: boolean, trusted: boolean}} Progress */
/** @typedef {{callback: any, capture: boolean, once: boolean, insistent: boolean, removed: boolean}} Listener */

/** @type {(event: Event) => Progress} */
let progressOf;
/** @type {(target: EventTarget, type: string) => Listener[]} */
let listenersOf;

/** The option of a listener that stopImmediatePropagation does not keep from running. */
const INSISTENT = Symbol('insistent');
const PHASES = { NONE: 0, CAPTURING_PHASE: 1, AT_TARGET: 2, BUBBLING_PHASE: 3 };

class Event {
  #type;
  #options;
  #prevented = false;
  #cancelBubble = false;
  #timeStamp = /** @type {any} */ (globalThis).performance?.now() ?? native.monotonicClock();
  /** @type {Progress} */
  #progress = { target: null, dispatching: false, stopped: false, trusted: false };

  static {
    progressOf = (event) => event.#progress;
  }

  /**
   * @param {string} type
   * @param {any} [options]
   */
  constructor(type, options = undefined) {
    requireArguments(arguments.length, 'type');
    if (typeof (options ?? {}) !== 'object') throw invalidType('options', 'of type object', options);
    this.#type = `${type}`;
    this.#options = { bubbles: !!options?.bubbles, cancelable: !!options?.cancelable, composed: !!options?.composed };
  }

  get type() { return this.#type; }
  get target() { return this.#progress.target; }
  get srcElement() { return this.#progress.target; }
  get currentTarget() { return this.#progress.dispatching ? this.#progress.target : null; }
  get bubbles() { return this.#options.bubbles; }
  get cancelable() { return this.#options.cancelable; }
  get composed() { return this.#options.composed; }
  get defaultPrevented() { return this.#options.cancelable && this.#prevented; }
  get returnValue() { return !this.defaultPrevented; }
  get timeStamp() { return this.#timeStamp; }
  get isTrusted() { return this.#progress.trusted; }
  get eventPhase() { return this.#progress.dispatching ? PHASES.AT_TARGET : PHASES.NONE; }
  get cancelBubble() { return this.#cancelBubble; }
  set cancelBubble(value) { this.#cancelBubble ||= !!value; }

  composedPath() { return this.#progress.dispatching ? [this.#progress.target] : []; }
  preventDefault() { this.#prevented = true; }
  stopPropagation() { this.#cancelBubble = true; }
  stopImmediatePropagation() { this.#progress.stopped = true; }

  /** @param {string} type */
  initEvent(type, bubbles = false, cancelable = false) {
    if (this.#progress.dispatching) return;
    this.#type = `${type}`;
    Object.assign(this.#options, { bubbles: !!bubbles, cancelable: !!cancelable });
  }
}

class CustomEvent extends Event {
  #detail;

  /**
   * @param {string} type
   * @param {any} [options]
   */
  constructor(type, options = undefined) {
    requireArguments(arguments.length, 'type');
    super(type, options);
    this.#detail = options?.detail ?? null;
  }

  get detail() { return this.#detail; }
}

/**
 * A listener's failure is an uncaught exception, but the other listeners still run.
 * @param {unknown} error
 */
function throwLater(error) {
  nextTick(() => {
    throw error;
  });
}

/** @type {(options: any) => boolean} */
const captures = (options) => (typeof options === 'boolean' ? options : !!options?.capture);

class EventTarget {
  /** Lists are replaced, never changed, so a dispatch needs no copy. @type {Map<string, Listener[]>} */
  #listeners = new Map();

  static {
    listenersOf = (target, type) => target.#listeners.get(type) ?? [];
  }

  /** @type {(type: string, callback: any, options?: any) => void} */
  addEventListener(type, callback, options = undefined) {
    requireArguments(arguments.length, 'type', 'listener');
    if (callback === null || callback === undefined) return;
    if (Object(callback) !== callback) throw invalidType('listener', 'an instance of EventListener', callback);
    const capture = captures(options);
    const list = listenersOf(this, `${type}`);
    if (options?.signal?.aborted || list.some((old) => old.callback === callback && old.capture === capture)) return;
    options?.signal?.addEventListener('abort', () => this.removeEventListener(type, callback, capture), { once: true });
    this.#listeners.set(`${type}`, [...list, { callback, capture, once: !!options?.once, insistent: !!options?.[INSISTENT], removed: false }]);
  }

  /** @type {(type: string, callback: any, options?: any) => void} */
  removeEventListener(type, callback, options = undefined) {
    requireArguments(arguments.length, 'type', 'listener');
    const found = listenersOf(this, `${type}`).find((old) => old.callback === callback && old.capture === captures(options));
    if (found) this.#remove(`${type}`, found);
  }

  /** @type {(type: string, listener: Listener) => void} */
  #remove(type, listener) {
    listener.removed = true;
    this.#listeners.set(type, listenersOf(this, type).filter((other) => other !== listener));
  }

  /** @param {Event} event */
  dispatchEvent(event) {
    requireArguments(arguments.length, 'event');
    if (!(event instanceof Event)) throw invalidType('event', 'an instance of Event', event);
    const progress = progressOf(event);
    if (progress.dispatching) throw nodeError(Error, 'ERR_EVENT_RECURSION', `The event "${event.type}" is already being dispatched`);
    Object.assign(progress, { target: this, dispatching: true });
    for (const listener of listenersOf(this, event.type)) {
      if (listener.removed || (progress.stopped && !listener.insistent)) continue;
      if (listener.once) this.#remove(event.type, listener);
      const { callback } = listener;
      try {
        const result = typeof callback === 'function' ? callback.call(this, event) : callback.handleEvent?.(event);
        if (typeof result?.then === 'function') result.then(undefined, throwLater);
      } catch (error) {
        throwLater(error);
      }
    }
    progress.dispatching = false;
    return !event.defaultPrevented;
  }
}

for (const [name, value] of Object.entries(PHASES)) Object.defineProperty(Event, name, { value, enumerable: true });
defineInterface(Event, ['type', 'defaultPrevented', 'cancelable', 'timeStamp'], true);
defineInterface(CustomEvent);
defineInterface(EventTarget, [], true);

/** @param {string} type */
function trustedEvent(type) {
  const event = new Event(type);
  progressOf(event).trusted = true;
  return event;
}

/** @type {(target: EventTarget, type: string) => unknown[]} */
const getEventListeners = (target, type) => listenersOf(target, type).map((listener) => listener.callback);

module.exports = { CustomEvent, Event, EventTarget, INSISTENT, getEventListeners, trustedEvent };
