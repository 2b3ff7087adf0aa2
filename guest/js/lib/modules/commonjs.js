// CommonJS modules. `require` finds builtins only.
'use strict';

const native = require('ijfw:native');
const { nodeError, validateString } = require('../core/errors');
const path = require('../path');
const { isBuiltin, requireBuiltin } = require('../registry');
const { sources } = require('./report');

class Module {
  /** @type {Module | undefined} */
  static main;

  /**
   * @param {string} id
   * @param {string} filename
   * @param {string} folder
   */
  constructor(id, filename, folder) {
    this.id = id;
    this.path = folder;
    this.exports = {};
    this.filename = filename;
    this.loaded = false;
  }

  /** @param {string} id */
  require(id) {
    validateString(id, 'id');
    if (isBuiltin(id) || id.startsWith('node:')) return requireBuiltin(id);
    throw nodeError(Error, 'MODULE_NOT_FOUND', `Cannot find module '${id}'`);
  }
}

/**
 * Runs source as the body of module.
 * @param {Module} module
 * @param {string} source
 * @param {string} name the file's name in stacks, and its `__filename`
 */
function evaluate(module, source, name) {
  sources.set(name, source);
  const code = source.startsWith('#!') ? `//${source.slice(2)}` : source;
  // The inner function lets a script declare its own `module` or `__dirname`.
  const wrapped = `(function (exports, require, module, __filename, __dirname) { return () => {\n${code}\n}; })`;
  const require = (/** @type {string} */ id) => module.require(id);
  require.main = Module.main;
  native.evalScript(wrapped, name, -1).call(module.exports, module.exports, require, module, name, module.path)();
  module.loaded = true;
}

/**
 * @param {string} file
 * @param {string} source
 */
function runFile(file, source) {
  Module.main = new Module('.', file, path.dirname(file));
  evaluate(Module.main, source, file);
}

module.exports = { Module, evaluate, runFile };
