// Atomics for a single thread, where every operation is atomic already.
'use strict';

const native = require('ijfw:native');

const INTEGER_ARRAY = /^(Big)?(Int|Uint)\d+Array$/;

/** @type {(array: any, index: any) => number} */
function slot(array, index) {
  if (!INTEGER_ARRAY.test(native.classOf(array) ?? '')) {
    throw new TypeError(`${Object.prototype.toString.call(array)} is not an integer typed array.`);
  }
  const place = Math.trunc(index) || 0;
  if (place < 0 || place >= array.length) throw new RangeError('Invalid atomic access index');
  return place;
}

/** @type {(array: any, value: unknown) => any} the value as the array would hold it */
const narrowed = (array, value) => array.constructor.of(value)[0];

/** @param {(old: any, value: any, other: any) => unknown} combine */
function update(combine) {
  return (/** @type {any} */ array, /** @type {any} */ index, /** @type {any} */ value, /** @type {any} */ other) => {
    const place = slot(array, index);
    const old = array[place];
    array[place] = combine(old, narrowed(array, value), other);
    return old;
  };
}

/** @type {Record<string, (array: any, index: any, value: any, other: any) => unknown>} */
const operations = {
  add: update((old, value) => old + value),
  sub: update((old, value) => old - value),
  and: update((old, value) => old & value),
  or: update((old, value) => old | value),
  xor: update((old, value) => old ^ value),
  exchange: update((_old, value) => value),
  compareExchange: update((old, expected, value) => (old === expected ? value : old)),
  isLockFree: (size) => [1, 2, 4, 8].includes(size),
  load: (array, index) => array[slot(array, index)],
  store(array, index, value) {
    array[slot(array, index)] = value;
    return typeof array[0] === 'bigint' ? BigInt(value) : Math.trunc(value) || 0;
  },
  notify(array, index) {
    slot(array, index);
    return 0;
  },
  wait(array, index, value, timeout) {
    if (array[slot(array, index)] !== narrowed(array, value)) return 'not-equal';
    if (!(timeout < Infinity)) throw require('../core/errors').unsupported('Atomics.wait without a timeout');
    native.sleep(Number(timeout));
    return 'timed-out';
  },
  waitAsync() {
    throw require('../core/errors').unsupported('Atomics.waitAsync');
  },
};

const Atomics = Object.defineProperty({}, Symbol.toStringTag, { value: 'Atomics', configurable: true });
for (const [name, value] of Object.entries(operations)) Object.defineProperty(Atomics, name, { value, writable: true, configurable: true });

module.exports = { Atomics };
