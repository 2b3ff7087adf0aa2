// Hashes and compression, which the host computes.
'use strict';

/** @type {Record<string, () => unknown>} */
const builtins = {};

/** @type {Record<string, () => unknown>} */
const globals = {};

module.exports = { builtins, globals };
