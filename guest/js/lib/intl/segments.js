// Intl.Segmenter. The host finds the boundaries, a stretch of the text at a time.
'use strict';

const native = require('ijfw:native');
const { unsupported } = require('../core/errors');
const { defineTag } = require('../language/methods');
const { resolveLocale } = require('./locales');
const { Options } = require('./options');

/** The code units sent at first and at most. A stretch grows only as far as its segments are read. */
const [SHORTEST, LONGEST] = [256, 1 << 15];
/** The boundaries near the end of a stretch may depend on what follows it. */
const UNSURE = 2;
/** These scripts have no spaces, and ICU finds their words in dictionaries. */
const NEEDS_DICTIONARY = /(?:[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\u30fc\uff70\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]\p{M}*){2}/u;
const WORD = /^(?:\p{Pc}[\p{M}\p{Cf}\p{EMod}]*)?(?!\p{M})[\p{Alphabetic}\p{Nd}]|^\p{Pc}[\p{M}\p{Cf}\p{EMod}]*\p{Pc}/u;
/** ICU goes by the rule that ended a segment, and these endings are not a word's. */
const OTHER_ENDING = /[가-힣\p{Pc}][\p{M}\p{Cf}\p{EMod}]+$|\u200d\p{ExtPict}[\p{M}\p{Cf}\p{EMod}]*$/u;

class Boundaries {
  /** Where each segment found so far starts, and then where the last one ends. */
  #starts = [0];
  #stretch = SHORTEST;

  /**
   * @param {string} text
   * @param {string} granularity
   */
  constructor(text, granularity) {
    this.text = text;
    this.granularity = granularity;
  }

  #findMore() {
    const start = this.#starts[this.#starts.length - 1];
    const piece = this.text.slice(start, start + this.#stretch);
    if (this.granularity === 'word' && NEEDS_DICTIONARY.test(piece)) {
      throw unsupported('Finding the words of Chinese, Japanese, Thai, Lao, Khmer or Burmese text');
    }
    const ends = new Uint32Array(native.call('intl.breaks', this.granularity, piece));
    const sure = start + piece.length === this.text.length ? ends.length : ends.length - UNSURE;
    if (sure <= 0 && this.#stretch === LONGEST) throw unsupported(`A ${this.granularity} that, with the next two, is over ${LONGEST} characters long`);
    for (let i = 0; i < sure; i++) this.#starts.push(start + ends[i]);
    this.#stretch = Math.min(2 * this.#stretch, LONGEST);
  }

  /** @param {number} number counts from 0 */
  segment(number) {
    const starts = this.#starts;
    const index = starts[number];
    if (index === this.text.length) return undefined;
    while (number + 1 === starts.length) this.#findMore();
    const segment = this.text.slice(index, starts[number + 1]);
    if (this.granularity === 'word') return { segment, index, input: this.text, isWordLike: WORD.test(segment) && !OTHER_ENDING.test(segment) };
    return { segment, index, input: this.text };
  }

  /** @param {number} index within the text */
  numberAt(index) {
    const starts = this.#starts;
    while (starts[starts.length - 1] <= index) this.#findMore();
    let low = 0;
    for (let high = starts.length - 1; high - low > 1;) {
      const middle = (low + high) >>> 1;
      if (starts[middle] <= index) low = middle;
      else high = middle;
    }
    return low;
  }
}

class SegmentIterator {
  #boundaries;
  #number = 0;

  /** @param {Boundaries} boundaries */
  constructor(boundaries) {
    this.#boundaries = boundaries;
  }

  next() {
    const value = this.#boundaries.segment(this.#number);
    if (value) this.#number++;
    return { value, done: !value };
  }
}

class Segments {
  #boundaries;

  /** @param {Boundaries} boundaries */
  constructor(boundaries) {
    this.#boundaries = boundaries;
  }

  /** @param {any} position */
  containing(position) {
    const boundaries = this.#boundaries;
    const index = Math.trunc(position) || 0;
    return index >= 0 && index < boundaries.text.length ? boundaries.segment(boundaries.numberAt(index)) : undefined;
  }

  [Symbol.iterator]() {
    return new SegmentIterator(this.#boundaries);
  }
}

// The language has no constructors for these two.
for (const { prototype } of [Segments, SegmentIterator]) Reflect.deleteProperty(prototype, 'constructor');
Object.setPrototypeOf(SegmentIterator.prototype, Object.getPrototypeOf(Object.getPrototypeOf([].values())));
defineTag(SegmentIterator.prototype, 'Segmenter String Iterator');

class Segmenter {
  #options;

  /** @param {unknown} [locales] */
  constructor(locales = undefined, given = undefined) {
    const options = Options.strict(given, 'Intl.Segmenter');
    const { id, language } = resolveLocale(locales, options, false);
    const granularity = options.choice('granularity', ['grapheme', 'word', 'sentence'], 'grapheme');
    if (language === 'el' && granularity === 'sentence') throw unsupported('Finding sentences in the locale el');
    this.#options = { locale: id, granularity };
  }

  resolvedOptions() {
    return { ...this.#options };
  }

  /** @param {unknown} text */
  segment(text) {
    const { granularity } = this.#options;
    return new Segments(new Boundaries(`${text}`, granularity));
  }
}

module.exports = { Segmenter };
