// The Intl object.
'use strict';

const { unsupported } = require('../core/errors');
const { defineMethods, defineTag } = require('../language/methods');
const { createCollation } = require('./collation');
const { dataFile, localeData } = require('./data');
const { dateRangeParts } = require('./date-ranges');
const { DateFormatter } = require('./dates');
const { Locale } = require('./locale');
const { supportedLocales } = require('./locales');
const { DisplayNames } = require('./names');
const { NumberFormatter } = require('./numbers');
const { joinParts, withoutUndefined } = require('./options');
const { ListFormat, RelativeTimeFormat } = require('./phrases');
const { PluralRules } = require('./plurals');
const { caching } = require('./prototypes');
const { Segmenter } = require('./segments');
const { getCanonicalLocales } = require('./tags');
const { localZone } = require('./zones');

/** @typedef {import('./options').Part} Part */

const numberFormatter = caching((locales, options) => new NumberFormatter(locales, options, 'Intl.NumberFormat'));
const dateFormatter = caching((locales, options) => new DateFormatter(locales, options, 'Intl.DateTimeFormat'));

class NumberFormat {
  #formatter;
  /** @param {unknown} value */
  #format = (value) => this.#formatter.format(value);

  /** @param {unknown} [locales] */
  constructor(locales, options = undefined) {
    this.#formatter = numberFormatter(locales, options);
  }

  get format() {
    return this.#format;
  }

  /** @param {unknown} value */
  formatToParts(value) {
    return this.#formatter.parts(value).map((part) => ({ ...part }));
  }

  /** @type {(start: unknown, end: unknown) => string} */
  formatRange(start, end) {
    return joinParts(this.#formatter.rangeParts(start, end));
  }

  /** @type {(start: unknown, end: unknown) => Part[]} */
  formatRangeToParts(start, end) {
    return this.#formatter.rangeParts(start, end);
  }

  resolvedOptions() {
    return withoutUndefined(this.#formatter.options);
  }
}

class DateTimeFormat {
  #formatter;
  /** @param {unknown} date */
  #format = (date) => this.#formatter.format(date);

  /** @param {unknown} [locales] */
  constructor(locales, options = undefined) {
    const zone = localZone();
    this.#formatter = dateFormatter(locales, options, `\0${zone.key}`);
  }

  get format() {
    return this.#format;
  }

  /** @param {unknown} date */
  formatToParts(date) {
    return this.#formatter.parts(date);
  }

  /** @type {(start: unknown, end: unknown) => string} */
  formatRange(start, end) {
    const parts = dateRangeParts(this.#formatter, start, end);
    return parts.every(({ source }) => source === 'shared') ? joinParts(parts).replaceAll('\u202f', ' ') : joinParts(parts);
  }

  /** @type {(start: unknown, end: unknown) => Part[]} */
  formatRangeToParts(start, end) {
    return dateRangeParts(this.#formatter, start, end);
  }

  resolvedOptions() {
    return this.#formatter.options;
  }
}

class Collator {
  #collation;

  /** @param {unknown} [locales] */
  constructor(locales, options = undefined) {
    this.#collation = createCollation(locales, options, 'Intl.Collator');
  }

  get compare() {
    return this.#collation.compare;
  }

  resolvedOptions() {
    return { ...this.#collation.options };
  }
}

/**
 * The three oldest constructors also work without `new`.
 * @param {Function} Class
 */
function callable(Class) {
  /** @type {(...values: unknown[]) => unknown} */
  function construct(...values) {
    return Reflect.construct(Class, values, new.target ?? Class);
  }
  defineMethods(Class.prototype, { constructor: construct });
  return Object.defineProperties(construct, { name: { value: Class.name }, prototype: { value: Class.prototype } });
}

/** @param {unknown} key */
function supportedValuesOf(key) {
  const kind = `${key}`;
  if (kind === 'timeZone') return [...new Set(Object.values(dataFile('zones')))].filter((id) => id.includes('/') && !id.startsWith('Etc/')).sort();
  if (kind === 'unit') return Object.keys(localeData('en', 'units')).flatMap((name) => /^long (?!.*per-)(?!per$)(.*)/.exec(name)?.[1] ?? []).sort();
  // Node's other lists name much that cannot be used here.
  if (['calendar', 'collation', 'currency', 'numberingSystem'].includes(kind)) throw unsupported(`Intl.supportedValuesOf('${kind}')`);
  throw new RangeError(`Invalid key : ${kind}`);
}

const intl = {};
defineTag(intl, 'Intl');
defineMethods(intl, { getCanonicalLocales, supportedValuesOf });
for (const Class of [...[DateTimeFormat, NumberFormat, Collator].map(callable), PluralRules, RelativeTimeFormat, ListFormat, Locale, DisplayNames, Segmenter]) {
  defineTag(Class.prototype, `Intl.${Class.name}`);
  defineMethods(intl, { [Class.name]: Class });
  if (Class === Locale) continue;
  defineMethods(Class, { supportedLocalesOf: (/** @type {unknown} */ locales, given = undefined) => supportedLocales(locales, given, Class !== Segmenter) });
}

module.exports = intl;
