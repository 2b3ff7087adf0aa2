// The `console` module and global.
'use strict';

const native = require('ijfw:native');
const { nodeError, validateInteger } = require('../core/errors');
const process = require('../process/index');
const { createConsole } = require('./core');
const { format, formatWithOptions, getStringWidth, inspect } = require('./inspect');
const { types } = require('./inspect-bindings');
const { addShortcut } = require('./shortcut');

/** @type {(value: object) => [unknown[], boolean] | undefined} */
const previewEntries = (value) => (types.isMapIterator(value) || types.isSetIterator(value) ? native.previewEntries(value) : undefined);

/** @param {object} [options] for `inspect` */
function formatterWith(options) {
  if (!options) return { format, getStringWidth, inspect, previewEntries };
  return {
    format: (/** @type {unknown[]} */ ...args) => formatWithOptions(options, ...args),
    inspect: (/** @type {unknown} */ value, /** @type {object | undefined} */ more) => inspect(value, { ...options, ...more }),
    getStringWidth,
    previewEntries,
  };
}

/**
 * A function, since Node's may be called without `new`.
 * @this {any}
 * @param {any} first a stream, or the options
 * @param {any} [second] the stream for errors
 * @returns {any}
 */
function Console(first, second) {
  if (!(this instanceof Console)) return Reflect.construct(Console, [first, second]);
  const options = !first || typeof first.write === 'function' ? { stdout: first, stderr: second } : first;
  const { stdout, stderr = stdout, groupIndentation = 2, colorMode, inspectOptions } = options;
  for (const [name, stream] of Object.entries({ stdout, stderr })) {
    if (typeof stream?.write === 'function') continue;
    throw nodeError(TypeError, 'ERR_CONSOLE_WRITABLE_STREAM', `Console expects a writable stream instance for ${name}`);
  }
  validateInteger(groupIndentation, 'groupIndentation', 0, 1000);
  const style = colorMode === true ? { ...inspectOptions, colors: true } : inspectOptions;
  return Object.assign(this, createConsole({
    stdout: (text) => stdout.write(text),
    stderr: (text) => stderr.write(text),
    now: native.monotonicClock,
    formatter: formatterWith(style),
    groupIndentation,
    styled: style !== undefined,
  }));
}

const globalConsole = Reflect.construct(Console, [process.stdout, process.stderr]);
addShortcut(globalConsole, process.stdout);
Object.defineProperty(globalConsole, Symbol.toStringTag, { value: 'console', configurable: true });

/** A task only labels stacks in a debugger. */
const createTask = () => ({ run: (/** @type {() => unknown} */ work) => work() });

/** Its console writes only to a debugger, which is also all that shows its one argument. */
const context = () => Reflect.construct(Console, [{ write: () => true }]);
Object.defineProperty(context, 'length', { value: 1 });

module.exports = Object.assign(globalConsole, { Console, context, createTask });
