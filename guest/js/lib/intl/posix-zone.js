// A TZ that spells out its own rules, such as "UTC+3" or "CET-1CEST,M3.5.0,M10.5.0/3".
'use strict';

/** @typedef {(time: number) => import('./zones').ZoneState} Rules */

const NAME = '(?:[A-Za-z]{3,}|<[^>]+>)';
const CLOCK = '([-+]?\\d{1,3}(?::\\d\\d){0,2})';
const CHANGE = `,(M\\d\\d?\\.[1-5]\\.[0-6]|J?\\d{1,3})(?:/${CLOCK})?`;
const SETTING = new RegExp(`^${NAME}${CLOCK}(?:(${NAME})${CLOCK}?(?:${CHANGE}${CHANGE})?)?$`);

/** @param {string} clock such as "-3:30" */
function toSeconds(clock) {
  const [hours, minutes = 0, seconds = 0] = clock.split(':').map((part) => Math.abs(Number(part)));
  const size = hours * 3600 + minutes * 60 + seconds;
  return clock.startsWith('-') ? -size : size;
}

/**
 * @param {string} rule "Mmonth.week.weekday", where week 5 is the last; a day from 0; or "J" and a day of a common year
 * @param {number} year
 * @returns {number} the start of that day, as if in UTC
 */
function dayOf(rule, year) {
  if (rule.startsWith('J')) {
    const day = Number(rule.slice(1));
    return day < 60 ? Date.UTC(year, 0, day) : Date.UTC(year, 2, day - 59);
  }
  if (!rule.startsWith('M')) return Date.UTC(year, 0, Number(rule) + 1);
  const [month, week, weekday] = rule.slice(1).split('.').map(Number);
  const first = 1 + (weekday + 7 - new Date(Date.UTC(year, month - 1)).getUTCDay()) % 7;
  const time = Date.UTC(year, month - 1, first + 7 * (week - 1));
  return time < Date.UTC(year, month) ? time : Date.UTC(year, month - 1, first + 21);
}

/**
 * @param {string} setting
 * @returns {Rules | undefined}
 */
function parseRules(setting) {
  const match = SETTING.exec(setting);
  if (!match) return undefined;
  // Offsets count westwards. Without dates, the C library takes those of the United States.
  const [, west, summerName, summerWest, startDay = 'M3.2.0', startClock = '2', endDay = 'M11.1.0', endClock = '2'] = match;
  const winter = { offset: 0 - toSeconds(west), daylight: false };
  if (!summerName) return () => winter;
  const summer = { offset: summerWest ? 0 - toSeconds(summerWest) : winter.offset + 3600, daylight: true };
  return (time) => {
    const year = new Date(time + winter.offset * 1000).getUTCFullYear();
    const start = dayOf(startDay, year) + (toSeconds(startClock) - winter.offset) * 1000;
    const end = dayOf(endDay, year) + (toSeconds(endClock) - summer.offset) * 1000;
    const isSummer = start < end ? start <= time && time < end : start <= time || time < end;
    return isSummer ? summer : winter;
  };
}

module.exports = { parseRules };
