// Formats numbers.
'use strict';

const { localeData } = require('./data');
const { round, scaled, toDecimal } = require('./decimal');
const { requireLatinDigits, resolveLocale } = require('./locales');
const { readNumberOptions } = require('./number-options');
const { groupSizes, patternAffixes, spaceCurrency, unitPattern, wordParts } = require('./number-patterns');
const { Options, joinParts } = require('./options');
const { pluralCategory } = require('./plurals');

/** @typedef {import('./options').Part} Part */
/** @typedef {import('./decimal').Rounded} Rounded */

const DECIMAL_TEXT = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d{1,3})?$/;

/** @type {(value: any) => number | bigint | string} */
function toNumeric(value) {
  if (typeof value === 'number' || typeof value === 'bigint') return value;
  if (typeof value === 'string' && DECIMAL_TEXT.test(value)) return value;
  return value instanceof BigInt ? value.valueOf() : Number(value);
}

class NumberFormatter {
  /**
   * @param {unknown} locales
   * @param {unknown} given
   * @param {string} caller
   */
  constructor(locales, given, caller) {
    const options = new Options(given, caller);
    const locale = resolveLocale(locales, options);
    requireLatinDigits(locale, options);
    this.id = locale.id;
    this.options = readNumberOptions(locale, options);
    const { style, currency = '', currencyDisplay = '', currencySign = '', unit, unitDisplay, notation, useGrouping } = this.options;
    const data = this.data = localeData(this.id, 'numbers');
    const { symbols } = data;

    const money = currency ? localeData(this.id, 'currencies')[currency] ?? {} : {};
    const layout = currency ? money.layout ?? data.layout : undefined;
    this.currencyNames = currencyDisplay === 'name' ? money.names ?? {} : undefined;
    const hasSymbol = currency !== '' && currencyDisplay !== 'name';
    const hasPercentSign = notation !== 'compact' && (style === 'percent' || (unit === 'percent' && unitDisplay !== 'long'));
    this.unit = hasPercentSign ? undefined : unit ?? (style === 'percent' ? style : undefined);
    /** @type {string} */
    this.pattern = hasPercentSign ? data.percent : data.decimal;
    if (hasSymbol) this.pattern = layout?.pattern ?? data[currencySign];
    if (notation === 'compact') this.compact = localeData(this.id, 'compacts')[hasSymbol ? 'currency' : this.options.compactDisplay];

    /** @type {Record<string, Part>} */
    this.symbols = {
      '-': { type: 'minusSign', value: symbols.minusSign },
      '+': { type: 'plusSign', value: symbols.plusSign },
      '%': { type: unit ? 'unit' : 'percentSign', value: symbols.percentSign },
      '¤': { type: 'currency', value: currencyDisplay === 'code' ? currency : money[currencyDisplay] ?? money.symbol ?? currency },
    };
    this.decimal = layout?.decimal ?? (currency ? symbols.currencyDecimal : undefined) ?? symbols.decimal;
    this.group = layout?.group ?? (currency ? symbols.currencyGroup : undefined) ?? symbols.group;
    const [primaryGroup, secondaryGroup] = groupSizes(this.pattern);
    this.primaryGroup = primaryGroup;
    this.secondaryGroup = secondaryGroup;
    const leading = useGrouping === 'auto' ? data.minimumGrouping : 1 + Number(useGrouping === 'min2');
    this.groupFrom = useGrouping ? this.primaryGroup + leading : Infinity;
    /** @type {Map<string, import('./number-patterns').Affixes>} */
    this.affixes = new Map();
    this.scale = style === 'percent' ? 2 : 0;

    // The commonest positive numbers are formatted without making parts.
    const plain = notation === 'standard' && this.options.signDisplay === 'auto' && !this.unit && !this.currencyNames;
    this.plainAffixes = plain ? this.affixesOf(this.pattern, '', true).map(joinParts) : undefined;
    this.bareIntegers = plain && style === 'decimal' && this.options.minimumFractionDigits === 0
      && !this.options.maximumSignificantDigits && this.options.roundingIncrement === 1;
  }

  /** @param {unknown} value */
  format(value) {
    if (this.bareIntegers && Number.isSafeInteger(value) && Number(value) > 0) return this.grouped(`${value}`, this.group);
    if (!this.plainAffixes || typeof value !== 'number' || !(value > 0 && value < Infinity)) return joinParts(this.parts(value));
    const { integer, fraction } = round(scaled(toDecimal(value), this.scale), this.options);
    return this.plainAffixes[0] + this.grouped(integer, this.group) + (fraction && this.decimal + fraction) + this.plainAffixes[1];
  }

  /** @type {(given: unknown) => Part[]} */
  parts(given) {
    const value = toNumeric(given);
    if (typeof value === 'number' && !Number.isFinite(value)) {
      const type = Number.isNaN(value) ? 'nan' : 'infinity';
      const [before, after] = this.affixesOf(this.pattern, this.sign(value < 0, type === 'nan'), false);
      return this.named([...before, { type, value: this.data.symbols[type] }, ...after], undefined, 0);
    }
    const { notation } = this.options;
    const number = scaled(toDecimal(value), this.scale);
    let exponent = this.exponent(number);
    let shown = round(scaled(number, -exponent), this.options);
    if (notation !== 'standard' && shown.value.digits !== '' && shown.value.point + exponent > number.point) {
      const carried = this.exponent(scaled(shown.value, exponent));
      shown = round(scaled(shown.value, exponent - carried), this.options);
      exponent = carried;
    }

    const pattern = this.compact && exponent !== 0 ? this.compactPattern(shown, exponent) : this.pattern;
    const [before, after] = this.affixesOf(pattern, this.sign(number.negative, shown.value.digits === ''), true);
    const digits = pattern.includes('0') ? this.digitParts(shown) : [];
    if (notation === 'scientific' || notation === 'engineering') {
      digits.push({ type: 'exponentSeparator', value: this.data.symbols.exponential });
      if (exponent < 0) digits.push({ type: 'exponentMinusSign', value: this.data.symbols.minusSign });
      digits.push({ type: 'exponentInteger', value: `${Math.abs(exponent)}` });
    }
    return this.named(before.concat(digits, after), shown, exponent);
  }

  /**
   * The power of ten that the notation takes out of the number.
   * @param {import('./decimal').Decimal} number
   */
  exponent({ point }) {
    const { notation } = this.options;
    if (notation === 'standard') return 0;
    if (notation === 'scientific') return point - 1;
    if (notation === 'engineering') return Math.floor((point - 1) / 3) * 3;
    const power = this.compactPower(point - 1);
    const pattern = this.compact[power]?.other ?? '0';
    return pattern === '0' ? 0 : power + 1 - /** @type {string[]} */ (/0+/.exec(pattern))[0].length;
  }

  /** @param {number} magnitude */
  compactPower(magnitude) {
    return magnitude in this.compact ? magnitude : Math.min(magnitude, Math.max(...Object.keys(this.compact).map(Number)));
  }

  /** @type {(shown: Rounded, exponent: number) => string} */
  compactPattern(shown, exponent) {
    const forms = this.compact[this.compactPower(shown.value.point - 1 + exponent)];
    const isOne = shown.integer === '1' && shown.fraction === '' && !shown.value.negative;
    return (isOne ? forms[1] : undefined) ?? forms[pluralCategory(this.id, shown)] ?? forms.other;
  }

  /** @type {(negative: boolean, zero: boolean) => string} */
  sign(negative, zero) {
    const display = this.options.signDisplay;
    if (display === 'never' || (zero && (display === 'exceptZero' || display === 'negative'))) return '';
    if (negative) return '-';
    return display === 'always' || display === 'exceptZero' ? '+' : '';
  }

  /** @type {(pattern: string, sign: string, aroundDigits: boolean) => import('./number-patterns').Affixes} */
  affixesOf(pattern, sign, aroundDigits) {
    const key = `${aroundDigits}${sign}${pattern}`;
    let affixes = this.affixes.get(key);
    if (!affixes) {
      affixes = patternAffixes(pattern, sign, this.symbols, pattern === this.pattern ? 'literal' : 'compact');
      if (aroundDigits) affixes = spaceCurrency(affixes);
      this.affixes.set(key, affixes);
    }
    return affixes;
  }

  /** @type {(digits: string, separator: string) => string} */
  grouped(digits, separator) {
    const integer = digits.padStart(this.options.minimumIntegerDigits, '0');
    if (integer.length < this.groupFrom) return integer;
    let end = integer.length - this.primaryGroup;
    let text = integer.slice(end);
    for (; end > this.secondaryGroup; end -= this.secondaryGroup) text = integer.slice(end - this.secondaryGroup, end) + separator + text;
    return integer.slice(0, end) + separator + text;
  }

  /** @type {(shown: Rounded) => Part[]} */
  digitParts({ integer, fraction }) {
    const parts = [];
    for (const value of this.grouped(integer, ',').split(',')) {
      if (parts.length > 0) parts.push({ type: 'group', value: this.group });
      parts.push({ type: 'integer', value });
    }
    if (fraction !== '') parts.push({ type: 'decimal', value: this.decimal }, { type: 'fraction', value: fraction });
    return parts;
  }

  /**
   * Adds the name of the unit or currency, if there is one.
   * @type {(parts: Part[], shown: Rounded | undefined, exponent: number) => Part[]}
   */
  named(parts, shown, exponent) {
    if (!this.unit && !this.currencyNames) return parts;
    let category = 'other';
    if (shown && exponent < 0) category = pluralCategory(this.id, { integer: '0', fraction: '0'.repeat(-exponent) + shown.value.digits });
    else if (shown) category = pluralCategory(this.id, shown, exponent);
    const names = this.currencyNames;
    const pattern = this.unit
      ? unitPattern(this.id, this.unit, this.options.unitDisplay ?? 'short', category)
      : (this.data.named[category] ?? this.data.named.other ?? '{0} {1}').replace('{1}', names[category] ?? names.other ?? this.options.currency);
    const [before, after] = pattern.split('{0}').map((/** @type {string} */ text) => wordParts(text, this.unit ? 'unit' : 'currency'));
    return after ? before.concat(parts, after) : before;
  }
}

module.exports = { NumberFormatter };
