// The `os` builtin. It describes the sandbox, and tells nothing of the host.
'use strict';

const native = require('ijfw:native');
const node = require('../absent/node20');
const process = require('./index');

/** What a 32-bit guest can address. The run's own limit may be lower. */
const ADDRESS_SPACE = 2 ** 32;

const homedir = () => process.env.HOME ?? '/scratch';

function tmpdir() {
  const folder = process.env.TMPDIR || process.env.TMP || process.env.TEMP || '/tmp';
  return folder.length > 1 && folder.endsWith('/') ? folder.slice(0, -1) : folder;
}

/** Node lets a script put these in a string without calling them. */
const facts = {
  arch: () => process.arch,
  availableParallelism: () => 1,
  endianness: () => 'LE',
  freemem: () => ADDRESS_SPACE - native.memorySize(),
  hostname: () => 'sandbox',
  machine: () => 'wasm32',
  platform: () => process.platform,
  release: () => '0.0.0',
  totalmem: () => ADDRESS_SPACE,
  type: () => 'Linux',
  uptime: () => process.uptime(),
  version: () => 'wasi',
  homedir,
  tmpdir,
};
for (const fact of Object.values(facts)) Object.defineProperty(fact, Symbol.toPrimitive, { value: () => fact() });

module.exports = {
  ...facts,
  cpus: () => [{ model: 'wasm32', speed: 0, times: { user: 0, nice: 0, sys: 0, idle: 0, irq: 0 } }],
  getPriority: () => 0,
  loadavg: () => [0, 0, 0],
  networkInterfaces: () => ({}),
  userInfo: () => ({ uid: process.getuid(), gid: process.getgid(), username: 'sandbox', homedir: homedir(), shell: null }),
  constants: node.modules.os.data.constants,
  EOL: '\n',
  devNull: '/dev/null',
};
