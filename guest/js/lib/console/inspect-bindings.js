// Replaces node-inspect-extracted's guesses about a value with what the interpreter knows.
'use strict';

const native = require('ijfw:native');

const TYPED_ARRAY = /^(Big)?(Int|Uint|Float)\d+(Clamped)?Array$/;
const PENDING = 0;
const REJECTED = 2;

/** @param {string[]} classes */
function is(...classes) {
  const wanted = new Set(classes);
  return (/** @type {unknown} */ value) => wanted.has(native.classOf(value) ?? '');
}

/** The checks of `util.types` that depend on a value's class alone. */
const types = {
  isAnyArrayBuffer: is('ArrayBuffer', 'SharedArrayBuffer'),
  isArgumentsObject: is('Arguments'),
  isArrayBuffer: is('ArrayBuffer'),
  isAsyncFunction: is('AsyncFunction', 'AsyncGeneratorFunction'),
  isBigIntObject: is('BigInt'),
  isBooleanObject: is('Boolean'),
  isBoxedPrimitive: is('BigInt', 'Boolean', 'Number', 'String', 'Symbol'),
  isDataView: is('DataView'),
  isDate: is('Date'),
  isExternal: is(),
  isGeneratorFunction: is('GeneratorFunction', 'AsyncGeneratorFunction'),
  isGeneratorObject: is('Generator', 'AsyncGenerator'),
  isMap: is('Map'),
  isMapIterator: is('Map Iterator'),
  isModuleNamespaceObject: is('Module'),
  isNativeError: is('Error'),
  isNumberObject: is('Number'),
  isPromise: is('Promise'),
  isProxy: is('Proxy'),
  isRegExp: is('RegExp'),
  isSet: is('Set'),
  isSetIterator: is('Set Iterator'),
  isSharedArrayBuffer: is('SharedArrayBuffer'),
  isStringObject: is('String'),
  isSymbolObject: is('Symbol'),
  isTypedArray: (/** @type {unknown} */ value) => ArrayBuffer.isView(value) && TYPED_ARRAY.test(native.classOf(value) ?? ''),
  isWeakMap: is('WeakMap'),
  isWeakSet: is('WeakSet'),
};

/** @param {any} inner the exports of one of the package's inner modules */
function adapt(inner) {
  if (inner.isAsyncFunction) Object.assign(inner, types);
  if (!inner.getPromiseDetails) return;
  const { kPending, kRejected, ONLY_ENUMERABLE } = inner.constants;
  Object.assign(inner, {
    /** @type {(value: object, filter: number) => PropertyKey[]} */
    getOwnNonIndexProperties: (value, filter) => native.nonIndexKeys(value, filter === ONLY_ENUMERABLE),
    /** @param {Promise<unknown>} promise */
    getPromiseDetails(promise) {
      const [state, result] = native.promiseDetails(promise);
      if (state === PENDING) return [kPending];
      return [state === REJECTED ? kRejected : state, result];
    },
    /** @param {unknown} value */
    getProxyDetails(value, withHandler = true) {
      const details = native.proxyDetails(value);
      return withHandler ? details : details?.[0];
    },
    /** @type {(value: object, isIterator?: boolean) => unknown[]} */
    previewEntries: (value, isIterator) => (isIterator ? native.previewEntries(value) : []),
  });
}

module.exports = { adapt, types };
