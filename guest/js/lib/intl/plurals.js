// Plural categories, and Intl.PluralRules.
'use strict';

const { localeData } = require('./data');
const { readDigitOptions, round, toDecimal } = require('./decimal');
const { resolveLocale } = require('./locales');
const { Options, withoutUndefined } = require('./options');

/** @typedef {[operand: string, modulus: number, equal: boolean, ranges: number[][]]} Relation */

/**
 * @param {string} locale
 * @param {{integer: string, fraction: string}} number as it is shown
 * @param {number} exponent the power of ten that a compact form stands for
 */
function pluralCategory(locale, { integer, fraction }, exponent = 0, type = 'cardinal') {
  // The rules look at the last digits only, and a long number must keep them exactly.
  const whole = integer + fraction.slice(0, exponent).padEnd(exponent, '0');
  const i = Number(whole.length > 15 ? `1${whole.slice(-14)}` : whole);
  const rest = fraction.slice(exponent);
  /** @type {Record<string, number>} */
  const operands = { n: Number(`${i}.${rest}`), i, v: rest.length, f: Number(rest), t: Number(rest.replace(/0+$/, '')), e: exponent };
  /** @param {Relation} relation */
  const holds = ([operand, modulus, equal, ranges]) => {
    const value = modulus ? operands[operand] % modulus : operands[operand];
    return equal === (Number.isInteger(value) && ranges.some(([low, high = low]) => value >= low && value <= high));
  };
  /** @type {Record<string, Relation[][]>} */
  const rules = localeData(locale, 'plurals')[type];
  return Object.keys(rules).find((category) => rules[category].some((all) => all.every(holds))) ?? 'other';
}

/** @type {(locale: string, start: string, end: string) => string} */
function rangeCategory(locale, start, end) {
  return localeData(locale, 'plurals').ranges[`${start}-end-${end}`] ?? 'other';
}

class PluralRules {
  #locale;
  #type;
  #digits;

  /**
   * @param {unknown} [locales]
   * @param {unknown} [given]
   */
  constructor(locales, given) {
    const options = new Options(given, 'Intl.PluralRules');
    this.#locale = resolveLocale(locales, options);
    this.#type = options.choice('type', ['cardinal', 'ordinal'], 'cardinal');
    this.#digits = readDigitOptions(options, 0, 3, false);
  }

  /** @param {number} number */
  #category(number) {
    if (!Number.isFinite(number)) return 'other';
    return pluralCategory(this.#locale.id, round(toDecimal(number), this.#digits), 0, this.#type);
  }

  /** @param {any} value */
  select(value) {
    return this.#category(+value);
  }

  /** @type {(start: any, end: any) => string} */
  selectRange(start, end) {
    const ends = Object.entries({ startRange: start, endRange: end });
    for (const [name, value] of ends) if (value === undefined) throw new TypeError(`Invalid ${name} : undefined`);
    const [first, last] = ends.map(([name, value]) => {
      const number = +value;
      if (Number.isNaN(number)) throw new RangeError(`Invalid ${name} : NaN`);
      return this.#category(number);
    });
    return rangeCategory(this.#locale.id, first, last);
  }

  resolvedOptions() {
    const { id, language } = this.#locale;
    return withoutUndefined({
      locale: id === 'pt-PT' ? id : language,
      type: this.#type,
      ...Object.fromEntries(Object.entries(this.#digits).filter(([name]) => name.endsWith('Digits'))),
      pluralCategories: [...Object.keys(localeData(id, 'plurals')[this.#type]).filter((name) => name !== 'other').sort(), 'other'],
    });
  }
}

module.exports = { PluralRules, pluralCategory, rangeCategory };
