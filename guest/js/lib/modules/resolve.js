// Finds the file that a name means, for `require` and for `import`.
'use strict';

const native = require('ijfw:native');
const path = require('../path');
const { isBuiltin } = require('../registry');
const { resolveExport, resolvePrivate } = require('./exports');
const { ancestors, folderOf, kindOf, packageOf, readPackage, realPath, typedExtension } = require('./files');
const { aliasesOf, configOf } = require('./tsconfig');

/** @typedef {import('./exports').Mode} Mode */

const IN_PROJECT = '/project/[script]';
/** Inline code, stdin, and a script file that is not in the project. */
const LOOSE_SCRIPT = /^\/script\/|\/\[(eval|stdin)\d*\]$/;

/** What `require` does with a file, by its extension. @type {Record<string, (module: any, file: string) => void>} */
const extensions = Object.create(null);

/** @type {(name: string) => boolean} */
const isPath = (name) => /^(\/|\.\.?(\/|$))/.test(name);

/** @param {string} folder */
function packageFolders(folder) {
  return ancestors(folder).filter((above) => !above.endsWith('/node_modules')).map((above) => `${above}/node_modules`);
}

/**
 * How a path leads to a file.
 * @typedef {object} Rules
 * @property {(file: string) => string | undefined} exact for what a package's map names
 * @property {() => string[]} extensions those to try
 * @property {Mode} [paths] how a path is read, if not by the mode of the request
 */

/** @type {Rules} */
const NODE = { exact: (file) => (kindOf(file) ? file : undefined), extensions: () => Object.keys(extensions) };

/** @type {Record<string, string[]>} */
const COMPILED_FROM = { js: ['ts', 'tsx', 'js', 'jsx'], jsx: ['tsx', 'ts', 'jsx'], mjs: ['mts', 'mjs'], cjs: ['cts', 'cjs'] };

/** A name may be that of the compiled file, or have no extension. An installed package's own JavaScript comes first. @type {Rules} */
const TYPESCRIPT = {
  exact(file) {
    const [, stem, end] = /^(.*\.)(jsx?|[cm]js)$/s.exec(file) ?? [];
    const sources = stem && !(isInstalled(file) && kindOf(file)) ? COMPILED_FROM[end].map((other) => stem + other) : [];
    return sources.find((source) => kindOf(source) === 'file') ?? NODE.exact(file);
  },
  extensions: () => ['.ts', '.tsx', '.jsx', ...Object.keys(extensions)],
  paths: 'require',
};

/** @type {(file: string) => boolean} */
const isInstalled = (file) => file.includes('/node_modules/');

/** @type {(stem: string, rules: Rules) => string | undefined} */
function withExtension(stem, rules) {
  const ends = rules !== NODE && isInstalled(stem) ? [...NODE.extensions(), ...rules.extensions()] : rules.extensions();
  return ends.map((end) => stem + end).find((file) => kindOf(file) === 'file');
}

/** @type {(file: string, rules: Rules) => string | undefined} */
function asFile(file, rules) {
  const exact = rules === NODE ? file : rules.exact(file);
  return exact && kindOf(exact) === 'file' ? exact : withExtension(file, rules);
}

/** @type {(folder: string, rules: Rules) => string | undefined} */
function asFolder(folder, rules) {
  if (kindOf(folder) !== 'folder') return undefined;
  const main = readPackage(folder)?.data.main;
  const entry = main && typeof main === 'string' && path.resolve(folder, main);
  return (entry && (asFile(entry, rules) ?? withExtension(`${entry}/index`, rules))) || withExtension(`${folder}/index`, rules);
}

/** @type {(folder: string, name: string, mode: Mode, rules: Rules) => string | undefined} */
function findPath(folder, name, mode, rules) {
  const file = path.resolve(folder, name);
  if ((rules.paths ?? mode) === 'import') return rules.exact(file);
  return (/(^|\/)\.{0,2}$/.test(name) ? undefined : asFile(file, rules)) ?? asFolder(file, rules);
}

/** @type {(name: string, parent: string, mode: Mode, rules: Rules, folders?: string[]) => string | undefined} */
function findPackage(name, parent, mode, rules, folders = packageFolders(folderOf(parent))) {
  const [, packageName, rest] = /** @type {string[]} */ (/^((?:@[^/]*\/)?[^/]*)(.*)$/s.exec(name));
  const own = packageOf(parent);
  if (own?.data.exports && own.data.name === packageName) return mapped(resolveExport(own, `.${rest}`, mode, parent), rules);
  for (const folder of folders) {
    if (kindOf(folder) !== 'folder') continue;
    const pkg = readPackage(`${folder}/${packageName}`);
    if (pkg?.data.exports) return mapped(resolveExport(pkg, `.${rest}`, mode, parent), rules);
    const found = rest === '' && mode === 'import' ? asFolder(`${folder}/${name}`, rules) : findPath(folder, name, mode, rules);
    if (found) return found;
  }
  return undefined;
}

/** @type {(target: string, rules: Rules) => string | undefined} finds what a package's "exports" or "imports" names */
const mapped = (target, rules) => findPath('/', target, 'import', rules);

/** @type {(name: string, parent: string, mode: Mode, rules: Rules, folders?: string[]) => string | undefined} */
function findFrom(name, parent, mode, rules, folders) {
  if (isPath(name)) return findPath(folderOf(parent), name, mode, rules);
  if (!name.startsWith('#')) return findPackage(name, parent, mode, rules, folders);
  const pkg = packageOf(parent) ?? (LOOSE_SCRIPT.test(parent) ? packageOf(IN_PROJECT) : undefined);
  if (mode === 'require' && !pkg?.data.imports) return undefined;
  const target = resolvePrivate(pkg, name, mode, parent);
  if (isBuiltin(target)) return target;
  return target.startsWith('/') ? mapped(target, rules) : findPackage(target, pkg?.file ?? parent, mode, rules);
}

/**
 * Looks at the listing, because the host would take a failed `stat` in the
 * scratch folder for the script's own mistake, and hint at it.
 * @type {(name: string, parent: string, rules: Rules) => boolean}
 */
function plainlyNotBeside(name, parent, rules) {
  const first = LOOSE_SCRIPT.test(parent) && /^\.\/([^./][^/]*)/.exec(name)?.[1];
  if (!first) return false;
  const start = rules === NODE ? first : first.replace(/\.[cm]?jsx?$/, '.');
  const entries = native.readdir(folderOf(parent));
  return Array.isArray(entries) && !entries.some((entry) => typeof entry === 'string' && entry.startsWith(start));
}

/**
 * What is not found from outside the project is tried from its root: a package
 * for any parent, and a relative name for the script itself.
 * @type {(name: string, parent: string, mode: Mode, rules: Rules, folders?: string[]) => string | undefined}
 */
function find(name, parent, mode, rules, folders) {
  const found = plainlyNotBeside(name, parent, rules) ? undefined : findFrom(name, parent, mode, rules, folders);
  if (found || !(isPath(name) ? LOOSE_SCRIPT.test(parent) : !parent.startsWith('/project/'))) return found;
  return findFrom(name, IN_PROJECT, mode, rules);
}

/** @type {(file: string) => import('./tsconfig').Config} */
function configFor(file) {
  return configOf(file, (name, parent) => {
    const found = findFrom(name, parent, 'require', NODE);
    return found?.startsWith('/') ? realPath(found) : undefined;
  });
}

/** @type {(name: string, parent: string) => string | undefined} by tsconfig's `paths` and `baseUrl` */
function findAlias(name, parent) {
  for (const target of isPath(name) ? [] : aliasesOf(configFor(parent), name)) {
    const found = findPath('/', target, 'require', TYPESCRIPT);
    if (found) return found;
  }
  return undefined;
}

/** The main script, if it is TypeScript whatever its name. Any name of inline code stands for all of them. */
const script = { typed: '' };

/** @param {string} file */
function isTyped(file) {
  if (typedExtension(file)) return true;
  return script.typed !== '' && (file === script.typed || (LOOSE_SCRIPT.test(file) && LOOSE_SCRIPT.test(script.typed)));
}

/**
 * JavaScript finds what Node would. Only where that is nothing may it find TypeScript, or use tsconfig's `paths`.
 * @type {(name: string, parent: string, mode: Mode, folders?: string[]) => string | undefined}
 */
function findFromJavaScript(name, parent, mode, folders) {
  const found = find(name, parent, mode, NODE, folders);
  const usable = found && (mode === 'require' || !found.startsWith('/') || kindOf(found) === 'file');
  if (usable || isInstalled(parent)) return found;
  const other = find(name, parent, mode, TYPESCRIPT, folders);
  return (other && typedExtension(other) ? other : findAlias(name, parent)) ?? found;
}

/**
 * TypeScript that runs as CommonJS was written with `import`, so it also gets what a package offers only to that.
 * @type {(name: string, parent: string, mode: Mode, folders?: string[]) => string | undefined}
 */
function findFromTypeScript(name, parent, mode, folders) {
  try {
    return findAlias(name, parent) ?? find(name, parent, mode, TYPESCRIPT, folders);
  } catch (/** @type {any} */ error) {
    if (mode === 'import' || error?.code !== 'ERR_PACKAGE_PATH_NOT_EXPORTED') throw error;
    return find(name, parent, 'import', TYPESCRIPT, folders);
  }
}

/**
 * @param {string} name not a builtin's
 * @param {string} parent the file that asks
 * @param {Mode} mode
 * @param {string[]} [folders] where to look for packages
 * @returns {string | undefined} a real path, or the name of a builtin
 */
function resolveFile(name, parent, mode, folders) {
  const found = (isTyped(parent) ? findFromTypeScript : findFromJavaScript)(name, parent, mode, folders);
  return found?.startsWith('/') ? realPath(found) : found;
}

module.exports = { configFor, extensions, isPath, isTyped, packageFolders, resolveFile, script };
