// What stderr shows for an uncaught error.
'use strict';

const { inspect } = require('../console/inspect');

const MAX_QUOTED_LINE = 500;

/** The text of each file that has been compiled, by its name in stacks. @type {Map<string, string>} */
const sources = new Map();
/** The same for what was turned into JavaScript first. Its stacks tell of this text. @type {Map<string, string>} */
const originals = new Map();

/** @param {string} stack */
function quoteSource(stack) {
  const frame = /^ {4}at (.*):(\d+):(\d+)\)?$/m.exec(stack);
  if (!frame) return '';
  const [, place, line, column] = frame;
  const file = sources.has(place) ? place : place.slice(place.indexOf(' (') + 2);
  const text = sources.get(file)?.split(/\r?\n/)[Number(line) - 1];
  if (text === undefined || text.length > MAX_QUOTED_LINE) return '';
  const indent = text.slice(0, Number(column) - 1).replace(/[^\t]/g, ' ');
  return `${file}:${line}\n${text}\n${indent}^\n\n`;
}

/** @param {any} error */
function describeUncaught(error) {
  try {
    if (typeof error?.stack === 'string') return `${quoteSource(error.stack)}${inspect(error)}\n`;
    return `Uncaught ${inspect(error)}\n`;
  } catch {
    return 'Uncaught exception, which could not be described\n';
  }
}

module.exports = { describeUncaught, originals, sources };
