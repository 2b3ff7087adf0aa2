// Adapts node-inspect-extracted as the wasm engine does, and then to goja's errors.
'use strict';

const shared = require('../lib/console/inspect-bindings');
const { tidy } = require('./stack');

/** @param {any} inner the exports of one of the package's inner modules */
function adapt(inner) {
  shared.adapt(inner);
  const { isError, isStackOverflowError } = inner;
  // The original overflows the stack to learn the message, and goja cannot catch that.
  if (isStackOverflowError) inner.isStackOverflowError = () => false;
  if (!isError) return;
  inner.isError = (/** @type {unknown} */ value) => {
    tidy(value);
    return isError(value);
  };
}

module.exports = { adapt };
