// Language tags, and the choice of a locale.
'use strict';

const { unsupported } = require('../core/errors');
const { variables } = require('../process/start');
const { dataFile } = require('./data');

/** @typedef {import('./options').Options} Options */
/** @typedef {{id: string, language: string, keywords: Record<string, string>}} Locale */

const TAG = new RegExp('^([a-z]{2,3}|[a-z]{5,8})(-[a-z]{4})?(-[a-z]{2}|-\\d{3})?'
  + '((?:-[a-z\\d]{5,8}|-\\d[a-z\\d]{3})*(?:-[a-wyz\\d](?:-[a-z\\d]{2,8})+)*(?:-x(?:-[a-z\\d]{1,8})+)?)$');
/** @type {Record<string, string>} */
const RENAMED = { in: 'id', iw: 'he', ji: 'yi', mo: 'ro', tl: 'fil', eng: 'en', deu: 'de', fra: 'fr', spa: 'es' };

/** @param {string} tag */
function parse(tag) {
  const match = TAG.exec(tag.toLowerCase());
  if (!match) throw new RangeError('Incorrect locale information provided');
  const [, language, script = '', region = '', rest] = match;
  return {
    language: RENAMED[language] ?? language,
    script: script.slice(0, 2).toUpperCase() + script.slice(2),
    region: region === '-uk' ? '-GB' : region.toUpperCase(),
    rest: rest.replace(/(-k[a-z])-true\b/g, '$1'),
  };
}

/** @type {(locales: any) => string[]} */
function getCanonicalLocales(locales) {
  if (locales === undefined) return [];
  if (locales === null) throw new TypeError('Incorrect locale information provided');
  const tags = Array.from(typeof locales === 'string' ? [locales] : locales, (tag) => {
    if (typeof tag !== 'string' && Object(tag) !== tag) throw new TypeError('Language ID should be string or object.');
    const { language, script, region, rest } = parse(`${tag}`);
    return language + script + region + rest;
  });
  return [...new Set(tags)];
}

/** @type {string | undefined} */
let environmentTag;

function defaultTag() {
  if (environmentTag === undefined) {
    const name = variables.LC_ALL ?? variables.LC_MESSAGES ?? variables.LANG ?? '';
    const tag = name.replace(/[.@].*/, '').replaceAll('_', '-');
    environmentTag = tag !== 'POSIX' && TAG.test(tag.toLowerCase()) ? tag : 'en-US';
  }
  return environmentTag;
}

/** @type {(tag: string) => Locale | undefined} */
function lookUp(tag) {
  if (tag === 'en-US') return { id: tag, language: 'en', keywords: {} };
  const { language, script, region, rest } = parse(tag);
  const { regions } = dataFile('index');
  if (!Object.hasOwn(regions, language)) return undefined;
  const extension = /-u((?:-\w{2,8})+)/.exec(rest)?.[1] ?? '';
  const pairs = Array.from(extension.matchAll(/-(\w\w)\b((?:-\w{3,8})*)/g), ([, key, value]) => [key, value.slice(1) || 'true']);
  // ICU files Norway under no, where CLDR files it under nb.
  const listed = language + region === 'no-NO' || (language !== 'nb' && regions[language].split(' ').includes(region.slice(1)));
  const regional = listed && !script;
  return { id: regional ? language + region : language, language, keywords: Object.fromEntries(pairs) };
}

/**
 * Chooses the locale that Node would. A tag that Node does not know either, such as "default", is passed over.
 * @type {(locales: unknown, options: Options) => Locale}
 */
function resolveLocale(locales, options) {
  const tags = getCanonicalLocales(locales);
  options.choice('localeMatcher', ['lookup', 'best fit']);
  for (const tag of [...tags, defaultTag()]) {
    const locale = lookUp(tag);
    if (locale) return locale;
    const { known, regions } = dataFile('index');
    if (known.split(' ').includes(parse(tag).language)) {
      const error = unsupported(`The locale ${tag}${tags.includes(tag) ? '' : ', which LC_ALL or LANG names,'}`);
      error.message += `; use one of ${Object.keys(regions).join(', ')}, with any region`;
      throw error;
    }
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

/** @param {unknown} locales */
function supportedLocalesOf(locales) {
  return getCanonicalLocales(locales).filter(lookUp);
}

module.exports = { defaultTag, getCanonicalLocales, lookUp, requireLatinDigits, resolveLocale, resolvedTag, supportedLocalesOf };
