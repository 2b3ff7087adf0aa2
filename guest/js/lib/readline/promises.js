// The `readline/promises` module.
'use strict';

const { nextTick } = require('../core/ticks');
const { AbortError, throwIfAborted } = require('../events/abort');
const sequences = require('./cursor');
const base = require('./interface');

class Interface extends base.Interface {
  /** @type {(query: string, options?: {signal?: any}) => Promise<string>} */
  question(query, { signal } = {}) {
    return new Promise((resolve, reject) => {
      throwIfAborted(signal);
      const cancel = () => {
        this._cancelQuestion();
        reject(new AbortError(signal.reason));
      };
      signal?.addEventListener('abort', cancel, { once: true });
      this._ask(query, (line) => {
        signal?.removeEventListener('abort', cancel);
        resolve(line);
      });
    });
  }
}

class Readline {
  #stream;
  #autoCommit;
  #pending = '';

  /**
   * @param {any} stream
   * @param {{autoCommit?: boolean}} [options]
   */
  constructor(stream, options) {
    this.#stream = stream;
    this.#autoCommit = options?.autoCommit;
  }

  static {
    for (const [name, sequence] of Object.entries(sequences)) {
      /** @type {(this: Readline, ...args: number[]) => Readline} */
      const method = function (...args) {
        const text = sequence(...args);
        if (this.#autoCommit) nextTick(() => this.#stream.write(text));
        else this.#pending += text;
        return this;
      };
      Reflect.set(this.prototype, name, method);
    }
  }

  commit() {
    const text = this.#pending;
    this.rollback();
    return new Promise((resolve) => this.#stream.write(text, resolve));
  }

  rollback() {
    this.#pending = '';
    return this;
  }
}

module.exports = { Interface, Readline, createInterface: (/** @type {unknown[]} */ ...args) => new Interface(...args) };
