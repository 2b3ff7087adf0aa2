// Headers, and the iteration that it shares with FormData.
'use strict';

const { inspect } = require('../console/inspect');
const { defineInterface } = require('../web/interface');

const TOKEN = /^[\^_`a-zA-Z\-0-9!#$%&'*+.|~]+$/;

/** @type {(given: number, needed: number, method: string) => void} */
function needArguments(given, needed, method) {
  if (given >= needed) return;
  throw new TypeError(`${method}: ${needed} argument${needed > 1 ? 's' : ''} required, but${given ? ' only' : ''} ${given} found.`);
}

/** @param {unknown} value */
function toByteString(value) {
  const text = `${value}`;
  const index = text.search(/[\u0100-\uffff]/);
  if (index < 0) return text;
  throw new TypeError(`Cannot convert argument to a ByteString because the character at index ${index} has a value of ${text.charCodeAt(index)} which is greater than 255.`);
}

/** @type {(name: unknown, method: string) => string} */
function checkedName(name, method) {
  const text = toByteString(name);
  if (!TOKEN.test(text)) throw new TypeError(`Headers.${method}: "${text}" is an invalid header name.`);
  return text;
}

/** @type {(value: unknown, method: string) => string} */
function checkedValue(value, method) {
  const text = toByteString(value);
  let [start, end] = [0, text.length];
  while (start < end && '\t\n\r '.includes(text[start])) start++;
  while (end > start && '\t\n\r '.includes(text[end - 1])) end--;
  const trimmed = text.slice(start, end);
  if (/[\0\r\n]/.test(trimmed)) throw new TypeError(`Headers.${method}: "${trimmed}" is an invalid header value.`);
  return trimmed;
}

/**
 * Gives a class its iterators, which see changes as they go, and its look in `inspect`.
 * @type {(Type: any, pairsOf: (self: any) => [string, unknown][], fieldsOf: (self: any) => object) => void}
 */
function defineCollection(Type, pairsOf, fieldsOf) {
  const base = Object.getPrototypeOf(Object.getPrototypeOf([].values()));
  const prototype = Object.create(base, { [Symbol.toStringTag]: { value: `${Type.name} Iterator`, configurable: true } });
  /** @type {(self: unknown, pick: (pair: [string, unknown]) => unknown) => any} */
  function iterate(self, pick) {
    let index = 0;
    const next = () => {
      const pair = pairsOf(self)[index];
      return pair ? (index++, { value: pick(pair), done: false }) : { value: undefined, done: true };
    };
    return Object.create(prototype, { next: { value: next, writable: true, configurable: true } });
  }
  Object.assign(Type.prototype, {
    keys() { return iterate(this, (pair) => pair[0]); },
    values() { return iterate(this, (pair) => pair[1]); },
    entries() { return iterate(this, (pair) => [...pair]); },
    /** @type {(callback: Function, self?: unknown) => void} */
    forEach(callback, self = undefined) {
      if (typeof callback !== 'function') throw new TypeError(`Failed to execute 'forEach' on '${Type.name}': parameter 1 is not of type 'Function'.`);
      for (const [name, value] of iterate(this, (pair) => pair)) callback.call(self, value, name, this);
    },
  });
  defineInterface(Type);
  /** @type {(this: unknown, depth: number, options: object) => string} */
  function show(_depth, options) {
    return `${Type.name} ${inspect(fieldsOf(this), options).replace(/^\[Object: null prototype\] /, '')}`;
  }
  Object.defineProperties(Type.prototype, {
    [Symbol.iterator]: { value: Type.prototype.entries, writable: true, configurable: true },
    [inspect.custom]: { value: show, writable: true, configurable: true },
  });
}

/** The headers as they were given, in order. @type {(headers: Headers) => [string, string][]} */
let linesOf;
/** Forbids changes. @type {(headers: Headers) => Headers} */
let freeze;
/** @type {(headers: Headers) => Headers} */
let copyHeaders;

class Headers {
  /** By the name in lower case. @type {Map<string, {name: string, values: string[]}>} */
  #fields = new Map();
  /** @type {[string, string][] | undefined} */
  #sorted;
  #frozen = false;

  /** @param {any} [init] */
  constructor(init = undefined) {
    if (init === undefined) return;
    if (Object(init) !== init) {
      throw new TypeError('Headers constructor: Argument 1 could not be converted to one of: sequence<sequence<ByteString>>, record<ByteString, ByteString>.');
    }
    for (const entry of #fields in init ? linesOf(init) : init[Symbol.iterator] ? init : Object.entries(init)) {
      if (Object(entry) !== entry) throw new TypeError('Headers constructor: a name/value pair must be a sequence.');
      const pair = [...entry];
      if (pair.length !== 2) throw new TypeError(`Headers constructor: expected name/value pair to be length 2, found ${pair.length}.`);
      this.#add(checkedName(pair[0], 'append'), checkedValue(pair[1], 'append'));
    }
  }

  #changing() {
    if (this.#frozen) throw new TypeError('immutable');
    this.#sorted = undefined;
    return this.#fields;
  }

  /**
   * @param {string} name
   * @param {string} value
   */
  #add(name, value) {
    const field = this.#changing().get(name.toLowerCase());
    if (field) field.values.push(value);
    else this.#fields.set(name.toLowerCase(), { name, values: [value] });
  }

  /** @param {string} key */
  #joined(key) {
    return this.#fields.get(key)?.values.join(key === 'cookie' ? '; ' : ', ') ?? null;
  }

  /**
   * @param {string} key
   * @param {string} name
   * @returns {[string, string][]}
   */
  #lines(key, name) {
    return key === 'set-cookie' ? this.getSetCookie().map((value) => [name, value]) : [[name, `${this.#joined(key)}`]];
  }

  /**
   * @param {unknown} name
   * @param {unknown} value
   */
  append(name, value) {
    needArguments(arguments.length, 2, 'Headers.append');
    this.#add(checkedName(name, 'append'), checkedValue(value, 'append'));
  }

  /** @param {unknown} name */
  delete(name) {
    needArguments(arguments.length, 1, 'Headers.delete');
    this.#changing().delete(checkedName(name, 'delete').toLowerCase());
  }

  /** @param {unknown} name */
  get(name) {
    needArguments(arguments.length, 1, 'Headers.get');
    return this.#joined(checkedName(name, 'get').toLowerCase());
  }

  /** @param {unknown} name */
  has(name) {
    needArguments(arguments.length, 1, 'Headers.has');
    return this.#fields.has(checkedName(name, 'has').toLowerCase());
  }

  /**
   * @param {unknown} name
   * @param {unknown} value
   */
  set(name, value) {
    needArguments(arguments.length, 2, 'Headers.set');
    const field = { name: checkedName(name, 'set'), values: [checkedValue(value, 'set')] };
    this.#changing().set(field.name.toLowerCase(), field);
  }

  getSetCookie() { return [...this.#fields.get('set-cookie')?.values ?? []]; }

  static {
    linesOf = (headers) => [...headers.#fields].flatMap(([key, { name }]) => headers.#lines(key, name));
    freeze = (headers) => {
      headers.#frozen = true;
      return headers;
    };
    copyHeaders = (headers) => (headers.#frozen ? freeze(new Headers(headers)) : new Headers(headers));
    defineCollection(this,
      (/** @type {Headers} */ self) => (self.#sorted ??= [...self.#fields.keys()].sort().flatMap((key) => self.#lines(key, key))),
      (/** @type {Headers} */ self) => Object.fromEntries([...self.#fields].map(([key, { name }]) => [name, self.#joined(key)])));
  }
}

module.exports = { Headers, TOKEN, copyHeaders, defineCollection, freeze, linesOf, needArguments, toByteString };
