// The `process` module and global.
'use strict';

const native = require('ijfw:native');
const { defineLazily } = require('../absent/index');
const { check } = require('../core/errno');
const { invalidType, nodeError, unsupported, validateBoolean, validateString } = require('../core/errors');
const { nextTick } = require('../core/ticks');
const { activeResources } = require('../core/schedule');
const { isBuiltin, requireBuiltin } = require('../registry');
const { ending, exit } = require('./exit');
const process = require('./object');
const { abort, kill } = require('./signals');
const { variables } = require('./start');
const { cpuUsage, elapsed, hrtime, memoryUsage, resourceUsage } = require('./usage');
const { emitWarning } = require('./warnings');

const NODE_VERSION = '20.20.2';
const EXEC_PATH = '/usr/bin/node';

function cwd() {
  return check(native.getcwd(), 'uv_cwd');
}

/** @param {string} directory */
function chdir(directory) {
  validateString(directory, 'directory');
  check(native.chdir(directory), 'chdir', cwd(), directory);
}

let currentMask = 0o022;

/** @param {unknown} [mask] */
function umask(mask) {
  const old = currentMask;
  if (mask !== undefined) currentMask = require('../fs/arguments').toMode(mask, 'mask') & 0o777;
  return old;
}

/** @param {string} id */
function getBuiltinModule(id) {
  validateString(id, 'id');
  return isBuiltin(id) ? requireBuiltin(id) : undefined;
}

/**
 * Variables that are already set keep their values.
 * @param {unknown} [path]
 */
function loadEnvFile(path = '.env') {
  const loaded = requireBuiltin('util').parseEnv(requireBuiltin('fs').readFileSync(path, 'utf8'));
  for (const [name, value] of Object.entries(loaded)) variables[name] ??= value;
}

/** @param {Function | null} callback */
function setUncaughtExceptionCaptureCallback(callback) {
  if (callback !== null && typeof callback !== 'function') throw invalidType('fn', 'of type function or null', callback);
  if (callback && ending.capture) {
    throw nodeError(Error, 'ERR_UNCAUGHT_EXCEPTION_CAPTURE_ALREADY_SET',
      '`process.setupUncaughtExceptionCapture()` was called while a capture callback was already active');
  }
  ending.capture = callback;
}

const env = new Proxy(variables, {
  set: (target, name, value) => Reflect.set(target, `${/** @type {string} */ (name)}`, `${value}`),
  defineProperty: (target, name, { value }) => Reflect.set(target, `${/** @type {string} */ (name)}`, `${value}`),
});

const report = {
  writeReport() { throw unsupported('process.report.writeReport'); },
  getReport() { throw unsupported('process.report.getReport'); },
  directory: '', filename: '', compact: false, excludeNetwork: false, signal: 'SIGUSR2',
  reportOnFatalError: false, reportOnSignal: false, reportOnUncaughtException: false,
};

/** Of Node's private bindings, older packages still read these. @param {string} name */
function binding(name) {
  if (name === 'constants') return { os: requireBuiltin('os').constants, fs: requireBuiltin('fs').constants };
  if (name === 'natives') return Object.fromEntries(requireBuiltin('module').builtinModules.map((/** @type {string} */ id) => [id, '']));
  throw unsupported(`process.binding('${name}')`);
}

Object.assign(process, {
  title: 'node',
  version: `v${NODE_VERSION}`,
  versions: { node: NODE_VERSION, quickjs: native.version },
  release: { name: 'node', lts: 'Iron' },
  config: { target_defaults: {}, variables: {} },
  features: { inspector: false, debug: false, uv: false, ipv6: false, tls: false, require_module: true },
  arch: 'wasm32',
  platform: 'linux',
  pid: 1,
  ppid: 0,
  argv: [EXEC_PATH],
  argv0: 'node',
  execArgv: [],
  execPath: EXEC_PATH,
  domain: null,
  mainModule: undefined,
  sourceMapsEnabled: false,
  debugPort: 9229,
  moduleLoadList: [],
  _preload_modules: [],
  _getActiveHandles: () => [],
  _getActiveRequests: () => [],
  _rawDebug: (/** @type {unknown[]} */ ...args) => void native.write(2, `${requireBuiltin('util').format(...args)}\n`),
  assert: (/** @type {unknown} */ value, message = 'assertion error') => requireBuiltin('assert').ok(value, message),
  availableMemory: () => requireBuiltin('os').freemem(),
  constrainedMemory: () => 0, // Node's answer when the limit is not known
  // TypeScript's positions always apply, and no other source map does.
  setSourceMapsEnabled: (/** @type {boolean} */ enabled) => validateBoolean(enabled, 'val'),
  getuid: () => 0,
  geteuid: () => 0,
  getgid: () => 0,
  getegid: () => 0,
  getgroups: () => [0],
  getActiveResourcesInfo: activeResources,
  hasUncaughtExceptionCaptureCallback: () => ending.capture !== null,
  openStdin: () => process.stdin.resume(),
  reallyExit: (code = 0) => native.exit(code & 0xff),
  uptime: () => elapsed() / 1000,
  abort, binding, chdir, cpuUsage, cwd, emitWarning, env, exit, getBuiltinModule, hrtime, kill, loadEnvFile, memoryUsage, nextTick,
  report, resourceUsage, setUncaughtExceptionCaptureCallback, umask,
});
defineLazily(process, 'allowedNodeEnvironmentFlags', () => require('./flags'), true);
Object.defineProperty(process, Symbol.toStringTag, { value: 'process', writable: true });

// `stream` needs `process`, so the streams come later: tty.js puts them here for good.
for (const name of /** @type {const} */ (['stdin', 'stdout', 'stderr'])) {
  Object.defineProperty(process, name, { enumerable: true, configurable: true, get: () => require('./stdio')[name] });
}

module.exports = process;
