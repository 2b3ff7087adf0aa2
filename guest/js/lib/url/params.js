// URLSearchParams.
'use strict';

const { inspect } = require('../console/inspect');
const { invalidThis, nodeError, validateFunction } = require('../core/errors');
const { defineInterface, requireArguments, toUSVString } = require('../web/interface');
const { PairList, parseQuery } = require('./pairs');

/** @typedef {import('./pairs').Pair} Pair */

/** @type {(item: any) => Pair} */
function toPair(item) {
  const pair = Object(item) === item && typeof item[Symbol.iterator] === 'function' ? [...item] : [];
  if (pair.length !== 2) throw nodeError(TypeError, 'ERR_INVALID_TUPLE', 'Each query pair must be an iterable [name, value] tuple');
  return [toUSVString(pair[0]), toUSVString(pair[1])];
}

/** @type {(init: any) => Pair[]} */
function toPairs(init) {
  if (init === undefined || init === null) return [];
  if (Object(init) !== init) return parseQuery(toUSVString(init).replace(/^\?/, ''));
  const iterate = init[Symbol.iterator];
  if (typeof iterate === 'function') return Array.from(init, toPair);
  if (iterate !== undefined && iterate !== null) throw nodeError(TypeError, 'ERR_ARG_NOT_ITERABLE', 'Query pairs must be iterable');
  const keys = Reflect.ownKeys(init).filter((key) => Object.prototype.propertyIsEnumerable.call(init, key));
  // Two names become one if they differ only in lone surrogates.
  return [...new Map(keys.map((key) => [toUSVString(key), toUSVString(init[key])]))];
}

/** Throws unless it is given a URLSearchParams. @type {(params: any) => PairList} */
let listOf;
/** Gives `params` a URL's query. @type {(params: URLSearchParams, query: string) => PairList} */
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
    listOf(params);
    this.#params = params;
    this.#pick = pick;
  }

  next() {
    if (!(#params in Object(this))) throw invalidThis('URLSearchParamsIterator');
    const pair = listOf(this.#params).all[this.#index];
    if (!pair) return { value: undefined, done: true };
    this.#index++;
    return { value: this.#pick(pair), done: false };
  }

  /** @type {(depth: number, options: object) => string} */
  [inspect.custom](_depth, options) {
    const left = listOf(this.#params).all.slice(this.#index).map(this.#pick);
    const items = left.map((item) => inspect(item, options));
    const broken = inspect(left, options).includes('\n');
    return `URLSearchParams Iterator {${broken ? `\n  ${items.join(',\n  ')}` : ` ${items.join(', ')}`} }`;
  }
}

Object.setPrototypeOf(ParamsIterator.prototype, Object.getPrototypeOf(Object.getPrototypeOf([].values())));
Object.defineProperty(ParamsIterator.prototype, Symbol.toStringTag, { value: 'URLSearchParams Iterator', configurable: true });

class URLSearchParams {
  #list;

  static {
    listOf = (params) => {
      if (typeof params !== 'object' || params === null || !(#list in params)) throw invalidThis('URLSearchParams');
      return params.#list;
    };
    attach = (params, query) => (params.#list = new PairList(parseQuery(query)));
  }

  /** @param {any} [init] */
  constructor(init = undefined) {
    this.#list = new PairList(toPairs(init));
  }

  get size() { return listOf(this).size; }

  /** @type {(name: unknown, value: unknown) => void} */
  append(name, value) {
    const list = listOf(this);
    if (arguments.length < 2) requireArguments(0, 'name', 'value');
    list.append([toUSVString(name), toUSVString(value)]);
  }

  /** @type {(name: unknown, value?: unknown) => void} */
  delete(name, value = undefined) {
    const list = listFor(this, arguments.length);
    list.remove(list.matching(toUSVString(name), optional(value)));
  }

  /** @param {unknown} name */
  get(name) {
    return listFor(this, arguments.length).first(toUSVString(name))?.[1] ?? null;
  }

  /** @param {unknown} name */
  getAll(name) {
    return Array.from(listFor(this, arguments.length).matching(toUSVString(name)), (pair) => pair[1]);
  }

  /** @type {(name: unknown, value?: unknown) => boolean} */
  has(name, value = undefined) {
    return listFor(this, arguments.length).first(toUSVString(name), optional(value)) !== undefined;
  }

  /** @type {(name: unknown, value: unknown) => void} */
  set(name, value) {
    const list = listOf(this);
    if (arguments.length < 2) requireArguments(0, 'name', 'value');
    list.set(toUSVString(name), toUSVString(value));
  }

  sort() { listOf(this).sort(); }
  entries() { return new ParamsIterator(this, (pair) => [pair[0], pair[1]]); }

  /** @type {(callback: Function, thisArg?: unknown) => void} */
  forEach(callback, thisArg = undefined) {
    listOf(this);
    validateFunction(callback, 'callback');
    for (let i = 0; i < this.#list.size; i++) {
      const [name, value] = this.#list.all[i];
      callback.call(thisArg, value, name, this);
    }
  }

  keys() { return new ParamsIterator(this, (pair) => pair[0]); }
  values() { return new ParamsIterator(this, (pair) => pair[1]); }
  toString() { return listOf(this).toString(); }

  /** @type {(depth: number, options: any) => string} */
  [inspect.custom](depth, options) {
    const { all } = listOf(this);
    if (depth < 0) return options.stylize('[Object]', 'special');
    const items = all.map(([name, value]) => `${inspect(name, options)} => ${inspect(value, options)}`);
    const { name } = this.constructor;
    if (items.length === 0) return `${name} {}`;
    const inline = items.join(', ');
    return inline.length > options.breakLength ? `${name} {\n  ${items.join(',\n  ')} }` : `${name} { ${inline} }`;
  }
}

/** For a method that needs a name. @type {(params: URLSearchParams, given: number) => PairList} */
function listFor(params, given) {
  const list = listOf(params);
  if (given < 1) requireArguments(0, 'name');
  return list;
}

/** @type {(value: unknown) => string | undefined} */
const optional = (value) => (value === undefined ? undefined : toUSVString(value));

defineInterface(URLSearchParams);
Object.defineProperty(URLSearchParams.prototype, Symbol.iterator, { value: URLSearchParams.prototype.entries, writable: true, configurable: true });

module.exports = { URLSearchParams, attach, listOf };
