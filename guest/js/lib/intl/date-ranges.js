// Formats the span between two dates, as ICU's DateIntervalFormat does.
//
// The largest field in which the dates differ chooses the pattern. One such as "MMM d – d, y" shows the
// first date until a field comes again, and the second from there on.
'use strict';

const { localeData } = require('./data');
const { patternFor } = require('./date-options');
const { rangeParts } = require('./options');
const { TOKENS, combine, fieldsOf } = require('./skeletons');

/** @typedef {import('./options').Part} Part */
/** @typedef {InstanceType<typeof import('./dates').DateFormatter>} DateFormatter */
/** A pattern, and which of the two dates it shows. @typedef {[pattern: string, date: number]} Piece */

/** The fields, from the largest, each with the letters that show it. @type {Record<string, string>} */
const LEVELS = { G: 'G', y: 'y', M: 'ML', d: 'dEc', a: 'a', h: 'hHkK', m: 'm', s: 's', S: 'S' };
const FIELDS = Object.keys(LEVELS);
const [DIFFERENT_FIELD, NAME_OR_NUMBER] = [0x1000, 0x100];

/** @type {(text: string, letter: string) => number} */
const width = (text, letter) => text.split(letter).length - 1;

/**
 * Whether a pattern shows the field or a smaller one.
 * @type {(pattern: string, field: string) => boolean}
 */
function reaches(pattern, field) {
  const letters = FIELDS.slice(FIELDS.indexOf(field)).map((each) => LEVELS[each]).join('');
  return fieldsOf(pattern).some((token) => token && letters.includes(token[0]));
}

/** The patterns for the ranges of one formatter. */
class Ranges {
  /** For each field, a pattern that shows both dates. @type {Record<string, string | undefined>} */
  both = {};
  /** For each field, a pattern to use twice. @type {Record<string, string | undefined>} */
  each = {};

  /** @param {DateFormatter} formatter */
  constructor({ locale, chosen }) {
    this.locale = locale.id;
    this.data = localeData(this.locale, 'intervals');
    const fields = fieldsOf(chosen.pattern);
    const [era, year, month, weekday, day, given, hour, minute, second, fraction, zone] = fields;
    this.hour = hour[0] ?? 'H';
    const periodWidth = [1, 1, 1, 3, 3, 5][given.length];
    const period = hour && 'hK'.includes(this.hour) ? (given[0] ?? 'a').repeat(periodWidth) : given;
    const skeleton = fields.join('');
    const date = era + year + month + weekday + day;
    // ICU forgets most widths here, and a zone that is shown as an offset.
    const plainDate = era + year + month.replace(/^MM$/, 'M') + weekday.replace(/^E{2,3}$/, 'E') + day.slice(0, 1);
    const plainTime = period + hour.slice(0, 1) + minute.slice(0, 1) + second + fraction + zone.slice(0, 1).replace('O', '');
    const time = period + hour.slice(0, 1) + minute + second + fraction + zone.replace(/O/g, '');
    this.single = this.pattern(skeleton);
    this.date = date && this.pattern(plainDate);
    this.time = time && this.pattern(plainTime);

    const found = time ? this.findTimes(plainTime) : this.findDates(plainDate);
    if (time && !date) {
      this.each.d = this.each.M = this.each.y = this.pattern(`yMd${time}`);
      this.each.G = this.pattern(`GyMd${time}`);
    } else if (time && found) {
      let longer = skeleton;
      for (const field of 'dMyG') {
        if (!date.includes(field)) this.each[field] = this.pattern(longer = field + longer);
      }
      for (const field of 'ahm') this.both[field] &&= combine(this.data.joined, this.both[field], this.pattern(date));
    }
  }

  /** @param {string} skeleton */
  pattern(skeleton) {
    return patternFor(this.locale, skeleton, this.hour, true);
  }

  /**
   * The listed skeleton that is closest, and whether it has the same fields.
   * @param {string} given
   */
  closest(given) {
    const skeleton = given.replaceAll('z', 'v').replaceAll('k', 'H').replaceAll('K', 'h').replace(/[ab]/g, '');
    let best = { name: '', distance: Infinity };
    for (const name of Object.keys(this.data.patterns)) {
      let distance = 0;
      for (const letter of new Set(name + skeleton)) {
        const [wanted, listed] = [width(skeleton, letter), width(name, letter)];
        if (!wanted || !listed) distance += DIFFERENT_FIELD;
        else distance += letter === 'M' && (wanted > 2) !== (listed > 2) ? NAME_OR_NUMBER : Math.abs(wanted - listed);
      }
      if (distance < best.distance) best = { name, distance };
    }
    return { name: best.name, fits: best.distance < DIFFERENT_FIELD, exact: best.distance === 0 && skeleton === given };
  }

  /** @type {(name: string, field: string) => string | undefined} */
  listed(name, field) {
    const patterns = this.data.patterns[name];
    return patterns?.[field] ?? patterns?.[{ a: 'B', h: 'H' }[field] ?? ''];
  }

  /**
   * Gives the pattern that is listed under a name the letters and widths of the skeleton.
   * @type {(pattern: string, name: string, skeleton: string) => string}
   */
  static adjusted(pattern, name, skeleton) {
    /** @type {Record<string, string>} */
    const swaps = { v: 'z', h: 'K', H: 'k', a: 'b' };
    return pattern.replace(TOKENS, (token) => {
      if (token[0] === "'") return token;
      const letter = swaps[token[0]] && skeleton.includes(swaps[token[0]]) ? swaps[token[0]] : token[0];
      const field = letter === 'L' ? 'M' : letter;
      const listed = width(name, field) || Number('ab'.includes(field));
      return letter.repeat(listed === token.length ? Math.max(width(skeleton, field), listed) : token.length);
    });
  }

  /** @param {string} skeleton */
  findTimes(skeleton) {
    const { name, fits } = this.closest(skeleton);
    for (const field of fits ? 'mha' : '') {
      const pattern = this.listed(name, field) ?? (field === 'a' && reaches(name, field) ? this.listed(name, 'h') : undefined);
      this.both[field] = pattern && Ranges.adjusted(pattern, name, skeleton);
    }
    return fits;
  }

  /**
   * Where the dates differ in a field that the skeleton lacks, the field is added.
   * @param {string} given
   */
  findDates(given) {
    const { name: closest, fits, exact } = this.closest(given);
    let [name, skeleton] = [closest, given];
    let longer = { name: '', skeleton: '' };
    // Once the month has been added, it stays for the year and the era.
    let carries = false;
    for (const field of fits ? 'dMyG' : '') {
      let source = name;
      let pattern = this.listed(name, field);
      let isExact = exact;
      if (!pattern && reaches(name, field)) {
        longer = { name: field + name, skeleton: field + skeleton };
        if (carries) ({ name, skeleton } = longer);
        source = name;
        pattern = this.listed(longer.name, field);
        if (!pattern && exact) {
          const other = this.closest(longer.name);
          if (other.fits) [pattern, source, isExact] = [this.listed(other.name, field), other.name, other.exact];
        }
      }
      this.both[field] = pattern && (isExact ? pattern : Ranges.adjusted(pattern, source, skeleton));
      if (field === 'M' && pattern && longer.name) [carries, { name, skeleton }] = [true, longer];
    }
    return fits;
  }

  /**
   * @param {string} field the largest that differs
   * @returns {Piece[] | undefined} nothing if the dates look the same
   */
  pieces(field) {
    const both = this.both[field];
    if (both) {
      const seen = new Set();
      const again = [...both.matchAll(TOKENS)].find(([token]) => token[0] !== "'" && seen.size === seen.add(token[0]).size)?.index ?? both.length;
      return [[both.slice(0, again), 0], [both.slice(again), 1]];
    }
    if (!this.each[field] && !reaches(this.single, field)) return undefined;
    /** @type {(format: string, first: Piece[], second: Piece[]) => Piece[]} */
    const fill = (format, first, second) => format.split(/(\{[01]\})/).flatMap((text) => ({ '{0}': first, '{1}': second }[text] ?? [[text, 0]]));
    /** @param {string} pattern */
    const twice = (pattern) => fill(this.data.fallback.replace(/[a-z]+/gi, "'$&'"), [[pattern, 0]], [[pattern, 1]]);
    if (!'GyMd'.includes(field) && this.date && this.time) return fill(this.data.joined, twice(this.time), [[this.date, 0]]);
    return twice(this.each[field] ?? this.single);
  }
}

/** @type {WeakMap<DateFormatter, Ranges>} */
const known = new WeakMap();

/**
 * The value of each of FIELDS.
 * @param {Date} clock
 */
function readings(clock) {
  const [year, hour] = [clock.getUTCFullYear(), clock.getUTCHours()];
  return [year > 0, year, clock.getUTCMonth(), clock.getUTCDate(), hour >= 12, hour, clock.getUTCMinutes(), clock.getUTCSeconds(), clock.getUTCMilliseconds()];
}

/** @type {(formatter: DateFormatter, start: any, end: any) => Part[]} */
function dateRangeParts(formatter, start, end) {
  if (start === undefined || end === undefined) throw new TypeError(`Invalid ${start === undefined ? 'startDate' : 'endDate'} : undefined`);
  const times = [+start, +end];
  const clocks = times.map((time) => formatter.clockAt(time));
  const [first, last] = clocks.map(readings);
  const field = FIELDS.find((_, index) => first[index] !== last[index]);
  const ranges = known.get(formatter) ?? new Ranges(formatter);
  known.set(formatter, ranges);
  const parts = (field ? ranges.pieces(field) ?? [] : [])
    .flatMap(([pattern, date]) => formatter.compile(pattern).map(({ type, render }) => ({ type, value: render(clocks[date], times[date]) })));

  // Each date's own parts run from the first to the last of the fields that come twice.
  const types = parts.map(({ type }) => type);
  const repeated = types.filter((type, index) => type !== 'literal' && types.indexOf(type) !== index);
  if (repeated.length === 0) return rangeParts(['shared', formatter.parts(times[0])]);
  const [[from, to], [laterFrom, laterTo]] = [repeated.map((type) => types.indexOf(type)), repeated.map((type) => types.lastIndexOf(type))]
    .map((places) => [Math.min(...places), Math.max(...places) + 1]);
  return rangeParts(['shared', parts.slice(0, from)], ['startRange', parts.slice(from, to)], ['shared', parts.slice(to, laterFrom)],
    ['endRange', parts.slice(laterFrom, laterTo)], ['shared', parts.slice(laterTo)]);
}

module.exports = { dateRangeParts };
