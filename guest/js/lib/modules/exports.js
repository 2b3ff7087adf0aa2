// The "exports" and "imports" fields of package.json.
'use strict';

const { nodeError } = require('../core/errors');

/** @typedef {import('./files').Package} Package */
/** @typedef {'require' | 'import'} Mode */

const SHARED_CONDITIONS = ['default', 'node', 'module-sync'];
const ESCAPING_SEGMENT = /(^|[/\\])(\.\.?|node_modules)([/\\]|$)/i;

/**
 * The most specific entry of a map for a name, and what its `*` stands for.
 * @param {Record<string, unknown>} map
 * @param {string} name
 * @returns {[key: string, star?: string] | undefined}
 */
function bestEntry(map, name) {
  if (Object.hasOwn(map, name) && !name.includes('*')) return [name];
  const patterns = Object.keys(map).filter((key) => key.split('*').length === 2);
  patterns.sort((a, b) => b.indexOf('*') - a.indexOf('*') || b.length - a.length);
  for (const key of patterns) {
    const [head, tail] = key.split('*');
    if (name.length >= key.length && name.startsWith(head) && name.endsWith(tail)) {
      return [key, name.slice(head.length, name.length - tail.length)];
    }
  }
  return undefined;
}

/**
 * @param {any} target
 * @param {Mode} mode
 * @returns {unknown[]} the targets that apply, in order; null is a refusal
 */
function candidates(target, mode) {
  if (Array.isArray(target)) return target.flatMap((item) => candidates(item, mode));
  if (typeof target !== 'object' || target === null) return [target];
  for (const [condition, value] of Object.entries(target)) {
    const found = condition === mode || SHARED_CONDITIONS.includes(condition) ? candidates(value, mode) : [];
    if (found.length > 0) return found;
  }
  return [];
}

/**
 * @param {Package} pkg
 * @param {Record<string, unknown>} map
 * @param {string} name
 * @param {Mode} mode
 * @returns {string | undefined} an absolute path or, for an import, perhaps a package's name
 */
function lookUp(pkg, map, name, mode) {
  const [key, star] = bestEntry(map, name) ?? [];
  const targets = key === undefined ? [] : candidates(map[key], mode).filter((target) => target !== null);
  if (star !== undefined && ESCAPING_SEGMENT.test(star)) {
    throw nodeError(TypeError, 'ERR_INVALID_MODULE_SPECIFIER', `Invalid module "${name}" request is not a valid match in pattern "${key}" of ${pkg.file}`);
  }
  for (const target of targets) {
    if (typeof target !== 'string') continue;
    const filled = star === undefined ? target : target.split('*').join(star);
    if (target.startsWith('./') && !ESCAPING_SEGMENT.test(target.slice(2))) return pkg.folder + filled.slice(1);
    if (name.startsWith('#') && !/^[./]/.test(target)) return filled;
  }
  if (targets.length === 0) return undefined;
  const field = name.startsWith('#') ? 'imports' : 'exports';
  throw nodeError(Error, 'ERR_INVALID_PACKAGE_TARGET',
    `Invalid "${field}" target ${JSON.stringify(targets[0])} defined for '${key}' in the package config ${pkg.file}`);
}

/**
 * @param {Package} pkg
 * @param {string} subpath `.` or `./name`
 * @param {Mode} mode
 * @param {string} parent
 */
function resolveExport(pkg, subpath, mode, parent) {
  const { exports } = pkg.data;
  const isMap = typeof exports === 'object' && Object.keys(exports).some((key) => key.startsWith('.'));
  const found = lookUp(pkg, isMap ? exports : { '.': exports }, subpath, mode);
  if (found) return found;
  const subject = subpath === '.' ? 'No "exports" main defined' : `Package subpath '${subpath}' is not defined by "exports"`;
  throw nodeError(Error, 'ERR_PACKAGE_PATH_NOT_EXPORTED', `${subject} in ${pkg.file}${mode === 'import' ? ` imported from ${parent}` : ''}`);
}

/**
 * @param {Package | undefined} pkg
 * @param {string} name begins with `#`
 * @param {Mode} mode
 * @param {string} parent
 */
function resolvePrivate(pkg, name, mode, parent) {
  const found = pkg?.data.imports && lookUp(pkg, pkg.data.imports, name, mode);
  if (found) return /** @type {string} */ (found);
  throw nodeError(TypeError, 'ERR_PACKAGE_IMPORT_NOT_DEFINED',
    `Package import specifier "${name}" is not defined${pkg ? ` in package ${pkg.file}` : ''} imported from ${parent}`);
}

module.exports = { resolveExport, resolvePrivate };
