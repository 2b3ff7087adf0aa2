// CommonJS modules: `require`, and the class behind `module`.
'use strict';

const native = require('ijfw:native');
const { invalidValue, nodeError, validateString } = require('../core/errors');
const { lacking, markMissing } = require('../core/hints');
const path = require('../path');
const { isBuiltin, requireBuiltin } = require('../registry');
const { compileCommonJs, compileEither } = require('./compile');
const { declaredFormat, folderOf, readText, typedExtension } = require('./files');
const { extensions, isPath, isTyped, packageFolders, resolveFile } = require('./resolve');
const { translateFile } = require('./typescript');

/** The loader of ES modules depends on this file, and fills this in. @type {Record<string, Function>} */
const esm = {};
/** Files that `import` compiled to learn their format. @type {Map<string, Function>} */
const precompiled = new Map();
/** Entries of the cache that stand for ES modules. */
const requiredEsm = new WeakSet();

class Module {
  /** @type {Record<string, Module>} */
  static _cache = Object.create(null);
  static _extensions = extensions;
  static _nodeModulePaths = (/** @type {string} */ folder) => packageFolders(path.resolve(folder));

  /** @type {Module | null | undefined} */
  #parent;

  /**
   * @param {string} [id]
   * @param {Module | null} [parent]
   */
  constructor(id = '', parent = undefined) {
    this.id = id;
    this.path = id.startsWith('/') ? folderOf(id) : '.';
    /** @type {any} */
    this.exports = {};
    /** @type {string | null} */
    this.filename = null;
    this.loaded = false;
    /** @type {Module[]} */
    this.children = [];
    /** @type {string[] | undefined} */
    this.paths = undefined;
    this.#parent = parent;
    parent?.children?.push(this);
  }

  get parent() {
    return this.#parent;
  }

  set parent(parent) {
    this.#parent = parent;
  }

  /** @param {string} id */
  require(id) {
    validateString(id, 'id');
    if (id === '') throw invalidValue('id', id, 'must be a non-empty string');
    return Module._load(id, this);
  }

  /** @param {string} file */
  load(file) {
    locate(this, file);
    const name = path.basename(file);
    const known = Object.keys(extensions).filter((end) => name.endsWith(end)).sort((a, b) => b.length - a.length);
    if (known.length === 0 && typedExtension(file)) loadTypeScript(this, file);
    else extensions[known[0] ?? '.js'](this, file);
    this.loaded = true;
  }

  /**
   * @param {string} source
   * @param {string} file
   * @param {string} [format]
   */
  _compile(source, file, format) {
    let body = precompiled.get(file);
    precompiled.delete(file);
    if (format === 'module') esm.compileFile(file, source);
    else body ??= format ? compileCommonJs(source, file, true) : compileEither(source, file, () => esm.compileFile(file, source), true);
    if (body) return evaluate(this, body, file, path.dirname(file));
    requiredEsm.add(this);
    this.exports = esm.requireModule(file, this.parent?.filename);
    return undefined;
  }

  /** @type {(name: string, parent?: Module | null, isMain?: boolean, options?: {paths?: string[]}) => string} */
  static _resolveFilename(name, parent, _isMain, options) {
    if (isBuiltin(name)) return name;
    const found = options?.paths ? resolveAmong(name, options.paths) : resolveFor(name, parent);
    if (found) return found;
    const requireStack = [];
    for (let link = parent; link; link = link.parent) requireStack.push(link.filename ?? link.id);
    const trail = requireStack.length > 0 ? `\nRequire stack:\n- ${requireStack.join('\n- ')}` : '';
    throw markMissing(Object.assign(nodeError(Error, 'MODULE_NOT_FOUND', `Cannot find module '${name}'${trail}`), { requireStack }), name);
  }

  /** @type {(name: string, parent?: Module) => any} */
  static _load(name, parent) {
    if (name.startsWith('node:')) return requireBuiltin(name);
    const file = Module._resolveFilename(name, parent, false);
    if (!file.startsWith('/')) return requireBuiltin(file);
    const cached = Module._cache[file];
    if (cached) {
      if (parent?.children?.includes(cached) === false) parent.children.push(cached);
      return !cached.loaded && requiredEsm.has(cached) ? esm.requireModule(file, parent?.filename) : cached.exports;
    }
    const module = new Module(file, parent);
    Module._cache[file] = module;
    try {
      module.load(file);
    } catch (error) {
      delete Module._cache[file];
      if (parent?.children) parent.children = parent.children.filter((child) => child !== module);
      throw error;
    }
    return module.exports;
  }
}

/** @type {{module?: Module}} */
const main = {};
/** Names already found, by the asking folder. @type {Map<string, string>} */
const resolved = new Map();

/** @type {(name: string, parent?: Module | null) => string | undefined} */
function resolveFor(name, parent) {
  const from = parent?.filename ?? `${native.getcwd()}/[eval]`;
  const key = `${folderOf(from)}\0${name}\0${isTyped(from)}`;
  const found = resolved.get(key) ?? resolveFile(name, from, 'require', parent?.paths);
  if (found) resolved.set(key, found);
  return found;
}

/** @type {(name: string, folders: string[]) => string | undefined} */
function resolveAmong(name, folders) {
  if (!Array.isArray(folders)) throw invalidValue('options.paths', folders);
  for (const folder of folders) {
    const found = resolveFile(name, path.resolve(folder, 'noop.js'), 'require');
    if (found) return found;
  }
  return undefined;
}

/** @type {(module: Module, file: string) => Module} */
function locate(module, file) {
  module.filename = file;
  module.paths = packageFolders(folderOf(file));
  return module;
}

/** @param {Module} module */
function makeRequire(module) {
  const require = (/** @type {string} */ id) => module.require(id);
  /** @type {(request: string, options?: {paths?: string[]}) => string} */
  const resolve = (request, options) => {
    validateString(request, 'request');
    return Module._resolveFilename(request, module, false, options);
  };
  const paths = (/** @type {string} */ request) => {
    if (isBuiltin(request)) return null;
    return isPath(request) ? [module.path] : module.paths;
  };
  require.resolve = Object.assign(resolve, { paths });
  require.main = main.module;
  require.extensions = extensions;
  require.cache = Module._cache;
  return require;
}

/** @type {(module: Module, body: Function, file: string, folder: string) => unknown} */
function evaluate(module, body, file, folder) {
  return body.call(module.exports, module.exports, makeRequire(module), module, file, folder)();
}

/** @type {(module: Module, file: string) => void} not among the extensions, where tools look for a loader of their own */
function loadTypeScript(module, file) {
  const { code, format } = translateFile(file, readText(file));
  module._compile(code, file, format);
}

extensions['.js'] = (module, file) => module._compile(readText(file), file, declaredFormat(file));

extensions['.json'] = (module, file) => {
  const text = readText(file);
  try {
    module.exports = JSON.parse(text);
  } catch (error) {
    if (error instanceof SyntaxError) {
      error.message = `${file}: ${error.message}`;
      native.captureStackTrace(error);
    }
    throw error;
  }
};

extensions['.node'] = (_module, file) => {
  throw lacking('compiled', file, `${file} is a compiled addon, which the wasm engine cannot load`);
};

module.exports = { Module, esm, evaluate, locate, main, makeRequire, precompiled };
