// Node's streams over the ends of core/pipes.js.
'use strict';

const { Buffer } = require('../buffer/index');
const { Readable, Writable } = /** @type {any} */ (require('./index'));

/** @typedef {InstanceType<typeof import('../core/pipes').End>} End */

/** @type {(stream: any, end: End) => any} */
function own(stream, end) {
  /** @param {boolean} referenced */
  const set = (referenced) => () => {
    end.referenced = referenced;
    return stream;
  };
  return Object.assign(stream, { _handle: end, ref: set(true), unref: set(false) });
}

/** @type {(end: End) => (error: Error | null, done: (error: Error | null) => void) => void} */
const closing = (end) => (error, done) => {
  end.close();
  done(error);
};

/** @param {End} end which the stream closes */
function readableOf(end) {
  function pull() {
    let bytes;
    try {
      bytes = end.read();
    } catch (error) {
      stream.destroy(error);
      return;
    }
    if (bytes === undefined) end.whenReady(pull);
    else stream.push(bytes && Buffer.from(bytes.buffer));
  }
  // Through the event loop each time, or a source that is never dry would keep timers from firing.
  const stream = new Readable({ read: () => end.whenReady(pull), destroy: closing(end) });
  return own(stream, end);
}

/** @param {End} end which the stream closes */
function writableOf(end) {
  /** @type {(bytes: Uint8Array, encoding: unknown, done: (error?: unknown) => void) => void} */
  function write(bytes, encoding, done) {
    let count;
    try {
      count = end.write(bytes);
    } catch (error) {
      done(error);
      return;
    }
    if (count === bytes.length) done();
    else end.whenReady(() => write(bytes.subarray(count), encoding, done));
  }
  /** @param {() => void} done */
  function final(done) {
    end.close();
    done();
  }
  return own(new Writable({ write, final, destroy: closing(end) }), end);
}

module.exports = { readableOf, writableOf };
