// ES modules. Each is known to QuickJS by its URL.
'use strict';

const native = require('ijfw:native');
const { nodeError } = require('../core/errors');
const { requireBuiltin } = require('../registry');
const { Module, esm, precompiled } = require('./commonjs');
const { compileEither, compileModule } = require('./compile');
const { compileBuiltin, compileCommonJsFacade, compileFacade } = require('./facades');
const { declaredFormat, folderOf, fromUrl, readText, toUrl, typedExtension } = require('./files');
const { checkExtension, isJson, resolveImport, resolveUrl, showsKeys } = require('./specifiers');
const { translateFile, waiting } = require('./typescript');

const REJECTED = 2;

/** Each compiled module, with those that it imports. @type {Map<string, Set<string>>} */
const graph = new Map();

/** @type {(url: string, source: string, imported?: string) => void} `imported` is its file, unless it is the main script */
function compileSource(url, source, imported) {
  if (graph.has(url)) return;
  const meta = compileModule(source, url, imported);
  graph.set(url, new Set());
  if (url.startsWith('file:')) {
    const filename = fromUrl(url);
    Object.assign(meta, { dirname: folderOf(filename), filename });
  }
  meta.resolve = (/** @type {unknown} */ specifier) => resolveUrl(`${specifier}`, url, false);
  meta.url = url;
}

/** @param {string} url */
function loadData(url) {
  const [, type, base64, body] = /^data:([^;,]*)[^,]*?(;base64)?,(.*)$/s.exec(url) ?? [];
  const text = requireBuiltin('buffer').Buffer.from(decodeURIComponent(body), base64 ? 'base64' : 'utf8').toString();
  if (isJson(url)) compileFacade(url, [], () => JSON.parse(text));
  else if (/^(text|application)\/javascript$/.test(type)) compileSource(url, text);
  else throw nodeError(RangeError, 'ERR_UNKNOWN_MODULE_FORMAT', `Unknown module format: ${type} for URL ${url}`);
}

/** @type {(url: string, file: string) => void} */
function loadTypeScript(url, file) {
  const translation = translateFile(file, readText(file), url);
  if (translation.format === 'module') return compileSource(url, translation.code);
  if (!Module._cache[file]) waiting.set(file, translation);
  return compileCommonJsFacade(url, file, translation.code);
}

/** @param {string} url */
function loadFile(url) {
  const file = fromUrl(url);
  if (isJson(url)) return compileFacade(url, showsKeys(url) ? Object.keys(Object(Module._load(file))) : [], () => Module._load(file));
  if (typedExtension(file)) return loadTypeScript(url, file);
  checkExtension(file);
  const source = readText(file);
  const format = declaredFormat(file);
  if (format === 'module') return compileSource(url, source, file);
  if (!format) {
    const body = compileEither(source, file, () => compileSource(url, source, file), true);
    if (!body) return undefined;
    if (!Module._cache[file]) precompiled.set(file, body);
  }
  return compileCommonJsFacade(url, file, source);
}

/** @param {string} url */
function load(url) {
  if (graph.has(url)) return;
  if (url.startsWith('node:')) compileBuiltin(url);
  else if (url.startsWith('data:')) loadData(url);
  else loadFile(url);
  if (!graph.has(url)) graph.set(url, new Set());
}

/** @type {(request: string, parent: string) => string} */
function resolveStatic(request, parent) {
  const [specifier, ...words] = request.split('\x01');
  const url = resolveImport(specifier, parent, Object.fromEntries(words.flatMap((word, index) => (index % 2 ? [] : [[word, words[index + 1]]]))));
  graph.get(parent)?.add(url);
  return url;
}

/** @type {(args: any[], parent?: string) => Promise<unknown>} */
async function importModule([request, options], parent = '[eval]') {
  const specifier = `${request}`;
  const attributes = options?.with ?? options?.assert ?? {};
  // Node reads the file first, so the microtasks and ticks that are waiting run before the module.
  await new Promise((resolve) => require('../core/loop').queueCompletion(resolve));
  const url = resolveImport(specifier, parent, attributes);
  load(url);
  await native.evaluateModule(url);
  return native.moduleNamespace(url);
}

/** @type {(file: string, parent?: string) => unknown} */
function requireModule(file, parent) {
  const url = toUrl(file);
  const reached = new Set([url]);
  for (const member of reached) {
    const state = native.moduleState(member);
    if (state === 'running') {
      throw nodeError(Error, 'ERR_REQUIRE_CYCLE_MODULE', `Cannot require() ES Module ${file} in a cycle. (from ${parent})`);
    }
    if (state === 'async') {
      throw nodeError(Error, 'ERR_REQUIRE_ASYNC_MODULE',
        `require() cannot be used on an ESM graph with top-level await. Use import() instead.\n  From ${parent} \n  Requiring ${file} `);
    }
    for (const imported of graph.get(member) ?? []) reached.add(imported);
  }
  const namespace = evaluateNow(url);
  if ('module.exports' in namespace) return namespace['module.exports'];
  if (!('default' in namespace) || '__esModule' in namespace) return namespace;
  // Code that a transpiler wrote looks for this mark before it takes `default`.
  const marked = `${url}?require`;
  if (!graph.has(marked)) {
    const from = JSON.stringify(url);
    compileSource(marked, `export * from ${from}; export { default } from ${from}; export const __esModule = true;`);
  }
  return evaluateNow(marked);
}

/** @param {string} url of a module that awaits nothing */
function evaluateNow(url) {
  const promise = native.evaluateModule(url);
  const [state, reason] = native.promiseDetails(promise);
  if (state !== REJECTED) return native.moduleNamespace(url);
  promise.catch(() => {});
  throw reason;
}

Object.assign(native.hooks, { importModule, loadModule: load, resolveModule: resolveStatic });
esm.compileFile = (/** @type {string} */ file, /** @type {string} */ source) => compileSource(toUrl(file), source, file);
esm.requireModule = requireModule;

module.exports = { compileSource };
