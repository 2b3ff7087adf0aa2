// Starts the script that the caller gave.
'use strict';

const native = require('ijfw:native');
const { asked } = require('../data/index');
const { ending, onUncaught } = require('../process/exit');
const process = require('../process/object');
const { builtinNames, requireBuiltin } = require('../registry');
const { Module, evaluate, locate, main, makeRequire } = require('./commonjs');
const { compileCommonJs, compileEither } = require('./compile');
const { compileSource } = require('./esm');
const { declaredFormat, folderOf, toUrl, typedExtension } = require('./files');
const { originals, sources } = require('./report');
const { script } = require('./resolve');
const { bySyntax, showSource, translate, translateFile } = require('./typescript');

const COMMONJS_NAME = /^(require|module|exports|__filename|__dirname) is not defined$/;
const CALLS_REQUIRE = /\brequire\(/;

/** Inline code and stdin can use builtins without requiring them. This is then the prototype of the globals. */
const builtinsAsGlobals = {};
for (const name of builtinNames.filter((id) => /^[a-z]\w*$/.test(id))) {
  Object.defineProperty(builtinsAsGlobals, name, {
    configurable: true,
    get: () => requireBuiltin(name),
    set(value) {
      Object.defineProperty(this, name, { value, writable: true, enumerable: true, configurable: true });
    },
  });
}

/** @param {unknown} error */
function explainScope(error) {
  if (!(error instanceof ReferenceError) || !COMMONJS_NAME.test(error.message)) return;
  const advice = error.message.startsWith('require') ? ', you can use import instead' : '';
  const message = `${error.message} in ES module scope${advice}`;
  error.stack = error.stack?.replace(error.message, message);
  error.message = message;
}

/** @param {string} url */
function runModule(url) {
  ending.awaiting = true;
  // Node runs a module in a microtask, so its promises settle before its ticks.
  native.enqueueJob(async () => {
    try {
      await native.evaluateModule(url);
      ending.awaiting = false;
    } catch (error) {
      ending.awaiting = false;
      explainScope(error);
      onUncaught(error, 'unhandledRejection');
    }
  });
}

/** @type {(text: string, name: string, url: () => string, format?: string) => Function | void} nothing for an ES module */
function compile(text, name, url, format) {
  let source = text;
  if (asked.value) {
    for (const key of [name, url()]) originals.set(key, originals.get(key) ?? text);
    sources.set(name, originals.get(name) ?? text);
    source = require('../data/last').catchLast(text, name);
  }
  const asModule = () => compileSource(url(), source);
  if (format === 'module') return asModule();
  return format ? compileCommonJs(source, name) : compileEither(source, name, asModule);
}

/** @type {(file: string, source: string, syntax: string) => void} */
function runFile(file, source, syntax) {
  const url = () => toUrl(file);
  const body = bySyntax(typedExtension(file) ? 'typescript' : syntax, () => compile(source, file, url, declaredFormat(file)), () => {
    const { code, format } = translateFile(file, source);
    script.typed = file;
    return compile(code, file, url, format);
  });
  if (!body) return runModule(toUrl(file));
  const module = locate(new Module('.', null), file);
  module.path = folderOf(file);
  main.module = process.mainModule = Module._cache[file] = module;
  evaluate(module, body, file, module.path);
  module.loaded = true;
  return undefined;
}

/** @type {(name: string, source: string, syntax: string) => void} */
function runInline(name, source, syntax) {
  const cwd = native.getcwd();
  const folder = cwd === '/' ? '' : cwd;
  const url = () => toUrl(`${folder}/[eval1]`);
  Object.setPrototypeOf(globalThis, builtinsAsGlobals);
  const body = bySyntax(syntax, () => compile(source, name, url), () => {
    const translation = translate(source, script.typed = `${folder}/${name}`, name);
    showSource(translation.format === 'module' ? url() : name, translation);
    return compile(translation.code, name, url, translation.format);
  });
  const module = locate(new Module(name), `${folder}/${name}`);
  if (body) {
    evaluate(module, body, name, '.');
    return;
  }
  // One `await` makes a module of a snippet that was written with `require`. A session's cell may mix them too.
  if (CALLS_REQUIRE.test(source)) Object.defineProperty(builtinsAsGlobals, 'require', { value: makeRequire(module), writable: true, configurable: true });
  runModule(url());
}

/**
 * @param {string} file as `run.file` gives it
 * @param {string} text
 */
function runMain(file, text) {
  const source = text.startsWith('\ufeff') ? text.slice(1) : text;
  const syntax = native.callText('run.syntax');
  if (file === '') runInline('[eval]', source, syntax);
  else if (file === '-') runInline('[stdin]', source, syntax);
  else runFile(file, source, syntax);
}

module.exports = { builtinsAsGlobals, runMain };
