// The `stream` module: the npm package, with what it leaves to Node.
'use strict';

const { AbortError } = require('../events/abort');
const { globals } = require('../registry/web');
const { StringDecoder } = require('./decoder');

// The package takes these from the global object as it loads, which may be before they are installed.
for (const name of ['AbortController', 'AbortSignal', 'Blob']) {
  if (name in globals) Object.defineProperty(globalThis, name, { value: globals[name](), writable: true, configurable: true });
}

const Stream = require('ijfw:packages')['readable-stream']().Stream;
const { Duplex, Readable, Writable } = Stream;

const { setEncoding } = Readable.prototype;
/** @type {(this: any, encoding?: string) => any} */
Readable.prototype.setEncoding = function (encoding) {
  const decoder = new StringDecoder(encoding);
  setEncoding.call(this, encoding);
  if (decoder.encoding === 'base64url') this._readableState.decoder = decoder;
  return this;
};

/** @returns {[any, any]} two streams, each of which reads what the other is written */
function duplexPair(options = {}) {
  /** @type {(Function | undefined)[]} */
  const unread = [];
  /** @type {any} */
  const sides = [0, 1].map((side) => new Duplex({
    ...options,
    read() {
      const done = unread[side];
      unread[side] = undefined;
      done?.();
    },
    /** @type {(chunk: any, encoding: string, done: Function) => void} */
    write(chunk, encoding, done) {
      if (chunk.length === 0) {
        done();
        return;
      }
      unread[1 - side] = done;
      sides[1 - side].push(chunk);
    },
    /** @param {Function} done */
    final(done) {
      sides[1 - side].on('end', done).push(null);
    },
  }));
  return sides;
}

for (const [name, Type] of Object.entries({ Duplex, Readable, Writable })) {
  Type.fromWeb = (/** @type {unknown[]} */ ...args) => require('./adapters').fromWeb[name](...args);
  Type.toWeb = (/** @type {unknown[]} */ ...args) => require('./adapters').toWeb[name](...args);
}

// Node's streams have a place for each of their own events from the start, so those are listed first.
for (const [Type, own] of [[Readable, 'data end readable'], [Writable, 'prefinish finish drain'], [Duplex, 'prefinish finish drain data end readable']]) {
  Type.prototype.eventNames = function eventNames() {
    const names = Stream.prototype.eventNames.call(this);
    return [...new Set([...`close error ${own}`.split(' ').filter((name) => names.includes(name)), ...names])];
  };
}

Duplex.prototype.destroy = Writable.prototype.destroy;

const ASYNC_DISPOSE = Reflect.get(Symbol, 'asyncDispose');
/** @type {(this: any) => Promise<unknown>} */
Writable.prototype[ASYNC_DISPOSE] = function () {
  const reason = this.destroyed || this.writableFinished ? undefined : new AbortError(undefined);
  this.destroy(reason);
  return Stream.promises.finished(this).then(() => null, (/** @type {unknown} */ error) => (error === reason ? null : Promise.reject(error)));
};

Stream.duplexPair = duplexPair;
Stream._isArrayBufferView = ArrayBuffer.isView;
module.exports = Stream;
