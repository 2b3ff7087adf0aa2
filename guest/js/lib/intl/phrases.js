// Intl.RelativeTimeFormat and Intl.ListFormat.
'use strict';

const { localeData } = require('./data');
const { round, toDecimal } = require('./decimal');
const { requireLatinDigits, resolveLocale } = require('./locales');
const { NumberFormatter } = require('./numbers');
const { Options, joinParts } = require('./options');
const { pluralCategory } = require('./plurals');

/** @typedef {import('./options').Part} Part */

const STYLES = ['long', 'short', 'narrow'];
/** @type {Record<string, string>} */
const LIST_TYPES = { conjunction: 'standard', disjunction: 'or', unit: 'unit' };

/** @type {(name: string, style: string) => string} */
const styled = (name, style) => (style === 'long' ? name : `${name}-${style}`);

/** @type {(text: string | undefined) => Part[]} */
const literal = (text) => (text ? [{ type: 'literal', value: text }] : []);

class RelativeTimeFormat {
  #options;
  #numbers;

  /**
   * @param {unknown} [locales]
   * @param {unknown} [given]
   */
  constructor(locales, given) {
    const options = new Options(given, 'Intl.RelativeTimeFormat');
    const locale = resolveLocale(locales, options);
    requireLatinDigits(locale, options);
    const style = options.choice('style', STYLES, 'long');
    this.#options = { locale: locale.id, style, numeric: options.choice('numeric', ['always', 'auto'], 'always'), numberingSystem: 'latn' };
    this.#numbers = new NumberFormatter(locale.id, undefined, options.caller);
  }

  /** @type {(given: unknown, units: unknown, method: string) => Part[]} */
  #parts(given, units, method) {
    const { locale, style, numeric } = this.#options;
    const value = Number(given);
    const unit = `${units}`.replace(/s$/, '');
    const caller = `Intl.RelativeTimeFormat.prototype.${method}()`;
    if (!Number.isFinite(value)) throw new RangeError(`Value need to be finite number for ${caller}`);
    const field = !unit.includes('-') && localeData(locale, 'relative')[styled(unit, style)];
    if (!field) throw new RangeError(`Invalid unit argument for ${caller} '${units}'`);
    // ICU takes a value within half a hundredth of a whole number for that number.
    const word = numeric === 'auto' && field.words[Math.sign(value) * Math.round(Math.abs(value) * 100) / 100];
    if (word) return literal(word);

    const number = toDecimal(value);
    const forms = number.negative ? field.past : field.future;
    const [before, after] = (forms[pluralCategory(locale, round(number, this.#numbers.options))] ?? forms.other).split('{0}');
    const digits = this.#numbers.parts(Math.abs(value)).map((part) => ({ ...part, unit }));
    return [...literal(before), ...digits, ...literal(after)];
  }

  /** @type {(value: unknown, unit: unknown) => string} */
  format(value, unit) {
    return joinParts(this.#parts(value, unit, 'format'));
  }

  /** @type {(value: unknown, unit: unknown) => Part[]} */
  formatToParts(value, unit) {
    return this.#parts(value, unit, 'formatToParts');
  }

  resolvedOptions() {
    return { ...this.#options };
  }
}

/**
 * Spanish changes "y" and "o" before a word that begins with the same sound.
 * @type {(pattern: string, next: string) => string}
 */
function spanishPattern(pattern, next) {
  if (/^(i|hi(?![ae]))/i.test(next)) return pattern.replace(' y ', ' e ');
  return /^(o|ho|8|11( |$))/i.test(next) ? pattern.replace(' o ', ' u ') : pattern;
}

class ListFormat {
  #options;

  /**
   * @param {unknown} [locales]
   * @param {unknown} [given]
   */
  constructor(locales, given) {
    const options = new Options(given, 'Intl.ListFormat');
    const locale = resolveLocale(locales, options).id;
    this.#options = { locale, type: options.choice('type', Object.keys(LIST_TYPES), 'conjunction'), style: options.choice('style', STYLES, 'long') };
  }

  /** @param {Iterable<string>} [list] */
  format(list) {
    return joinParts(this.formatToParts(list));
  }

  /** @type {(list?: Iterable<string>) => Part[]} */
  formatToParts(list = []) {
    const { locale, type, style } = this.#options;
    const patterns = localeData(locale, 'lists')[styled(LIST_TYPES[type], style)];
    return [...list].flatMap((value, index, { length }) => {
      if (typeof value !== 'string') throw new TypeError(`Iterable yielded ${String(value)} which is not a string`);
      const element = { type: 'element', value };
      if (index === 0) return [element];
      let pattern = index === 1 ? patterns.start : patterns.middle;
      if (index === length - 1) pattern = length === 2 ? patterns[2] : patterns.end;
      if (locale.startsWith('es')) pattern = spanishPattern(pattern, value);
      return [...literal(pattern.slice('{0}'.length, -'{1}'.length)), element];
    });
  }

  resolvedOptions() {
    return { ...this.#options };
  }
}

module.exports = { ListFormat, RelativeTimeFormat };
