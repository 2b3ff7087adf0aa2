// Finds the file that a name means, for `require` and for `import`.
'use strict';

const native = require('ijfw:native');
const path = require('../path');
const { isBuiltin } = require('../registry');
const { resolveExport, resolvePrivate } = require('./exports');
const { ancestors, folderOf, kindOf, packageOf, readPackage, realPath } = require('./files');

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

/** @type {(stem: string) => string | undefined} */
const withExtension = (stem) => Object.keys(extensions).map((end) => stem + end).find((file) => kindOf(file) === 'file');

/** @type {(file: string) => string | undefined} */
const asFile = (file) => (kindOf(file) === 'file' ? file : withExtension(file));

/** @param {string} folder */
function asFolder(folder) {
  if (kindOf(folder) !== 'folder') return undefined;
  const main = readPackage(folder)?.data.main;
  const entry = main && typeof main === 'string' && path.resolve(folder, main);
  return (entry && (asFile(entry) ?? withExtension(`${entry}/index`))) || withExtension(`${folder}/index`);
}

/** @type {(file: string) => string | undefined} */
const exactly = (file) => (kindOf(file) ? file : undefined);

/** @type {(folder: string, name: string, mode: Mode) => string | undefined} */
function findPath(folder, name, mode) {
  const file = path.resolve(folder, name);
  if (mode === 'import') return exactly(file);
  return (/(^|\/)\.{0,2}$/.test(name) ? undefined : asFile(file)) ?? asFolder(file);
}

/** @type {(name: string, parent: string, mode: Mode, folders?: string[]) => string | undefined} */
function findPackage(name, parent, mode, folders = packageFolders(folderOf(parent))) {
  const [, packageName, rest] = /** @type {string[]} */ (/^((?:@[^/]*\/)?[^/]*)(.*)$/s.exec(name));
  const own = packageOf(parent);
  if (own?.data.exports && own.data.name === packageName) return exactly(resolveExport(own, `.${rest}`, mode, parent));
  for (const folder of folders) {
    if (kindOf(folder) !== 'folder') continue;
    const pkg = readPackage(`${folder}/${packageName}`);
    if (pkg?.data.exports) return exactly(resolveExport(pkg, `.${rest}`, mode, parent));
    const found = rest === '' && mode === 'import' ? asFolder(`${folder}/${name}`) : findPath(folder, name, mode);
    if (found) return found;
  }
  return undefined;
}

/** @type {(name: string, parent: string, mode: Mode, folders?: string[]) => string | undefined} */
function findFrom(name, parent, mode, folders) {
  if (isPath(name)) return findPath(folderOf(parent), name, mode);
  if (!name.startsWith('#')) return findPackage(name, parent, mode, folders);
  const pkg = packageOf(parent) ?? (LOOSE_SCRIPT.test(parent) ? packageOf(IN_PROJECT) : undefined);
  if (mode === 'require' && !pkg?.data.imports) return undefined;
  const target = resolvePrivate(pkg, name, mode, parent);
  if (isBuiltin(target)) return target;
  return target.startsWith('/') ? exactly(target) : findPackage(target, pkg?.file ?? parent, mode);
}

/**
 * Looks at the listing, because the host would take a failed `stat` in the
 * scratch folder for the script's own mistake, and hint at it.
 * @type {(name: string, parent: string) => boolean}
 */
function plainlyNotBeside(name, parent) {
  const first = LOOSE_SCRIPT.test(parent) && /^\.\/([^./][^/]*)/.exec(name)?.[1];
  if (!first) return false;
  const entries = native.readdir(folderOf(parent));
  return Array.isArray(entries) && !entries.some((entry) => typeof entry === 'string' && entry.startsWith(first));
}

/**
 * What is not found from outside the project is tried from its root: a package
 * for any parent, and a relative name for the script itself.
 * @param {string} name not a builtin's
 * @param {string} parent the file that asks
 * @param {Mode} mode
 * @param {string[]} [folders] where to look for packages
 * @returns {string | undefined} a real path, or the name of a builtin
 */
function resolveFile(name, parent, mode, folders) {
  let found = plainlyNotBeside(name, parent) ? undefined : findFrom(name, parent, mode, folders);
  if (!found && (isPath(name) ? LOOSE_SCRIPT.test(parent) : !parent.startsWith('/project/'))) found = findFrom(name, IN_PROJECT, mode);
  return found?.startsWith('/') ? realPath(found) : found;
}

module.exports = { extensions, isPath, packageFolders, resolveFile };
