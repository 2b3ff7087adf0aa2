// The `tty` builtin. No stream of a run is a terminal.
'use strict';

const { Duplex } = require('stream');
const { oldClass } = require('../core/classes');
const { nodeError } = require('../core/errors');
const process = require('./index');

for (const [name, value] of Object.entries(require('./stdio'))) Object.defineProperty(process, name, { value });

/** @param {string} name */
const terminalClass = (name) => oldClass(name, Duplex, () => {
  throw nodeError(Error, 'ERR_TTY_INIT_FAILED', 'TTY initialization failed: uv_tty_init returned EINVAL (invalid argument)');
});

/** With no terminal to ask, only FORCE_COLOR gives colours. @param {Record<string, string | undefined>} [env] */
function getColorDepth(env = process.env) {
  return { '': 4, '1': 4, 'true': 4, '2': 8, '3': 24 }[env.FORCE_COLOR ?? '0'] ?? 1;
}

/** @type {(count?: any, env?: any) => boolean} */
function hasColors(count, env) {
  return typeof count === 'number' ? count <= 2 ** getColorDepth(env) : getColorDepth(count) >= 4;
}

const WriteStream = terminalClass('WriteStream');
Object.assign(WriteStream.prototype, { isTTY: true, getColorDepth, hasColors });

module.exports = { ReadStream: terminalClass('ReadStream'), WriteStream, isatty: () => false };
