// Turns what an `import` names into a URL, and checks its attributes.
'use strict';

const { nodeError } = require('../core/errors');
const { lacking, markMissing } = require('../core/hints');
const path = require('../path');
const { isBuiltin, requireBuiltin } = require('../registry');
const { folderOf, fromUrl, kindOf, toUrl } = require('./files');
const { isPath, isTyped, resolveFile } = require('./resolve');

/** Ends the URL of JSON whose keys are exports, as they are for TypeScript. */
const WITH_KEYS = '#keys';

/** @type {(parent: string) => string} */
const fileOf = (parent) => (parent.startsWith('file:') ? fromUrl(parent) : path.resolve(parent));

/** @type {(name: string) => string} */
const builtinUrl = (name) => (name.startsWith('node:') ? name : `node:${name}`);

/**
 * @param {string} specifier
 * @param {string} parent a module's URL, or a script's name
 * @param {boolean} mustExist false for `import.meta.resolve`
 * @returns {string}
 */
function resolveUrl(specifier, parent, mustExist) {
  if (specifier.startsWith('node:') && mustExist) requireBuiltin(specifier);
  if (isBuiltin(specifier)) return builtinUrl(specifier);
  const scheme = /^[a-z][a-z\d+.-]*:/i.exec(specifier)?.[0];
  if (scheme && scheme !== 'file:') {
    if (scheme === 'data:' || !mustExist) return specifier;
    const message = `Only URLs with a scheme in: file and data are supported by the default ESM loader. Received protocol '${scheme}'`;
    throw nodeError(Error, 'ERR_UNSUPPORTED_ESM_URL_SCHEME', message);
  }
  const from = fileOf(parent);
  const located = scheme !== undefined || isPath(specifier);
  const name = located ? fromUrl(specifier) : specifier;
  const suffix = located ? /[?#].*/s.exec(specifier)?.[0] ?? '' : '';
  const file = resolveFile(name, from, 'import');
  if (file && !file.startsWith('/')) return builtinUrl(file);
  if (file && kindOf(file) === 'file') return toUrl(file) + suffix;
  const meant = file ?? path.resolve(folderOf(from), name);
  if (!mustExist && (file || located)) return toUrl(meant) + (name.endsWith('/') ? '/' : '') + suffix;
  if (file) {
    const message = `Directory import '${file}' is not supported resolving ES modules imported from ${from}`;
    throw Object.assign(nodeError(Error, 'ERR_UNSUPPORTED_DIR_IMPORT', message), { url: toUrl(file) });
  }
  const subject = located ? `module '${meant}'` : `package '${name}'`;
  const error = nodeError(Error, 'ERR_MODULE_NOT_FOUND', `Cannot find ${subject} imported from ${from}`);
  throw markMissing(Object.assign(error, located && { url: toUrl(meant) }), name);
}

/** @param {string} url */
function isJson(url) {
  return url.startsWith('file:') ? fromUrl(url).endsWith('.json') : url.startsWith('data:application/json');
}

/** @type {(url: string, attributes: Record<string, unknown>) => void} */
function checkAttributes(url, attributes) {
  const { type, ...others } = attributes;
  for (const [key, value] of Object.entries(others)) {
    throw nodeError(TypeError, 'ERR_IMPORT_ATTRIBUTE_UNSUPPORTED', `Import attribute "${key}" with value "${value}" is not supported`);
  }
  if (type !== undefined && type !== 'json') {
    throw nodeError(TypeError, 'ERR_IMPORT_ASSERTION_TYPE_UNSUPPORTED', `Import attribute type "${type}" is unsupported`);
  }
  if (isJson(url) === (type === 'json')) return;
  if (type) throw nodeError(TypeError, 'ERR_IMPORT_ASSERTION_TYPE_FAILED', `Module "${url}" is not of type "json"`);
  throw nodeError(TypeError, 'ERR_IMPORT_ASSERTION_TYPE_MISSING', `Module "${url}" needs an import attribute of type "json"`);
}

/** @type {(specifier: string, parent: string, attributes: Record<string, unknown>) => string} */
function resolveImport(specifier, parent, attributes) {
  const url = resolveUrl(specifier, parent, true);
  const typedJson = url.startsWith('file:') && isJson(url) && isTyped(fileOf(parent));
  checkAttributes(url, typedJson ? { type: 'json', ...attributes } : attributes);
  return typedJson ? url + WITH_KEYS : url;
}

/** @type {(url: string) => boolean} */
const showsKeys = (url) => url.endsWith(WITH_KEYS);

/** @param {string} file of code */
function checkExtension(file) {
  const extension = path.extname(file);
  if (['', '.js', '.mjs', '.cjs'].includes(extension)) return;
  if (extension === '.node') throw lacking('compiled', file, `${file} is a compiled addon, which the wasm engine cannot load`);
  if (extension === '.wasm') throw lacking('compiled', file, `${file} is WebAssembly, which the wasm engine cannot load`);
  throw nodeError(TypeError, 'ERR_UNKNOWN_FILE_EXTENSION', `Unknown file extension "${extension}" for ${file}`);
}

module.exports = { checkExtension, isJson, resolveImport, resolveUrl, showsKeys };
