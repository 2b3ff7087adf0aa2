// Reads a date as V8 does: ISO 8601, or else a loose mix of numbers, month names and zones.
'use strict';

const { UTC } = Date;

const ISO_DATE = /^(\d{4}|(?!-0{6})[-+]\d{6})(?!\d)(?:-(0[1-9]|1[0-2])(?!\d)(?:-(0[1-9]|[12]\d|3[01])(?!\d))?)?/;
const ISO_TIME = /^T(\d\d):(\d\d)(?::(\d\d)(?:\.(\d+))?)?(?:(Z)|([-+])([01]\d|2[0-3]):?([0-5]\d))?$/i;
const TOKENS = /\d+|\s+|[^\0-@\s]+|\((?:[^()]|\([^()]*\))*\)?|[^]/g;
const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
const ZONE_HOURS = new Map(Object.entries({
  ut: 0, utc: 0, z: 0, gmt: 0, edt: -4, est: -5, cdt: -5, cst: -6, mdt: -6, mst: -7, pdt: -7, pst: -8,
}));

/** @type {(token: string | undefined) => boolean} */
const isNumber = (token) => token !== undefined && token[0] >= '0' && token[0] <= '9';
/** @param {string | undefined} token */
const isSign = (token) => token === '+' || token === '-';
/** @param {number} number */
const isDay = (number) => number >= 1 && number <= 31;
/** @param {string} digits */
const milliseconds = (digits) => Number(digits.slice(0, 3).padEnd(3, '0'));

/**
 * The time that a clock shows, read as UTC.
 * @type {(year: number, month: number, day: number, time: number[]) => number}
 */
function clockTime(year, month, day, [hour = 0, minute = 0, second = 0, fraction = 0]) {
  const validTime = hour < 24 ? minute < 60 && second < 60 : hour === 24 && minute + second + fraction === 0;
  if (!validTime || month < 1 || month > 12 || !isDay(day)) return NaN;
  // Date.UTC would move the years 0 to 99, so those are given as months.
  return UTC(2000, (year - 2000) * 12 + month - 1, day, hour, minute, second, fraction);
}

class LooseDate {
  /** @type {number[]} */
  time = [];
  month = 0;
  /** Hours to add, after "am" or "pm". @type {number | undefined} */
  half;
  /** @type {{sign: number, hours: number, minutes?: number} | undefined} */
  zone;

  /**
   * @param {number[]} date the numbers already read
   * @param {string} text the rest
   */
  constructor(date, text) {
    this.date = date;
    this.seenNumber = date.length > 0;
    /** @type {string[]} */
    this.tokens = (text.toLowerCase().match(TOKENS) ?? []).reverse();
  }

  get next() {
    return this.tokens[this.tokens.length - 1];
  }

  /** @param {string} token */
  skip(token) {
    return this.next === token && this.tokens.pop() !== undefined;
  }

  /** @param {number} number */
  timeExpects(number) {
    const { length } = this.time;
    return length === 3 ? number < 1000 : length > 0 && length < 3 && number < 60;
  }

  /** @param {number} number */
  endTime(number) {
    this.time.push(number);
    while (this.time.length < 4) this.time.push(0);
  }

  /** @param {number} number */
  readNumber(number) {
    this.seenNumber = true;
    if (this.skip(':')) {
      if (this.skip(':')) return this.time.push(number, 0) === 2;
      this.skip('.');
      return this.time.push(number) <= 4;
    }
    if (this.skip('.') && this.timeExpects(number)) {
      if (!isNumber(this.next)) return false;
      if (this.time.push(number) < 4) this.endTime(milliseconds(this.next));
      this.tokens.pop();
    } else if (this.zone && this.zone.minutes === undefined && number < 60) {
      this.zone.minutes = number;
    } else if (this.timeExpects(number)) {
      this.endTime(number);
      return /^(|\s+|z|[-+])$/.test(this.next ?? '');
    } else {
      this.skip('-');
      return this.date.push(number) <= 3;
    }
    return true;
  }

  /** @param {string} word */
  readWord(word) {
    const month = MONTHS.indexOf(word.slice(0, 3)) + 1;
    const hours = ZONE_HOURS.get(word);
    if ((word === 'am' || word === 'pm') && this.time.length > 0) {
      this.half = word === 'am' ? 0 : 12;
    } else if (month > 0) {
      this.month = month;
      this.skip('-');
    } else if (hours !== undefined && this.seenNumber) {
      this.zone = { sign: Math.sign(hours), hours: Math.abs(hours), minutes: 0 };
    } else {
      return !this.seenNumber && !isNumber(this.next);
    }
    return true;
  }

  /** @param {number} sign */
  readOffset(sign) {
    const digits = isNumber(this.next) ? `${this.tokens.pop()}` : '';
    const number = Number(digits);
    this.seenNumber = true;
    if (this.next === ':') this.zone = { sign, hours: number };
    else if (digits.length < 3) this.zone = { sign, hours: number, minutes: 0 };
    else this.zone = { sign, hours: Math.floor(number / 100), minutes: number % 100 };
    return this.next === ':' || (digits.length > 0 && digits.length < 5);
  }

  /** @param {string} token */
  read(token) {
    if (isNumber(token)) return this.readNumber(Number(token));
    if (token[0] >= 'A' && token.trim() !== '') return this.readWord(token);
    const atUTC = this.zone?.hours === 0 && this.zone.minutes === 0;
    if (isSign(token) && (atUTC || this.time.length > 0)) return this.readOffset(token === '-' ? -1 : 1);
    return !(this.seenNumber && (isSign(token) || token === ')'));
  }

  /** @param {(clock: number) => number} fromLocal */
  resolve(fromLocal) {
    for (let token = this.tokens.pop(); token !== undefined; token = this.tokens.pop()) {
      if (!this.read(token)) return NaN;
    }
    const { date: [first, second = 1, third = 1], time, zone } = this;
    if (first === undefined || (this.half !== undefined && time[0] > 12)) return NaN;
    if (this.half !== undefined) time[0] = time[0] % 12 + this.half;
    let [year, month, day] = isDay(first) ? [third, first, second] : [first, second, third];
    if (this.month) [year, month, day] = isDay(first) ? [second, this.month, first] : [first, this.month, second];
    if (year >= 0 && year < 100) year += year < 50 ? 2000 : 1900;
    const clock = clockTime(year, month, day, time);
    return zone ? clock - zone.sign * (zone.hours * 60 + (zone.minutes ?? 0)) * 60000 : fromLocal(clock);
  }
}

/**
 * @param {string} text
 * @param {(clock: number) => number} fromLocal gives the time at which local clocks show this
 * @returns {number} NaN if the text is no date
 */
function parseDate(text, fromLocal) {
  const date = ISO_DATE.exec(text);
  if (!date) return new LooseDate([], text).resolve(fromLocal);
  const [year, month, day] = [Number(date[1]), Number(date[2] ?? 1), Number(date[3] ?? 1)];
  const rest = text.slice(date[0].length);
  if (rest === '') return clockTime(year, month, day, []);
  const time = ISO_TIME.exec(rest);
  if (!time) return new LooseDate(date.slice(1).filter(Boolean).map(Number), date[3] ? rest : rest.replace(/^-/, '')).resolve(fromLocal);
  const clock = clockTime(year, month, day, [Number(time[1]), Number(time[2]), Number(time[3] ?? 0), milliseconds(time[4] ?? '')]);
  if (time[6]) return clock - Number(`${time[6]}1`) * (Number(time[7]) * 60 + Number(time[8])) * 60000;
  return time[5] ? clock : fromLocal(clock);
}

module.exports = { parseDate };
