// module.SourceMap: reads a source map of version 3.
'use strict';

const { validateObject } = require('../core/errors');
const { structuredClone } = require('../web/clone');

const DIGITS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/';

/** @typedef {{generatedLine: number, generatedColumn: number, originalSource?: string, originalLine: number, originalColumn: number, name?: string}} Entry */

/** The signed numbers of a segment, each in groups of five bits. @param {string} segment */
function decode(segment) {
  const numbers = [];
  let [value, scale] = [0, 1];
  for (const letter of segment) {
    const digit = DIGITS.indexOf(letter);
    value += (digit & 31) * scale;
    scale *= 32;
    if (digit & 32) continue;
    numbers.push(value % 2 ? (1 - value) / 2 : value / 2);
    [value, scale] = [0, 1];
  }
  return numbers;
}

/** @type {(map: any, offset: {line: number, column: number}) => Entry[]} */
function entriesOf(map, offset) {
  if (map.sections) return map.sections.flatMap((/** @type {any} */ section) => entriesOf(section.map, section.offset));
  const sums = [0, 0, 0, 0, 0];
  return `${map.mappings}`.split(';').flatMap((line, index) => {
    sums[0] = index === 0 ? offset.column : 0;
    return line.split(',').filter(Boolean).map((segment) => {
      const steps = decode(segment);
      steps.forEach((step, field) => { sums[field] += step; });
      const [originalSource, originalLine, originalColumn] = steps.length > 1 ? [map.sources[sums[1]], sums[2], sums[3]] : /** @type {any[]} */ ([]);
      const name = steps.length > 4 ? map.names?.[sums[4]] : undefined;
      return { generatedLine: offset.line + index, generatedColumn: sums[0], originalSource, originalLine, originalColumn, name };
    });
  });
}

class SourceMap {
  /** @type {any} */
  #payload;
  #entries;
  #lineLengths;

  /**
   * @param {object} payload
   * @param {{lineLengths?: number[]}} [options]
   */
  constructor(payload, { lineLengths } = {}) {
    validateObject(payload, 'payload');
    this.#payload = structuredClone(payload);
    this.#lineLengths = lineLengths;
    this.#entries = entriesOf(this.#payload, { line: 0, column: 0 }).sort((a, b) => a.generatedLine - b.generatedLine || a.generatedColumn - b.generatedColumn);
  }

  get payload() { return structuredClone(this.#payload); }
  get lineLengths() { return this.#lineLengths?.slice(); }

  /** Counts from 0. @type {(line: number, column: number) => Partial<Entry>} */
  findEntry(line, column) {
    let [low, high] = [0, this.#entries.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      const { generatedLine, generatedColumn } = this.#entries[middle];
      if ((generatedLine - line || generatedColumn - column) > 0) high = middle;
      else low = middle + 1;
    }
    return { ...this.#entries[low - 1] };
  }

  /** Counts from 1. @type {(line: number, column: number) => object} */
  findOrigin(line, column) {
    const entry = /** @type {Entry} */ (this.findEntry(line - 1, column - 1));
    if (entry.originalSource === undefined) return {};
    const [lineNumber, columnNumber] = [entry.originalLine + line - entry.generatedLine, entry.originalColumn + column - entry.generatedColumn];
    return { name: entry.name, fileName: entry.originalSource, lineNumber, columnNumber };
  }
}

module.exports = { SourceMap };
