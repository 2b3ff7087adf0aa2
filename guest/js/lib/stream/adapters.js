// Conversions between Node's streams and web streams.
'use strict';

const { invalidType } = require('../core/errors');
const { nextTick } = require('../core/ticks');
const { AbortError } = require('../events/abort');
const { Duplex, Readable, Writable, finished } = /** @type {any} */ (require('./index'));
const { ReadableStream, WritableStream } = /** @type {any} */ (require('./web'));

/** @typedef {(error?: unknown) => void} Done */

/** Calls back outside the promise's job, so that what the callback throws is uncaught. @type {(promise: Promise<unknown>, done: Done) => void} */
function settle(promise, done) {
  promise.then(() => nextTick(done), (error) => nextTick(done, error));
}

/** @param {any} error */
const asAbort = (error) => (error?.code === 'ERR_STREAM_PREMATURE_CLOSE' ? new AbortError(error) : error);

/** @param {any} stream */
function reading(stream) {
  if (!(stream instanceof ReadableStream)) throw invalidType('readableStream', 'an instance of ReadableStream', stream);
  const reader = stream.getReader();
  return {
    /** @this {any} */
    read() {
      reader.read().then(
        (/** @type {IteratorResult<unknown>} */ { done, value }) => this.push(done ? null : value),
        (/** @type {unknown} */ error) => this.destroy(error));
    },
    stop: (/** @type {unknown} */ error) => reader.cancel(error),
  };
}

/** @param {any} stream */
function writing(stream) {
  if (!(stream instanceof WritableStream)) throw invalidType('writableStream', 'an instance of WritableStream', stream);
  const writer = stream.getWriter();
  return {
    /** @type {(chunk: unknown, encoding: string, done: Done) => void} */
    write: (chunk, encoding, done) => settle(writer.ready.then(() => writer.write(chunk)), done),
    final: (/** @type {Done} */ done) => settle(writer.close(), done),
    stop: (/** @type {unknown} */ error) => (error ? writer.abort(error) : writer.close()),
  };
}

/** @type {(Type: any, options: object | undefined, ...sides: {stop: (error: unknown) => Promise<void>}[]) => any} */
function wrap(Type, options, ...sides) {
  /** @type {(error: unknown, done: Done) => void} */
  const destroy = (error, done) => settle(Promise.allSettled(sides.map((side) => side.stop(error))), () => done(error));
  return new Type(Object.assign({}, options, ...sides, { destroy }));
}

/** @type {(stream: any, options?: {strategy?: object}) => any} */
function readableToWeb(stream, options) {
  if (typeof stream?._readableState !== 'object') throw invalidType('streamReadable', 'an stream.Readable', stream);
  const objects = stream.readableObjectMode;
  let cancelled = false;
  return new ReadableStream({
    /** @param {any} controller */
    start(controller) {
      stream.pause().on('data', (/** @type {unknown} */ chunk) => {
        if (cancelled) return;
        controller.enqueue(!objects && chunk instanceof Uint8Array ? new Uint8Array(chunk) : chunk);
        if (controller.desiredSize <= 0) stream.pause();
      });
      finished(stream, { writable: false }, (/** @type {unknown} */ error) => {
        if (error) controller.error(asAbort(error));
        else if (!cancelled) controller.close();
      });
    },
    pull() {
      stream.resume();
    },
    /** @param {unknown} reason */
    cancel(reason) {
      cancelled = true;
      stream.destroy(reason);
    },
  }, options?.strategy ?? {
    highWaterMark: stream.readableHighWaterMark,
    size: (/** @type {any} */ chunk) => (objects ? 1 : chunk.length),
  });
}

/** @param {any} stream */
function writableToWeb(stream) {
  if (typeof stream?.write !== 'function') throw invalidType('streamWritable', 'an stream.Writable', stream);
  /** @type {(start: (done: Done) => void) => Promise<void>} */
  const promised = (start) => new Promise((resolve, reject) => start((error) => (error ? reject(error) : resolve())));
  return new WritableStream({
    /** @param {any} controller */
    start(controller) {
      stream.on('error', (/** @type {unknown} */ error) => controller.error(error));
    },
    write: (/** @type {unknown} */ chunk) => promised((done) => {
      if (stream.write(chunk, done)) done();
    }),
    close: () => promised((done) => stream.end(done)),
    /** @param {unknown} reason */
    abort(reason) {
      stream.destroy(reason);
    },
  }, { highWaterMark: stream.writableHighWaterMark });
}

/** @type {Record<string, (...args: any[]) => any>} */
const fromWeb = {
  Duplex: (pair, options) => wrap(Duplex, { allowHalfOpen: false, ...options }, reading(pair.readable), writing(pair.writable)),
  Readable: (stream, options) => wrap(Readable, options, reading(stream)),
  Writable: (stream, options) => wrap(Writable, options, writing(stream)),
};

/** @type {Record<string, (...args: any[]) => any>} */
const toWeb = {
  Duplex: (stream) => ({ readable: readableToWeb(stream), writable: writableToWeb(stream) }),
  Readable: readableToWeb,
  Writable: writableToWeb,
};

module.exports = { fromWeb, toWeb };
