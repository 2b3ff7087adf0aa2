// Brings QuickJS's standard objects in line with V8's.
'use strict';

const native = require('ijfw:native');
const { unsupported } = require('../core/errors');
const { formatStack, prepareStack } = require('./callsites');
const { jsonError } = require('./json');
const { defineMethods, defineTag } = require('./methods');

/**
 * No other thread can end the wait.
 * @param {number} milliseconds
 */
function waitAlone(milliseconds) {
  if (milliseconds === Infinity) throw unsupported('Atomics.wait without a timeout');
  native.sleep(milliseconds);
  return 'timed-out';
}

/** @type {(evaluate: typeof native.evalScript) => undefined} */
function equipRealm(evaluate) {
  const symbols = evaluate('Symbol', 'realm');
  for (const name of ['dispose', 'asyncDispose']) Object.defineProperty(symbols, name, { value: Symbol.for(`nodejs.${name}`) });
}

Object.assign(native.hooks, { equipRealm, formatStack, jsonError, prepareStack, waitAlone });
equipRealm(native.evalScript);
defineMethods(Error, { prepareStackTrace: formatStack });
defineMethods(Atomics, {
  waitAsync() {
    throw unsupported('Atomics.waitAsync');
  },
});
defineTag(globalThis, 'global');

/** @typedef {(subject: string, bounds: number[]) => string} MatchPart */

/** @type {(index: number) => MatchPart} */
const group = (index) => (subject, bounds) => subject.slice(bounds[2 * index] ?? 0, bounds[2 * index + 1] ?? 0);

/** @type {[names: string[], read: MatchPart][]} */
const MATCH_PARTS = [
  [['input', '$_'], (subject) => subject],
  [['lastMatch', '$&'], group(0)],
  [['lastParen', '$+'], (subject, bounds) => (bounds.length > 2 ? subject.slice(...bounds.slice(-2)) : '')],
  [['leftContext', '$`'], (subject, bounds) => subject.slice(0, bounds[0])],
  [['rightContext', "$'"], (subject, bounds) => subject.slice(bounds[1])],
];
for (let index = 1; index <= 9; index++) MATCH_PARTS.push([[`$${index}`], group(index)]);

for (const [names, read] of MATCH_PARTS) {
  const get = () => {
    const [subject = '', ...bounds] = native.lastMatch();
    return read(subject, bounds);
  };
  for (const name of names) Object.defineProperty(RegExp, name, { get, set() {}, configurable: true });
}
