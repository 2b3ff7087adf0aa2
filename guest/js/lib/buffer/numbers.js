// Buffer's readUInt32BE, writeDoubleLE and the like.
'use strict';

const { invalidType, nodeError, outOfRange } = require('../core/errors');

/** @type {Record<string, (this: Uint8Array, ...args: any[]) => unknown>} */
const methods = {};
const scratch = new Uint8Array(8);
/** @type {any} */
const view = new DataView(scratch.buffer);

/** @type {(value: number, name: string) => void} */
function validateWhole(value, name) {
  if (typeof value !== 'number') throw invalidType(name, 'of type number', value);
  if (Math.floor(value) !== value) throw outOfRange(name, 'an integer', value);
}

/** @param {number} size */
function validateSize(size) {
  validateWhole(size, 'byteLength');
  if (size < 1 || size > 6) throw outOfRange('byteLength', '>= 1 and <= 6', size);
}

/** @type {(bytes: Uint8Array, offset: number, size: number) => void} */
function checkBounds(bytes, offset, size) {
  if (typeof offset === 'number' && bytes[offset] !== undefined && bytes[offset + size - 1] !== undefined) return;
  validateWhole(offset, 'offset');
  if (bytes.length < size) throw nodeError(RangeError, 'ERR_BUFFER_OUT_OF_BOUNDS', 'Attempt to access memory outside buffer bounds');
  throw outOfRange('offset', `>= 0 and <= ${bytes.length - size}`, offset);
}

/** @type {(bytes: Uint8Array, offset: number, size: number, signed: boolean, little: boolean) => number} */
function readInteger(bytes, offset, size, signed, little) {
  checkBounds(bytes, offset, size);
  let value = 0;
  for (let i = 0; i < size; i++) value = value * 256 + bytes[offset + (little ? size - 1 - i : i)];
  return signed && value >= 2 ** (size * 8 - 1) ? value - 2 ** (size * 8) : value;
}

/** @type {(bytes: Uint8Array, value: number, offset: number, size: number, signed: boolean, little: boolean) => number} */
function writeInteger(bytes, value, offset, size, signed, little) {
  const min = signed ? -(2 ** (size * 8 - 1)) : 0;
  const max = min + 2 ** (size * 8) - 1;
  if (value < min || value > max) {
    const limit = `2 ** ${size * 8 - Number(signed)}`;
    throw outOfRange('value', size > 4 ? `>= ${signed ? `-(${limit})` : 0} and < ${limit}` : `>= ${min} and <= ${max}`, Number(value));
  }
  checkBounds(bytes, offset, size);
  let rest = Math.trunc(value);
  for (let i = 0; i < size; i++, rest = Math.floor(rest / 256)) bytes[offset + (little ? i : size - 1 - i)] = rest;
  return offset + size;
}

/** @type {(name: string, size: number, signed: boolean, little: boolean) => void} */
function addInteger(name, size, signed, little) {
  methods[`read${name}`] = function (offset = 0) {
    return readInteger(this, offset, size, signed, little);
  };
  methods[`write${name}`] = function (value, offset = 0) {
    return writeInteger(this, value, offset, size, signed, little);
  };
}

/** @type {(name: string, signed: boolean, little: boolean) => void} */
function addSizedInteger(name, signed, little) {
  methods[`read${name}`] = function (offset, size) {
    validateSize(size);
    return readInteger(this, offset, size, signed, little);
  };
  methods[`write${name}`] = function (value, offset, size) {
    validateSize(size);
    return writeInteger(this, value, offset, size, signed, little);
  };
}

/** @type {(name: string, type: string, size: number, little: boolean) => void} */
function addViewed(name, type, size, little) {
  methods[`read${name}`] = function (offset = 0) {
    checkBounds(this, offset, size);
    for (let i = 0; i < size; i++) scratch[i] = this[offset + i];
    return view[`get${type}`](0, little);
  };
  methods[`write${name}`] = function (value, offset = 0) {
    if (type[0] === 'B' && typeof value !== 'bigint') throw new TypeError('Cannot mix BigInt and other types, use explicit conversions');
    view[`set${type}`](0, value, little);
    if (typeof value === 'bigint' && view[`get${type}`](0, little) !== value) {
      throw outOfRange('value', type === 'BigInt64' ? '>= -(2n ** 63n) and < 2n ** 63n' : '>= 0n and < 2n ** 64n', value);
    }
    checkBounds(this, offset, size);
    for (let i = 0; i < size; i++) this[offset + i] = scratch[i];
    return offset + size;
  };
}

for (const order of ['LE', 'BE']) {
  const little = order === 'LE';
  for (const kind of ['Int', 'UInt']) {
    const signed = kind === 'Int';
    addInteger(`${kind}8`, 1, signed, little);
    addInteger(`${kind}16${order}`, 2, signed, little);
    addInteger(`${kind}32${order}`, 4, signed, little);
    addSizedInteger(`${kind}${order}`, signed, little);
    addViewed(`Big${kind}64${order}`, signed ? 'BigInt64' : 'BigUint64', 8, little);
  }
  addViewed(`Float${order}`, 'Float32', 4, little);
  addViewed(`Double${order}`, 'Float64', 8, little);
}

// Both spellings of a name are one function.
for (const name of Object.keys(methods)) {
  if (name.includes('UInt')) methods[name.replace('UInt', 'Uint')] = methods[name];
}

module.exports = methods;
