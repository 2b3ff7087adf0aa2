// The tables of V8's wire format, version 15, in which each value begins with a letter.
'use strict';

const { Buffer } = require('../buffer/index');

module.exports = {
  VERSION: 15,
  /** @type {Record<string, unknown>} */
  CONSTANTS: { _: undefined, 0: null, T: true, F: false },
  /** @type {Record<string, ErrorConstructor>} */
  ERRORS: { E: EvalError, R: RangeError, F: ReferenceError, S: SyntaxError, T: TypeError, U: URIError },
  /** A regular expression's flags, from the lowest bit. */
  FLAGS: 'gimyusldv',
  /** V8's letter for each kind of view. @type {Record<string, any>} */
  VIEWS: {
    'b': Int8Array, 'B': Uint8Array, 'C': Uint8ClampedArray, 'w': Int16Array, 'W': Uint16Array, 'd': Int32Array, 'D': Uint32Array,
    'f': Float32Array, 'F': Float64Array, 'q': BigInt64Array, 'Q': BigUint64Array, '?': DataView,
  },
  /** Node's number for each, when it writes a view as a host object. @type {any[]} */
  HOST_VIEWS: [
    Int8Array, Uint8Array, Uint8ClampedArray, Int16Array, Uint16Array, Int32Array, Uint32Array, Float32Array, Float64Array, DataView,
    Buffer, BigInt64Array, BigUint64Array,
  ],
};
