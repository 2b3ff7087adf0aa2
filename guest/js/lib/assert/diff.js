// The message of a failed strictEqual or deepStrictEqual: Node 20 compares the printed values line by line.
'use strict';

const { inspect } = require('../console/inspect');
const { isObject } = require('./equal');

const MAX_LINES = 50;
const SHORT = 12;
const SCREEN_WIDTH = 80;

/** @param {unknown} value */
function show(value) {
  return inspect(value, { compact: false, customInspect: false, depth: 1000, maxArrayLength: Infinity, sorted: true, getters: true });
}

/** @type {(lines: string[]) => string} */
const abridge = (lines) => (lines.length > MAX_LINES ? [...lines.slice(0, 46), '...'] : lines).join('\n');

/** @type {(line: string) => string} */
const unchanged = (line) => `  ${line}`;

/**
 * @param {string[]} actual
 * @param {string[]} expected
 * @returns {{lines: string[], cut: boolean}}
 */
function compareLines(actual, expected) {
  const count = Math.max(actual.length, expected.length);
  const lines = [];
  const removed = [];
  let run = 0;
  let gaps = 0;
  for (let i = 0; i < count; i++) {
    const [got, wanted] = [actual[i], expected[i]];
    const paired = got !== undefined && wanted !== undefined;
    if (paired && (got === wanted || got === `${wanted},` || `${got},` === wanted)) {
      lines.push(...removed.splice(0));
      if (++run <= 2) lines.push(unchanged(got.length > wanted.length ? got : wanted));
    } else {
      // The first two lines of the run of equal ones are already out.
      if (run > 5) {
        lines.push('...');
        gaps++;
      }
      const context = run > 5 ? 2 : Math.max(0, run - 2);
      lines.push(...(got === undefined ? expected : actual).slice(i - context, i).map(unchanged));
      run = 0;
      if (got !== undefined) lines.push(`+ ${got}`);
      if (wanted !== undefined) removed.push(`- ${wanted}`);
    }
    if (lines.length + removed.length - gaps > MAX_LINES && i < count - 2) return { lines: [...lines, '...', ...removed, '...'], cut: true };
  }
  return { lines: [...lines, ...removed], cut: false };
}

/** @type {(actual: string, expected: string) => string[]} */
function pointer(actual, expected) {
  if (actual.length + expected.length <= SHORT || actual.length + expected.length >= SCREEN_WIDTH) return [];
  let column = 0;
  while (actual[column] === expected[column]) column++;
  return column > 2 ? [`  ${' '.repeat(column)}^`] : [];
}

/** @type {(actual: unknown, expected: unknown, operator: string, message?: unknown) => string} */
function describeDifference(actual, expected, operator, message) {
  const [got, wanted] = [show(actual), show(expected)];
  if (got === wanted) return `Values have same structure but are not reference-equal:\n\n${abridge(got.split('\n'))}\n`;
  const bothFunctions = typeof actual === 'function' && typeof expected === 'function';
  const byReference = operator === 'strictEqual' && (bothFunctions || (isObject(actual) && isObject(expected)));
  const byValue = `Expected values to be strictly ${operator === 'strictEqual' ? 'equal' : 'deep-equal'}:`;
  const heading = message || (byReference ? 'Expected "actual" to be reference-equal to "expected":' : byValue);
  const [left, right] = [got.split('\n'), wanted.split('\n')];
  const oneLine = left.length === 1 && right.length === 1;
  if (oneLine && got.length + wanted.length <= SHORT && !isObject(actual) && !isObject(expected) && (actual !== 0 || expected !== 0)) {
    return `${heading}\n\n${got} !== ${wanted}\n`;
  }
  let tail = [];
  while (left.length > 0 && left.at(-1) === right.at(-1)) {
    tail.push(unchanged(left.pop() ?? ''));
    right.pop();
  }
  tail.reverse();
  if (tail.length > 4) tail = [tail[0], '...', ...tail.slice(-3)];
  const { lines, cut } = compareLines(left, right);
  if (!cut) lines.push(...tail, ...(oneLine && !byReference ? pointer(got, wanted) : []));
  return `${heading}\n+ actual - expected${lines.includes('...') ? ' ... Lines skipped' : ''}\n\n${lines.join('\n')}`;
}

module.exports = { abridge, describeDifference, show };
