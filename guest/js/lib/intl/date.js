// Date with local time from TZ, and with V8's parser and wording.
//
// QuickJS looks up the offset for a local time as if it were UTC, which is wrong for some hours
// around each change of the clocks, so whatever starts from a local time is done here.
'use strict';

const native = require('ijfw:native');
const { defineMethods, toPrimitive } = require('../language/methods');
const { defaultTag, lookUp } = require('./locales');
const { DAY, UTC, localZone, zoneName } = require('./zones');

const NativeDate = Date;
/** @type {any} */
const prototype = NativeDate.prototype;
const { getTime, setTime, toString, toTimeString } = prototype;

/**
 * In milliseconds. QuickJS keeps whole minutes.
 * @param {number} time
 */
const offsetAt = (time) => Math.trunc(localZone().at(time).offset / 60) * 60000;

/**
 * A time that the clocks skip or repeat is read with the offset from before the change.
 * @param {number} clock
 */
function fromLocal(clock) {
  if (localZone() === UTC || Number.isNaN(clock)) return clock;
  const before = offsetAt(clock - DAY);
  const after = offsetAt(clock + DAY);
  const changed = before !== after && offsetAt(clock - before) !== before && offsetAt(clock - after) === after;
  return clock - (changed ? after : before);
}

/** @param {string} text */
function parse(text) {
  const reply = native.callText('intl.date', text);
  const time = reply[0] === 'L' ? fromLocal(Number(reply.slice(1))) : Number(reply);
  return Math.abs(time) <= 8.64e15 ? time : NaN;
}

/** @param {any} value the constructor's only argument */
function timeOf(value) {
  if (typeof value === 'number') return value;
  if (native.classOf(value) === 'Date') return getTime.call(value);
  const primitive = toPrimitive(value, 'default');
  return typeof primitive === 'string' ? parse(primitive) : +primitive;
}

/** @param {any[]} values the constructor's arguments, from the year on */
function timeOfFields(values) {
  if (localZone() === UTC) return Reflect.apply(NativeDate.UTC, undefined, values);
  const fields = values.slice(0, 7).map((value) => +value);
  const clock = Reflect.apply(NativeDate.UTC, undefined, fields);
  // At either end of time, the clock may be out of range though the time is not.
  return Number.isNaN(clock) ? getTime.call(Reflect.construct(NativeDate, fields)) : fromLocal(clock);
}

/** @type {(text: string, time: number) => string} */
function withZoneName(text, time) {
  if (Number.isNaN(time)) return text;
  const zone = localZone();
  const locale = lookUp(defaultTag())?.id ?? 'en-US';
  if (zone === UTC && locale === 'en-US') return `${text} (Coordinated Universal Time)`;
  // V8 uses the names of today, whatever the date.
  return `${text} (${zoneName(locale, zone, NativeDate.now(), 'zzzz', zone.at(time))})`;
}

/** @param {string} field such as "Hours" */
function localSetter(field) {
  const setLocal = prototype[`set${field}`];
  const setUTC = prototype[`setUTC${field}`];
  /** @type {(this: Date, ...values: unknown[]) => number} */
  function set(...values) {
    const time = getTime.call(this);
    if (localZone() === UTC || Number.isNaN(time)) return setLocal.apply(this, values);
    return setTime.call(this, fromLocal(setUTC.apply(new NativeDate(time + offsetAt(time)), values)));
  }
  return Object.defineProperties(set, { name: { value: setLocal.name }, length: { value: setLocal.length } });
}

/** Changes the prototype, and returns the constructor. */
function createDate() {
  /** @type {(...values: any[]) => unknown} */
  function Date(...values) {
    if (!new.target) return new NativeDate().toString();
    let time;
    if (values.length === 0) time = NativeDate.now();
    else if (values.length === 1) time = timeOf(values[0]);
    else time = timeOfFields(values);
    return new.target === Date ? new NativeDate(time) : Reflect.construct(NativeDate, [time], new.target);
  }
  Object.defineProperties(Date, { length: { value: NativeDate.length }, prototype: { value: prototype, writable: false } });
  defineMethods(Date, { now: NativeDate.now, parse: (/** @type {unknown} */ text) => parse(`${text}`), UTC: NativeDate.UTC });
  defineMethods(prototype, {
    constructor: Date,
    toString() {
      return withZoneName(toString.call(this), getTime.call(this));
    },
    toTimeString() {
      return withZoneName(toTimeString.call(this), getTime.call(this));
    },
  });
  for (const field of ['FullYear', 'Month', 'Date', 'Hours', 'Minutes', 'Seconds', 'Milliseconds']) {
    defineMethods(prototype, { [`set${field}`]: localSetter(field) });
  }
  native.hooks.localOffset = (time) => localZone().at(time).offset;
  return Date;
}

module.exports = { createDate };
