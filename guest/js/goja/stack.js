// Rewrites goja's stack traces in V8's form, with the script's frames alone.
'use strict';

const host = require('ijfw:goja');

const MAX_FRAMES = 10;
const FRAME_START = '\n\tat ';

/** The frame's place, then goja's instruction number. */
const FRAME = /^(.*):(\d+):(\d+)\(\d+\)(\)?)\n?$/;

/** @param {string[]} frames as goja writes them */
function render(frames) {
  const { name, shift } = host.script;
  const lines = [];
  for (const frame of frames) {
    const [, place, line, column, close] = FRAME.exec(frame) ?? [];
    if (place !== name && !place?.endsWith(` (${name}`)) continue;
    const unshifted = Number(column) - (line === '1' ? shift : 0);
    lines.push(`\n    at ${place}:${line}:${Math.max(unshifted, 1)}${close}`);
    if (lines.length === MAX_FRAMES) break;
  }
  return lines.join('');
}

/**
 * Changes an error's stack in place, which is where the formatter reads it.
 * @param {unknown} error anything else is left alone
 */
function tidy(error) {
  if (host.classOf(error) !== 'Error') return;
  const object = /** @type {Error} */ (error);
  const stack = Object.getOwnPropertyDescriptor(object, 'stack')?.value;
  if (typeof stack !== 'string' || !stack.endsWith('\n')) return;
  const [heading, ...frames] = stack.slice(0, -1).split(FRAME_START);
  Reflect.defineProperty(object, 'stack', { value: heading + render(frames) });
}

/**
 * `Error.captureStackTrace`.
 * @param {object} target
 * @param {Function} [above] its frame, found by name, and those inside it are left out
 */
function capture(target, above) {
  const frames = String(new Error().stack).split(FRAME_START).slice(1);
  const last = above ? frames.findIndex((frame) => frame.startsWith(`${above.name} (`)) : -1;
  const value = Error.prototype.toString.call(target) + render(frames.slice(last + 1));
  Object.defineProperty(target, 'stack', { value, writable: true, configurable: true });
}

module.exports = { capture, tidy };
