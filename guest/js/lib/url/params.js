// URLSearchParams.
'use strict';

const { inspect } = require('../console/inspect');
const { nodeError, validateFunction } = require('../core/errors');
const { defineInterface, requireArguments, toUSVString } = require('../web/interface');
const { percentDecode, percentEncode } = require('./percent');

/** @typedef {[name: string, value: string]} Pair */

/** @type {(query: string) => Pair[]} */
function parse(query) {
  /** @type {Pair[]} */
  const pairs = [];
  for (const part of query.replaceAll('+', ' ').split('&')) {
    const equals = part.indexOf('=');
    if (equals >= 0) pairs.push([percentDecode(part.slice(0, equals)), percentDecode(part.slice(equals + 1))]);
    else if (part !== '') pairs.push([percentDecode(part), '']);
  }
  return pairs;
}

/** @type {(text: string) => string} */
const encode = (text) => encodeURIComponent(text).replace(/[!'()~]/g, percentEncode).replaceAll('%20', '+');

/** @type {(item: any) => Pair} */
function toPair(item) {
  const pair = Object(item) === item && item[Symbol.iterator] ? [...item] : [];
  if (pair.length !== 2) throw nodeError(TypeError, 'ERR_INVALID_TUPLE', 'Each query pair must be an iterable [name, value] tuple');
  return [toUSVString(pair[0]), toUSVString(pair[1])];
}

/** @type {(params: URLSearchParams) => Pair[]} */
let pairsOf;
/** Gives `params` a URL's query, and a function to tell of changes. @type {(params: URLSearchParams, query: string, changed: () => void) => void} */
let attach;

class ParamsIterator {
  #params;
  #pick;
  #index = 0;

  /**
   * @param {URLSearchParams} params
   * @param {(pair: Pair) => unknown} pick
   */
  constructor(params, pick) {
    this.#params = params;
    this.#pick = pick;
  }

  next() {
    const pair = pairsOf(this.#params)[this.#index];
    if (!pair) return { value: undefined, done: true };
    this.#index++;
    return { value: this.#pick(pair), done: false };
  }

  /** @type {(depth: number, options: object) => string} */
  [inspect.custom](_depth, options) {
    const items = pairsOf(this.#params).slice(this.#index).map((pair) => inspect(this.#pick(pair), options));
    const broken = inspect(pairsOf(this.#params).slice(this.#index).map(this.#pick), options).includes('\n');
    return `URLSearchParams Iterator {${broken ? `\n  ${items.join(',\n  ')}` : ` ${items.join(', ')}`} }`;
  }
}

Object.setPrototypeOf(ParamsIterator.prototype, Object.getPrototypeOf(Object.getPrototypeOf([].values())));
Object.defineProperty(ParamsIterator.prototype, Symbol.toStringTag, { value: 'URLSearchParams Iterator', configurable: true });

class URLSearchParams {
  /** @type {Pair[]} */
  #pairs = [];
  /** @type {(() => void) | undefined} */
  #changed;

  static {
    pairsOf = (params) => params.#pairs;
    attach = (params, query, changed) => {
      params.#pairs = parse(query);
      params.#changed = changed;
    };
  }

  /** @param {any} [init] */
  constructor(init = undefined) {
    if (init === undefined || init === null) return;
    if (Object(init) !== init) this.#pairs = parse(toUSVString(init).replace(/^\?/, ''));
    else this.#pairs = Array.from(init[Symbol.iterator] ? init : Object.entries(init), toPair);
  }

  get size() { return this.#pairs.length; }

  /** @type {(name: unknown, value: unknown) => void} */
  append(name, value) {
    requireArguments(arguments.length, 'name', 'value');
    this.#pairs.push([toUSVString(name), toUSVString(value)]);
    this.#changed?.();
  }

  /** @type {(name: unknown, value?: unknown) => void} */
  delete(name, value = undefined) {
    requireArguments(arguments.length, 'name');
    const matches = matcher(name, value);
    this.#pairs = this.#pairs.filter((pair) => !matches(pair));
    this.#changed?.();
  }

  /** @param {unknown} name */
  get(name) {
    requireArguments(arguments.length, 'name');
    return this.#pairs.find(matcher(name))?.[1] ?? null;
  }

  /** @param {unknown} name */
  getAll(name) {
    requireArguments(arguments.length, 'name');
    return this.#pairs.filter(matcher(name)).map((pair) => pair[1]);
  }

  /** @type {(name: unknown, value?: unknown) => boolean} */
  has(name, value = undefined) {
    requireArguments(arguments.length, 'name');
    return this.#pairs.some(matcher(name, value));
  }

  /** @type {(name: unknown, value: unknown) => void} */
  set(name, value) {
    requireArguments(arguments.length, 'name', 'value');
    const matches = matcher(name);
    const first = this.#pairs.findIndex(matches);
    this.#pairs = this.#pairs.filter((pair) => !matches(pair));
    this.#pairs.splice(first < 0 ? this.#pairs.length : first, 0, [toUSVString(name), toUSVString(value)]);
    this.#changed?.();
  }

  sort() {
    this.#pairs.sort(([left], [right]) => Number(left > right) - Number(left < right));
    this.#changed?.();
  }

  entries() { return new ParamsIterator(this, (pair) => [...pair]); }

  /** @type {(callback: Function, thisArg?: unknown) => void} */
  forEach(callback, thisArg = undefined) {
    validateFunction(callback, 'callback');
    for (let i = 0; i < this.#pairs.length; i++) callback.call(thisArg, this.#pairs[i][1], this.#pairs[i][0], this);
  }

  keys() { return new ParamsIterator(this, (pair) => pair[0]); }
  values() { return new ParamsIterator(this, (pair) => pair[1]); }
  toString() { return this.#pairs.map(([name, value]) => `${encode(name)}=${encode(value)}`).join('&'); }

  /** @type {(depth: number, options: any) => string} */
  [inspect.custom](depth, options) {
    if (depth < 0) return options.stylize('[Object]', 'special');
    const items = this.#pairs.map(([name, value]) => `${inspect(name, options)} => ${inspect(value, options)}`);
    const { name } = this.constructor;
    if (items.length === 0) return `${name} {}`;
    const inline = items.join(', ');
    return inline.length > options.breakLength ? `${name} {\n  ${items.join(',\n  ')} }` : `${name} { ${inline} }`;
  }
}

/** @type {(name: unknown, value?: unknown) => (pair: Pair) => boolean} */
function matcher(name, value) {
  const key = toUSVString(name);
  if (value === undefined) return (pair) => pair[0] === key;
  const wanted = toUSVString(value);
  return (pair) => pair[0] === key && pair[1] === wanted;
}

defineInterface(URLSearchParams);
Object.defineProperty(URLSearchParams.prototype, Symbol.iterator, { value: URLSearchParams.prototype.entries, writable: true, configurable: true });

module.exports = { URLSearchParams, attach };
