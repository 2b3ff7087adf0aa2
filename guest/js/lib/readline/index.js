// The `readline` module.
'use strict';

const { nextTick } = require('../core/ticks');
const base = require('./interface');
const promises = require('./promises');

class Interface extends base.Interface {
  /** @type {(query: string, options: any, callback?: any) => void} */
  question(query, options, callback) {
    const answer = typeof options === 'function' ? options : callback;
    const signal = options?.signal;
    if (signal?.aborted || typeof answer !== 'function') return;
    const cancel = () => this._cancelQuestion();
    signal?.addEventListener('abort', cancel, { once: true });
    this._ask(query, (line) => {
      signal?.removeEventListener('abort', cancel);
      answer(line);
    });
  }
}
Reflect.set(Interface.prototype.question, Symbol.for('nodejs.util.promisify.custom'), promises.Interface.prototype.question);

/** @type {Record<string, any>} */
const readline = { Interface, createInterface: (/** @type {unknown[]} */ ...args) => new Interface(...args), promises };

for (const [name, sequence] of Object.entries(require('./cursor'))) {
  readline[name] = (/** @type {any} */ stream, /** @type {any[]} */ ...args) => {
    const callback = typeof args.at(-1) === 'function' ? args.pop() : undefined;
    const text = sequence(...args);
    if (stream && text) return stream.write(text, callback);
    if (callback) nextTick(callback, null);
    return true;
  };
}

module.exports = readline;
