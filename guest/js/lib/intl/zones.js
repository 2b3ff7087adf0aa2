// Time zones: their offsets, which the host knows, and their names.
'use strict';

const native = require('ijfw:native');
const { unsupported } = require('../core/errors');
const { variables } = require('../process/start');
const { dataFile, localeData } = require('./data');
const { parseRules } = require('./posix-zone');

/** The offset is in seconds east of UTC. @typedef {{offset: number, daylight: boolean}} ZoneState */

const DAY = 86400000;
const CACHED_DAYS = 50000;
/** The commonest of the names that ICU keeps for Java's sake. */
const ABBREVIATIONS = new Map([['PST', 'America/Los_Angeles'], ['CST', 'America/Chicago'], ['IST', 'Asia/Calcutta'], ['JST', 'Asia/Tokyo']]);

class Zone {
  /** The state at the start of each day asked about. @type {Map<number, ZoneState>} */
  #days = new Map();

  /**
   * @param {string | undefined} id as ICU reports it
   * @param {import('./posix-zone').Rules} [rules] for a zone that is not in the database
   * @param {string} [key] tells zones apart, also those without an id
   */
  constructor(id, rules, key = id) {
    this.id = id;
    this.rules = rules;
    this.key = key;
  }

  /** @type {(time: number) => ZoneState} */
  #ask(time) {
    const [offset, daylight] = native.callText('tz.at', `${this.id}`, `${Math.floor(time / 1000)}`).split(' ');
    // The database calls Irish winter time a negative saving; CLDR does not.
    if (this.id === 'Europe/Dublin' && time > Date.UTC(1971, 10)) return { offset: Number(offset), daylight: offset !== '0' };
    return { offset: Number(offset), daylight: daylight === '1' };
  }

  /** @param {number} day */
  #onDay(day) {
    let state = this.#days.get(day);
    if (!state) {
      if (this.#days.size === CACHED_DAYS) this.#days.clear();
      state = this.#ask(day * DAY);
      this.#days.set(day, state);
    }
    return state;
  }

  /** @type {(time: number) => ZoneState} */
  at(time) {
    if (this.rules) return this.rules(time);
    const day = Math.floor(time / DAY);
    const start = this.#onDay(day);
    return start.offset === this.#onDay(day + 1).offset ? start : this.#ask(time);
  }
}

const NO_OFFSET = { offset: 0, daylight: false };
const UTC = new Zone('UTC', () => NO_OFFSET);
/** @type {Map<string, Zone>} */
const zones = new Map();

/** @type {(name: string) => Zone | undefined} */
function findZone(name) {
  const id = name === 'UTC' ? name : dataFile('zones')[name.toLowerCase()] ?? ABBREVIATIONS.get(name.toUpperCase());
  if (id === 'UTC' || id === 'Etc/UTC' || id === 'Etc/GMT') return UTC;
  if (id === undefined || id === 'Etc/Unknown') return undefined;
  if (!zones.has(id)) zones.set(id, new Zone(id));
  return zones.get(id);
}

/** @param {string | undefined} setting the value of TZ */
function zoneFromSetting(setting) {
  if (setting === undefined) return UTC;
  const named = findZone(setting.replace(/^:|^:?\/.*\/zoneinfo\//, ''));
  return named ?? new Zone(undefined, parseRules(setting) ?? UTC.rules, setting);
}

/** @type {{setting: string | undefined, zone: Zone}} */
const local = { setting: undefined, zone: UTC };

function localZone() {
  if (variables.TZ !== local.setting) {
    local.zone = zoneFromSetting(variables.TZ);
    local.setting = variables.TZ;
  }
  return local.zone;
}

/** @type {(data: Record<string, any>, offset: number, long: boolean) => string} */
function offsetName(data, offset, long) {
  const [, sign, separator] = /^(.*?)H+(.*?)mm/.exec(data.hourFormat.split(';')[Number(offset < 0)]) ?? [];
  const size = Math.abs(offset);
  const fields = [Math.floor(size / 3600), Math.floor(size / 60) % 60, size % 60];
  while (fields.length > (long ? 2 : 1) && fields.at(-1) === 0) fields.pop();
  const digits = fields.map((value, index) => `${value}`.padStart(long || index > 0 ? 2 : 1, '0'));
  return data.gmtFormat.replace('{0}', sign + digits.join(separator));
}

/**
 * The group of zones whose name this one shares at the time.
 * @type {(id: string, time: number) => string}
 */
function metazoneAt(id, time) {
  if (time < 0) return '';
  const moment = new Date(Math.min(time, Date.UTC(9999, 0))).toISOString().replace('T', ' ');
  /** @type {string[][]} */
  const periods = dataFile('metazones')[id] ?? [];
  return periods.find(([, from, to]) => from <= moment && (to === '' || moment < to))?.[0] ?? '';
}

/**
 * @param {string} locale
 * @param {Zone} zone
 * @param {number} time
 * @param {string} field such as "zzzz"
 * @param {ZoneState} state
 * @returns {string}
 */
function zoneName(locale, zone, time, field, state = zone.at(time)) {
  const data = localeData(locale, 'zones');
  const long = field.length === 4;
  if (field[0] === 'O' || zone.id === undefined) return offsetName(data, state.offset, long);
  const width = long ? 'long' : 'short';
  const shared = zone === UTC ? undefined : data[metazoneAt(zone.id, time)];
  const names = { ...shared?.[width], ...data[zone === UTC ? 'Etc/UTC' : zone.id]?.[width] };
  /** @param {string} kind */
  const name = (kind) => (names[kind] === '∅∅∅' ? undefined : names[kind]);
  if (field[0] === 'z') return name(state.daylight ? 'daylight' : 'standard') ?? offsetName(data, state.offset, long);

  if (zone === UTC || zone.id.startsWith('Etc/')) return offsetName(data, state.offset, long);
  const changes = [-184, -92, 0, 92, 184].some((days) => zone.at(time + days * DAY).daylight);
  const generic = (changes ? undefined : name('standard')) ?? name('generic');
  if (!generic) throw unsupported(`The ${width}Generic name of ${zone.id} in ${locale}`);
  return generic;
}

module.exports = { DAY, UTC, findZone, localZone, zoneName };
