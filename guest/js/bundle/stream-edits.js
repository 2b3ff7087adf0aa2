// Where readable-stream differs from Node 20's streams, in places that the layer cannot reach from outside.
// By file, each text that must occur once, and what replaces it.
'use strict';

const CHECKED_ENCODING = /** @type {[string, string]} */ ([
  "this.defaultEncoding = (options && options.defaultEncoding) || 'utf8'",
  "this.defaultEncoding = options?.defaultEncoding ?? 'utf8'\n" +
    "if (!require('buffer').Buffer.isEncoding(this.defaultEncoding)) throw new (require('../../ours/errors').codes.ERR_UNKNOWN_ENCODING)(this.defaultEncoding)",
]);

/** A chunk may be any view of bytes. @type {[string, string][]} */
const ANY_VIEW = [
  ['Stream._isUint8Array(chunk)', 'ArrayBuffer.isView(chunk)'],
  ["['string', 'Buffer', 'Uint8Array']", "['string', 'Buffer', 'TypedArray', 'DataView']"],
];

/** @type {Record<string, [before: string, after: string][]>} */
module.exports = {
  'destroy.js': [
    // In the tick between, a write would overtake those that waited for _construct.
    ['process.nextTick(emitConstructNT, stream)', 'emitConstructNT(stream)'],
  ],
  'end-of-stream.js': [
    // The writing side of a Duplex has not finished while a write is under way.
    ['(writableFinished || isWritable(stream) === false)', '(writableFinished || isWritable(stream) === false) && !wState?.pendingcb'],
  ],
  'errors.js': [
    // Its errors are then like the layer's own: of the plain class, with the code in the stack and as a property.
    ['super(getMessage(code, message, args))', "return require('ijfw:errors').nodeError(Base, code, getMessage(code, message, args))"],
    ["const { format, inspect } = require('./util/inspect')", "const { format, inspect } = require('ijfw:inspect')"],
  ],
  'pipeline.js': [
    ['finishImpl(new AbortError())', 'finishImpl(new AbortError(undefined, { cause: outerSignal?.reason }))'],
  ],
  'readable.js': [CHECKED_ENCODING, ...ANY_VIEW],
  'writable.js': [
    CHECKED_ENCODING,
    ...ANY_VIEW,
    [': ERR_MULTIPLE_CALLBACK()', ': new ERR_MULTIPLE_CALLBACK()'],
    // An object has no encoding.
    ['cb = encoding\n    encoding = state.defaultEncoding', 'cb = encoding\n    encoding = state.objectMode ? undefined : state.defaultEncoding'],
    ['if (!encoding) encoding = state.defaultEncoding', 'if (!encoding) encoding = state.objectMode ? undefined : state.defaultEncoding'],
    // Success is null.
    ['state.pendingcb--\n    cb()', 'state.pendingcb--\n    cb(null)'],
    ['onfinishCallbacks[i]()', 'onfinishCallbacks[i](null)'],
    ['if (err || state.finished) {\n      process.nextTick(cb, err)', 'if (err || state.finished) {\n      process.nextTick(cb, err ?? null)'],
  ],
};
