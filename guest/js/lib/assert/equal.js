// Deep equality, strict and loose.
'use strict';

const native = require('ijfw:native');
const types = require('../util/types');

const { propertyIsEnumerable, toString } = Object.prototype;

/** @type {(value: unknown) => boolean} */
const isObject = (value) => typeof value === 'object' && value !== null;
/** @type {(value: unknown) => boolean} */
const isError = (value) => types.isNativeError(value) || value instanceof Error;
/** @type {(left: unknown, right: unknown) => boolean} */
// eslint-disable-next-line eqeqeq
const looselyEqual = (left, right) => left == right || (Number.isNaN(left) && Number.isNaN(right));

class Comparison {
  #strict;
  /** The depth of each object now being compared, by side. @type {Map<object, number>[]} */
  #open = [new Map(), new Map()];

  /** @param {boolean} strict */
  constructor(strict) {
    this.#strict = strict;
  }

  /** @type {(left: any, right: any) => boolean} */
  equal(left, right) {
    if (Object.is(left, right)) return true;
    if (!isObject(left) || !isObject(right)) return !this.#strict && !isObject(left) && !isObject(right) && looselyEqual(left, right);
    if (this.#strict && Object.getPrototypeOf(left) !== Object.getPrototypeOf(right)) return false;
    if (toString.call(left) !== toString.call(right)) return false;
    const [lefts, rights] = this.#open;
    const [leftDepth, rightDepth] = [lefts.get(left), rights.get(right)];
    if (leftDepth !== undefined && rightDepth !== undefined) return leftDepth === rightDepth;
    const depth = Math.max(lefts.size, rights.size);
    if (leftDepth === undefined) lefts.set(left, depth);
    if (rightDepth === undefined) rights.set(right, depth);
    const same = this.#sameContents(left, right) && this.#sameProperties(left, right);
    if (leftDepth === undefined) lefts.delete(left);
    if (rightDepth === undefined) rights.delete(right);
    return same;
  }

  /** @type {(left: any, right: any) => boolean} */
  #sameContents(left, right) {
    if (isError(left) || isError(right)) {
      const hidden = ['message', 'name', 'cause', 'errors'];
      return isError(left) && isError(right) && hidden.every((key) => this.equal(left[key], right[key]));
    }
    if (Array.isArray(left) || Array.isArray(right)) return Array.isArray(left) && Array.isArray(right) && left.length === right.length;
    const kind = native.classOf(left);
    if (kind !== native.classOf(right)) return types.isProxy(left) || types.isProxy(right);
    if (kind === 'Object') return left[Symbol.toStringTag] !== 'URL' || left.href === right.href;
    if (kind === 'Date') return left.getTime() === right.getTime();
    if (kind === 'RegExp') return left.source === right.source && left.flags === right.flags && left.lastIndex === right.lastIndex;
    if (kind === 'Set' || kind === 'Map') return left.size === right.size && this.#sameEntries(left, right, kind === 'Map');
    if (!this.#strict && kind?.startsWith('Float')) {
      return left.length === right.length && left.every((/** @type {number} */ item, /** @type {number} */ i) => item === right[i]);
    }
    if (ArrayBuffer.isView(left)) return native.compare(left, right) === 0;
    if (types.isAnyArrayBuffer(left)) return native.compare(new Uint8Array(left), new Uint8Array(right)) === 0;
    return !types.isBoxedPrimitive(left) || Object.is(left.valueOf(), right.valueOf());
  }

  /** @type {(left: any, right: any, isMap: boolean) => boolean} */
  #sameEntries(left, right, isMap) {
    const matched = new Set();
    const unmatched = [];
    for (const [key, value] of left.entries()) {
      if (right.has(key) && (!isMap || this.equal(value, right.get(key)))) matched.add(key);
      else if (this.#strict && !isObject(key)) return false;
      else unmatched.push([key, value]);
    }
    const candidates = [...right.entries()].filter(([key]) => !matched.has(key));
    return unmatched.every(([key, value]) => {
      const index = candidates.findIndex((entry) => this.equal(key, entry[0]) && (!isMap || this.equal(value, entry[1])));
      return index >= 0 && candidates.splice(index, 1);
    });
  }

  /** @type {(value: object) => PropertyKey[]} */
  #keys(value) {
    if (types.isTypedArray(value)) return native.nonIndexKeys(value, true).filter((key) => this.#strict || typeof key === 'string');
    const symbols = this.#strict ? Object.getOwnPropertySymbols(value) : [];
    if (symbols.length === 0) return Object.keys(value);
    return [...Object.keys(value), ...symbols.filter((key) => propertyIsEnumerable.call(value, key))];
  }

  /** @type {(left: any, right: any) => boolean} */
  #sameProperties(left, right) {
    const keys = this.#keys(left);
    if (keys.length !== this.#keys(right).length) return false;
    for (const key of keys) {
      if (!propertyIsEnumerable.call(right, key) || !this.equal(left[key], right[key])) return false;
    }
    return true;
  }
}

/** @type {(left: unknown, right: unknown) => boolean} */
const isDeepEqual = (left, right) => new Comparison(false).equal(left, right);
/** @type {(left: unknown, right: unknown) => boolean} */
const isDeepStrictEqual = (left, right) => new Comparison(true).equal(left, right);

module.exports = { isDeepEqual, isDeepStrictEqual, isError, isObject, looselyEqual };
