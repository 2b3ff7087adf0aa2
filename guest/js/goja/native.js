// The part of `ijfw:native` that the shared formatter and timers need.
'use strict';

const host = require('ijfw:goja');

const { propertyIsEnumerable } = Object.prototype;

/** @type {typeof import('ijfw:native').nonIndexKeys} */
function nonIndexKeys(value, onlyEnumerable) {
  const keys = [...host.namedKeys(value), ...Object.getOwnPropertySymbols(value)];
  if (onlyEnumerable) return keys.filter((key) => propertyIsEnumerable.call(value, key));
  return Array.isArray(value) ? ['length', ...keys] : keys;
}

/** @type {typeof import('ijfw:native').previewEntries} */
function previewEntries(iterator) {
  const { next } = host.classOf(iterator) === 'Map Iterator' ? new Map().keys() : new Set().keys();
  const [rewind, pairs] = host.markIterator(iterator);
  const entries = [];
  for (let step = next.call(iterator); !step.done; step = next.call(iterator)) entries.push(step.value);
  rewind();
  return [pairs ? entries.flat() : entries, pairs];
}

const { classOf, now: monotonicClock, promiseDetails, proxyDetails, sleep } = host;

module.exports = { classOf, monotonicClock, nonIndexKeys, previewEntries, promiseDetails, proxyDetails, sleep };
