// The `events` module: the npm package, with today's errors and additions.
'use strict';

const { inspect } = require('./console/inspect');
const { invalidType, nodeError, outOfRange, validateBoolean, validateFunction } = require('./core/errors');
const { addAbortListener, on, once } = require('./events/waiting');

/** @type {any} */
const EventEmitter = require('ijfw:packages').events();
const { prototype, init } = EventEmitter;

const CAPTURE = Symbol('kCapture');
const REJECTION = Symbol.for('nodejs.rejection');
const errorMonitor = Symbol('events.errorMonitor');

/** @type {(emitter: any, result: any, type: unknown, args: unknown[]) => void} */
function watchRejection(emitter, result, type, args) {
  if (!emitter[CAPTURE]) return;
  try {
    const then = result?.then;
    if (typeof then !== 'function') return;
    then.call(result, undefined, (/** @type {unknown} */ error) => require('./core/ticks').nextTick(reportRejection, emitter, error, type, args));
  } catch (error) {
    emitter.emit('error', error);
  }
}

/** @type {(emitter: any, error: unknown, type: unknown, args: unknown[]) => void} */
function reportRejection(emitter, error, type, args) {
  if (typeof emitter[REJECTION] === 'function') {
    emitter[REJECTION](error, type, ...args);
    return;
  }
  // An error listener that rejects must not be called again.
  const captured = emitter[CAPTURE];
  emitter[CAPTURE] = false;
  try {
    emitter.emit('error', error);
  } finally {
    emitter[CAPTURE] = captured;
  }
}

/** @param {unknown} context what was emitted as an error that nobody listens for */
function unhandled(context) {
  if (context instanceof Error) return context;
  let shown;
  try {
    shown = inspect(context);
  } catch {
    shown = context;
  }
  return Object.assign(nodeError(Error, 'ERR_UNHANDLED_ERROR', `Unhandled error. (${shown})`), { context });
}

/** @type {(this: any, type: string | symbol, ...args: unknown[]) => boolean} */
prototype.emit = function emit(type, ...args) {
  const events = this._events;
  if (type === 'error') {
    if (events?.[errorMonitor] !== undefined) this.emit(errorMonitor, ...args);
    if (events?.error === undefined) throw unhandled(args[0]);
  }
  const listeners = events?.[type];
  if (listeners === undefined) return false;
  if (typeof listeners === 'function') {
    const result = listeners.apply(this, args);
    if (result !== undefined) watchRejection(this, result, type, args);
    return true;
  }
  for (const listener of listeners.slice()) {
    const result = listener.apply(this, args);
    if (result !== undefined) watchRejection(this, result, type, args);
  }
  return true;
};

/** @type {(emitter: any, type: string | symbol, count: number, max: number) => void} */
function warnOfLeak(emitter, type, count, max) {
  const warning = new Error(`Possible EventEmitter memory leak detected. ${count} ${String(type)} listeners added to `
    + `${inspect(emitter, { depth: -1 })}. MaxListeners is ${max}. Use emitter.setMaxListeners() to increase limit`);
  require('./process/object').emitWarning(Object.assign(warning, { name: 'MaxListenersExceededWarning', emitter, type, count }));
}

/** @type {(emitter: any, type: string | symbol, listener: any, first: boolean) => any} */
function add(emitter, type, listener, first) {
  validateFunction(listener, 'listener');
  if (emitter._events === undefined) init.call(emitter);
  if (emitter._events.newListener !== undefined) emitter.emit('newListener', type, listener.listener ?? listener);
  const events = emitter._events;
  if (events[type] === undefined) {
    events[type] = listener;
    emitter._eventsCount++;
    return emitter;
  }
  if (typeof events[type] === 'function') events[type] = [events[type]];
  const list = events[type];
  const count = first ? list.unshift(listener) : list.push(listener);
  const max = prototype.getMaxListeners.call(emitter);
  if (max > 0 && count > max && !list.warned) {
    list.warned = true;
    warnOfLeak(emitter, type, count, max);
  }
  return emitter;
}

/** @type {(this: any, type: string | symbol, listener: Function) => any} */
prototype.addListener = function addListener(type, listener) {
  return add(this, type, listener, false);
};

/** @type {(this: any, type: string | symbol, listener: Function) => any} */
prototype.prependListener = function prependListener(type, listener) {
  return add(this, type, listener, true);
};

for (const name of ['once', 'prependOnceListener', 'removeListener']) {
  const base = prototype[name];
  /** @type {(this: any, type: string | symbol, listener: Function) => any} */
  prototype[name] = function (type, listener) {
    validateFunction(listener, 'listener');
    return base.call(this, type, listener);
  };
  Object.defineProperty(prototype[name], 'name', { value: name });
}

const removeAll = prototype.removeAllListeners;
/** @type {(this: any, ...types: (string | symbol)[]) => any} */
prototype.removeAllListeners = function removeAllListeners(...types) {
  // The package does not tell of the listeners for symbols.
  if (types.length === 0 && this._events?.removeListener) {
    for (const type of Object.getOwnPropertySymbols(this._events)) removeAll.call(this, type);
  }
  return removeAll.apply(this, types);
};
prototype.on = prototype.addListener;
prototype.off = prototype.removeListener;

/** @type {(this: any, type: string | symbol, only?: Function) => number} */
prototype.listenerCount = function listenerCount(type, only) {
  const listeners = this._events?.[type];
  if (listeners === undefined) return 0;
  if (only) return this.listeners(type).filter((/** @type {Function} */ listener) => listener === only).length;
  return typeof listeners === 'function' ? 1 : listeners.length;
};

/** @param {any} count */
function validateCount(count, name = 'setMaxListeners') {
  if (typeof count !== 'number') throw invalidType(name, 'of type number', count);
  if (!(count >= 0)) throw outOfRange(name, '>= 0', count);
}

/** @type {(this: any, count: number) => any} */
prototype.setMaxListeners = function setMaxListeners(count) {
  validateCount(count);
  this._maxListeners = count;
  return this;
};

/** @type {(this: any, options?: {captureRejections?: boolean}) => void} */
function initialize(options) {
  init.call(this);
  if (options?.captureRejections) validateBoolean(options.captureRejections, 'options.captureRejections');
  this[CAPTURE] = Boolean(options?.captureRejections) || prototype[CAPTURE];
}

/** @type {any} The package's constructor passes on no options. */
const Emitter = /** @type {(this: any, options?: object) => void} */ (function EventEmitter(options) {
  Emitter.init.call(this, options);
});
Emitter.prototype = prototype;
Object.defineProperties(prototype, { constructor: { value: Emitter }, [CAPTURE]: { value: false, writable: true } });

/** @type {WeakMap<object, number>} */
const targetLimits = new WeakMap();

/** @type {(value: any, name: string) => void} */
function validateTarget(value, name) {
  if (typeof value?.addEventListener !== 'function') throw invalidType(name, 'an instance of EventEmitter or EventTarget', value);
}

/** @type {(count?: number, ...targets: any[]) => void} */
function setMaxListeners(count = Emitter.defaultMaxListeners, ...targets) {
  validateCount(count);
  if (targets.length === 0) Emitter.defaultMaxListeners = count;
  for (const target of targets) {
    if (typeof target?.setMaxListeners === 'function') {
      target.setMaxListeners(count);
    } else {
      validateTarget(target, 'eventTargets');
      targetLimits.set(target, count);
    }
  }
}

/** @param {any} emitter */
function getMaxListeners(emitter) {
  if (typeof emitter?.getMaxListeners === 'function') return emitter.getMaxListeners();
  validateTarget(emitter, 'emitter');
  return targetLimits.get(emitter) ?? Emitter.defaultMaxListeners;
}

/** @type {(emitter: any, type: string) => unknown[]} */
function getEventListeners(emitter, type) {
  if (typeof emitter?.listeners === 'function') return emitter.listeners(type);
  validateTarget(emitter, 'emitter');
  return require('./web/events').getEventListeners(emitter, type);
}

/** @type {(owner: any, key: PropertyKey, validate: (value: unknown) => void) => PropertyDescriptor} */
const alias = (owner, key, validate) => ({
  enumerable: true,
  get: () => owner[key],
  set: (value) => {
    validate(value);
    owner[key] = value;
  },
});

Object.defineProperties(Emitter, {
  captureRejections: alias(prototype, CAPTURE, (value) => validateBoolean(value, 'EventEmitter.captureRejections')),
  defaultMaxListeners: alias(EventEmitter, 'defaultMaxListeners', (value) => validateCount(value, 'defaultMaxListeners')),
});

module.exports = Object.assign(Emitter, {
  EventEmitterAsyncResource: require('./events/resource').extend(Emitter),
  addAbortListener, errorMonitor, getEventListeners, getMaxListeners, on, once, setMaxListeners,
  EventEmitter: Emitter,
  captureRejectionSymbol: REJECTION,
  init: initialize,
  listenerCount: EventEmitter.listenerCount,
  usingDomains: false,
});
