// The names and values of a query. Finding, adding, changing or removing one takes the same time however many there are.
'use strict';

const { percentDecode, percentEncode } = require('./percent');

/** @typedef {[name: string, value: string]} Pair */

const NEEDS_ENCODING = /[^\w*.-]/;
/** Up to this many, searching the list is quicker than making an index. */
const FEW = 8;

/** @param {string} text */
function encode(text) {
  return NEEDS_ENCODING.test(text) ? encodeURIComponent(text).replace(/[!'()~]/g, percentEncode).replaceAll('%20', '+') : text;
}

/** @type {(pair: Pair) => string} */
const serialize = (pair) => `${encode(pair[0])}=${encode(pair[1])}`;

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

class PairList {
  #pairs;
  /** Pairs that stay in the list until its order is next needed. @type {Set<Pair> | undefined} */
  #removed;
  /** @type {Map<string, Pair[]> | undefined} */
  #index;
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

  /** @type {(name: string) => Pair[]} */
  named(name) {
    if (!this.#index) {
      if (this.#pairs.length <= FEW) return this.all.filter((pair) => pair[0] === name);
      this.#index = new Map();
      for (const pair of this.all) this.#addToIndex(pair);
    }
    return this.#index.get(name) ?? [];
  }

  /** @param {Pair} pair */
  #addToIndex(pair) {
    const others = this.#index?.get(pair[0]);
    if (others) others.push(pair);
    else this.#index?.set(pair[0], [pair]);
  }

  #touch() {
    this.changed = true;
    this.#text = undefined;
  }

  /** @param {Pair} pair */
  append(pair) {
    this.#pairs.push(pair);
    this.#addToIndex(pair);
    this.changed = true;
    if (this.#text !== undefined) this.#text += this.#text === '' ? serialize(pair) : `&${serialize(pair)}`;
  }

  /** @type {(name: string, goes: (pair: Pair) => boolean) => void} */
  remove(name, goes) {
    const kept = [];
    for (const pair of this.named(name)) {
      if (goes(pair)) (this.#removed ??= new Set()).add(pair);
      else kept.push(pair);
    }
    if (kept.length > 0) this.#index?.set(name, kept);
    else this.#index?.delete(name);
    if (this.#removed && this.#removed.size * 2 > this.#pairs.length) this.#pairs = this.all;
    this.#touch();
  }

  /** @type {(name: string, value: string) => void} */
  set(name, value) {
    const first = this.named(name)[0];
    if (!first) {
      this.append([name, value]);
      return;
    }
    first[1] = value;
    this.remove(name, (pair) => pair !== first);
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
