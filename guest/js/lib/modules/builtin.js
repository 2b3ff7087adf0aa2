// The `module` builtin.
'use strict';

const { invalidValue } = require('../core/errors');
const { builtinNames, isBuiltin } = require('../registry');
const { Module, locate, makeRequire } = require('./commonjs');
const { fromUrl } = require('./files');

/** @param {string | {href: string}} filename */
function createRequire(filename) {
  const text = typeof filename === 'object' ? filename?.href : filename;
  if (typeof text !== 'string' || !/^(\/|file:)/.test(text)) {
    throw invalidValue('filename', filename, 'must be a file URL object, file URL string, or absolute path string');
  }
  const place = text.startsWith('/') ? text : fromUrl(text);
  const file = place.endsWith('/') ? `${place}noop.js` : place;
  return makeRequire(locate(new Module(file), file));
}

const wrapper = ['(function (exports, require, module, __filename, __dirname) { ', '\n});'];

module.exports = Object.assign(Module, {
  Module,
  SourceMap: require('./source-map').SourceMap,
  builtinModules: builtinNames.filter((name) => !name.startsWith('node:')).sort(),
  createRequire,
  findSourceMap: () => undefined, // as in Node without --enable-source-maps
  globalPaths: [],
  isBuiltin,
  wrap: (/** @type {string} */ source) => wrapper.join(source),
  wrapper,
});
