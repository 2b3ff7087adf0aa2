// The `diagnostics_channel` builtin.
'use strict';

const { invalidType, validateFunction } = require('../core/errors');
const { nextTick } = require('../core/ticks');

const TRACE_EVENTS = /** @type {const} */ (['start', 'end', 'asyncStart', 'asyncEnd', 'error']);

/** @type {Map<string | symbol, Channel>} */
const channels = new Map();

/** A subscriber's failure is an uncaught exception, and not the publisher's. @param {unknown} error */
function throwLater(error) {
  nextTick(() => {
    throw error;
  });
}

class Channel {
  /** Replaced, never changed, so publishing needs no copy. @type {Function[]} */
  #subscribers = [];
  /** @type {Map<any, Function | undefined>} */
  #stores = new Map();

  /** @param {string | symbol} name */
  constructor(name) {
    this.name = name;
    channels.set(name, this);
  }

  get hasSubscribers() {
    return this.#subscribers.length > 0 || this.#stores.size > 0;
  }

  /** @param {Function} subscription */
  subscribe(subscription) {
    validateFunction(subscription, 'subscription');
    this.#subscribers = [...this.#subscribers, subscription];
  }

  /** @param {Function} subscription */
  unsubscribe(subscription) {
    const index = this.#subscribers.indexOf(subscription);
    if (index >= 0) this.#subscribers = this.#subscribers.toSpliced(index, 1);
    return index >= 0;
  }

  /** @type {(store: unknown, transform?: Function) => void} */
  bindStore(store, transform) {
    this.#stores.set(store, transform);
  }

  /** @param {unknown} store */
  unbindStore(store) {
    return this.#stores.delete(store);
  }

  /** @param {unknown} data */
  publish(data) {
    for (const subscriber of this.#subscribers) {
      try {
        subscriber(data, this.name);
      } catch (error) {
        throwLater(error);
      }
    }
  }

  /** @type {(data: unknown, fn: Function, self?: unknown, ...args: unknown[]) => any} */
  runStores(data, fn, self, ...args) {
    let run = () => {
      this.publish(data);
      return Reflect.apply(fn, self, args);
    };
    for (const [store, transform] of this.#stores) {
      const inner = run;
      run = () => {
        let value;
        try {
          value = transform ? transform(data) : data;
        } catch (error) {
          throwLater(error);
          return inner();
        }
        return store.run(value, inner);
      };
    }
    return run();
  }
}

/** @param {string | symbol} name */
function channel(name) {
  if (typeof name !== 'string' && typeof name !== 'symbol') throw invalidType('channel', 'one of type string or symbol', name);
  return channels.get(name) ?? new Channel(name);
}

/** @type {(tracing: any, context: any, error: unknown) => unknown} */
function publishError(tracing, context, error) {
  context.error = error;
  tracing.error.publish(context);
  return error;
}

/** Runs the synchronous part of a traced call. @type {(tracing: any, context: object, work: () => unknown) => any} */
function trace(tracing, context, work) {
  return tracing.start.runStores(context, () => {
    try {
      return work();
    } catch (error) {
      throw publishError(tracing, context, error);
    } finally {
      tracing.end.publish(context);
    }
  });
}

class TracingChannel {
  /** @param {any} source a name, or the five channels */
  constructor(source) {
    if (typeof source !== 'string' && Object(source) !== source) {
      throw invalidType('nameOrChannels', 'of type string or an instance of TracingChannel or Object', source);
    }
    for (const event of TRACE_EVENTS) {
      const value = typeof source === 'string' ? channel(`tracing:${source}:${event}`) : source[event];
      if (!(value instanceof Channel)) throw invalidType(`nameOrChannels.${event}`, 'an instance of Channel', value);
      Object.defineProperty(this, event, { value });
    }
  }

  /** @type {(event: typeof TRACE_EVENTS[number]) => Channel} */
  #channel(event) {
    return /** @type {any} */ (this)[event];
  }

  get hasSubscribers() {
    return TRACE_EVENTS.some((event) => this.#channel(event).hasSubscribers);
  }

  /** @param {Record<string, Function>} handlers */
  subscribe(handlers) {
    for (const event of TRACE_EVENTS) if (handlers[event]) this.#channel(event).subscribe(handlers[event]);
  }

  /** @param {Record<string, Function>} handlers */
  unsubscribe(handlers) {
    return TRACE_EVENTS.map((event) => !handlers[event] || this.#channel(event).unsubscribe(handlers[event])).every(Boolean);
  }

  /** @type {(fn: Function, context?: any, self?: unknown, ...args: unknown[]) => unknown} */
  traceSync(fn, context = {}, self = undefined, ...args) {
    if (!this.hasSubscribers) return Reflect.apply(fn, self, args);
    return trace(this, context, () => (context.result = Reflect.apply(fn, self, args)));
  }

  /** @type {(fn: Function, context?: any, self?: unknown, ...args: unknown[]) => unknown} */
  tracePromise(fn, context = {}, self = undefined, ...args) {
    if (!this.hasSubscribers) return Reflect.apply(fn, self, args);
    const settled = () => {
      this.#channel('asyncStart').publish(context);
      this.#channel('asyncEnd').publish(context);
    };
    return trace(this, context, () => Promise.resolve(Reflect.apply(fn, self, args)).then((result) => {
      context.result = result;
      settled();
      return result;
    }, (error) => {
      publishError(this, context, error);
      settled();
      return Promise.reject(error);
    }));
  }

  /** @type {(fn: Function, position?: number, context?: any, self?: unknown, ...args: any[]) => unknown} */
  traceCallback(fn, position = -1, context = {}, self = undefined, ...args) {
    if (!this.hasSubscribers) return Reflect.apply(fn, self, args);
    const callback = args.at(position);
    validateFunction(callback, 'callback');
    const tracing = this;
    args.splice(position, 1, /** @type {(this: unknown, ...results: unknown[]) => unknown} */ (function (...results) {
      if (results[0]) publishError(tracing, context, results[0]);
      else context.result = results[1];
      return tracing.#channel('asyncStart').runStores(context, () => {
        try {
          return Reflect.apply(callback, this, results);
        } finally {
          tracing.#channel('asyncEnd').publish(context);
        }
      });
    }));
    return trace(this, context, () => Reflect.apply(fn, self, args));
  }
}

module.exports = {
  Channel,
  channel,
  hasSubscribers: (/** @type {string} */ name) => channels.get(name)?.hasSubscribers ?? false,
  subscribe: (/** @type {string} */ name, /** @type {Function} */ subscription) => channel(name).subscribe(subscription),
  tracingChannel: (/** @type {unknown} */ source) => new TracingChannel(source),
  unsubscribe: (/** @type {string} */ name, /** @type {Function} */ subscription) => channel(name).unsubscribe(subscription),
};
