// Shows builtins, CommonJS and JSON to `import`, as ES modules made for the purpose.
'use strict';

const native = require('ijfw:native');
const lexer = require('ijfw:packages')['cjs-module-lexer']();
const { isBuiltin, requireBuiltin } = require('../registry');
const { Module } = require('./commonjs');
const { readText, typedExtension } = require('./files');
const { resolveFile } = require('./resolve');
const { translateFile, waiting } = require('./typescript');

/** Scanning a longer file for its exports would take seconds, so it is run to learn them. */
const MAX_SCANNED_SIZE = 128 * 1024;

/**
 * @param {string} url
 * @param {Iterable<string>} names the exports besides the default
 * @param {() => any} load gives the default export, when the module's turn comes
 * @param {boolean} [written] the module was written with `export`, so it may have a default of its own
 */
function compileFacade(url, names, load, written = false) {
  const usable = [...new Set(names)].filter((name) => name !== 'default');
  const variables = usable.map((_, index) => `,v${index}`).join('');
  const exported = usable.map((name, index) => `,v${index} as ${JSON.stringify(name)}`).join('');
  const meta = native.compileModule(`const [all${variables}] = import.meta.load(); export {all as default${exported}};`, url);
  meta.load = () => {
    const all = load();
    return [written && all?.__esModule && 'default' in all ? all.default : all, ...usable.map((name) => readExport(all, name))];
  };
}

/** @type {(all: any, name: string) => unknown} */
function readExport(all, name) {
  try {
    return all[name];
  } catch {
    return undefined; // as in Node, a getter that throws does not stop the import
  }
}

/** @param {string} url */
function compileBuiltin(url) {
  const all = requireBuiltin(url);
  compileFacade(url, [...Object.keys(all), ...require('../absent/index').namesOf(url)], () => all);
}

/** @type {(file: string, source: string, seen: Set<string>) => string[]} */
function exportsOf(file, source, seen) {
  if (source.length > MAX_SCANNED_SIZE) return Object.keys(Object(Module._load(file)));
  /** @type {{exports: string[], reexports: string[]}} */
  let found;
  try {
    found = lexer.parse(source);
  } catch {
    return [];
  }
  seen.add(file);
  return found.exports.concat(found.reexports.flatMap((name) => {
    const other = isBuiltin(name) ? undefined : resolveFile(name, file, 'require');
    if (!other || seen.has(other)) return [];
    if (!typedExtension(other)) return /\.c?js$/.test(other) ? exportsOf(other, readText(other), seen) : [];
    const translation = translateFile(other, readText(other));
    if (!Module._cache[other]) waiting.set(other, translation);
    return exportsOf(other, translation.code, seen);
  }));
}

/** @type {(url: string, file: string, source: string) => void} */
function compileCommonJsFacade(url, file, source) {
  compileFacade(url, exportsOf(file, source, new Set()), () => Module._load(file), (typedExtension(file) ?? '.cts') !== '.cts');
}

module.exports = { compileBuiltin, compileCommonJsFacade, compileFacade };
