// localeCompare and the toLocale… methods. They are called in loops, so their formatters are kept.
'use strict';

const { unsupported } = require('../core/errors');
const { defineMethods } = require('../language/methods');
const { createCollation } = require('./collation');
const { DateFormatter } = require('./dates');
const { defaultTag } = require('./locales');
const { NumberFormatter } = require('./numbers');
const { getCanonicalLocales } = require('./tags');
const { localZone } = require('./zones');

const CACHED_FORMATTERS = 200;
const COLLATOR_OPTIONS = ['numeric', 'sensitivity', 'caseFirst', 'ignorePunctuation', 'usage', 'collation'];

/**
 * Text that is equal only for equal arguments, or undefined if they are not plain data.
 * @type {(locales: unknown, options: any) => string | undefined}
 */
function cacheKey(locales, options) {
  let key = typeof locales === 'string' || locales === undefined ? `${typeof locales}${locales}` : undefined;
  if (Array.isArray(locales) && locales.every((tag) => typeof tag === 'string')) key = JSON.stringify(locales);
  if (key === undefined || options === undefined) return key;
  if (options === null || Object.getPrototypeOf(options) !== Object.prototype) return undefined;
  for (const name in options) {
    const value = options[name];
    if (typeof value === 'object' || typeof value === 'function') return undefined;
    key += `\0${name}\0${typeof value}${value}`;
  }
  return key;
}

/**
 * @template T
 * @param {(locales: unknown, options: unknown) => T} create
 * @returns {(locales: unknown, options: unknown, context?: string) => T}
 */
function caching(create) {
  /** @type {Map<string, T>} */
  const cache = new Map();
  return (locales, options, context = '') => {
    const key = cacheKey(locales, options);
    if (key === undefined) return create(locales, options);
    let made = cache.get(key + context);
    if (!made) {
      if (cache.size === CACHED_FORMATTERS) cache.clear();
      made = create(locales, options);
      cache.set(key + context, made);
    }
    return made;
  };
}

/** @param {NumberConstructor | BigIntConstructor} Type */
function installNumberMethod({ name, prototype }) {
  const formatter = caching((locales, options) => new NumberFormatter(locales, options, `${name}.prototype.toLocaleString`));
  /** @type {() => unknown} */
  const valueOf = prototype.valueOf;
  defineMethods(prototype, {
    toLocaleString(locales = undefined, options = undefined) {
      return formatter(locales, options).format(valueOf.call(this));
    },
  });
}

/** @type {(name: string, purpose: import('./date-options').Purpose) => void} */
function installDateMethod(name, purpose) {
  const formatter = caching((locales, options) => new DateFormatter(locales, options, `Date.prototype.${name}`, purpose));
  const { getTime } = Date.prototype;
  defineMethods(Date.prototype, {
    [name](locales = undefined, options = undefined) {
      const time = getTime.call(this);
      if (Number.isNaN(time)) return 'Invalid Date';
      const zone = localZone();
      return formatter(locales, options, `\0${zone.key}`).format(time);
    },
  });
}

function installLocaleCompare() {
  const collation = caching((locales, options) => createCollation(locales, options, 'String.prototype.localeCompare'));
  // A sort makes the same call many times. Comparing its arguments with the last is much quicker than making a key.
  /** @type {any} */
  let lastLocales = NaN;
  /** @type {any} */
  let lastOptions;
  /** @type {ReturnType<typeof createCollation>} */
  let current;

  /** @type {(this: any, that: any, locales?: unknown, options?: any) => number} */
  function localeCompare(that, locales, options) {
    if (this === undefined || this === null) throw new TypeError('String.prototype.localeCompare called on null or undefined');
    const last = lastOptions;
    if (locales !== lastLocales || (options !== last && !(options && last
      && options.numeric === last.numeric && options.sensitivity === last.sensitivity && options.caseFirst === last.caseFirst
      && options.ignorePunctuation === last.ignorePunctuation && options.usage === last.usage && options.collation === last.collation))) {
      current = collation(locales, options);
      lastLocales = typeof locales === 'object' ? NaN : locales;
      lastOptions = options === undefined ? undefined : Object.fromEntries(COLLATOR_OPTIONS.map((name) => [name, options[name]]));
    }
    const { keys } = current.cache;
    const a = keys[this];
    const b = keys[that];
    if (a && b) return a < b ? -1 : +(a !== b);
    return current.compare(this, that);
  }
  defineMethods(String.prototype, { localeCompare: Object.defineProperty(localeCompare, 'length', { value: 1 }) });
}

/**
 * Few languages have their own rules of case.
 * @type {(locales: unknown) => boolean}
 */
function hasDotlessI(locales) {
  const [language] = (getCanonicalLocales(locales)[0] ?? defaultTag()).split('-');
  if (language === 'lt' || language === 'el') throw unsupported(`Changing case in the locale ${language}`);
  return language === 'tr' || language === 'az';
}

function installPrototypes() {
  installNumberMethod(Number);
  installNumberMethod(BigInt);
  installDateMethod('toLocaleString', 'both');
  installDateMethod('toLocaleDateString', 'date');
  installDateMethod('toLocaleTimeString', 'time');
  installLocaleCompare();
  const { toLowerCase, toUpperCase } = String.prototype;
  defineMethods(String.prototype, {
    toLocaleUpperCase(locales = undefined) {
      return toUpperCase.call(hasDotlessI(locales) ? `${this}`.replaceAll('i', 'İ') : this);
    },
    toLocaleLowerCase(locales = undefined) {
      return toLowerCase.call(hasDotlessI(locales) ? `${this}`.replace(/İ|I\u0307/g, 'i').replaceAll('I', 'ı') : this);
    },
  });
}

module.exports = { caching, installPrototypes };
