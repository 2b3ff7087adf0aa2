// Compiles a file's text as CommonJS or as an ES module.
'use strict';

const native = require('ijfw:native');
const { sources } = require('./report');

const MODULE_SYNTAX = /^\s*(import\s*[\w{*'"]|export\s)|\bimport\.meta\b|^(\S.*)?\bawait\s/m;

/** @type {(source: string) => string} */
const withoutShebang = (source) => (source.startsWith('#!') ? `//${source.slice(2)}` : source);

/**
 * @param {string} source
 * @param {string} name the file's name in stacks
 * @returns {Function} takes the five variables of a module, and returns its body
 */
function compileCommonJs(source, name) {
  sources.set(name, source);
  // The inner function lets a script declare its own `module` or `__dirname`.
  const wrapped = `(function (exports, require, module, __filename, __dirname) { return () => {\n${withoutShebang(source)}\n}; })`;
  return native.evalScript(wrapped, name, -1);
}

/** @type {(error: Error) => number} */
const lineOf = (error) => Number(/:(\d+):\d+$/m.exec(error.stack ?? '')?.[1]);

/**
 * Lets the syntax decide, as Node does: what does not compile as CommonJS may be an ES module.
 * @param {string} source
 * @param {string} name
 * @param {() => void} compileAsModule
 * @returns {Function | undefined} nothing for an ES module
 */
function compileEither(source, name, compileAsModule) {
  try {
    return compileCommonJs(source, name);
  } catch (asScript) {
    if (!(asScript instanceof SyntaxError)) throw asScript;
    try {
      compileAsModule();
    } catch (asModule) {
      const wentFurther = lineOf(/** @type {Error} */ (asModule)) >= lineOf(asScript);
      throw wentFurther && MODULE_SYNTAX.test(source) ? asModule : asScript;
    }
    return undefined;
  }
}

module.exports = { compileCommonJs, compileEither, withoutShebang };
