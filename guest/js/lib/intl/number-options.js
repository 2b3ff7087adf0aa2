// The options of Intl.NumberFormat, resolved.
'use strict';

const { unsupported } = require('../core/errors');
const { dataFile, localeData } = require('./data');
const { readDigitOptions } = require('./decimal');
const { resolvedTag } = require('./locales');

/** @typedef {import('./options').Options} Options */

/** @type {(options: Options, style: string) => {currency?: string, currencyDisplay?: string, currencySign?: string}} */
function readCurrency(options, style) {
  const currency = options.text('currency');
  if (currency !== undefined && !/^[a-z]{3}$/i.test(currency)) throw new RangeError(`Invalid currency code : ${currency}`);
  const currencyDisplay = options.choice('currencyDisplay', ['code', 'symbol', 'narrowSymbol', 'name'], 'symbol');
  const currencySign = options.choice('currencySign', ['standard', 'accounting'], 'standard');
  if (style !== 'currency') return {};
  if (currency === undefined) throw new TypeError('Currency code is required with currency style.');
  return { currency: currency.toUpperCase(), currencyDisplay, currencySign };
}

/** @type {(options: Options, style: string) => {unit?: string, unitDisplay?: string}} */
function readUnit(options, style) {
  const unit = options.text('unit');
  const parts = unit?.split('-per-') ?? [];
  if (parts.length > 2 || !parts.every((part) => localeData('en', 'units')[`long ${part}`]?.other)) {
    throw new RangeError(`Invalid unit argument for ${options.caller}() '${unit}'`);
  }
  const unitDisplay = options.choice('unitDisplay', ['short', 'narrow', 'long'], 'short');
  if (style !== 'unit') return {};
  if (unit === undefined) throw new TypeError(`Invalid unit argument for ${options.caller}() ''`);
  return { unit, unitDisplay };
}

/** @type {(options: Options, fallback: string) => string | false} */
function readGrouping(options, fallback) {
  const value = options.given.useGrouping;
  if (value === undefined || value === 'true' || value === 'false') return fallback;
  if (value === true) return 'always';
  return value ? options.choice('useGrouping', ['min2', 'auto', 'always']) : false;
}

/**
 * Returns the members of resolvedOptions, in its order.
 * @param {import('./locales').Locale} locale
 * @param {Options} options
 */
function readNumberOptions(locale, options) {
  const numberingSystem = options.text('numberingSystem') ?? locale.keywords.nu ?? 'latn';
  if (numberingSystem !== 'latn' && !dataFile('digits')[numberingSystem]) throw unsupported(`The numbering system ${numberingSystem}`);
  const style = options.choice('style', ['decimal', 'percent', 'currency', 'unit'], 'decimal');
  const money = readCurrency(options, style);
  const measure = readUnit(options, style);
  const notation = options.choice('notation', ['standard', 'scientific', 'engineering', 'compact'], 'standard');
  const compact = notation === 'compact';
  const fewest = money.currency ? dataFile('fractions')[money.currency] ?? 2 : 0;
  const most = money.currency || style === 'percent' ? fewest : 3;
  const { roundingMode, roundingIncrement, trailingZeroDisplay, roundingPriority, ...digits } = readDigitOptions(options, fewest, most, compact);
  const compactDisplay = options.choice('compactDisplay', ['short', 'long'], 'short');
  return {
    locale: resolvedTag(locale, { nu: numberingSystem }),
    numberingSystem,
    style,
    ...money,
    ...measure,
    ...digits,
    useGrouping: readGrouping(options, compact ? 'min2' : 'auto'),
    notation,
    compactDisplay: compact ? compactDisplay : undefined,
    signDisplay: options.choice('signDisplay', ['auto', 'never', 'always', 'exceptZero', 'negative'], 'auto'),
    roundingMode, roundingIncrement, trailingZeroDisplay, roundingPriority,
  };
}

module.exports = { readNumberOptions };
