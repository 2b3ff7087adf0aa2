// Locales and time zones, whose data the host holds.
'use strict';

/** @type {Record<string, () => unknown>} */
const builtins = {};

/** @type {Record<string, () => unknown>} */
const globals = {};

module.exports = { builtins, globals };
