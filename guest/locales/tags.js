// The files about language tags, which serve every locale: aliases, likely subtags and the customs of regions.
'use strict';

const { main, mapValues, supplemental } = require('./sections');

const DAYS = ['mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun'];

/** @type {string[]} */
const folders = require('cldr-core/availableLocales.json').availableLocales.full;

/** @type {(file: string) => Record<string, Record<string, any>>} */
const keywords = (file) => require(`cldr-bcp47/bcp47/${file}.json`).keyword.u;

/** The values of a keyword, each with its description. @type {(key: Record<string, any>) => [string, any][]} */
const valuesOf = (key) => Object.entries(key).filter(([name]) => !name.startsWith('_'));

/** Each old subtag, or "KEY-VALUE" of a keyword, with what replaces it. Only regions are in upper case. */
function aliases() {
  const { languageAlias, territoryAlias, scriptAlias, variantAlias } = supplemental('aliases').metadata.alias;
  const subtags = Object.entries({ ...languageAlias, ...scriptAlias, ...variantAlias }).map(([name, alias]) => [name.toLowerCase(), alias._replacement]);
  const regions = Object.entries(territoryAlias).filter(([name]) => !/^[A-Z]{3}$/.test(name)).map(([name, alias]) => [name, alias._replacement]);
  const keys = ['calendar', 'collation', 'measure', 'number', 'timezone'].flatMap((file) => Object.entries(keywords(file)));
  const values = keys.flatMap(([key, all]) => valuesOf(all).flatMap(([name, value]) => {
    if (value._preferred) return [[`u-${key}-${name}`, value._preferred]];
    const others = (value._alias ?? '').toLowerCase().split(' ').filter((/** @type {string} */ other) => /^[a-z\d]{3,8}(-[a-z\d]{3,8})*$/.test(other));
    return others.map((/** @type {string} */ other) => [`u-${key}-${other}`, name]);
  }));
  return Object.fromEntries([...subtags, ...regions, ...values]);
}

/** There are thousands, so they are filed under their first letter. */
function likelySubtags() {
  /** @type {Record<string, Record<string, string>>} */
  const files = {};
  for (const [tag, full] of Object.entries(supplemental('likelySubtags').likelySubtags)) (files[`likely/${tag[0]}`] ??= {})[tag] = full;
  return files;
}

function zonesByRegion() {
  /** @type {Record<string, string[]>} */
  const regions = {};
  for (const [code, zone] of valuesOf(keywords('timezone').tz)) {
    const [name] = zone._alias?.split(' ') ?? [];
    if (!name || name === 'Etc/Unknown') continue;
    (regions[name.startsWith('Etc/') ? '001' : zone._region ?? code.slice(0, 2).toUpperCase()] ??= []).push(name);
  }
  return mapValues(regions, (names) => names.sort());
}

/** What Intl.Locale tells of a locale. Each table has the world's custom under 001. */
function customs() {
  const { firstDay, minDays, weekendStart, weekendEnd } = supplemental('weekData').weekData;
  /** @param {Record<string, string>} table */
  const days = (table) => mapValues(table, (day) => DAYS.indexOf(day) + 1);
  return {
    firstDay: days(firstDay),
    weekendStart: days(weekendStart),
    weekendEnd: days(weekendEnd),
    minimalDays: mapValues(minDays, Number),
    hour: mapValues(supplemental('timeData').timeData, (data) => data._preferred),
    calendars: mapValues(supplemental('calendarPreferenceData').calendarPreferenceData, (names) => names.join(' ').replace('gregorian', 'gregory')),
  };
}

/** How each locale writes, where that is not left to right and with Latin digits. */
function writing() {
  return Object.fromEntries(folders.map((folder) => {
    const digits = main('numbers', folder, 'numbers').numbers.defaultNumberingSystem;
    const backwards = main('misc', folder, 'layout').layout.orientation.characterOrder === 'right-to-left';
    return [folder, digits === 'latn' && !backwards ? 0 : [digits, backwards ? 'rtl' : 'ltr']];
  }));
}

const tagFiles = () => ({ aliases: aliases(), customs: customs(), writing: writing(), regionZones: zonesByRegion(), ...likelySubtags() });

module.exports = { folders, keywords, tagFiles };
