// Formats numbers.
'use strict';

const { dataFile, localeData } = require('./data');
const { round, scaled, toDecimal } = require('./decimal');
const { resolveLocale } = require('./locales');
const { readNumberOptions } = require('./number-options');
const { CURRENCY_GAP, groupSizes, patternAffixes, spaceCurrency, unitPattern, wordParts } = require('./number-patterns');
const { Options, joinParts, rangeParts } = require('./options');
const { pluralCategory, rangeCategory } = require('./plurals');

/** @typedef {import('./options').Part} Part */
/** @typedef {import('./decimal').Rounded} Rounded */
/** A number without the name of its unit. @typedef {{before: Part[], digits: Part[], after: Part[], category: string}} Layout */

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
    this.id = locale.id;
    this.options = readNumberOptions(locale, options);
    const { style, currency = '', currencyDisplay = '', currencySign = '', unit, unitDisplay, notation, useGrouping } = this.options;
    const data = this.data = localeData(this.id, 'numbers');
    const { symbols } = data;
    /** @type {string[] | undefined} */
    this.digits = this.options.numberingSystem === 'latn' ? undefined : dataFile('digits')[this.options.numberingSystem];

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
      '~': { type: 'approximatelySign', value: symbols.approximatelySign },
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
    const plain = notation === 'standard' && this.options.signDisplay === 'auto' && !this.unit && !this.currencyNames && !this.digits;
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
    const { before, digits, after, category } = this.layOut(toNumeric(given), '');
    return this.named(before.concat(digits, after), category);
  }

  /** @type {(value: number | bigint | string, mark: '' | '~') => Layout} */
  layOut(value, mark) {
    if (typeof value === 'number' && !Number.isFinite(value)) {
      const type = Number.isNaN(value) ? 'nan' : 'infinity';
      const [before, after] = this.affixesOf(this.pattern, mark + this.sign(value < 0, type === 'nan'), false);
      return { before, digits: [{ type, value: this.data.symbols[type] }], after, category: 'other' };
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
    const [before, after] = this.affixesOf(pattern, mark + this.sign(number.negative, shown.value.digits === ''), true);
    const digits = pattern.includes('0') ? this.digitParts(shown) : [];
    if (notation === 'scientific' || notation === 'engineering') {
      digits.push({ type: 'exponentSeparator', value: this.data.symbols.exponential });
      if (exponent < 0) digits.push({ type: 'exponentMinusSign', value: this.data.symbols.minusSign });
      digits.push({ type: 'exponentInteger', value: `${Math.abs(exponent)}` });
    }
    const own = this.digits;
    if (own) for (const part of digits) part.value = part.value.replace(/\d/g, (digit) => own[Number(digit)]);
    return { before, digits, after, category: this.unit || this.currencyNames ? this.category(shown, exponent) : 'other' };
  }

  /** @type {(shown: Rounded, exponent: number) => string} */
  category(shown, exponent) {
    if (exponent < 0) return pluralCategory(this.id, { integer: '0', fraction: '0'.repeat(-exponent) + shown.value.digits });
    return pluralCategory(this.id, shown, exponent);
  }

  /**
   * As in ICU, what stands around both numbers is written once, unless it is a single character.
   * @type {(start: unknown, end: unknown) => Part[]}
   */
  rangeParts(start, end) {
    const ends = Object.entries({ start, end });
    for (const [name, value] of ends) if (value === undefined) throw new TypeError(`Invalid ${name} : undefined`);
    const values = ends.map(([, value]) => toNumeric(value));
    const bad = values.findIndex(Number.isNaN);
    if (bad >= 0) throw new RangeError(`Invalid ${ends[bad][0]} : NaN`);
    const [first, last] = values.map((value) => this.layOut(value, ''));
    /** @param {Layout} layout */
    const frame = ({ before, after }) => joinParts([...before, { type: '', value: '\0' }, ...after].filter((part) => part !== CURRENCY_GAP));
    const alike = frame(first) === frame(last);
    if (alike && joinParts(first.digits) === joinParts(last.digits)) {
      const { before, digits, after, category } = this.layOut(values[0], '~');
      return rangeParts(['shared', this.named(before.concat(digits, after), category)]);
    }
    const shared = alike && [...frame(first)].length > 2;
    let between = this.data.range.slice('{0}'.length, -'{1}'.length);
    if ((!shared && frame(first).length > 1) || first.digits.at(-1)?.type === 'exponentInteger') between = between.replace(/^(?! )|(?<! )$/g, ' ');
    /** @param {Layout} layout */
    const own = ({ before, digits, after }) => (shared ? digits : before.concat(digits, after));
    const middle = rangeParts(['startRange', own(first)], ['shared', [{ type: 'literal', value: between }]], ['endRange', own(last)]);
    const all = this.named(shared ? first.before.concat(middle, first.after) : middle, rangeCategory(this.id, first.category, last.category));
    return rangeParts(...all.map((part) => /** @type {[string, Part[]]} */ ([part.source ?? 'shared', [part]])));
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
      if (aroundDigits && this.options.numberingSystem !== 'hanidec') affixes = spaceCurrency(affixes);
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
   * @type {(parts: Part[], category: string) => Part[]}
   */
  named(parts, category) {
    if (!this.unit && !this.currencyNames) return parts;
    const names = this.currencyNames;
    const pattern = this.unit
      ? unitPattern(this.id, this.unit, this.options.unitDisplay ?? 'short', category)
      : (this.data.named[category] ?? this.data.named.other ?? '{0} {1}').replace('{1}', names[category] ?? names.other ?? this.options.currency);
    const [before, after] = pattern.split('{0}').map((/** @type {string} */ text) => wordParts(text, this.unit ? 'unit' : 'currency'));
    return after ? before.concat(parts, after) : before;
  }
}

module.exports = { NumberFormatter };
