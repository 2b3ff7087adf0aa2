// Sorting that orders ties as V8 does, also for a comparator that never returns 0, such as `a > b ? 1 : -1`.
//
// V8 only ever asks whether a later item is less than an earlier one; QuickJS asks in either direction.
// Below 64 items this makes the very calls that V8 makes, so even a seeded shuffle agrees.
'use strict';

const { defineMethods } = require('./methods');

/** @typedef {(left: any, right: any) => number} Compare */

const SHORT = 64;
/** From this length on, a comparator that reports ties goes to QuickJS's faster sort. */
const LONG = 512;
const { filter, includes, sort, toSorted, toSpliced } = Array.prototype;

/**
 * Puts the ordered or reversed stretch at `start` in order, and returns its end.
 * @type {(items: unknown[], start: number, compare: Compare) => number}
 */
function takeRun(items, start, compare) {
  let end = start + 1;
  if (end === items.length) return end;
  // Subtracting 0 refuses a BigInt, as V8 does.
  const descending = compare(items[end], items[start]) - 0 < 0;
  end++;
  while (end < items.length && compare(items[end], items[end - 1]) < 0 === descending) end++;
  for (let low = start, high = end - 1; descending && low < high; low++, high--) {
    const item = items[low];
    items[low] = items[high];
    items[high] = item;
  }
  return end;
}

/** @type {(run: unknown[], item: unknown, compare: Compare) => void} */
function insert(run, item, compare) {
  let low = 0;
  let high = run.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (compare(item, run[middle]) < 0) high = middle;
    else low = middle + 1;
  }
  // Pushing first keeps the array dense, which makes the move fast.
  run.push(item);
  run.copyWithin(low + 1, low);
  run[low] = item;
}

/** @type {(earlier: unknown[], later: unknown[], compare: Compare) => unknown[]} */
function merge(earlier, later, compare) {
  const merged = [];
  const earlierSize = earlier.length;
  const laterSize = later.length;
  let i = 0;
  let j = 0;
  while (i < earlierSize && j < laterSize) merged[i + j] = compare(later[j], earlier[i]) < 0 ? later[j++] : earlier[i++];
  return merged.concat(earlier.slice(i), later.slice(j));
}

/** @type {(items: unknown[], compare: Compare) => unknown[]} */
function sorted(items, compare) {
  let runs = [];
  for (let start = 0; start < items.length;) {
    let end = takeRun(items, start, compare);
    const run = items.slice(start, end);
    for (const limit = Math.min(start + SHORT, items.length); end < limit; end++) insert(run, items[end], compare);
    runs.push(run);
    start = end;
  }
  while (runs.length > 1) {
    const longer = [];
    for (let i = 0; i < runs.length; i += 2) longer.push(i + 1 < runs.length ? merge(runs[i], runs[i + 1], compare) : runs[i]);
    runs = longer;
  }
  return runs[0] ?? [];
}

/** @type {(list: any, compare: Compare) => any} */
function sortInPlace(list, compare) {
  const { length } = list;
  const hasGaps = includes.call(list, undefined);
  const present = hasGaps ? filter.call(list, () => true) : toSpliced.call(list, 0, 0);
  const items = sorted(hasGaps ? present.filter((item) => item !== undefined) : present, compare);
  // Undefined items go after the rest, and holes after those.
  for (let i = 0; i < present.length; i++) list[i] = items[i];
  for (let i = present.length; i < length; i++) delete list[i];
  return list;
}

/** @type {(list: any, compare: unknown) => boolean} */
function suitsQuickJs(list, compare) {
  if (typeof compare !== 'function' || typeof list !== 'object' || !(list?.length > 1)) return true;
  return list.length >= LONG && list[0] !== undefined && compare(list[0], list[0]) === 0;
}

defineMethods(Array.prototype, {
  /** @param {Compare} compare */
  sort(compare) {
    return suitsQuickJs(this, compare) ? sort.call(this, compare) : sortInPlace(this, compare);
  },
  /** @param {Compare} compare */
  toSorted(compare) {
    return suitsQuickJs(this, compare) ? toSorted.call(this, compare) : sortInPlace(toSpliced.call(this, 0, 0), compare);
  },
});
