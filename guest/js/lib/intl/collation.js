// Compares strings by sort keys, which the host makes once for each string.
'use strict';

const native = require('ijfw:native');
const { unsupported } = require('../core/errors');
const { resolveLocale, resolvedTag } = require('./locales');
const { Options } = require('./options');

const TAILORED = ['cs', 'da', 'es', 'fi', 'nb', 'no', 'pl', 'ru', 'sv'];
/** The regions that ICU keeps in a collator's locale. */
const REGIONAL = ['de-AT', 'en-US', 'fr-CA'];
const LATIN1 = 1;
/** Roughly the bytes that the cached keys may take, and what one entry adds to its key. */
const CACHE_SIZE = 48 << 20;
const ENTRY_SIZE = 100;

/** @type {Map<string, Map<string, string>>} */
const caches = new Map();
let cached = 0;

/** @param {string} digits are given a prefix that makes a longer number sort later */
function withLength(digits) {
  const number = digits.replace(/^0+(?=\d)/, '');
  const length = `${number.length}`;
  return length.length + length + number;
}

/**
 * @param {unknown} locales
 * @param {unknown} given
 * @param {string} caller
 */
function createCollation(locales, given, caller) {
  const options = new Options(given, caller);
  const locale = resolveLocale(locales, options);
  const { id, language, keywords } = locale;
  const usage = options.choice('usage', ['sort', 'search'], 'sort');
  const collation = options.text('collation') ?? keywords.co ?? 'default';
  const numeric = options.flag('numeric') ?? keywords.kn === 'true';
  const caseFirst = options.choice('caseFirst', ['upper', 'lower', 'false'], keywords.kf ?? (language === 'da' ? 'upper' : 'false'));
  const sensitivity = options.choice('sensitivity', ['base', 'accent', 'case', 'variant'], 'variant');
  const ignorePunctuation = options.flag('ignorePunctuation') ?? false;

  let rules = TAILORED.includes(language) ? language : 'root';
  if (id === 'fr-CA') rules = id;
  if (language === 'de' && (collation === 'phonebk' || usage === 'search')) rules = 'de-phonebk';
  else if (collation !== 'default' && collation !== 'standard') throw unsupported(`The collation ${collation}`);

  const name = [rules, sensitivity, caseFirst, numeric, ignorePunctuation].join();
  /** @type {Map<string, string>} */
  const keys = caches.get(name) ?? new Map();
  caches.set(name, keys);

  /** @param {string} text */
  function makeKey(text) {
    let plain = numeric ? text.replace(/\d+/g, withLength) : text;
    if (ignorePunctuation) plain = plain.replace(/[\p{P}\s]+/gu, '');
    const key = native.decode(native.call('intl.key', rules, sensitivity, caseFirst, plain), LATIN1);
    cached += key.length + ENTRY_SIZE;
    if (cached > CACHE_SIZE) {
      for (const cache of caches.values()) cache.clear();
      cached = 0;
    }
    keys.set(text, key);
    return key;
  }

  /** @type {(left: unknown, right: unknown) => number} */
  const compare = (left, right) => {
    const a = keys.get(/** @type {string} */ (left)) ?? keys.get(`${left}`) ?? makeKey(`${left}`);
    const b = keys.get(/** @type {string} */ (right)) ?? keys.get(`${right}`) ?? makeKey(`${right}`);
    if (a < b) return -1;
    return a === b ? 0 : 1;
  };

  const tag = resolvedTag({ ...locale, id: REGIONAL.includes(id) ? id : language }, { co: collation, kf: caseFirst, kn: numeric });
  return { compare, keys, options: { locale: tag, usage, sensitivity, ignorePunctuation, collation, numeric, caseFirst } };
}

module.exports = { createCollation };
