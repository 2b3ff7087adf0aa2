// What Node shares with browsers.
'use strict';

/** @type {Record<string, () => unknown>} */
const builtins = {};

/** @type {Record<string, () => unknown>} */
const globals = {};

module.exports = { builtins, globals };
