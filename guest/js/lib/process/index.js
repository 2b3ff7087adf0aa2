// The `process` module and global.
'use strict';

const native = require('ijfw:native');
const { check } = require('../core/errno');
const { validateString } = require('../core/errors');
const { nextTick } = require('../core/ticks');
const { exit } = require('./exit');
const process = require('./object');
const { started, variables } = require('./start');
const { stdout, stderr } = require('./stdio');

const NODE_VERSION = '20.20.2';
const EXEC_PATH = '/usr/bin/node';

/** @param {[number, number]} [since] */
function hrtime(since = [0, 0]) {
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

function cwd() {
  return check(native.getcwd(), 'uv_cwd');
}

/** @param {string} directory */
function chdir(directory) {
  validateString(directory, 'directory');
  check(native.chdir(directory), 'chdir', cwd(), directory);
}

/**
 * Listeners hear of it; nothing is printed, as under `node --no-warnings`.
 * @param {string | Error} warning
 * @param {string | {type?: string, code?: string}} [type]
 * @param {string} [code]
 */
function emitWarning(warning, type, code) {
  const options = typeof type === 'object' ? type : { type, code };
  const details = { name: options.type ?? 'Warning', ...(options.code && { code: options.code }) };
  const error = typeof warning === 'string' ? Object.assign(new Error(warning), details) : warning;
  nextTick(() => process.emit('warning', error));
}

Object.assign(process, {
  title: 'node',
  version: `v${NODE_VERSION}`,
  versions: { node: NODE_VERSION, quickjs: native.version },
  release: { name: 'node' },
  arch: 'wasm32',
  platform: 'linux',
  pid: 1,
  ppid: 0,
  argv: [EXEC_PATH],
  argv0: 'node',
  execArgv: [],
  execPath: EXEC_PATH,
  env: new Proxy(variables, { set: (target, name, value) => Reflect.set(target, name, `${value}`) }),
  uptime: () => (native.monotonicClock() - started.at) / 1000,
  chdir, cwd, emitWarning, exit, hrtime, memoryUsage, nextTick, stderr, stdout,
});
Object.defineProperty(process, Symbol.toStringTag, { value: 'process', writable: true });

module.exports = process;
