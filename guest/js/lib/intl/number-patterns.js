// The text that CLDR's patterns put around a number.
'use strict';

const { localeData } = require('./data');

/** @typedef {import('./options').Part} Part */
/** @typedef {[before: Part[], after: Part[]]} Affixes */

const NUMBER = /[#0][#0,.]*/;
const WORDS = /^([\s\u200e]*)(.*?)([\s\u200e]*)$/;
const NEEDS_SPACE = /[^\p{S}\p{Z}]/u;
const CURRENCY_GAP = { type: 'literal', value: '\u00a0' };

/**
 * Gives the type to the words of the text, and leaves the space around them literal.
 * @type {(text: string, type: string) => Part[]}
 */
function wordParts(text, type) {
  const [, before, words, after] = WORDS.exec(text) ?? [];
  return [{ type: 'literal', value: before }, { type, value: words }, { type: 'literal', value: after }].filter((part) => part.value);
}

/**
 * @param {string} pattern such as "¤#,##0.00;(¤#,##0.00)"
 * @param {string} sign "-", "+" or "", after "~" if the number is approximate
 * @param {Record<string, Part>} symbols what "-", "+", "~", "%" and "¤" stand for
 * @param {string} type the type of any other words
 * @returns {Affixes}
 */
function patternAffixes(pattern, sign, symbols, type) {
  const [positive, negative] = pattern.split(';');
  let chosen = sign + positive;
  if (sign && negative?.includes('-')) chosen = negative.replace('-', sign);
  else if (negative && sign.endsWith('-')) chosen = negative;
  /** @param {string} text */
  const parts = (text) => text.split(/((?<!')[-+~%¤])/).flatMap((piece) => symbols[piece] ?? wordParts(piece.replaceAll("'", ''), type));
  const [before, after = ''] = chosen.split(NUMBER);
  return [parts(before), parts(after)];
}

/**
 * Keeps a currency's letters apart from the digits.
 * @type {(affixes: Affixes) => Affixes}
 */
function spaceCurrency([before, after]) {
  const last = before.at(-1);
  const [first] = after;
  return [
    last?.type === 'currency' && NEEDS_SPACE.test(last.value.slice(-1)) ? [...before, CURRENCY_GAP] : before,
    first?.type === 'currency' && NEEDS_SPACE.test(first.value[0]) ? [CURRENCY_GAP, ...after] : after,
  ];
}

/** @type {(pattern: string) => [primary: number, secondary: number]} */
function groupSizes(pattern) {
  const groups = (NUMBER.exec(pattern)?.[0] ?? '').split('.')[0].split(',').map((group) => group.length).reverse();
  return [groups[0], groups.length > 2 ? groups[1] : groups[0]];
}

/**
 * Returns a pattern in which {0} stands for the number.
 * @type {(locale: string, unit: string, width: string, category: string) => string}
 */
function unitPattern(locale, unit, width, category) {
  const units = localeData(locale, 'units');
  const forms = units[`${width} ${unit}`];
  if (forms) return forms[category] ?? forms.other;
  const [above, below] = unit.split('-per-');
  const amount = unitPattern(locale, above, width, category);
  const divisor = units[`${width} ${below}`];
  if (divisor.per) return divisor.per.replace('{0}', amount);
  return units[`${width} per`].replace('{1}', (divisor.one ?? divisor.other).replace('{0}', '').trim()).replace('{0}', amount);
}

module.exports = { CURRENCY_GAP, groupSizes, patternAffixes, spaceCurrency, unitPattern, wordParts };
