// Pipes whose other end is on the host, and the event loop's wait for them.
// See "Streams from the host" in the guest interface.
'use strict';

const native = require('ijfw:native');
const { check } = require('./errno');
const { carry, runTask } = require('./ticks');

const EAGAIN = -6;
const EIO = -29;
const READ_SIZE = 64 * 1024;

/** Who waits for each end, by its name in pipe.wait. @type {Map<string, {end: End, callback: Function}>} */
const watches = new Map();

/** One end of a pipe. Nothing here blocks. */
class End {
  /** Whether a wait for it keeps the event loop alive. */
  referenced = true;

  /**
   * @param {number} fd
   * @param {boolean} writes
   */
  constructor(fd, writes) {
    this.fd = fd;
    this.name = `${writes ? 'w' : 'r'}${fd}`;
  }

  /** @returns {Uint8Array | null | undefined} null at the end, and undefined while there is nothing yet */
  read() {
    const bytes = new Uint8Array(READ_SIZE);
    const count = native.read(this.fd, bytes);
    if (count === EAGAIN) return undefined;
    if (count === EIO) throw Object.assign(new Error(native.callText('pipe.failure', this.fd)), { code: 'EIO' });
    return check(count, 'read') === 0 ? null : bytes.slice(0, count);
  }

  /**
   * @param {Uint8Array} bytes
   * @returns {number} how many fitted
   */
  write(bytes) {
    const count = Number(native.callText('pipe.write', this.fd, bytes));
    return count === EAGAIN ? 0 : check(count, 'write');
  }

  /** @param {() => void} callback called once by the event loop, when this end is ready */
  whenReady(callback) {
    watches.set(this.name, { end: this, callback: carry(callback) });
  }

  close() {
    if (this.fd < 0) return;
    watches.delete(this.name);
    native.close(this.fd);
    this.fd = -1;
  }
}

/** @returns {[reader: End, writer: End]} */
function openPipe() {
  const [reader, writer] = native.callText('pipe.open').split(' ').map(Number);
  return [new End(check(reader, 'pipe'), false), new End(writer, true)];
}

/**
 * Blocks until one of the ends is ready, or until a time on the monotonic clock.
 * @type {(ends: End[], until: number) => End[]}
 */
function waitFor(ends, until) {
  const milliseconds = Math.min(until - native.monotonicClock(), 2 ** 31);
  const ready = new Set(native.callText('pipe.wait', String(milliseconds), ends.map((end) => end.name).join(' ')).split(' '));
  return ends.filter((end) => ready.has(end.name));
}

/** @param {number} until when to stop waiting */
function runWatches(until) {
  for (const end of waitFor([...watches.values()].map((watch) => watch.end), until)) {
    const watch = watches.get(end.name);
    if (watch?.end !== end) continue;
    watches.delete(end.name);
    runTask(watch.callback);
  }
}

function hasWatches() {
  return watches.size > 0 && [...watches.values()].some((watch) => watch.end.referenced);
}

/** Closes what is still awaited, since nothing will call back. */
function dropWatches() {
  for (const { end } of [...watches.values()]) end.close();
}

module.exports = { End, dropWatches, hasWatches, isWatching: () => watches.size > 0, openPipe, runWatches, waitFor };
