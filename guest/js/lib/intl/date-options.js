// Turns the options of Intl.DateTimeFormat into a pattern, and a pattern back into options.
'use strict';

const { unsupported } = require('../core/errors');
const { localeData } = require('./data');
const { STYLES, TOKENS, bestPattern, combine, fieldsOf } = require('./skeletons');

/** @typedef {import('./options').Options} Options */
/** @typedef {import('./locales').Locale} Locale */
/** What a caller shows when the options name nothing. @typedef {'format' | 'date' | 'time' | 'both'} Purpose */

/** @param {string} letter */
const names = (letter) => ({ narrow: letter.repeat(5), long: letter.repeat(4), short: letter });
/** @param {string} letter */
const numbers = (letter) => ({ '2-digit': letter + letter, numeric: letter });

/** The field for each value of each option. @type {Record<string, Record<string, string>>} */
const COMPONENTS = {
  weekday: names('E'),
  era: names('G'),
  year: numbers('y'),
  month: { ...names('M'), short: 'MMM', ...numbers('M') },
  day: numbers('d'),
  dayPeriod: names('B'),
  hour: numbers('h'),
  minute: numbers('m'),
  second: numbers('s'),
  fractionalSecondDigits: { 1: 'S', 2: 'SS', 3: 'SSS' },
  timeZoneName: { short: 'z', long: 'zzzz', shortOffset: 'O', longOffset: 'OOOO', shortGeneric: 'v', longGeneric: 'vvvv' },
};
const DATE = ['weekday', 'year', 'month', 'day'];
const TIME = ['dayPeriod', 'hour', 'minute', 'second', 'fractionalSecondDigits'];
/** @type {Record<string, string>} */
const HOUR_LETTERS = { h11: 'K', h12: 'h', h23: 'H', h24: 'k' };

/** @type {(options: Options, purpose: Purpose, styled: boolean) => string} */
function readSkeleton(options, purpose, styled) {
  /** @type {Record<string, string>} */
  const asked = {};
  for (const [name, fields] of Object.entries(COMPONENTS)) {
    const value = name === 'fractionalSecondDigits' ? options.integer(name, 1, 3) : options.choice(name, Object.keys(fields));
    if (value === undefined) continue;
    if (styled) throw new TypeError(`Can't set option ${name} when ${options.given.dateStyle ? 'dateStyle' : 'timeStyle'} is used`);
    asked[name] = fields[value];
  }
  const hasDate = purpose !== 'time' && DATE.some((name) => name in asked);
  const hasTime = purpose !== 'date' && TIME.some((name) => name in asked);
  const skeleton = Object.values(asked).join('');
  return hasDate || hasTime ? skeleton : skeleton + { format: 'yMd', date: 'yMd', time: 'hms', both: 'yMdhms' }[purpose];
}

/** @type {(locale: Locale, options: Options, preferred: string) => string} */
function readHourCycle({ keywords }, options, preferred) {
  const usual = Object.hasOwn(HOUR_LETTERS, keywords.hc) ? keywords.hc : preferred;
  const hour12 = options.flag('hour12');
  const cycle = options.choice('hourCycle', Object.keys(HOUR_LETTERS));
  if (hour12 === undefined) return cycle ?? usual;
  // Node 20 keeps the locale's way of counting, so midnight is 24:00 in the USA.
  if (usual === 'h23' || usual === 'h11') return hour12 ? 'h11' : 'h23';
  return hour12 ? 'h12' : 'h24';
}

/**
 * The options that a pattern amounts to.
 * @param {string} pattern
 */
function componentsOf(pattern) {
  const tokens = fieldsOf(pattern).map((token) => token
    .replaceAll('L', 'M').replaceAll('c', 'E').replace(/[HkK]/g, 'h').replace(/^([EGBz])\1{1,2}$/, '$1'));
  return Object.fromEntries(Object.entries(COMPONENTS).map(([name, fields]) => {
    const value = Object.keys(fields).find((key) => tokens.includes(fields[key]));
    return [name, value && name === 'fractionalSecondDigits' ? Number(value) : value];
  }));
}

/** @type {(locale: string, skeleton: string, hourLetter: string, keepsHours?: boolean) => string} */
function patternFor(locale, skeleton, hourLetter, keepsHours) {
  return bestPattern(localeData(locale, 'dates'), skeleton.replace(/[hHkK]/g, hourLetter), localeData(locale, 'numbers').symbols.decimal, keepsHours)
    .replace(TOKENS, (token) => ('hHkK'.includes(token[0]) ? hourLetter.repeat(token.length) : token));
}

/** @type {(locale: Locale, options: Options, purpose: Purpose) => {pattern: string, hourCycle?: string, dateStyle?: string, timeStyle?: string}} */
function readPattern(locale, options, purpose) {
  const calendar = options.text('calendar') ?? locale.keywords.ca ?? (locale.language === 'th' ? 'buddhist' : 'gregory');
  if (calendar !== 'gregory') throw unsupported(`The calendar ${calendar}`);
  const data = localeData(locale.id, 'dates');
  const hourCycle = readHourCycle(locale, options, data.hour === 'h' ? 'h12' : 'h23');
  const letter = HOUR_LETTERS[hourCycle];
  const dateStyle = options.choice('dateStyle', STYLES);
  const timeStyle = options.choice('timeStyle', STYLES);
  if (purpose === 'date' && timeStyle) throw new TypeError('Invalid option : timeStyle');
  if (purpose === 'time' && dateStyle) throw new TypeError('Invalid option : dateStyle');
  options.choice('formatMatcher', ['best fit', 'basic']);
  let skeleton = readSkeleton(options, purpose, Boolean(dateStyle ?? timeStyle));

  if (dateStyle && !timeStyle) return { pattern: data.date[dateStyle], dateStyle };
  if (timeStyle) {
    const pattern = dateStyle ? combine(data.joined[dateStyle], data.time[timeStyle], data.date[dateStyle]) : data.time[timeStyle];
    skeleton = fieldsOf(pattern).join('').replace(/[abB]/g, '');
    if (skeleton.includes(letter)) return { pattern, hourCycle, dateStyle, timeStyle };
  }
  return { pattern: patternFor(locale.id, skeleton, letter), hourCycle: /[hHkK]/.test(skeleton) ? hourCycle : undefined, dateStyle, timeStyle };
}

module.exports = { componentsOf, patternFor, readPattern };
