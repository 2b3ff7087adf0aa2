// The names and values of a query. Finding, adding, changing or removing one takes the same time however many there are.
'use strict';

const { percentDecode, percentEncode } = require('./percent');

/** @typedef {[name: string, value: string, text?: string]} Pair */

const NEEDS_ENCODING = /[^\w*.-]/;
/** So few pairs are quicker to search than to index, and to remove one by one than by filtering. */
const FEW = 8;

/** @param {string} text */
function encode(text) {
  return NEEDS_ENCODING.test(text) ? encodeURIComponent(text).replace(/[!'()~]/g, percentEncode).replaceAll('%20', '+') : text;
}

/** @type {(pair: Pair) => string} */
const serialize = (pair) => (pair[2] ??= `${encode(pair[0])}=${encode(pair[1])}`);

/** @type {(query: string) => Pair[]} */
function parseQuery(query) {
  /** @type {Pair[]} */
  const pairs = [];
  for (const part of query.replaceAll('+', ' ').split('&')) {
    const equals = part.indexOf('=');
    if (equals >= 0) pairs.push([percentDecode(part.slice(0, equals)), percentDecode(part.slice(equals + 1))]);
    else if (part !== '') pairs.push([percentDecode(part), '']);
  }
  return pairs;
}

/** The pairs that share a key, in their order. */
class Index {
  /** @type {Map<string, Set<Pair>>} */
  #groups = new Map();
  #keyOf;

  /**
   * @param {Pair[]} pairs
   * @param {(pair: Pair) => string} keyOf
   */
  constructor(pairs, keyOf) {
    this.#keyOf = keyOf;
    for (const pair of pairs) this.add(pair);
  }

  /** @param {string} key */
  get(key) { return this.#groups.get(key); }

  /** @param {Pair} pair */
  add(pair) {
    const key = this.#keyOf(pair);
    if (!this.#groups.get(key)?.add(pair)) this.#groups.set(key, new Set().add(pair));
  }

  /** @param {Pair} pair */
  delete(pair) {
    const key = this.#keyOf(pair);
    if (this.#groups.get(key)?.size === 1) this.#groups.delete(key);
    else this.#groups.get(key)?.delete(pair);
  }
}

class PairList {
  #pairs;
  /** Pairs that stay in the list until its order is next needed. @type {Set<Pair> | undefined} */
  #removed;
  /** Each is made when it is first needed. @type {Index | undefined} */
  #byName;
  /** @type {Index | undefined} */
  #byText;
  /** @type {string | undefined} */
  #text;
  /** Whether it has changed since its URL last took its text. */
  changed = false;

  /** @param {Pair[]} pairs */
  constructor(pairs) {
    this.#pairs = pairs;
  }

  get size() { return this.#pairs.length - (this.#removed?.size ?? 0); }

  /** In order. */
  get all() {
    const removed = this.#removed;
    if (!removed) return this.#pairs;
    this.#removed = undefined;
    if (removed.size > FEW) this.#pairs = this.#pairs.filter((pair) => !removed.has(pair));
    else for (const pair of removed) this.#pairs.splice(this.#pairs.indexOf(pair), 1);
    return this.#pairs;
  }

  /** Without a value, any pair of that name matches. @type {(name: string, value?: string) => Iterable<Pair>} */
  matching(name, value) {
    if (!this.#byName && this.#pairs.length <= FEW) return this.all.filter((pair) => pair[0] === name && (value === undefined || pair[1] === value));
    if (value === undefined) return (this.#byName ??= new Index(this.all, (pair) => pair[0])).get(name) ?? [];
    return (this.#byText ??= new Index(this.all, serialize)).get(serialize([name, value])) ?? [];
  }

  /** @type {(name: string, value?: string) => Pair | undefined} */
  first(name, value) {
    const found = this.matching(name, value);
    return Array.isArray(found) ? found[0] : found[Symbol.iterator]().next().value;
  }

  #touch() {
    this.changed = true;
    this.#text = undefined;
  }

  /** @param {Pair} pair */
  append(pair) {
    this.#pairs.push(pair);
    this.#byName?.add(pair);
    this.#byText?.add(pair);
    this.changed = true;
    if (this.#text !== undefined) this.#text += this.#text === '' ? serialize(pair) : `&${serialize(pair)}`;
  }

  /** @param {Iterable<Pair>} pairs */
  remove(pairs) {
    for (const pair of pairs) {
      (this.#removed ??= new Set()).add(pair);
      this.#byName?.delete(pair);
      this.#byText?.delete(pair);
    }
    if (this.#removed && this.#removed.size * 2 > this.#pairs.length) this.#pairs = this.all;
    this.#touch();
  }

  /** @type {(name: string, value: string) => void} */
  set(name, value) {
    const [first, ...others] = this.matching(name);
    if (!first) {
      this.append([name, value]);
      return;
    }
    this.remove(others);
    this.#byText?.delete(first);
    first[1] = value;
    first[2] = undefined;
    this.#byText?.add(first);
  }

  sort() {
    this.all.sort((left, right) => Number(left[0] > right[0]) - Number(left[0] < right[0]));
    this.#touch();
  }

  toString() {
    return this.#text ??= this.all.map(serialize).join('&');
  }
}

module.exports = { PairList, parseQuery };
