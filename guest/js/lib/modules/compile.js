// Compiles a file's text as CommonJS or as an ES module.
'use strict';

const native = require('ijfw:native');
const { originals, sources } = require('./report');

/** Compiling a shorter source costs less than asking for it. */
const LEAST_SHARED = 2048;
const MODULE_SYNTAX = /^\s*(import\s*[\w{*'"]|export\s)|\bimport\.meta\b|^(\S.*)?\bawait\s/m;

/** @type {(source: string) => string} */
const withoutShebang = (source) => (source.startsWith('#!') ? `//${source.slice(2)}` : source);

/** The inner function lets a script declare its own `module` or `__dirname`. @type {(source: string) => string} */
const wrap = (source) => `(function (exports, require, module, __filename, __dirname) { return () => {\n${withoutShebang(source)}\n}; })`;

/**
 * Asks the host for the bytecode of an imported file, which runs share.
 * @param {string} source
 * @param {string} file
 * @param {string} url empty for CommonJS
 * @returns {ArrayBuffer | undefined} nothing if the run must compile it
 */
function sharedBytecode(source, file, url) {
  if (source.length < LEAST_SHARED || originals.has(url || file)) return undefined;
  const bytes = native.call('code.bytecode', file, url, source);
  return bytes.byteLength > 0 ? bytes : undefined;
}

/** The work of a clean instance, for `sharedBytecode`. It hands back nothing after an error, which the run has to meet for itself. */
function compileForHost() {
  const source = native.callText('run.source');
  const url = native.callText('run.args').slice(0, -1);
  try {
    native.call('run.value', native.compileBytecode(url ? withoutShebang(source) : wrap(source), url || native.callText('run.file'), url !== ''));
  } catch {
    // The host tells a lack of memory from a fault in the source.
  }
  return 0;
}

/**
 * @param {string} source
 * @param {string} name the file's name in stacks
 * @param {boolean} [imported] it is not the main script
 * @returns {Function} takes the five variables of a module, and returns its body
 */
function compileCommonJs(source, name, imported) {
  sources.set(name, originals.get(name) ?? source);
  const bytes = imported && sharedBytecode(source, name, '');
  return bytes ? native.evalBytecode(bytes, name, -1) : native.evalScript(wrap(source), name, -1);
}

/**
 * @param {string} source
 * @param {string} url
 * @param {string} [imported] its file, unless it is the main script
 * @returns {Record<string, any>} its `import.meta`
 */
function compileModule(source, url, imported) {
  sources.set(url, originals.get(url) ?? source);
  const bytes = imported && sharedBytecode(source, imported, url);
  return bytes ? native.loadModuleBytecode(bytes, url) : native.compileModule(withoutShebang(source), url);
}

/** @type {(error: Error) => number} */
const lineOf = (error) => Number(/:(\d+):\d+$/m.exec(error.stack ?? '')?.[1]);

/**
 * Lets the syntax decide, as Node does: what does not compile as CommonJS may be an ES module.
 * @param {string} source
 * @param {string} name
 * @param {() => void} compileAsModule
 * @param {boolean} [imported]
 * @returns {Function | undefined} nothing for an ES module
 */
function compileEither(source, name, compileAsModule, imported) {
  try {
    return compileCommonJs(source, name, imported);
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

module.exports = { compileCommonJs, compileEither, compileForHost, compileModule, withoutShebang };
