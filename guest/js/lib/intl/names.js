// Intl.DisplayNames.
'use strict';

const { localeData } = require('./data');
const { resolveLocale } = require('./locales');
const { Options, withoutUndefined } = require('./options');
const { combine } = require('./skeletons');
const { isTag, parseTag } = require('./tags');

/** CLDR's name for each field. @type {Record<string, string>} */
const FIELDS = {
  era: 'era', year: 'year', quarter: 'quarter', month: 'month', weekOfYear: 'week', weekday: 'weekday', day: 'day',
  dayPeriod: 'dayperiod', hour: 'hour', minute: 'minute', second: 'second', timeZoneName: 'zone',
};
/** @type {Record<string, string>} */
const CALENDARS = { gregory: 'gregorian', ethioaa: 'ethiopic-amete-alem' };
/** ICU gives these the long name of their successor. */
const FORMER_REGIONS = /^(AN|BU|CS|DD|DY|FX|HV|NH|RH|SU|TP|UK|VD|YD|YU|ZR)$/;
/** The form of each type's codes. @type {Record<string, {test: (code: string) => boolean}>} */
const CODES = {
  language: { test: isTag },
  region: /^([a-z]{2}|\d{3})$/i,
  script: /^[a-z]{4}$/i,
  currency: /^[a-z]{3}$/i,
  calendar: /^[a-z\d]{3,8}(-[a-z\d]{3,8})*$/i,
  dateTimeField: { test: (code) => Object.hasOwn(FIELDS, code) },
};

class DisplayNames {
  #options;

  /**
   * @param {unknown} locales
   * @param {unknown} given
   */
  constructor(locales, given) {
    const options = Options.strict(given, 'Intl.DisplayNames');
    const locale = resolveLocale(locales, options).id;
    const style = options.choice('style', ['long', 'short', 'narrow'], 'long');
    const type = options.choice('type', Object.keys(CODES));
    if (type === undefined) throw new TypeError('invalid_argument');
    const fallback = options.choice('fallback', ['code', 'none'], 'code');
    const languageDisplay = options.choice('languageDisplay', ['dialect', 'standard'], 'dialect');
    this.#options = withoutUndefined({ locale, style, type, fallback, languageDisplay: type === 'language' ? languageDisplay : undefined });
  }

  /** @type {(type: string, code: string) => string | undefined} */
  #listed(type, code) {
    const { locale, style } = this.#options;
    const names = localeData(locale, 'names');
    const key = `${type} ${code}`;
    return (style === 'long' ? undefined : names[`${key} ${style}`] ?? names[`${key} short`]) ?? names[key] ?? undefined;
  }

  /** @type {(type: string, code: string) => string | undefined} */
  #name(type, code) {
    return this.#listed(type, code) ?? (this.#options.fallback === 'code' ? code : undefined);
  }

  /** @param {string} code */
  #language(code) {
    const tag = parseTag(code);
    const { language, script, region } = tag;
    const dialect = [script, region].filter(Boolean);
    const named = this.#options.languageDisplay === 'dialect' && this.#listed('language', [language, ...dialect].join('-')) ? dialect : [];
    const words = [
      this.#name('language', language === 'und' ? 'root' : [language, ...named].join('-')),
      ...[['script', script], ['region', region], ...tag.variants.map((variant) => ['variant', variant.toUpperCase()])]
        .filter(([, part]) => part && !named.includes(part)).map(([type, part]) => this.#name(type, part)),
    ];
    if (words.includes(undefined)) return undefined;
    const [name, ...details] = /** @type {string[]} */ (words);
    if (details.length === 0) return name;
    const { localePattern, localeSeparator } = localeData(this.#options.locale, 'names');
    const [open, close, innerOpen, innerClose] = localePattern.includes('（') ? '（）［］' : '()[]';
    const all = details.reduce((list, detail) => combine(localeSeparator, list, detail));
    return combine(localePattern, name, all.replaceAll(open, innerOpen).replaceAll(close, innerClose));
  }

  /** @param {unknown} given */
  of(given) {
    const { locale, type } = this.#options;
    const code = `${given}`;
    if (!CODES[type].test(code)) throw new RangeError('invalid_argument');
    switch (type) {
      case 'currency': return localeData(locale, 'currencies')[code.toUpperCase()]?.names.title ?? this.#name(type, code.toUpperCase());
      case 'dateTimeField': return this.#listed('field', FIELDS[code]);
      case 'language': return this.#language(code);
      case 'calendar': return this.#name(type, Object.hasOwn(CALENDARS, code) ? CALENDARS[code] : code);
      case 'region': return FORMER_REGIONS.test(code) ? localeData(locale, 'names')[`region ${parseTag(`und-${code}`).region}`] : this.#name(type, code);
      default: return this.#name(type, code);
    }
  }

  resolvedOptions() {
    return { ...this.#options };
  }
}

module.exports = { DisplayNames };
