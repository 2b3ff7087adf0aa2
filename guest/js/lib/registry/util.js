// Printing, inspecting and checking values.
'use strict';

/** @type {Record<string, () => unknown>} */
const builtins = {
  'assert': () => require('../assert/index'),
  'assert/strict': () => require('../assert/index').strict,
  'console': () => require('../console/index'),
  'util': () => require('../util/index'),
  'util/types': () => require('../util/types'),
  // After `util`, so that what both lack is named as util's.
  'sys': () => require('../util/index'),
};

/** @type {Record<string, () => unknown>} */
const globals = {
  console: () => require('../console/index'),
};

module.exports = { builtins, globals };
