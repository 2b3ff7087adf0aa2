// Compares strings by sort keys, which the host makes once for each string.
'use strict';

const native = require('ijfw:native');
const { unsupported } = require('../core/errors');
const { withScript } = require('./data');
const { resolveLocale, resolvedTag } = require('./locales');
const { Options } = require('./options');

const TAILORED = ['cs', 'da', 'es', 'fi', 'ja', 'ko', 'nb', 'no', 'pl', 'ru', 'sv'];
/** The regions that ICU keeps in a collator's locale. */
const REGIONAL = /^(de-AT|en-US|fr-CA|zh-(CN|HK|MO|SG|TW|Hans(-CN|-SG)?|Hant(-HK|-MO|-TW)?))$/;
const LATIN1 = 1;
/** Roughly the bytes that the cached keys may take, and what one entry adds to its key. */
const CACHE_SIZE = 48 << 20;
const ENTRY_SIZE = 100;

/**
 * Keys are held in plain objects: QuickJS hashes a property name once, but a Map's key at every use.
 * @type {Map<string, {keys: Record<any, string>}>}
 */
const caches = new Map();
let cached = 0;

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
  if (language === 'zh') rules = withScript(id).startsWith('zh-Hant') ? 'zh-stroke' : 'zh-pinyin';
  if (language === 'th') throw unsupported('The collation of the locale th');
  if (usage === 'search' && ['ja', 'ko', 'zh'].includes(language)) throw unsupported(`The collation for searching in ${language}`);
  if (language === 'zh' && (collation === 'pinyin' || collation === 'stroke')) rules = `zh-${collation}`;
  else if (language === 'de' && (collation === 'phonebk' || usage === 'search')) rules = 'de-phonebk';
  else if (collation !== 'default' && collation !== 'standard') throw unsupported(`The collation ${collation}`);

  const flags = (caseFirst === 'upper' ? 'u' : '') + (numeric ? 'n' : '') + (ignorePunctuation ? 'p' : '');
  const name = [rules, sensitivity, flags].join();
  const cache = caches.get(name) ?? { keys: Object.create(null) };
  caches.set(name, cache);

  /** @param {string} text */
  function makeKey(text) {
    const key = native.decode(native.call('intl.key', rules, sensitivity, flags, text), LATIN1);
    cached += key.length + ENTRY_SIZE;
    if (cached > CACHE_SIZE) {
      for (const each of caches.values()) each.keys = Object.create(null);
      cached = 0;
    }
    cache.keys[text] = key;
    return key;
  }

  /** @type {(left: any, right: any) => number} */
  const compare = (left, right) => {
    const a = cache.keys[left] ?? makeKey(`${left}`);
    const b = cache.keys[right] ?? makeKey(`${right}`);
    if (a < b) return -1;
    return a === b ? 0 : 1;
  };

  const tag = resolvedTag({ ...locale, id: REGIONAL.test(id) ? id : id.replace(/-[^-]+$/, '') }, { co: collation, kf: caseFirst, kn: numeric });
  return { compare, cache, options: { locale: tag, usage, sensitivity, ignorePunctuation, collation, numeric, caseFirst } };
}

module.exports = { createCollation };
