// The methods of `console`. It uses only standard JavaScript, so that any engine can share it.
'use strict';

const { formatTable } = require('./table');

/**
 * @typedef {object} Host
 * @property {(text: string) => void} stdout
 * @property {(text: string) => void} stderr
 * @property {() => number} now milliseconds
 * @property {number} [groupIndentation] spaces; 2 if missing
 * @property {boolean} [styled] whether the formatter decorates even numbers
 * @property {import('./table').Formatter & {format: (...args: unknown[]) => string}} formatter
 */

/** @param {any} value */
function isPlain(value) {
  return typeof value === 'string' || (typeof value === 'number' && !Object.is(value, -0));
}

/** @param {number} ms */
function formatDuration(ms) {
  if (ms < 1000) return `${Number(ms.toFixed(3))}ms`;
  if (ms < 60000) return `${(ms / 1000).toFixed(3)}s`;
  const minutes = Math.floor(ms / 60000);
  const seconds = ((ms % 60000) / 1000).toFixed(3).padStart(6, '0');
  if (minutes < 60) return `${minutes}:${seconds} (m:ss.mmm)`;
  return `${Math.floor(minutes / 60)}:${`${minutes % 60}`.padStart(2, '0')}:${seconds} (h:mm:ss.mmm)`;
}

/**
 * @param {Host} host
 * @returns {Record<string, (...args: any[]) => void>}
 */
function createConsole({ stdout, stderr, now, formatter, groupIndentation = 2, styled = false }) {
  let indent = '';
  /** @type {Map<string, number>} */
  const counts = new Map();
  /** @type {Map<string, number>} */
  const timers = new Map();

  /** @param {unknown[]} args */
  function format(args) {
    const [first] = args;
    if (args.length === 1 && typeof first === 'string') return first;
    if (!styled && args.every(isPlain) && !(typeof first === 'string' && first.includes('%'))) return args.join(' ');
    return formatter.format(...args);
  }

  /** @param {unknown[]} args */
  function line(args) {
    const text = format(args);
    return indent === '' ? `${text}\n` : `${indent}${text.replaceAll('\n', `\n${indent}`)}\n`;
  }

  // Arrow functions, since Node's methods cannot be constructed.
  /** @param {unknown[]} args */
  const log = (...args) => {
    stdout(line(args));
  };

  /** @param {unknown[]} args */
  const error = (...args) => {
    stderr(line(args));
  };

  /** @param {unknown[]} label */
  const group = (...label) => {
    if (label.length > 0) methods.log(...label);
    indent += ' '.repeat(groupIndentation);
  };

  /** @type {(label?: unknown, ...data: unknown[]) => void} */
  const timeLog = (label = 'default', ...data) => {
    const start = timers.get(`${label}`);
    if (start !== undefined) methods.log('%s: %s', label, formatDuration(now() - start), ...data);
  };

  /** @type {Record<string, (...args: any[]) => void>} */
  const methods = {
    log, info: log, debug: log, dirxml: log, error, warn: error, group, groupCollapsed: group, timeLog,
    groupEnd() {
      indent = indent.slice(groupIndentation);
    },
    dir(value, options) {
      log(formatter.inspect(value, { customInspect: false, ...options }));
    },
    table(data, properties) {
      if (properties !== undefined && !Array.isArray(properties)) {
        throw Object.assign(new TypeError('The "properties" argument must be an instance of Array'), { code: 'ERR_INVALID_ARG_TYPE' });
      }
      methods.log(data !== null && typeof data === 'object' ? formatTable(data, properties, formatter) : data);
    },
    assert(condition, ...args) {
      if (!condition) methods.warn(args.length > 0 ? `Assertion failed: ${args[0]}` : 'Assertion failed', ...args.slice(1));
    },
    trace(...args) {
      const holder = { name: 'Trace', message: format(args), stack: '' };
      Error.captureStackTrace?.(holder);
      methods.error(holder.stack || `Trace: ${holder.message}`);
    },
    count(label = 'default') {
      const count = (counts.get(`${label}`) ?? 0) + 1;
      counts.set(`${label}`, count);
      methods.log(`${label}: ${count}`);
    },
    countReset(label = 'default') {
      counts.delete(`${label}`);
    },
    time(label = 'default') {
      if (!timers.has(`${label}`)) timers.set(`${label}`, now());
    },
    timeEnd(label = 'default') {
      timeLog(label);
      timers.delete(`${label}`);
    },
    clear() {
      // Node clears only a terminal, and the streams are never one.
    },
  };
  // These speak only to a debugger.
  for (const name of ['profile', 'profileEnd', 'timeStamp']) methods[name] = () => undefined;
  return methods;
}

module.exports = { createConsole };
