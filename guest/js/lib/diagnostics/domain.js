// The `domain` builtin. The stack of entered domains travels in the async context.
'use strict';

const { AsyncLocalStorage } = require('../core/async-hooks');
const { nodeError } = require('../core/errors');
const EventEmitter = /** @type {any} */ (require('../events'));
const { ending } = require('../process/exit');
const process = require('../process/object');

const entered = new AsyncLocalStorage();

/** @returns {Domain[]} */
const stack = () => entered.getStore() ?? [];
const active = () => stack().at(-1);

/** @type {(owner: any, domain: Domain | null) => void} */
function setDomain(owner, domain) {
  if (Object(owner) === owner) Object.defineProperty(owner, 'domain', { value: domain, writable: true, configurable: true, enumerable: false });
}

class Domain extends EventEmitter {
  /** @type {any[]} */
  members = [];

  enter() {
    entered.enterWith([...stack(), this]);
  }

  exit() {
    const index = stack().lastIndexOf(this);
    if (index >= 0) entered.enterWith(stack().slice(0, index));
  }

  /** @param {any} emitter */
  add(emitter) {
    if (emitter.domain === this || emitter === this) return;
    emitter.domain?.remove(emitter);
    setDomain(emitter, this);
    this.members.push(emitter);
  }

  /** @param {any} emitter */
  remove(emitter) {
    emitter.domain = null;
    this.members = this.members.filter((member) => member !== emitter);
  }

  /** A throw leaves the domain entered, which is how the error finds it. @type {(fn: Function, self: unknown, args: unknown[]) => unknown} */
  #call(fn, self, args) {
    this.enter();
    const result = Reflect.apply(fn, self, args);
    this.exit();
    return result;
  }

  /** @type {(fn: Function, ...args: unknown[]) => unknown} */
  run(fn, ...args) {
    return this.#call(fn, this, args);
  }

  /** @param {Function} fn */
  bind(fn) {
    const domain = this;
    /** @type {(this: unknown, ...args: unknown[]) => unknown} */
    const bound = function (...args) {
      return domain.#call(fn, this, args);
    };
    setDomain(bound, this);
    return bound;
  }

  /** @param {Function} fn */
  intercept(fn) {
    const domain = this;
    return /** @type {(this: unknown, ...args: unknown[]) => unknown} */ (function (error, ...args) {
      if (!(error instanceof Error)) return domain.#call(fn, this, args);
      setDomain(Object.assign(error, { domainBound: fn, domainThrown: false }), domain);
      domain.emit('error', error);
      return undefined;
    });
  }
}

/** @type {(error: any) => boolean} whether a domain took it */
ending.domains = function handle(error) {
  const domain = stack().findLast((candidate) => candidate.listenerCount('error') > 0);
  if (!domain) return false;
  setDomain(error, domain);
  if (Object(error) === error) error.domainThrown = true;
  while (stack().includes(domain)) domain.exit();
  try {
    return domain.emit('error', error);
  } catch (second) {
    if (handle(second)) return true;
    throw second;
  }
};

const { init, prototype: { emit } } = EventEmitter;

EventEmitter.usingDomains = true;
EventEmitter.init = /** @type {(this: object, options?: object) => void} */ (function (options) {
  setDomain(this, this instanceof Domain ? null : active() ?? null);
  init.call(this, options);
});
EventEmitter.prototype.emit = /** @type {(this: any, ...args: any[]) => boolean} */ (function (...args) {
  const { domain } = this;
  if (!(domain instanceof Domain) || this === process) return emit.apply(this, args);
  if (args[0] !== 'error' || this.listenerCount('error') > 0) return Boolean(domain.run(() => emit.apply(this, args)));
  const error = args[1] || nodeError(Error, 'ERR_UNHANDLED_ERROR', 'Unhandled error.');
  setDomain(error, domain);
  if (Object(error) === error) Object.assign(error, { domainEmitter: this, domainThrown: false });
  entered.run(stack().filter((other) => other !== domain), () => domain.emit('error', error));
  return false;
});
Object.defineProperty(process, 'domain', { get: () => active() ?? null, set() {} });

const create = () => new Domain();

module.exports = { Domain, create, createDomain: create, get active() { return active() ?? null; } };
