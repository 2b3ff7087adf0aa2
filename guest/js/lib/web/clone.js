// structuredClone.
'use strict';

const native = require('ijfw:native');
const { nodeError } = require('../core/errors');
const { Blob } = require('./blob');
const { DOMException } = require('./exception');

/** @type {Record<string, any>} */
const ERRORS = { __proto__: null, EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError };
/** The method by which an object that can be transferred gives way to its successor. */
const MOVE = Symbol('move');
/** The method by which an object of the layer's copies itself. */
const COPY = Symbol('copy');
const untransferable = new WeakSet();
const BOXED = new Set(['BigInt', 'Boolean', 'Number', 'String']);

/** @type {(message: string) => unknown} */
const cloneError = (message) => new DOMException(message, 'DataCloneError');

/** @type {(target: object, key: string, value: unknown, enumerable: boolean) => void} */
function define(target, key, value, enumerable) {
  Object.defineProperty(target, key, { value, enumerable, writable: true, configurable: true });
}

/** @type {(value: any, kind: string, seen: Map<object, unknown>) => any} the copy, without what it contains */
function emptyCopy(value, kind, seen) {
  if (kind === 'Object') {
    if (COPY in value) return value[COPY]();
    if (MOVE in value) {
      const message = 'Object that needs transfer was found in message but not listed in transferList';
      throw nodeError(TypeError, 'ERR_MISSING_TRANSFERABLE_IN_TRANSFER_LIST', message);
    }
    if (value instanceof Blob) return new Blob([value], { type: value.type });
    if (/^URL(SearchParams)?$/.test(value[Symbol.toStringTag])) throw cloneError('Cannot clone object of unsupported type.');
    return {};
  }
  if (kind === 'Array') return new Array(value.length);
  if (kind === 'Map') return new Map();
  if (kind === 'Set') return new Set();
  if (kind === 'Date') return new Date(value.getTime());
  if (kind === 'RegExp') return new RegExp(value.source, value.flags);
  if (kind === 'Error') return new (ERRORS[value.name] ?? Error)(Object.hasOwn(value, 'message') ? value.message : undefined);
  if (kind === 'SharedArrayBuffer') return value;
  if (kind === 'ArrayBuffer') {
    if (value.detached) throw cloneError('An ArrayBuffer is detached and could not be cloned.');
    return value.slice(0);
  }
  if (BOXED.has(kind)) return Object(value.valueOf());
  if (!ArrayBuffer.isView(value)) throw cloneError(`#<${kind === 'Proxy' ? 'Object' : kind}> could not be cloned.`);
  const length = kind === 'DataView' ? value.byteLength : Reflect.get(value, 'length');
  return new (Reflect.get(globalThis, kind))(clone(value.buffer, seen), value.byteOffset, length);
}

/** @type {(value: any, seen: Map<object, unknown>) => any} */
function clone(value, seen) {
  if (typeof value === 'function' || typeof value === 'symbol') throw cloneError(`${String(value)} could not be cloned.`);
  if (typeof value !== 'object' || value === null) return value;
  if (seen.has(value)) return seen.get(value);
  const kind = native.classOf(value) ?? '';
  const copy = emptyCopy(value, kind, seen);
  seen.set(value, copy);
  if (kind === 'Object' || kind === 'Array') {
    for (const key of Object.keys(value)) {
      if (key === '__proto__') define(copy, key, clone(value[key], seen), true);
      else copy[key] = clone(value[key], seen);
    }
  } else if (kind === 'Map') {
    for (const [key, item] of [...value]) copy.set(clone(key, seen), clone(item, seen));
  } else if (kind === 'Set') {
    for (const item of [...value]) copy.add(clone(item, seen));
  } else if (kind === 'Error') {
    define(copy, 'stack', value.stack, false);
    if (Object.hasOwn(value, 'cause')) define(copy, 'cause', clone(value.cause, seen), false);
  }
  return copy;
}

/** @type {(value: unknown, list: any[]) => {copy: any, moved: unknown[]}} `moved` has the successors of what was not a buffer */
function cloneWithTransfer(value, list) {
  const transfer = list.filter((item) => !untransferable.has(item));
  const buffers = transfer.filter((item) => !item?.[MOVE]);
  if (buffers.some((item) => native.classOf(item) !== 'ArrayBuffer')) {
    throw nodeError(TypeError, 'ERR_INVALID_TRANSFER_OBJECT', 'Found invalid object in transferList');
  }
  if (new Set(transfer).size < transfer.length) throw cloneError('Transfer list contains duplicate ArrayBuffer');
  const seen = new Map(transfer.filter((item) => item[MOVE]).map((item) => [item, item[MOVE]()]));
  const moved = [...seen.values()];
  const copy = clone(value, seen);
  for (const buffer of buffers) native.detach(buffer);
  return { copy, moved };
}

/** @param {any} value */
function markAsUntransferable(value) {
  if (Object(value) === value) untransferable.add(value);
}

/** @type {(...args: [value?: unknown, options?: {transfer?: Iterable<any>}]) => unknown} */
const structuredClone = (...args) => {
  if (args.length === 0) throw nodeError(TypeError, 'ERR_MISSING_ARGS', 'The "value" argument must be specified');
  return cloneWithTransfer(args[0], [...args[1]?.transfer ?? []]).copy;
};

module.exports = { COPY, MOVE, cloneWithTransfer, markAsUntransferable, structuredClone };
