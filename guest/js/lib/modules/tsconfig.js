// Finds the tsconfig.json that applies to a file, and reads what matters for running it.
'use strict';

const { parse, printParseErrorCode } = require('ijfw:packages')['jsonc-parser']();
const path = require('../path');
const { ancestors, folderOf, kindOf, readText } = require('./files');

/** The compilerOptions that change what code does. */
const SETTINGS = `alwaysStrict emitDecoratorMetadata experimentalDecorators jsx jsxFactory jsxFragmentFactory jsxImportSource
  strict target useDefineForClassFields verbatimModuleSyntax`.split(/\s+/);
/** The most files that one tsconfig.json may extend, directly or not. */
const MAX_EXTENDED = 64;

/**
 * @typedef {object} Config
 * @property {Record<string, unknown>} settings
 * @property {string[]} problems why some of it had to be left out
 * @property {string} [baseUrl] an absolute path
 * @property {{folder: string, patterns: Record<string, unknown>}} [paths] with the folder of the file that has them
 * @typedef {(name: string, parent: string) => string | undefined} Resolver finds a file as `require` does
 */

/** @type {Config} */
const NONE = { settings: {}, problems: [] };
/** By folder. A session forgets them between calls. @type {Map<string, Config>} */
const configs = new Map();

/** @type {(file: string) => Record<string, any>} */
function readJson(file) {
  const text = readText(file);
  /** @type {{error: number, offset: number}[]} */
  const faults = [];
  const data = parse(text, faults, { allowTrailingComma: true, allowEmptyContent: true });
  if (faults.length === 0) return Object(data);
  throw new SyntaxError(`${printParseErrorCode(faults[0].error)} on line ${text.slice(0, faults[0].offset).split('\n').length}`);
}

/** @type {(name: string, parent: string, resolve: Resolver) => string | undefined} */
function findBase(name, parent, resolve) {
  for (const candidate of [name, `${name}.json`, `${name}/tsconfig.json`]) {
    try {
      const found = resolve(candidate, parent);
      if (found?.endsWith('.json')) return found;
    } catch {
      // The package does not export it under this name.
    }
  }
  return undefined;
}

/** @type {(first: string, resolve: Resolver) => Config} */
function readConfig(first, resolve) {
  /** @type {Config} */
  const config = { settings: {}, problems: [] };
  let left = MAX_EXTENDED;
  const expand = (/** @type {unknown} */ text) => `${text}`.replace(/^\$\{configDir\}/, () => folderOf(first));

  /** @type {(file: string, chain: string[]) => void} */
  function apply(file, chain) {
    let data;
    try {
      if (chain.includes(file)) throw new Error('it extends itself');
      if (left-- < 0) throw new Error(`${first} extends more than ${MAX_EXTENDED} files`);
      data = readJson(file);
    } catch (error) {
      config.problems.push(`${file} was left out: ${/** @type {Error} */ (error).message}`);
      return;
    }
    for (const name of [data.extends ?? []].flat().slice(0, MAX_EXTENDED)) {
      const base = findBase(`${name}`, file, resolve);
      if (base) apply(base, [...chain, file]);
      else config.problems.push(`${file} extends ${JSON.stringify(name)}, which was not found and was left out`);
    }
    const { baseUrl, paths, ...options } = Object(data.compilerOptions);
    for (const name of SETTINGS) {
      if (name in options) config.settings[name] = options[name] ?? undefined;
    }
    if (baseUrl !== undefined) config.baseUrl = baseUrl === null ? undefined : path.resolve(folderOf(file), expand(baseUrl));
    if (paths !== undefined) {
      const patterns = Object.entries(Object(paths)).map(([pattern, targets]) => [pattern, [targets].flat().map(expand)]);
      config.paths = { folder: folderOf(file), patterns: Object.fromEntries(patterns) };
    }
  }
  apply(first, []);
  return config;
}

/**
 * The nearest tsconfig.json above a file, or the project's for a file outside it. Installed packages have none.
 * @type {(file: string, resolve: Resolver) => Config}
 */
function configOf(file, resolve) {
  if (file.includes('/node_modules/')) return NONE;
  const folder = folderOf(file);
  let config = configs.get(folder);
  if (!config) {
    const found = [...ancestors(folder), '/project'].map((above) => `${above}/tsconfig.json`).find((name) => kindOf(name) === 'file');
    config = found ? configs.get(folderOf(found)) ?? readConfig(found, resolve) : NONE;
    configs.set(folder, config);
    if (found) configs.set(folderOf(found), config);
  }
  return config;
}

/**
 * The paths that `paths` and `baseUrl` give for a name that is not itself a path, best first.
 * @type {(config: Config, name: string) => string[]}
 */
function aliasesOf({ baseUrl, paths }, name) {
  const patterns = /** @type {Record<string, string[]>} */ (paths?.patterns ?? {});
  let targets = Object.hasOwn(patterns, name) ? patterns[name] : undefined;
  let longest = targets ? Infinity : -1;
  for (const pattern of Object.keys(patterns)) {
    const [head, tail] = pattern.split('*');
    if (tail === undefined || head.length <= longest || name.length < head.length + tail.length) continue;
    if (!name.startsWith(head) || !name.endsWith(tail)) continue;
    longest = head.length;
    targets = patterns[pattern].map((target) => target.replace('*', () => name.slice(head.length, name.length - tail.length)));
  }
  if (targets && paths) return targets.map((target) => path.resolve(baseUrl ?? paths.folder, target));
  return baseUrl ? [path.resolve(baseUrl, name)] : [];
}

module.exports = { aliasesOf, configOf, configs };
