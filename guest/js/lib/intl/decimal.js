// Exact decimal numbers, rounded as the digit options of Intl ask.
'use strict';

/**
 * The value is 0.DIGITS times ten to the power `point`. `digits` has no zero at either end, and is empty for zero.
 * @typedef {{negative: boolean, digits: string, point: number}} Decimal
 * @typedef {ReturnType<typeof readDigitOptions>} DigitOptions
 * @typedef {{value: Decimal, integer: string, fraction: string}} Rounded
 */

const MODES = ['ceil', 'floor', 'expand', 'trunc', 'halfCeil', 'halfFloor', 'halfExpand', 'halfTrunc', 'halfEven'];
const INCREMENTS = [1, 2, 5, 10, 20, 25, 50, 100, 200, 250, 500, 1000, 2000, 2500, 5000];

/** @type {(negative: boolean, digits: string, point: number) => Decimal} */
function trimmed(negative, digits, point) {
  let start = 0;
  let end = digits.length;
  while (start < end && digits[start] === '0') start++;
  while (end > start && digits[end - 1] === '0') end--;
  return { negative, digits: digits.slice(start, end), point: start === end ? 1 : point - start };
}

/** @param {number | bigint | string} value finite; a string is in decimal notation */
function toDecimal(value) {
  let text = `${value}`;
  const negative = text[0] === '-' || Object.is(value, -0);
  if (text[0] === '-' || text[0] === '+') text = text.slice(1);
  let exponent = 0;
  const e = text.indexOf('e');
  if (e >= 0) {
    exponent = Number(text.slice(e + 1));
    text = text.slice(0, e);
  }
  const dot = text.indexOf('.');
  if (dot < 0) return trimmed(negative, text, text.length + exponent);
  return trimmed(negative, text.slice(0, dot) + text.slice(dot + 1), dot + exponent);
}

/** @type {(value: Decimal, power: number) => Decimal} */
function scaled(value, power) {
  return value.digits === '' || power === 0 ? value : { negative: value.negative, digits: value.digits, point: value.point + power };
}

/**
 * @param {string} mode
 * @param {boolean} negative
 * @param {number} half the sign of what is dropped, less half a step
 * @param {boolean} odd whether an odd number of steps is kept
 */
function roundsAway(mode, negative, half, odd) {
  if (half !== 0 && mode.startsWith('half')) return half > 0;
  switch (mode) {
    case 'ceil': case 'halfCeil': return !negative;
    case 'floor': case 'halfFloor': return negative;
    case 'halfEven': return odd;
    default: return mode === 'expand' || mode === 'halfExpand';
  }
}

/** @type {(value: Decimal, places: number, mode: string) => Decimal} */
function roundToPlaces(value, places, mode) {
  const { negative, digits, point } = value;
  const count = point + places;
  if (count >= digits.length || digits === '') return value;
  let half = count < 0 ? -1 : Number(digits[count]) - 5;
  if (half === 0 && digits.length > count + 1) half = 1;
  if (!roundsAway(mode, negative, half, count > 0 && Number(digits[count - 1]) % 2 === 1)) {
    return trimmed(negative, digits.slice(0, Math.max(count, 0)), point);
  }
  if (count <= 0) return { negative, digits: '1', point: 1 - places };
  let last = count - 1;
  while (digits[last] === '9') last--;
  if (last < 0) return { negative, digits: '1', point: point + 1 };
  return { negative, digits: digits.slice(0, last) + (Number(digits[last]) + 1), point };
}

/** @type {(value: Decimal, places: number, mode: string, increment: number) => Decimal} */
function roundToIncrement({ negative, digits, point }, places, mode, increment) {
  const shift = point + places - digits.length;
  const whole = BigInt(digits + '0'.repeat(Math.max(shift, 0)));
  const step = BigInt(increment + '0'.repeat(Math.max(-shift, 0)));
  let steps = whole / step;
  const rest = whole % step;
  if (rest > 0n && roundsAway(mode, negative, Number(2n * rest - step), steps % 2n === 1n)) steps++;
  const text = `${steps * BigInt(increment)}`;
  return trimmed(negative, text, text.length - places);
}

/** @type {(exact: Decimal, options: DigitOptions) => Rounded} */
function round(exact, options) {
  const { maximumSignificantDigits, roundingMode, roundingPriority, roundingIncrement } = options;
  let places = options.maximumFractionDigits;
  let significant = maximumSignificantDigits !== undefined;
  if (significant && roundingPriority !== 'auto') {
    const carried = roundToPlaces(exact, maximumSignificantDigits - exact.point, roundingMode).point;
    significant = (maximumSignificantDigits - carried >= places) === (roundingPriority === 'morePrecision');
  }
  if (significant) places = maximumSignificantDigits - exact.point;
  const value = roundingIncrement === 1
    ? roundToPlaces(exact, places, roundingMode)
    : roundToIncrement(exact, places, roundingMode, roundingIncrement);

  const { digits, point } = value;
  const integer = point > 0 ? digits.slice(0, point).padEnd(point, '0') : '0';
  let fraction = point >= 0 ? digits.slice(point) : '0'.repeat(-point) + digits;
  if (fraction !== '' || options.trailingZeroDisplay === 'auto') {
    fraction = fraction.padEnd(significant ? options.minimumSignificantDigits - point : options.minimumFractionDigits, '0');
  }
  return { value, integer, fraction };
}

/**
 * @param {import('./options').Options} options
 * @param {number} fewest the default for minimumFractionDigits
 * @param {number} most the default for maximumFractionDigits
 * @param {boolean} compact
 */
function readDigitOptions(options, fewest, most, compact) {
  const { given } = options;
  const minimumIntegerDigits = options.integer('minimumIntegerDigits', 1, 21, 1);
  let roundingPriority = options.choice('roundingPriority', ['auto', 'morePrecision', 'lessPrecision'], 'auto');
  const roundingIncrement = options.integer('roundingIncrement', 1, 5000, 1);
  if (!INCREMENTS.includes(roundingIncrement)) throw new RangeError('roundingIncrement value is out of range.');
  const hasSignificant = given.minimumSignificantDigits !== undefined || given.maximumSignificantDigits !== undefined;
  const hasFraction = given.minimumFractionDigits !== undefined || given.maximumFractionDigits !== undefined;

  let minimumSignificantDigits, maximumSignificantDigits, minimumFractionDigits, maximumFractionDigits;
  if (hasSignificant || roundingPriority !== 'auto') {
    minimumSignificantDigits = options.integer('minimumSignificantDigits', 1, 21, 1);
    maximumSignificantDigits = options.integer('maximumSignificantDigits', minimumSignificantDigits, 21, 21);
  }
  if (roundingPriority !== 'auto' || (!hasSignificant && (hasFraction || !compact))) {
    minimumFractionDigits = options.integer('minimumFractionDigits', 0, 20);
    maximumFractionDigits = options.integer('maximumFractionDigits', minimumFractionDigits ?? 0, 20);
    minimumFractionDigits ??= Math.min(fewest, maximumFractionDigits ?? fewest);
    maximumFractionDigits ??= Math.max(roundingIncrement === 1 ? most : fewest, minimumFractionDigits);
  } else if (!hasSignificant) {
    [minimumSignificantDigits, maximumSignificantDigits, minimumFractionDigits, maximumFractionDigits] = [1, 2, 0, 0];
    roundingPriority = 'morePrecision';
  }
  if (roundingIncrement !== 1 && maximumSignificantDigits !== undefined) throw new TypeError('RoundingType is not fractionDigits');
  if (roundingIncrement !== 1 && minimumFractionDigits !== maximumFractionDigits) {
    throw new RangeError('maximumFractionDigits not equal to minimumFractionDigits');
  }
  return {
    minimumIntegerDigits, minimumSignificantDigits, maximumSignificantDigits, minimumFractionDigits, maximumFractionDigits,
    roundingMode: options.choice('roundingMode', MODES, 'halfExpand'),
    roundingIncrement,
    trailingZeroDisplay: options.choice('trailingZeroDisplay', ['auto', 'stripIfInteger'], 'auto'),
    roundingPriority,
  };
}

module.exports = { readDigitOptions, round, scaled, toDecimal };
