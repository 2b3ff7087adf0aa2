// The `util/types` module.
'use strict';

const native = require('ijfw:native');
const { types } = require('../console/inspect-bindings');

/** @type {(tag: string) => (value: any) => boolean} */
const tagged = (tag) => (value) => typeof value === 'object' && value?.[Symbol.toStringTag] === tag;

/** @type {Record<string, (value: any) => boolean>} */
const all = { ...types, isArrayBufferView: ArrayBuffer.isView, isCryptoKey: tagged('CryptoKey'), isKeyObject: tagged('KeyObject') };

for (const kind of 'BigInt64 BigUint64 Float32 Float64 Int8 Int16 Int32 Uint8 Uint8Clamped Uint16 Uint32'.split(' ')) {
  const name = `${kind}Array`;
  all[`is${name}`] = (value) => native.classOf(value) === name;
}

module.exports = all;
