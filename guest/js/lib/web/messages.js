// MessageChannel and BroadcastChannel. There is one thread, so a port with nothing to deliver never keeps the run alive.
'use strict';

const { invalidType, nodeError } = require('../core/errors');
const { queueCompletion } = require('../core/loop');
const { runTask } = require('../core/ticks');
const { MOVE, cloneWithTransfer } = require('./clone');
const { Event, EventTarget, getEventListeners } = require('./events');
const { DOMException } = require('./exception');
const { defineInterface, requireArguments } = require('./interface');

const INTERNAL = Symbol('internal');
/** Node delivers at least this many messages before it lets timers run. */
const BATCH = 1000;

class MessageEvent extends Event {
  #fields;

  /**
   * @param {string} type
   * @param {any} [options]
   */
  constructor(type, { data = null, origin = '', lastEventId = '', source = null, ports = [], ...rest } = {}) {
    super(type, rest);
    this.#fields = { data, origin: `${origin}`, lastEventId: `${lastEventId}`, source, ports: [...ports] };
  }

  get data() { return this.#fields.data; }
  get origin() { return this.#fields.origin; }
  get lastEventId() { return this.#fields.lastEventId; }
  get source() { return this.#fields.source; }
  get ports() { return this.#fields.ports; }
}

/** The messages on their way to one receiver. */
class Inbox {
  /** @type {Set<{data: unknown, ports: unknown[]}>} */
  messages = new Set();
  /** @type {Inbox | undefined} */
  peer;
  started = false;
  closed = false;
  referenced = false;
  #scheduled = false;

  /** @param {EventTarget} owner */
  constructor(owner) {
    this.owner = owner;
  }

  take() {
    const [message] = this.messages;
    this.messages.delete(message);
    return message;
  }

  /** @param {{data: unknown, ports: unknown[]}} [message] */
  wake(message) {
    if (message) this.messages.add(message);
    if (this.#scheduled || !this.started) return;
    this.#scheduled = true;
    queueCompletion(() => {
      for (let left = Math.max(BATCH, this.messages.size); left > 0 && this.messages.size > 0; left--) {
        runTask(() => this.owner.dispatchEvent(new MessageEvent('message', this.take())));
      }
      this.#scheduled = false;
      if (this.messages.size > 0) this.wake();
    });
  }
}

/** @type {WeakMap<object, Inbox>} */
const inboxes = new WeakMap();
/** @type {(owner: object) => Inbox} */
const inboxOf = (owner) => /** @type {Inbox} */ (inboxes.get(owner));

/** What ports and broadcast channels share. */
class Receiver extends EventTarget {
  /** @type {Record<string, any>} */
  #handlers = {};

  constructor() {
    super();
    inboxes.set(this, new Inbox(this));
  }

  /** @type {(type: string, handler: unknown) => void} */
  #handle(type, handler) {
    if (!(type in this.#handlers)) this.addEventListener(type, (/** @type {Event} */ event) => this.#handlers[type]?.call(this, event));
    this.#handlers[type] = typeof handler === 'function' ? handler : null;
  }

  get onmessage() { return this.#handlers.message ?? null; }
  set onmessage(handler) { this.#handle('message', handler); }
  get onmessageerror() { return this.#handlers.messageerror ?? null; }
  set onmessageerror(handler) { this.#handle('messageerror', handler); }

  /** @type {(type: string, callback: any, options?: any) => void} */
  addEventListener(type, callback, options) {
    super.addEventListener(type, callback, options);
    if (type === 'message') Object.assign(inboxOf(this), { started: true, referenced: true }).wake();
  }

  ref() { inboxOf(this).referenced = true; }
  unref() { inboxOf(this).referenced = false; }
}

class MessagePort extends Receiver {
  /** The listeners of `on`, which get the data and not the event. @type {WeakMap<Function, Function>} */
  #unwrapping = new WeakMap();

  /** @param {symbol} [key] */
  constructor(key = undefined) {
    if (key !== INTERNAL) throw nodeError(TypeError, 'ERR_CONSTRUCT_CALL_INVALID', 'Constructor cannot be called');
    super();
  }

  /** @type {(value: unknown, transfer?: any) => void} */
  postMessage(value, transfer = undefined) {
    requireArguments(arguments.length, 'value');
    const list = [...(transfer?.[Symbol.iterator] ? transfer : transfer?.transfer ?? [])];
    if (list.includes(this)) throw new DOMException('Transfer list contains source port', 'DataCloneError');
    const { copy, moved } = cloneWithTransfer(value, list);
    if (!inboxOf(this).closed) inboxOf(this).peer?.wake({ data: copy, ports: moved });
  }

  start() { Object.assign(inboxOf(this), { started: true }).wake(); }
  hasRef() { return inboxOf(this).referenced; }

  /** @param {Function} [callback] */
  close(callback) {
    if (typeof callback === 'function') this.once('close', callback);
    const own = inboxOf(this);
    for (const inbox of [own, own.peer]) {
      if (!inbox || inbox.closed) continue;
      Object.assign(inbox, { closed: true, referenced: false });
      queueCompletion(() => inbox.owner.dispatchEvent(new Event('close')));
    }
  }

  /** A transfer gives this port's end to a new object. */
  [MOVE]() {
    const heir = new MessagePort(INTERNAL);
    inboxes.set(heir, Object.assign(inboxOf(this), { owner: heir, started: false }));
    inboxes.set(this, new Inbox(this));
    this.close();
    return heir;
  }

  /** @type {(type: string, listener: Function, once?: boolean) => this} */
  on(type, listener, once = false) {
    const unwrap = this.#unwrapping.get(listener) ?? ((/** @type {any} */ event) => listener.call(this, 'data' in event ? event.data : event));
    this.#unwrapping.set(listener, unwrap);
    this.addEventListener(type, unwrap, { once });
    return this;
  }

  /** @type {(type: string, listener: Function) => this} */
  once(type, listener) { return this.on(type, listener, true); }

  /** @type {(type: string, listener: Function) => this} */
  off(type, listener) {
    this.removeEventListener(type, this.#unwrapping.get(listener));
    return this;
  }

  /** @type {(type: string, data?: unknown) => boolean} */
  emit(type, data) {
    const heard = this.listenerCount(type) > 0;
    this.dispatchEvent(new MessageEvent(type, { data }));
    return heard;
  }

  /** @param {string} type */
  listenerCount(type) { return getEventListeners(this, type).length; }

  /** @param {string} [type] */
  removeAllListeners(type) {
    for (const name of type ? [type] : ['message', 'messageerror', 'close']) {
      for (const listener of getEventListeners(this, name)) this.removeEventListener(name, listener);
    }
    return this;
  }
}
Object.assign(MessagePort.prototype, { addListener: MessagePort.prototype.on, removeListener: MessagePort.prototype.off });

class MessageChannel {
  port1 = new MessagePort(INTERNAL);
  port2 = new MessagePort(INTERNAL);

  constructor() {
    inboxOf(this.port1).peer = inboxOf(this.port2);
    inboxOf(this.port2).peer = inboxOf(this.port1);
  }
}

/** @type {Map<string, Set<BroadcastChannel>>} */
const audiences = new Map();

class BroadcastChannel extends Receiver {
  #name;
  #audience;

  /** @param {string} name */
  constructor(name) {
    requireArguments(arguments.length, 'name');
    super();
    this.#name = `${name}`;
    this.#audience = (audiences.get(this.#name) ?? new Set()).add(this);
    audiences.set(this.#name, this.#audience);
  }

  get name() { return this.#name; }

  /** @param {unknown} message */
  postMessage(message) {
    requireArguments(arguments.length, 'message');
    if (!this.#audience.has(this)) throw new DOMException('BroadcastChannel is closed.', 'InvalidStateError');
    const { copy } = cloneWithTransfer(message, []);
    for (const other of this.#audience) if (other !== this) inboxOf(other).wake({ data: cloneWithTransfer(copy, []).copy, ports: [] });
  }

  close() {
    this.#audience.delete(this);
    inboxOf(this).messages.clear();
  }
}

/** @param {object} port */
function receiveMessageOnPort(port) {
  if (!inboxes.has(port)) throw invalidType('port', 'a MessagePort instance', port);
  const message = inboxOf(port).take();
  return message && { message: message.data };
}

defineInterface(MessageEvent);
defineInterface(BroadcastChannel, ['name']);

module.exports = { BroadcastChannel, MessageChannel, MessageEvent, MessagePort, receiveMessageOnPort };
