// The clocks and the memory of the process.
'use strict';

const native = require('ijfw:native');
const { invalidType, outOfRange } = require('../core/errors');
const { idleTime } = require('../core/schedule');
const { started } = require('./start');

/** Milliseconds since the run began. */
const elapsed = () => native.monotonicClock() - started.at;

/** @param {[number, number]} [since] */
function hrtime(since = [0, 0]) {
  if (!Array.isArray(since)) throw invalidType('time', 'an instance of Array', since);
  if (since.length !== 2) throw outOfRange('time', '2', since.length);
  const nanoseconds = Math.round(native.monotonicClock() * 1e6) - since[0] * 1e9 - since[1];
  const seconds = Math.floor(nanoseconds / 1e9);
  return [seconds, nanoseconds - seconds * 1e9];
}
hrtime.bigint = () => BigInt(Math.round(native.monotonicClock() * 1e6));

function memoryUsage() {
  const size = native.memorySize();
  return { rss: size, heapTotal: size, heapUsed: native.heapSize(), external: 0, arrayBuffers: 0 };
}
memoryUsage.rss = () => native.memorySize();

/** Counts all the time that was not spent waiting for a timer. */
function cpuUsage(since = { user: 0, system: 0 }) {
  return { user: Math.round((elapsed() - idleTime()) * 1000) - since.user, system: 0 };
}

/** As in Node, what the platform does not count is 0. */
function resourceUsage() {
  const uncounted = `sharedMemorySize unsharedDataSize unsharedStackSize minorPageFault majorPageFault swappedOut fsRead fsWrite
    ipcSent ipcReceived signalsCount voluntaryContextSwitches involuntaryContextSwitches`.split(/\s+/).map((name) => [name, 0]);
  return { userCPUTime: cpuUsage().user, systemCPUTime: 0, maxRSS: native.memorySize() / 1024, ...Object.fromEntries(uncounted) };
}

module.exports = { cpuUsage, elapsed, hrtime, memoryUsage, resourceUsage };
