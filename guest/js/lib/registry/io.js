// Files, bytes, events and streams.
'use strict';

/** @type {Record<string, () => unknown>} */
const builtins = {
  'buffer': () => require('../buffer/index'),
  'events': () => require('../events'),
  'fs': () => require('../fs/index'),
  'path': () => require('../path'),
  'path/posix': () => require('../path'),
};

/** @type {Record<string, () => unknown>} */
const globals = {
  Buffer: () => require('../buffer/index').Buffer,
};

module.exports = { builtins, globals };
