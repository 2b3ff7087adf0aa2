// Printing, inspecting and checking values.
'use strict';

/** @type {Record<string, () => unknown>} */
const builtins = {
  'assert': () => require('../assert/index'),
  'assert/strict': () => require('../assert/index').strict,
  'console': () => require('../console/index'),
  'sys': () => require('../util/index'),
  'util': () => require('../util/index'),
  'util/types': () => require('../util/types'),
};

/** @type {Record<string, () => unknown>} */
const globals = {
  console: () => require('../console/index'),
};

module.exports = { builtins, globals };
