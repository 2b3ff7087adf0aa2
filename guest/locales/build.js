// Writes the archive of locale data that js/lib/intl reads: node build.js FILE.
//
// LANGUAGE/SECTION holds a JSON object, and LANGUAGE-REGION/SECTION the members that differ from it.
// The files at the top belong to no locale.
'use strict';

const fs = require('node:fs');
const { zipSync } = require('fflate');
const { SECTIONS, supplemental } = require('./sections');

const LANGUAGES = ['cs', 'da', 'de', 'en', 'es', 'fi', 'fr', 'it', 'nb', 'nl', 'no', 'pl', 'pt', 'ru', 'sv'];

/** @type {string[]} */
const available = require('cldr-core/availableLocales.json').availableLocales.full;
/** @type {string[]} */
const defaultContent = require('cldr-core/defaultContent.json').defaultContent;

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

/** @param {string} language */
function addLanguage(language) {
  const regional = new RegExp(`^${language}-([A-Z]{2}|\\d{3})$`);
  const tags = [...available, ...defaultContent].filter((tag) => regional.test(tag)).sort();
  for (const [section, read] of Object.entries(SECTIONS)) {
    const base = read(language, language);
    add(`${language}/${section}`, base);
    for (const tag of tags) {
      const own = difference(read(available.includes(tag) ? tag : language, tag), base);
      if (Object.keys(own).length > 0) add(`${tag}/${section}`, own);
    }
  }
  return tags.map((tag) => tag.slice(language.length + 1)).join(' ');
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
  const zones = Object.values(require('cldr-bcp47/bcp47/timezone.json').keyword.u.tz);
  return Object.fromEntries(zones.flatMap((/** @type {any} */ zone) => {
    /** @type {string[]} */
    const names = zone._alias?.split(' ') ?? [];
    return names.map((name) => [name.toLowerCase(), names[0]]);
  }));
}

add('index', {
  regions: Object.fromEntries(LANGUAGES.map((language) => [language, addLanguage(language)])),
  known: [...new Set(available.map((tag) => tag.split('-')[0]))].filter((language) => language !== 'und').join(' '),
});
add('metazones', Object.fromEntries(metazones(supplemental('metaZones').metaZones.metazoneInfo.timezone, '')));
add('zones', zoneNames());
add('fractions', Object.fromEntries(Object.entries(supplemental('currencyData').currencyData.fractions)
  .map(([code, fraction]) => [code, Number(fraction._digits)])));

// The properties of strings of regular expressions, for quickjs/class_sets.h: plain text, with a space after each string.
for (const name of require('regenerate-unicode-properties').get('Property_of_Strings')) {
  const { characters, strings } = require(`regenerate-unicode-properties/Property_of_Strings/${name}.js`);
  files[`emoji/${name}`] = Buffer.from([...characters.toArray().map((point) => String.fromCodePoint(point)), ...strings, ''].join(' '));
}

fs.writeFileSync(process.argv[2], zipSync(files, { level: 9, mtime: new Date(2000, 0, 1) }));
