// Intl.Locale, which knows every locale.
'use strict';

const { dataFile, withScript } = require('./data');
const { Options } = require('./options');
const { baseName, localeTags, maximize, minimize, parseTag, tagText } = require('./tags');

/** @typedef {import('./tags').Tag} Tag */

const SUBTAGS = { language: /^([a-z]{2,3}|[a-z]{5,8})$/i, script: /^[a-z]{4}$/i, region: /^([a-z]{2}|\d{3})$/i };
const KEYWORD_VALUE = /^[a-z\d]{3,8}(-[a-z\d]{3,8})*$/i;
const DAYS = ['mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun'];
/** @type {Record<string, string>} */
const HOUR_CYCLES = { K: 'h11', h: 'h12', H: 'h23', k: 'h24' };
/** Those that ICU has besides the ones for all languages. @type {Record<string, string>} */
const COLLATIONS = {
  ar: 'compat', bn: 'trad', de: 'phonebk', es: 'trad', fi: 'trad', ja: 'unihan', kn: 'trad', ko: 'searchjl unihan', ln: 'phonetic', si: 'dict',
  sv: 'trad', vi: 'trad', yue: 'pinyin stroke unihan zhuyin', zh: 'pinyin stroke unihan zhuyin',
};

/** @type {(options: Options, name: string, form: RegExp) => string | undefined} */
function wellFormed(options, name, form) {
  const value = options.text(name);
  if (value !== undefined && !form.test(value)) throw new RangeError('Incorrect locale information provided');
  return value;
}

/** @type {(locale: object) => Tag} */
function tagOf(locale) {
  const tag = localeTags.get(locale);
  if (!tag) throw new TypeError('Method of Intl.Locale.prototype called on incompatible receiver');
  return tag;
}

/**
 * What the locale's region prefers, or the region that its keyword `rg` names.
 * @type {(tag: Tag, name: string) => any}
 */
function custom(tag, name) {
  const table = dataFile('customs')[name];
  const region = /^([a-z]{2})[a-z\d]{1,4}$/.exec(tag.keywords.rg ?? '')?.[1].toUpperCase() ?? (tag.region || maximize(tag).region);
  return table[`${tag.language}-${region}`] ?? table[region] ?? table['001'];
}

/** @type {(tag: Tag) => [digits: string, direction: string]} */
function writing(tag) {
  const { language, script, region } = tag;
  const table = dataFile('writing');
  const parts = withScript([language, script, region].filter(Boolean).join('-')).split('-');
  if (script && !(`${language}-${script}` in table) && script !== maximize({ ...tag, script: '', region: '' }).script) parts.fill('und');
  while (parts.length > 1 && !(parts.join('-') in table)) parts.pop();
  return table[parts.join('-')] || ['latn', 'ltr'];
}

class Locale {
  /** @param {any} given */
  constructor(given, settings = undefined) {
    if (typeof given !== 'string' && Object(given) !== given) {
      throw new TypeError("First argument to Intl.Locale constructor can't be empty or missing");
    }
    const known = localeTags.get(given);
    const text = known ? tagText(known) : `${given}`;
    if (text === '') throw new RangeError("First argument to Intl.Locale constructor can't be empty or missing");
    const options = new Options(settings, 'Intl.Locale');
    const tag = parseTag(text);
    for (const [name, form] of Object.entries(SUBTAGS)) Object.assign(tag, { [name]: wellFormed(options, name, form) ?? Reflect.get(tag, name) });
    const keywords = {
      ca: wellFormed(options, 'calendar', KEYWORD_VALUE),
      co: wellFormed(options, 'collation', KEYWORD_VALUE),
      hc: options.choice('hourCycle', Object.values(HOUR_CYCLES)),
      kf: options.choice('caseFirst', ['upper', 'lower', 'false']),
      kn: options.flag('numeric')?.toString(),
      nu: wellFormed(options, 'numberingSystem', KEYWORD_VALUE),
    };
    for (const [key, value] of Object.entries(keywords)) if (value !== undefined) tag.keywords[key] = value;
    localeTags.set(this, parseTag(tagText(tag)));
  }

  toString() { return tagText(tagOf(this)); }
  maximize() { return new Locale(tagText(maximize(tagOf(this)))); }
  minimize() { return new Locale(tagText(minimize(tagOf(this)))); }

  get language() { return tagOf(this).language.replace(/^und$/, '') || undefined; }
  get script() { return tagOf(this).script || undefined; }
  get region() { return tagOf(this).region || undefined; }
  get baseName() { return baseName(tagOf(this)); }
  get calendar() { return tagOf(this).keywords.ca; }
  get caseFirst() { return tagOf(this).keywords.kf?.replace(/^true$/, ''); }
  get collation() { return tagOf(this).keywords.co; }
  get hourCycle() { return tagOf(this).keywords.hc; }
  get numeric() { return tagOf(this).keywords.kn === 'true'; }
  get numberingSystem() { return tagOf(this).keywords.nu; }

  get calendars() {
    const tag = tagOf(this);
    return (tag.keywords.ca ?? custom(tag, 'calendars')).split(' ');
  }

  get collations() {
    const { language, keywords } = tagOf(this);
    return keywords.co ? [keywords.co] : ['emoji', 'eor', ...(Object.hasOwn(COLLATIONS, language) ? COLLATIONS[language].split(' ') : [])].sort();
  }

  get hourCycles() {
    const tag = tagOf(this);
    return [tag.keywords.hc ?? HOUR_CYCLES[custom(tag, 'hour')]];
  }

  get numberingSystems() {
    const tag = tagOf(this);
    return [tag.keywords.nu ?? writing(tag)[0]];
  }

  get textInfo() {
    return { direction: writing(tagOf(this))[1] };
  }

  get timeZones() {
    const { region } = tagOf(this);
    return region ? [...dataFile('regionZones')[region] ?? []] : undefined;
  }

  get weekInfo() {
    const tag = tagOf(this);
    const iso = tag.keywords.ca === 'iso8601';
    return {
      firstDay: DAYS.indexOf(tag.keywords.fw) + 1 || (iso ? 1 : custom(tag, 'firstDay')),
      weekend: [...new Set([custom(tag, 'weekendStart'), custom(tag, 'weekendEnd')])],
      minimalDays: iso ? 4 : custom(tag, 'minimalDays'),
    };
  }
}

module.exports = { Locale };
