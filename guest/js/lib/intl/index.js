// The Intl object.
'use strict';

const { unsupported } = require('../core/errors');
const { defineMethods } = require('../language/methods');
const { createCollation } = require('./collation');
const { DateFormatter } = require('./dates');
const { getCanonicalLocales, supportedLocalesOf } = require('./locales');
const { NumberFormatter } = require('./numbers');
const { withoutUndefined } = require('./options');
const { ListFormat, RelativeTimeFormat } = require('./phrases');
const { PluralRules } = require('./plurals');
const { caching } = require('./prototypes');
const { localZone } = require('./zones');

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

/** @type {(target: object, owner: string, names: string[]) => void} */
function defineMissing(target, owner, names) {
  for (const name of names) {
    defineMethods(target, {
      [name]: function missing() {
        throw unsupported(`${owner}.${name}`);
      },
    });
  }
}

/** @type {(target: object, value: string) => void} */
function defineTag(target, value) {
  Object.defineProperty(target, Symbol.toStringTag, { value, configurable: true });
}

const intl = {};
defineTag(intl, 'Intl');
defineMethods(intl, { getCanonicalLocales });
for (const Class of [...[DateTimeFormat, NumberFormat, Collator].map(callable), PluralRules, RelativeTimeFormat, ListFormat]) {
  defineTag(Class.prototype, `Intl.${Class.name}`);
  defineMethods(Class, { supportedLocalesOf });
  defineMethods(intl, { [Class.name]: Class });
}
defineMissing(intl, 'Intl', ['supportedValuesOf', 'Locale', 'DisplayNames', 'Segmenter']);
defineMissing(NumberFormat.prototype, 'Intl.NumberFormat.prototype', ['formatRange', 'formatRangeToParts']);
defineMissing(DateTimeFormat.prototype, 'Intl.DateTimeFormat.prototype', ['formatRange', 'formatRangeToParts']);
defineMissing(PluralRules.prototype, 'Intl.PluralRules.prototype', ['selectRange']);

module.exports = intl;
