// What is kept of a locale. Each reader takes CLDR's folder and the tag that it stands for.
'use strict';

const UNITS = `acre bit byte celsius centimeter day degree fahrenheit fluid-ounce foot gallon gigabit gigabyte gram hectare
  hour inch kilobit kilobyte kilogram kilometer liter megabit megabyte meter microsecond mile mile-scandinavian milliliter
  millimeter millisecond minute month nanosecond ounce percent petabyte pound second stone terabit terabyte week yard
  year`.split(/\s+/);
const WIDTHS = ['abbreviated', 'wide', 'narrow'];

/** @type {(name: string) => Record<string, Record<string, any>>} */
const supplemental = (name) => require(`cldr-core/supplemental/${name}.json`).supplemental;

/** @type {(group: string, folder: string, name: string) => any} */
const main = (group, folder, name) => require(`cldr-${group}-full/main/${folder}/${name}.json`).main[folder];

/** @type {(object: Record<string, any>, change: (value: any, key: string) => any) => Record<string, any>} */
function mapValues(object, change) {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));
}

/**
 * The members whose names have the prefix, without it, and without CLDR's alternatives.
 * @type {(object: Record<string, any> | undefined, prefix?: string) => Record<string, any>}
 */
function members(object, prefix = '') {
  const kept = Object.entries(object ?? {}).filter(([key]) => key.startsWith(prefix) && !key.includes('-alt-'));
  return Object.fromEntries(kept.map(([key, value]) => [key.slice(prefix.length), value?._value ?? value]));
}

/** @param {string} rule becomes alternatives, each a list of [operand, modulus, equal, ranges] */
function pluralRule(rule) {
  return rule.split('@')[0].split(' or ').filter((text) => text.trim()).map((all) => all.split(' and ').map((relation) => {
    const [, operand, modulus, operator, ranges] = /(\w)(?: % (\d+))? (!?=) (\S+)/.exec(relation) ?? [];
    return [operand, Number(modulus ?? 0), operator === '=', ranges.split(',').map((range) => range.split('..').map(Number))];
  }));
}

/** @type {(table: Record<string, any>, tag: string) => any} */
function inherited(table, tag) {
  const parent = supplemental('parentLocales').parentLocales.parentLocale[tag];
  return table[tag] ?? (parent === 'und' ? undefined : table[parent]) ?? table[tag.split('-')[0]];
}

/** @param {Record<string, string>} patterns become the forms for each power of ten */
function compact(patterns) {
  /** @type {Record<string, Record<string, string>>} */
  const powers = {};
  for (const [key, pattern] of Object.entries(members(patterns))) {
    const [number, form] = key.split('-count-');
    (powers[number.length - 1] ??= {})[form] = pattern;
  }
  return powers;
}

/** @typedef {(folder: string, tag: string) => Record<string, unknown>} Reader */

/** @param {string} tag */
function regionOf(tag) {
  const { likelySubtags } = supplemental('likelySubtags');
  return /-([A-Z]{2}|\d{3})$/.exec(tag)?.[1] ?? (likelySubtags[tag] ?? likelySubtags[tag.split('-')[0]]).split('-')[2];
}

/** @param {any} currency may have a layout of its own, whose missing separators ICU takes from the root locale */
function currencyLayout({ pattern, decimal, group } = {}) {
  return pattern || decimal ? { pattern, decimal: decimal ?? '.', group: group ?? (pattern && ',') } : undefined;
}

/** @type {Reader} */
function numbers(folder, tag) {
  /** @type {Record<string, any>[]} */
  const history = supplemental('currencyData').currencyData.region[regionOf(tag)] ?? [];
  const [current] = history.flatMap(Object.entries).find(([, use]) => !use._to && !use._tender) ?? [''];
  const all = main('numbers', folder, 'numbers').numbers;
  const [symbols, decimal, percent, currency] = ['symbols', 'decimalFormats', 'percentFormats', 'currencyFormats']
    .map((name) => all[`${name}-numberSystem-latn`]);
  return {
    symbols,
    minimumGrouping: Number(all.minimumGroupingDigits),
    decimal: decimal.standard,
    percent: percent.standard,
    standard: currency.standard,
    accounting: currency.accounting,
    // ICU applies the layout of the region's currency to all others.
    layout: currencyLayout(main('numbers', folder, 'currencies').numbers.currencies[current]),
    named: members(currency, 'unitPattern-count-'),
    range: all['miscPatterns-numberSystem-latn'].range,
  };
}

/** @type {Reader} */
function compacts(folder) {
  const all = main('numbers', folder, 'numbers').numbers;
  const { short, long } = all['decimalFormats-numberSystem-latn'];
  const currency = compact(all['currencyFormats-numberSystem-latn'].short.standard);
  return { short: compact(short.decimalFormat), long: compact(long.decimalFormat), currency };
}

/** @type {Reader} */
function plurals(folder) {
  /** @param {Record<string, any>} table */
  const rules = (table) => mapValues(members(table[folder] ?? table[folder.split('-')[0]], 'pluralRule-count-'), pluralRule);
  return {
    cardinal: rules(supplemental('plurals')['plurals-type-cardinal']),
    ordinal: rules(supplemental('ordinals')['plurals-type-ordinal']),
    ranges: members(supplemental('pluralRanges').plurals[folder.split('-')[0]], 'pluralRange-start-'),
  };
}

/** @type {Reader} */
function currencies(folder) {
  return mapValues(main('numbers', folder, 'currencies').numbers.currencies, (currency) => ({
    symbol: currency.symbol,
    narrowSymbol: currency['symbol-alt-narrow'],
    names: { title: currency.displayName, other: currency.displayName, ...members(currency, 'displayName-count-') },
    layout: currencyLayout(currency),
  }));
}

/** @type {Reader} */
function units(folder) {
  const all = main('units', folder, 'units').units;
  /** @type {Record<string, unknown>} */
  const kept = {};
  for (const width of ['long', 'short', 'narrow']) {
    kept[`${width} per`] = all[width].per.compoundUnitPattern;
    for (const [key, unit] of Object.entries(all[width])) {
      const name = key.slice(key.indexOf('-') + 1);
      if (!name.split('-per-').every((part) => UNITS.includes(part))) continue;
      kept[`${width} ${name}`] = { ...members(unit, 'unitPattern-count-'), per: unit.perUnitPattern };
    }
  }
  return kept;
}

/** @param {string} tag */
function hourLetter(tag) {
  const { timeData } = supplemental('timeData');
  const [language] = tag.split('-');
  const region = regionOf(tag);
  return (timeData[`${language}-${region}`] ?? timeData[region] ?? timeData['001'])._preferred;
}

/**
 * In the order in which ICU meets them, which settles ties: the locale's own, then those that it inherits.
 * @type {(folder: string) => Record<string, string>}
 */
function skeletons(folder) {
  const { availableFormats } = main('dates', folder, 'ca-gregorian').dates.calendars.gregorian.dateTimeFormats;
  const all = Object.entries(members(availableFormats)).filter(([key]) => !/[-Qw]/.test(key)).sort(([a], [b]) => (a < b ? -1 : 1));
  if (!folder.includes('-')) return Object.fromEntries(all);
  const parent = skeletons(supplemental('parentLocales').parentLocales.parentLocale[folder] ?? folder.replace(/-[^-]+$/, ''));
  return { ...Object.fromEntries(all.filter(([key, pattern]) => pattern !== parent[key])), ...parent, ...Object.fromEntries(all) };
}

/** @type {Reader} */
function dates(folder, tag) {
  const calendar = main('dates', folder, 'ca-gregorian').dates.calendars.gregorian;
  const { fields } = main('dates', folder, 'dateFields').dates;
  const { appendItems } = calendar.dateTimeFormats;
  /** @param {Record<string, any>} names */
  const lists = (names) => WIDTHS.map((width) => Object.values(names[width]));
  const periods = Object.entries(inherited(supplemental('dayPeriods').dayPeriodRuleSet, tag));
  return {
    G: ['eraAbbr', 'eraNames', 'eraNarrow'].map((width) => Object.values(members(calendar.eras[width]))),
    M: lists(calendar.months.format),
    L: lists(calendar.months['stand-alone']),
    E: lists(calendar.days.format),
    c: lists(calendar.days['stand-alone']),
    periodNames: WIDTHS.map((width) => members(calendar.dayPeriods.format[width])),
    periods: Object.fromEntries(periods.map(([name, rule]) => [name, [parseInt(rule._from ?? rule._at), parseInt(rule._before ?? rule._at)]])),
    hour: hourLetter(tag),
    date: members(calendar.dateFormats),
    time: members(calendar.timeFormats),
    joined: members(calendar['dateTimeFormats-atTime'].standard),
    skeletons: skeletons(folder),
    append: mapValues(appendItems, (pattern, item) => {
      const name = fields[item.toLowerCase()]?.displayName;
      return pattern.replace('{2}', `'${name}'`);
    }),
  };
}

/** @type {Reader} */
function intervals(folder) {
  const { dateTimeFormats } = main('dates', folder, 'ca-gregorian').dates.calendars.gregorian;
  const { intervalFormatFallback, ...patterns } = members(dateTimeFormats.intervalFormats);
  return { fallback: intervalFormatFallback, joined: dateTimeFormats.medium, patterns: mapValues(patterns, (each) => members(each)) };
}

/** @type {(tree: any, prefix: string) => [string, unknown][]} */
function namedZones(tree, prefix) {
  return Object.entries(tree).flatMap(([name, node]) => {
    if (node._type !== 'zone') return namedZones(node, `${prefix}${name}/`);
    return node.long || node.short ? [[prefix + name, { long: node.long, short: node.short }]] : [];
  });
}

/** @type {Reader} */
function zones(folder) {
  const { hourFormat, gmtFormat, zone, metazone } = main('dates', folder, 'timeZoneNames').dates.timeZoneNames;
  return { hourFormat, gmtFormat, ...metazone, ...Object.fromEntries(namedZones(zone, '')) };
}

/** @type {Reader} */
function relative(folder) {
  const fields = Object.entries(main('dates', folder, 'dateFields').dates.fields);
  const wanted = fields.filter(([key]) => /^(year|quarter|month|week|day|hour|minute|second)(-|$)/.test(key));
  return mapValues(Object.fromEntries(wanted), (field) => ({
    words: members(field, 'relative-type-'),
    future: members(field['relativeTime-type-future'], 'relativeTimePattern-count-'),
    past: members(field['relativeTime-type-past'], 'relativeTimePattern-count-'),
  }));
}

/** @type {Reader} */
function lists(folder) {
  return members(main('misc', folder, 'listPatterns').listPatterns, 'listPattern-type-');
}

/**
 * For Intl.DisplayNames. A key is the type and the code, and then the style unless that is long.
 * @type {Reader}
 */
function names(folder) {
  /** @param {string} file */
  const read = (file) => main('localenames', folder, file).localeDisplayNames;
  const { localeDisplayPattern, types } = read('localeDisplayNames');
  const fields = Object.entries(main('dates', folder, 'dateFields').dates.fields).filter(([, field]) => field.displayName);
  const tables = {
    language: read('languages').languages,
    region: read('territories').territories,
    script: read('scripts').scripts,
    variant: optional(() => read('variants').variants),
    calendar: types.calendar,
    field: Object.fromEntries(fields.map(([name, field]) => [name.replace('-', '-alt-'), field.displayName])),
  };
  const entries = Object.entries(tables).flatMap(([type, table]) => Object.entries(table ?? {})
    .map(([code, name]) => [`${type} ${code.replace(/-alt-(short|narrow)$/, ' $1')}`, name]));
  return {
    ...localeDisplayPattern,
    ...Object.fromEntries(entries.filter(([key]) => !/-(alt|menu)-/.test(key))),
  };
}

/** @param {() => any} read reads a file that only some locales have */
function optional(read) {
  try {
    return read();
  } catch (error) {
    if (/** @type {any} */ (error).code !== 'MODULE_NOT_FOUND') throw error;
    return undefined;
  }
}

const SECTIONS = { numbers, compacts, plurals, currencies, units, dates, intervals, zones, relative, lists, names };

module.exports = { SECTIONS, main, mapValues, supplemental };
