// Language tags: their parts, their canonical form and their likely subtags. See UTS #35, part 1.
'use strict';

const { dataFile } = require('./data');

/**
 * A part that is absent is empty. `extensions` has all but the keywords, each under its letter.
 * @typedef {object} Tag
 * @property {string} language
 * @property {string} script
 * @property {string} region
 * @property {string[]} variants
 * @property {Record<string, string>} keywords
 * @property {Record<string, string[]>} extensions
 */

const TAG = new RegExp('^([a-z]{2,3}|[a-z]{5,8})(?:-([a-z]{4}))?(?:-([a-z]{2}|\\d{3}))?((?:-[a-z\\d]{5,8}|-\\d[a-z\\d]{3})*)'
  + '((?:-[a-wyz\\d](?:-[a-z\\d]{2,8})+)*)(?:-x((?:-[a-z\\d]{1,8})+))?$', 'i');

/** The tag of each Intl.Locale. @type {WeakMap<object, Tag>} */
const localeTags = new WeakMap();

/** @param {string} text */
const isTag = (text) => TAG.test(text);

/** @param {string} text a subtag after each hyphen */
const subtags = (text = '') => text.split('-').slice(1);

/** @type {(text: string) => Tag} */
function split(text) {
  const [, language, script = '', region = '', variants, extensions, privateUse] = isTag(text) ? TAG.exec(text.toLowerCase()) ?? [] : [];
  const groups = Array.from(extensions?.matchAll(/-(\w)((?:-\w{2,8})+)/g) ?? [], ([, letter, words]) => [letter, subtags(words)]);
  const names = [...subtags(variants), ...groups.map(([letter]) => letter)];
  if (!language || new Set(names).size < names.length) throw new RangeError('Incorrect locale information provided');
  /** @type {Tag} */
  const tag = {
    language,
    script: script.slice(0, 1).toUpperCase() + script.slice(1),
    region: region.toUpperCase(),
    variants: subtags(variants),
    keywords: {},
    extensions: Object.fromEntries(privateUse ? [...groups, ['x', subtags(privateUse)]] : groups),
  };
  if (tag.extensions.u) {
    const [attributes, ...pairs] = `-${tag.extensions.u.join('-')}`.split(/-(?=\w\w\b)/);
    tag.extensions.u = subtags(attributes);
    for (const pair of pairs) tag.keywords[pair.slice(0, 2)] ??= pair.slice(3) || 'true';
  }
  return tag;
}

/**
 * Replaces old subtags in place.
 * @type {(tag: Tag) => Tag}
 */
function modernize(tag) {
  const aliases = dataFile('aliases');
  const { language, region, variants } = tag;
  const candidates = [...variants.map((variant) => `${language}-${variant}`), `${language}-${region.toLowerCase()}`, language];
  const old = candidates.find((name) => name in aliases);
  if (old) {
    const modern = split(aliases[old]);
    tag.language = modern.language;
    tag.script ||= modern.script;
    tag.region = (old === candidates.at(-2) ? '' : region) || modern.region;
    tag.variants = variants.filter((variant) => old !== `${language}-${variant}`);
  }
  if (tag.script === 'Qaai') tag.script = aliases.qaai;
  const successors = aliases[tag.region]?.split(' ');
  if (successors) {
    const likely = successors.length > 1 && maximize({ ...tag, region: '' }).region;
    tag.region = successors.includes(likely) ? likely : successors[0];
  }
  if (tag.variants.includes('heploc')) tag.variants = tag.variants.filter((variant) => variant !== 'hepburn');
  tag.variants = tag.variants.filter((variant) => aliases[`und-${variant}`] !== 'und').map((variant) => aliases[variant] ?? variant).sort();
  for (const [key, value] of Object.entries(tag.keywords)) tag.keywords[key] = aliases[`u-${key}-${value}`] ?? value;
  return tag;
}

/** @param {string} text */
const parseTag = (text) => modernize(split(text));

/** @param {Tag} tag */
const baseName = ({ language, script, region, variants }) => [language, script, region, ...variants].filter(Boolean).join('-');

/** @param {Tag} tag */
function tagText(tag) {
  const pairs = Object.keys(tag.keywords).sort().map((key) => (tag.keywords[key] === 'true' ? key : `${key}-${tag.keywords[key]}`));
  /** @type {Record<string, string[]>} */
  const { x = [], ...extensions } = { ...tag.extensions, u: [...tag.extensions.u?.toSorted() ?? [], ...pairs] };
  const groups = [...Object.keys(extensions).sort().map((letter) => [letter, ...extensions[letter]]), ['x', ...x]];
  return [baseName(tag), ...groups.filter((group) => group.length > 1).flat()].join('-');
}

/**
 * Adds the script and region that are most likely, and the language if it is `und`.
 * @type {(tag: Tag) => Tag}
 */
function maximize(tag) {
  const { language } = tag;
  const script = tag.script === 'Zzzz' ? '' : tag.script;
  const region = tag.region === 'ZZ' ? '' : tag.region;
  const table = dataFile(`likely/${language[0]}`);
  const full = [[script, region], [script], [region], []].map((parts) => table[[language, ...parts].join('-')]).find(Boolean);
  if (!full) return tag;
  const likely = full.split('-');
  return { ...tag, language: likely[0], script: script || likely[1], region: region || likely[2] };
}

/** @type {(tag: Tag) => Tag} */
function minimize(tag) {
  const full = maximize(tag);
  const trials = [{ script: '', region: '' }, { script: '' }, { region: '' }].map((dropped) => ({ ...full, ...dropped }));
  return trials.find((trial) => baseName(maximize(trial)) === baseName(full)) ?? full;
}

/** Methods such as toLocaleUpperCase are given the same tag again and again. */
let last = { text: 'en-US', form: 'en-US' };

/** @param {string} text */
function canonical(text) {
  if (text !== last.text) last = { text, form: tagText(parseTag(text)) };
  return last.form;
}

/** @type {(locales: any) => string[]} */
function getCanonicalLocales(locales) {
  if (locales === undefined) return [];
  if (locales === null) throw new TypeError('Incorrect locale information provided');
  const list = typeof locales === 'string' || localeTags.has(locales) ? [locales] : locales;
  const tags = new Set();
  Array.prototype.forEach.call(list, (/** @type {any} */ tag) => {
    if (typeof tag !== 'string' && Object(tag) !== tag) throw new TypeError('Language ID should be string or object.');
    const parsed = localeTags.get(tag);
    tags.add(parsed ? tagText(parsed) : canonical(`${tag}`));
  });
  return [...tags];
}

module.exports = { baseName, getCanonicalLocales, isTag, localeTags, maximize, minimize, parseTag, tagText };
