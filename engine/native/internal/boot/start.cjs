// Runs a script as node would, from a copy of its source.
//
// usage: start.cjs SOURCE NAME PROJECT ARG...
// NAME is the script's path, "-" for stdin, or empty for inline code.
/* global process, __dirname */
'use strict';

const fs = require('fs');
const Module = /** @type {any} */ (require('module'));
const path = require('path');
const { pathToFileURL } = require('url');
const vm = require('vm');

const [copy, name, project, ...args] = process.argv.slice(2);
const source = fs.readFileSync(copy, 'utf8');
const inline = name === '' || name === '-';
const label = name === '' ? '[eval]' : '[stdin]';
const file = inline ? path.resolve(label) : name;
/** A script that is not in the project looks there for what it cannot find beside itself. */
const loose = project !== '' && (inline || name === copy);

const MODULE_SYNTAX = /import statement|'export'|import\.meta|await is only valid|Identifier '(require|module|exports|__filename|__dirname)'/;

/** @type {(target: string) => string | undefined} */
function read(target) {
  try {
    return fs.readFileSync(target, 'utf8');
  } catch {
    return undefined;
  }
}

/** @returns {string | undefined} the format that the script's extension or package gives it */
function declaredFormat() {
  if (inline) return undefined;
  if (file.endsWith('.mjs')) return 'module';
  if (file.endsWith('.cjs')) return 'commonjs';
  for (let folder = path.dirname(file); folder !== path.dirname(folder); folder = path.dirname(folder)) {
    const text = read(path.join(folder, 'package.json'));
    if (text === undefined) continue;
    try {
      return JSON.parse(text).type;
    } catch {
      return undefined;
    }
  }
  return undefined;
}

/** @returns {boolean} whether the source makes sense only as an ES module */
function looksLikeModule() {
  const code = source.replace(/^#!/, '//');
  /** @type {(body: string) => string} */
  const fault = (body) => {
    try {
      vm.compileFunction(body, ['exports', 'require', 'module', '__filename', '__dirname']);
      return '';
    } catch (error) {
      return String(error);
    }
  };
  const first = fault(code);
  if (first === '' || MODULE_SYNTAX.test(first)) return first !== '';
  // A top-level await inside an expression gives some other message.
  const second = fault(`async () => {${code}\n}`);
  return second === '' || MODULE_SYNTAX.test(second);
}

/** @returns {boolean} whether the source may import something other than a builtin */
function importsFiles() {
  const imports = source.matchAll(/\b(?:from\s*|import\s*\(?\s*)['"]([^'"]*)['"]|\bimport\s*\(/g);
  return [...imports].some(([, request]) => !request || !(request.startsWith('node:') || Module.builtinModules.includes(request)));
}

/** Has `require` try the project's root: for a package from anywhere, and for a relative name from the script. */
function requireFromProject() {
  const find = Module._findPath;
  /** @type {(request: string, folders: string[] | null, ...rest: unknown[]) => string | false} */
  Module._findPath = (request, folders, ...rest) => {
    const found = find(request, folders, ...rest);
    if (found || !folders) return found;
    if (!request.startsWith('.')) return find(request, Module._nodeModulePaths(project), ...rest);
    return path.resolve(folders[0] ?? '') === path.dirname(file) && find(request, [project], ...rest);
  };
}

/** @param {string | undefined} main the URL at which to serve the source as an ES module */
function hookImports(main) {
  const data = {
    main,
    source,
    script: main ?? pathToFileURL(file).href,
    root: loose ? pathToFileURL(path.join(project, '[script]')).href : undefined,
  };
  const hooks = path.join(__dirname, 'hooks.cjs');
  if (Module.registerHooks) Module.registerHooks(require(hooks).synchronous(data));
  else if (Module.register) Module.register(pathToFileURL(hooks), { data });
  else if (main && inline) throw new Error(`an inline ES module needs Node 18.19 or later, not ${process.version}`);
}

function runCommonJs() {
  if (loose && importsFiles()) hookImports(undefined);
  const script = new Module(inline ? label : '.', null);
  script.filename = file;
  script.path = path.dirname(file);
  script.paths = Module._nodeModulePaths(script.path);
  process.mainModule = inline ? undefined : script;
  if (!inline) Module._cache[file] = script;
  // From a tick of its own, the script has no frame of ours below it.
  process.nextTick(script._compile.bind(script), source, inline && !importsFiles() ? label : file, 'commonjs');
  process.nextTick(() => (script.loaded = true));
}

/** @param {boolean} declared */
function runModule(declared) {
  process.mainModule = undefined;
  // Hooks cost a thread, so Node loads the file itself where that gives the same result.
  const loadable = declared ? /\.m?js$/.test(file) : !inline && /** @type {any} */ (process.features).require_module;
  if (loadable && !(loose && importsFiles()) && read(file) === source) {
    process.nextTick(Module.runMain, file);
    return;
  }
  const url = pathToFileURL(inline ? path.resolve('[eval1]') : file).href;
  hookImports(url);
  const unsettled = () => {
    if (process.exitCode === undefined) process.exitCode = 13;
  };
  process.once('beforeExit', unsettled);
  import(url).finally(() => process.off('beforeExit', unsettled));
}

/** Inline code and stdin can use builtins without requiring them. */
function exposeBuiltins() {
  for (const id of Module.builtinModules) {
    if (!/^[a-z]\w*$/.test(id) || id in globalThis) continue;
    Object.defineProperty(globalThis, id, {
      configurable: true,
      get: () => require(id),
      set(value) {
        Object.defineProperty(globalThis, id, { value, writable: true, enumerable: true, configurable: true });
      },
    });
  }
}

// Output that waits in a queue would be lost to a kill.
for (const stream of /** @type {any[]} */ ([process.stdout, process.stderr])) stream._handle?.setBlocking?.(true);
process.argv.splice(1, Infinity, ...(name === '' ? [] : [name]), ...args);
delete require.cache[module.filename];
if (inline) exposeBuiltins();
if (loose) requireFromProject();
if (process.platform !== 'win32') {
  fs.writeSync(3, 'S');
  fs.closeSync(3);
}
const format = declaredFormat();
if (format === 'module' || (format !== 'commonjs' && looksLikeModule())) runModule(format === 'module');
else runCommonJs();
