// A binary min-heap whose items know their place, so that any can be removed.
'use strict';

/** @typedef {{due: number, order: number, place: number}} Item `place` is -1 outside a heap */

/** @type {(a: Item, b: Item) => boolean} */
const precedes = (a, b) => a.due < b.due || (a.due === b.due && a.order < b.order);

/** @template {Item} T */
class Heap {
  /** @type {T[]} */
  #items = [];

  /** @returns {T | undefined} */
  first() {
    return this.#items[0];
  }

  /** @param {T} item */
  add(item) {
    this.#settle(item, this.#items.push(item) - 1);
  }

  /** @param {T} item */
  remove(item) {
    const last = /** @type {T} */ (this.#items.pop());
    if (last !== item) this.#settle(last, item.place);
    item.place = -1;
  }

  /**
   * @param {T} item
   * @param {number} place a hole, which moves until the item fits in it
   */
  #settle(item, place) {
    const items = this.#items;
    for (;;) {
      let next = (place - 1) >> 1;
      if (place === 0 || !precedes(item, items[next])) {
        next = place * 2 + 1;
        if (next + 1 < items.length && precedes(items[next + 1], items[next])) next++;
        if (next >= items.length || !precedes(items[next], item)) break;
      }
      items[place] = items[next];
      items[place].place = place;
      place = next;
    }
    items[place] = item;
    item.place = place;
  }
}

module.exports = { Heap };
