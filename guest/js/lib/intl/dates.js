// Formats dates.
'use strict';

const { localeData } = require('./data');
const { componentsOf, readPattern } = require('./date-options');
const { requireLatinDigits, resolveLocale, resolvedTag } = require('./locales');
const { Options, withoutUndefined } = require('./options');
const { TOKENS } = require('./skeletons');
const { DAY, findZone, localZone, zoneName } = require('./zones');

/** @typedef {import('./options').Part} Part */
/** `clock` shows the zone's time when read as UTC. @typedef {(clock: Date, time: number) => string} Render */

const NativeDate = Date;
const MAX_TIME = 8.64e15;
/** The Gregorian calendar repeats after 400 years. */
const CYCLE = 146097 * DAY;

/** @type {Record<string, string>} */
const PART_TYPES = {
  G: 'era', y: 'year', M: 'month', L: 'month', E: 'weekday', c: 'weekday', d: 'day', a: 'dayPeriod', b: 'dayPeriod', B: 'dayPeriod',
  h: 'hour', H: 'hour', k: 'hour', K: 'hour', m: 'minute', s: 'second', S: 'fractionalSecond',
  z: 'timeZoneName', v: 'timeZoneName', O: 'timeZoneName',
};

/** @type {Record<string, (clock: Date) => number>} */
const NUMBERS = {
  M: (clock) => clock.getUTCMonth() + 1,
  L: (clock) => clock.getUTCMonth() + 1,
  d: (clock) => clock.getUTCDate(),
  h: (clock) => clock.getUTCHours() % 12 || 12,
  H: (clock) => clock.getUTCHours(),
  k: (clock) => clock.getUTCHours() || 24,
  K: (clock) => clock.getUTCHours() % 12,
  m: (clock) => clock.getUTCMinutes(),
  s: (clock) => clock.getUTCSeconds(),
};

/**
 * Near the ends of time the clock is set one cycle towards the middle, so that a Date can hold it.
 * @param {number} time
 */
const cyclesOff = (time) => (Math.abs(time) > MAX_TIME - DAY ? Math.sign(time) : 0);

class DateFormatter {
  /**
   * @param {unknown} locales
   * @param {unknown} given
   * @param {string} caller
   * @param {import('./date-options').Purpose} purpose
   */
  constructor(locales, given, caller, purpose = 'format') {
    const options = new Options(given, caller);
    this.locale = resolveLocale(locales, options);
    requireLatinDigits(this.locale, options);
    const name = options.text('timeZone');
    const zone = name === undefined ? localZone() : findZone(name);
    if (!zone) throw new RangeError(`Invalid time zone specified: ${name}`);
    this.zone = zone;
    this.data = localeData(this.locale.id, 'dates');
    this.chosen = readPattern(this.locale, options, purpose);
    this.steps = this.compile(this.chosen.pattern);
  }

  /** @param {string} pattern */
  compile(pattern) {
    /** @type {{type: string, render: Render}[]} */
    const steps = [];
    let text = '';
    let end = 0;
    const flush = () => {
      const value = text;
      if (value !== '') steps.push({ type: 'literal', render: () => value });
      text = '';
    };
    for (const { 0: token, index } of pattern.matchAll(TOKENS)) {
      text += pattern.slice(end, index);
      end = index + token.length;
      if (token[0] === "'") {
        text += token.slice(1, -1).replaceAll("''", "'") || "'";
      } else {
        flush();
        steps.push({ type: PART_TYPES[token[0]], render: this.renderer(token) });
      }
    }
    text += pattern.slice(end);
    flush();
    return steps;
  }

  /** @type {(token: string) => Render} */
  renderer(token) {
    const { 0: letter, length } = token;
    const width = Math.max(length - 3, 0);
    const names = this.data[letter]?.[width];
    /** @type {(clock: Date, time: number) => number} */
    const year = (clock, time) => clock.getUTCFullYear() + 400 * cyclesOff(time);
    switch (PART_TYPES[letter]) {
      case 'era': return (clock, time) => names[Number(year(clock, time) > 0)];
      case 'year': return (clock, time) => {
        const signed = year(clock, time);
        const digits = `${signed > 0 ? signed : 1 - signed}`.padStart(length, '0');
        return length === 2 ? digits.slice(-2) : digits;
      };
      case 'weekday': return (clock) => names[clock.getUTCDay()];
      case 'dayPeriod': return (clock) => this.dayPeriod(clock, letter, this.data.periodNames[width]);
      case 'fractionalSecond': return (clock) => `${clock.getUTCMilliseconds()}`.padStart(3, '0').slice(0, length);
      case 'timeZoneName': return (_, time) => zoneName(this.locale.id, this.zone, time, token);
      default:
        if (length > 2) return (clock) => names[clock.getUTCMonth()];
        return (clock) => `${NUMBERS[letter](clock)}`.padStart(length, '0');
    }
  }

  /** @type {(clock: Date, letter: string, names: Record<string, string>) => string} */
  dayPeriod(clock, letter, names) {
    const hour = clock.getUTCHours();
    const half = hour < 12 ? names.am : names.pm;
    if (letter === 'a') return half;
    /** @type {Record<string, number[]>} */
    const periods = this.data.periods;
    const pastTheHour = this.steps.some(({ type }) => (type === 'minute' && clock.getUTCMinutes()) || (type === 'second' && clock.getUTCSeconds()));
    if (hour === 12 && !pastTheHour && periods.noon && names.noon) return names.noon;
    const period = Object.entries(periods).find(([, [from, before]]) => (from > before ? hour >= from || hour < before : hour >= from && hour < before));
    return names[period?.[0] ?? ''] ?? half;
  }

  /** @param {number} time */
  clockAt(time) {
    if (!(Math.abs(time) <= MAX_TIME)) throw new RangeError('Invalid time value');
    return new NativeDate(Math.trunc(time) + this.zone.at(time).offset * 1000 - cyclesOff(time) * CYCLE);
  }

  /** @type {(date: unknown) => Part[]} */
  parts(date) {
    const time = date === undefined ? Date.now() : +/** @type {number} */ (date);
    const clock = this.clockAt(time);
    return this.steps.map(({ type, render }) => ({ type, value: render(clock, time) }));
  }

  /** @param {unknown} date */
  format(date) {
    const time = date === undefined ? Date.now() : +/** @type {number} */ (date);
    const clock = this.clockAt(time);
    let text = '';
    for (let i = 0; i < this.steps.length; i++) text += this.steps[i].render(clock, time);
    // V8 makes narrow spaces plain here, though not in the parts.
    return text.replaceAll('\u202f', ' ');
  }

  get options() {
    const { pattern, hourCycle, dateStyle, timeStyle } = this.chosen;
    return withoutUndefined({
      locale: resolvedTag(this.locale, { ca: 'gregory', nu: 'latn', hc: hourCycle ?? this.locale.keywords.hc }),
      calendar: 'gregory',
      numberingSystem: 'latn',
      timeZone: this.zone.id,
      hourCycle,
      hour12: hourCycle && hourCycle.startsWith('h1'),
      ...(dateStyle || timeStyle ? { dateStyle, timeStyle } : componentsOf(pattern)),
    });
  }
}

module.exports = { DateFormatter };
