// console.table. It uses only standard JavaScript.
'use strict';

/** @typedef {{inspect: (value: any, options?: object) => string, getStringWidth: (text: string) => number,
 *   previewEntries?: (value: object) => [entries: unknown[], pairs: boolean] | undefined}} Formatter */

/** @type {(value: unknown) => boolean} */
const isObject = (value) => value !== null && (typeof value === 'object' || typeof value === 'function');

/**
 * @param {string[][]} rows the first is the heading
 * @param {Formatter['getStringWidth']} widthOf
 */
function draw(rows, widthOf) {
  const widths = rows[0].map((_, column) => rows.reduce((most, row) => Math.max(most, widthOf(row[column])), 0));
  const rules = widths.map((width) => '─'.repeat(width + 2));
  const [heading, ...body] = rows.map((row) => {
    const cells = row.map((cell, column) => cell + ' '.repeat(widths[column] - widthOf(cell)));
    return `│ ${cells.join(' │ ')} │`;
  });
  return [`┌${rules.join('┬')}┐`, heading, `├${rules.join('┼')}┤`, ...body, `└${rules.join('┴')}┘`].join('\n');
}

/**
 * @param {Record<string, any>} data
 * @param {string[] | undefined} properties
 * @param {(value: unknown) => string} show
 */
function objectRows(data, properties, show) {
  const indexes = Object.keys(data);
  /** @type {Record<string, string[]>} */
  const columns = Object.create(null);
  /** @type {string[]} */
  const values = [];
  indexes.forEach((index, row) => {
    const item = data[index];
    if (!properties && !isObject(item)) {
      values[row] = show(item);
      return;
    }
    for (const key of properties ?? Object.keys(item)) {
      columns[key] ??= [];
      if (isObject(item) && Object.hasOwn(item, key)) columns[key][row] = show(item[key]);
    }
  });
  const named = Object.entries(columns);
  if (values.length > 0) named.push(['Values', values]);
  const body = indexes.map((index, row) => [index, ...named.map(([, cells]) => cells[row] ?? '')]);
  return [['(index)', ...named.map(([name]) => name)], ...body];
}

/**
 * @param {object} data
 * @param {string[] | undefined} properties
 * @param {Formatter} formatter
 */
function formatTable(data, properties, { inspect, getStringWidth, previewEntries }) {
  /** @param {any} value */
  function show(value) {
    const wide = typeof value === 'object' && value !== null && !Array.isArray(value) && Object.keys(value).length > 2;
    return inspect(value, { depth: wide ? -1 : 0, maxArrayLength: 3, breakLength: Infinity });
  }
  let rows;
  const [left, paired] = previewEntries?.(data) ?? [];
  if (left && paired && Object.prototype.toString.call(data) === '[object Map Iterator]') {
    const body = left.filter((_, i) => i % 2 === 0).map((key, i) => [show(i), show(key), show(left[2 * i + 1])]);
    rows = [['(iteration index)', 'Key', 'Values'], ...body];
  } else if (data instanceof Map) {
    rows = [['(iteration index)', 'Key', 'Values'], ...[...data].map(([key, value], i) => [show(i), show(key), show(value)])];
  } else if (data instanceof Set || Object.prototype.toString.call(data).match(/ (Map|Set) Iterator/)) {
    const items = left ?? [.../** @type {Iterable<unknown>} */ (data)];
    rows = [['(iteration index)', 'Values'], ...items.map((value, i) => [show(i), show(value)])];
  } else {
    rows = objectRows(data, properties, show);
  }
  return draw(rows, getStringWidth);
}

module.exports = { formatTable };
