// Writes the archive of locale data that js/lib/intl reads: node build.js FILE.
//
// LANGUAGE/SECTION holds a JSON object, and a longer TAG/SECTION the members that differ from those of the
// tag without its last part. The other files belong to no locale.
'use strict';

const fs = require('node:fs');
const { zipSync } = require('fflate');
const { SECTIONS, supplemental } = require('./sections');
const { folders, keywords, tagFiles } = require('./tags');

const LANGUAGES = ['cs', 'da', 'de', 'en', 'es', 'fi', 'fr', 'it', 'ja', 'ko', 'nb', 'nl', 'no', 'pl', 'pt', 'ru', 'sv', 'th', 'zh'];

/** Locales without a folder, whose data is that of their parent. @type {string[]} */
const defaultContent = require('cldr-core/defaultContent.json').defaultContent;
// ICU leaves out English and Chinese in rare scripts, and files Norway under no, where CLDR files it under nb.
const tags = [...folders, ...defaultContent, 'no-NO'].filter((tag) => !/^(und|en-Dsrt|en-Shaw|zh-Latn|nb-)/.test(tag)).sort();

/** @type {Record<string, Uint8Array>} */
const files = {};

/** @type {(name: string, value: unknown) => void} */
function add(name, value) {
  files[name] = Buffer.from(JSON.stringify(value));
}

/** @type {(all: Record<string, unknown>, base: Record<string, unknown>) => Record<string, unknown>} */
function difference(all, base) {
  const changed = Object.keys({ ...base, ...all }).filter((key) => JSON.stringify(all[key]) !== JSON.stringify(base[key]));
  return Object.fromEntries(changed.map((key) => [key, all[key] ?? null]));
}

/** @param {string} tag */
const parentOf = (tag) => tag.replace(/-[^-]+$/, '');

/** @type {(tag: string) => string} */
const folderOf = (tag) => (folders.includes(tag) ? tag : folderOf(parentOf(tag)));

/** @param {string} tag */
function addLocale(tag) {
  /** @type {(read: import('./sections').Reader, name: string) => Record<string, unknown>} */
  const readAll = (read, name) => read(folderOf(name), name);
  for (const [section, read] of Object.entries(SECTIONS)) {
    const own = tag.includes('-') ? difference(readAll(read, tag), readAll(read, parentOf(tag))) : readAll(read, tag);
    if (Object.keys(own).length > 0) add(`${tag}/${section}`, own);
  }
}

/** Tags such as zh-TW, which leave out the script, each with the tag that has it. */
function shortTags() {
  const { likelySubtags } = supplemental('likelySubtags');
  return Object.fromEntries(tags.flatMap((tag) => {
    const [language, script, region] = tag.split('-');
    const short = `${language}-${region}`;
    const usual = region && !tags.includes(short) && (likelySubtags[short] ?? likelySubtags[language])?.split('-')[1] === script;
    return usual ? [[short, tag]] : [];
  }));
}

/**
 * The ideographs in the order of one of CLDR's collations, with a space after each.
 * A few words place their first character differently, and stand there whole.
 * @type {(language: string, heading: RegExp) => Buffer}
 */
function ideographOrder(language, heading) {
  const text = fs.readFileSync(require.resolve(`cldr/3rdparty/cldr/common/collation/${language}.xml`), 'utf8');
  const rules = text.slice(text.search(heading)).split('</collation>')[0].split('[last regular]')[1].replace(/#.*/g, '');
  const order = Array.from(rules.matchAll(/(?<!<)<\*?([^\s<'&/]+)(?=\s)/g)).flatMap(([, characters]) => [...characters]);
  for (const [, before, word] of rules.matchAll(/&(\S)<(\S\S)\//gu)) order.splice(order.indexOf(before) + 1, 0, word);
  return Buffer.from(order.map((entry) => `${entry} `).join(''));
}

/** @type {(tree: any, prefix: string) => [string, string[][]][]} */
function metazones(tree, prefix) {
  return Object.entries(tree).flatMap(([name, node]) => {
    if (!Array.isArray(node)) return metazones(node, `${prefix}${name}/`);
    const periods = node.map(({ usesMetazone: use }) => [use._mzone, use._from ?? '', use._to ?? '']);
    return [[prefix + name, periods]];
  });
}

/** Each zone's names in lower case, and the one among them that ICU reports. */
function zoneNames() {
  const zones = Object.values(keywords('timezone').tz);
  return Object.fromEntries(zones.flatMap((/** @type {any} */ zone) => {
    /** @type {string[]} */
    const names = zone._alias?.split(' ') ?? [];
    return names.map((name) => [name.toLowerCase(), names[0]]);
  }));
}

for (const tag of tags) if (LANGUAGES.includes(tag.split('-')[0])) addLocale(tag);
add('index', { languages: LANGUAGES, tags: ` ${tags.join(' ')} `, short: shortTags() });
for (const [name, value] of Object.entries(tagFiles())) add(name, value);
add('metazones', Object.fromEntries(metazones(supplemental('metaZones').metaZones.metazoneInfo.timezone, '')));
add('zones', zoneNames());
// These have the symbols and patterns of Latin digits. Arabic digits bring their own.
const { numberingSystems } = supplemental('numberingSystems');
add('digits', Object.fromEntries(['fullwide', 'hanidec', 'thai'].map((name) => [name, [...numberingSystems[name]._digits]])));
add('fractions', Object.fromEntries(Object.entries(supplemental('currencyData').currencyData.fractions)
  .map(([code, fraction]) => [code, Number(fraction._digits)])));

// For engine/wasm/internal/locale. ICU has the shorter lists of Chinese.
files['collation/ja'] = ideographOrder('ja', /type="standard"/);
files['collation/zh-pinyin'] = ideographOrder('zh', /type='pinyin' alt='short'/);
files['collation/zh-stroke'] = ideographOrder('zh', /type='stroke' alt='short'/);

// The properties of strings of regular expressions, for quickjs/class_sets.h: plain text, with a space after each string.
for (const name of require('regenerate-unicode-properties').get('Property_of_Strings')) {
  const { characters, strings } = require(`regenerate-unicode-properties/Property_of_Strings/${name}.js`);
  files[`emoji/${name}`] = Buffer.from([...characters.toArray().map((/** @type {number} */ point) => String.fromCodePoint(point)), ...strings, ''].join(' '));
}

fs.writeFileSync(process.argv[2], zipSync(files, { level: 9, mtime: new Date(2000, 0, 1) }));
