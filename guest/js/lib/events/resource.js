// EventEmitterAsyncResource: an emitter whose listeners run in the asynchronous context in which it was made.
'use strict';

const { invalidThis, validateString } = require('../core/errors');

/** @param {any} EventEmitter */
function extend(EventEmitter) {
  return class EventEmitterAsyncResource extends EventEmitter {
    /** @type {any} */
    #resource;

    /** @param {any} [options] or the name */
    constructor(options = undefined) {
      const settings = typeof options === 'string' ? { name: options } : options;
      if (new.target === EventEmitterAsyncResource) validateString(settings?.name, 'options.name');
      super(settings);
      const { AsyncResource } = require('node:async_hooks');
      this.#resource = Object.assign(new AsyncResource(settings?.name || new.target.name, settings), { eventEmitter: this });
    }

    /** @param {any} emitter */
    static #resourceOf(emitter) {
      if (!(#resource in Object(emitter))) throw invalidThis('EventEmitterAsyncResource');
      return emitter.#resource;
    }

    get asyncResource() { return EventEmitterAsyncResource.#resourceOf(this); }
    get asyncId() { return EventEmitterAsyncResource.#resourceOf(this).asyncId(); }
    get triggerAsyncId() { return EventEmitterAsyncResource.#resourceOf(this).triggerAsyncId(); }

    /** @param {unknown[]} args */
    emit(...args) {
      return EventEmitterAsyncResource.#resourceOf(this).runInAsyncScope(super.emit, this, ...args);
    }

    emitDestroy() {
      EventEmitterAsyncResource.#resourceOf(this).emitDestroy();
    }
  };
}

module.exports = { extend };
