// The choice of a locale.
'use strict';

const { unsupported } = require('../core/errors');
const { variables } = require('../process/start');
const { dataFile } = require('./data');
const { Options } = require('./options');
const { getCanonicalLocales, isTag, parseTag } = require('./tags');

/** @typedef {{id: string, language: string, keywords: Record<string, string>}} Locale */

/** @type {string | undefined} */
let environmentTag;

function defaultTag() {
  if (environmentTag === undefined) {
    const name = variables.LC_ALL ?? variables.LC_MESSAGES ?? variables.LANG ?? '';
    const tag = name.replace(/[.@].*/, '').replaceAll('_', '-');
    environmentTag = tag !== 'POSIX' && isTag(tag) ? tag : 'en-US';
  }
  return environmentTag;
}

/**
 * The closest locale that Node has.
 * @type {(tag: string) => Locale | undefined}
 */
function lookUpAny(tag) {
  if (tag === 'en-US') return { id: tag, language: 'en', keywords: {} };
  const { language, script, region, keywords } = parseTag(tag);
  const { tags, short } = dataFile('index');
  const parts = [language, script, region].filter(Boolean);
  for (; parts.length > 0; parts.pop()) {
    const id = parts.join('-');
    if (tags.includes(` ${id} `) || Object.hasOwn(short, id)) return { id, language, keywords };
  }
  return undefined;
}

/** @param {Locale} locale */
const hasData = ({ language }) => language === 'en' || dataFile('index').languages.includes(language);

/** @type {(tag: string) => Locale | undefined} */
function lookUp(tag) {
  const locale = lookUpAny(tag);
  return locale && hasData(locale) ? locale : undefined;
}

/**
 * Chooses the locale that Node would. A tag that Node does not know either, such as "default", is passed over.
 * @type {(locales: unknown, options: Options, needsData?: boolean) => Locale}
 */
function resolveLocale(locales, options, needsData = true) {
  const tags = getCanonicalLocales(locales);
  options.choice('localeMatcher', ['lookup', 'best fit']);
  for (const tag of [...tags, defaultTag()]) {
    const locale = lookUpAny(tag);
    if (!locale) continue;
    if (!needsData || hasData(locale)) return locale;
    const error = unsupported(`The locale ${tag}${tags.includes(tag) ? '' : ', which LC_ALL or LANG names,'}`);
    error.message += `; use one of ${dataFile('index').languages.join(', ')}, with any region`;
    throw error;
  }
  return { id: 'en-US', language: 'en', keywords: {} };
}

/**
 * The locale's tag, with those of its keywords that have the value in effect.
 * @type {(locale: Locale, inEffect: Record<string, unknown>) => string}
 */
function resolvedTag({ id, keywords }, inEffect) {
  const kept = Object.keys(keywords).sort().filter((key) => keywords[key] === `${inEffect[key]}`);
  const extension = kept.map((key) => (keywords[key] === 'true' ? `-${key}` : `-${key}-${keywords[key]}`)).join('');
  return extension ? `${id}-u${extension}` : id;
}

/** @type {(locale: Locale, options: Options) => void} */
function requireLatinDigits(locale, options) {
  const system = options.text('numberingSystem') ?? locale.keywords.nu ?? 'latn';
  if (system !== 'latn') throw unsupported(`The numbering system ${system}`);
}

/** @type {(locales: unknown, given: unknown, needsData?: boolean) => string[]} */
function supportedLocales(locales, given, needsData = true) {
  const tags = getCanonicalLocales(locales);
  new Options(given, 'supportedLocalesOf').choice('localeMatcher', ['lookup', 'best fit']);
  return tags.filter(needsData ? lookUp : lookUpAny);
}

module.exports = { defaultTag, lookUp, requireLatinDigits, resolveLocale, resolvedTag, supportedLocales };
