// TypeScript and JSX. The host has a clean instance turn them into JavaScript; see ../../typescript.
'use strict';

const native = require('ijfw:native');
const { declaredFormat, toUrl, typedExtension } = require('./files');
const { originals, sources } = require('./report');
const { configFor } = require('./resolve');

/** @typedef {import('../../typescript/transform').Format} Format */
/** @typedef {{code: string, format: Format, positions: number[], source: string}} Translation */

/**
 * Throws a SyntaxError if the source has one.
 * @param {string} source
 * @param {string} file where it lies, which chooses its tsconfig.json
 * @param {string} name its name in stacks
 * @param {Format} [format]
 * @returns {Translation}
 */
function translate(source, file, name, format) {
  const { settings, problems } = configFor(file);
  const options = JSON.stringify({ extension: typedExtension(file) ?? '', format, settings });
  /** @type {import('../../typescript/transform').Outcome} */
  const outcome = JSON.parse(native.callText('code.typescript', name, options, source));
  for (const problem of problems) native.call('run.warn', problem);
  if (!('fault' in outcome)) return { ...outcome, source };
  const { message, line, column } = outcome.fault;
  sources.set(name, source);
  const error = new SyntaxError(message);
  error.stack = `SyntaxError: ${message}\n    at ${name}:${line}:${column}`;
  throw error;
}

/**
 * Makes stacks and reports show the source for what is next compiled under a name.
 * @type {(name: string, translation: Translation) => void}
 */
function showSource(name, { source, positions }) {
  originals.set(name, source);
  native.setPositions(name, Int32Array.from(positions));
}

/** What `import` has translated to learn its exports, until `require` runs it. @type {Map<string, Translation>} */
const waiting = new Map();

/**
 * A file's code and format. One that is not declared an ES module is CommonJS if it can be.
 * @param {string} file
 * @param {string} source
 * @param {string} [url] its name if it proves to be an ES module
 */
function translateFile(file, source, url = toUrl(file)) {
  let translation = waiting.get(file);
  if (translation?.source !== source) {
    const extension = typedExtension(file);
    const isModule = extension === '.mts' || (extension !== '.cts' && declaredFormat(file) === 'module');
    translation = translate(source, file, file, isModule ? 'module' : extension === '.cts' ? 'commonjs' : undefined);
  }
  waiting.delete(file);
  showSource(translation.format === 'module' ? url : file, translation);
  return translation;
}

/** @type {(error: any) => number} how far into its source a syntax error lies */
function reach(error) {
  const [, line = 0, column = 0] = /:(\d+):(\d+)$/m.exec(error.stack) ?? [];
  return Number(line) * 2 ** 26 + Number(column);
}

/**
 * Compiles a script as the request says. One that may be either is TypeScript only if it is not JavaScript.
 * @template T
 * @param {string} syntax as `run.syntax` gives it
 * @param {() => T} asJavaScript neither function may run any of the script
 * @param {() => T} asTypeScript
 */
function bySyntax(syntax, asJavaScript, asTypeScript) {
  if (syntax === 'typescript') return asTypeScript();
  if (syntax !== 'either') return asJavaScript();
  try {
    return asJavaScript();
  } catch (first) {
    if (!(first instanceof SyntaxError)) throw first;
    try {
      return asTypeScript();
    } catch (second) {
      throw second instanceof SyntaxError && reach(second) <= reach(first) ? first : second;
    }
  }
}

module.exports = { bySyntax, showSource, translate, translateFile, waiting };
