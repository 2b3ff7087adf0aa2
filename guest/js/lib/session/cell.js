// Evaluates the text of a call in the global scope.
'use strict';

const native = require('ijfw:native');
const { withoutShebang } = require('../modules/compile');
const { toUrl } = require('../modules/files');
const { sources } = require('../modules/report');
const { script: mainScript } = require('../modules/resolve');
const { resolveUrl } = require('../modules/specifiers');
const { configs } = require('../modules/tsconfig');
const { bySyntax, translate } = require('../modules/typescript');
// The parser takes millions of units of fuel to load, so that happens as the session opens, outside any call's limits.
const { SUPPORT, rewrite } = require('./rewrite');

/** A cell with none of these words runs as it is. */
const NEEDS_REWRITE = /\b(?:let|const|class|await|import|export|return)\b/;
const MAY_DEFINE_FUNCTION = /\{|=>/;
/** QuickJS never frees a script's name. After so many calls, the cells that leave no code behind share one. */
const NAMED_CALLS = 10_000;
/** How much of the latest cells is kept, for errors to quote from. */
const KEPT_CELLS = 1000;
const KEPT_CHARACTERS = 4 << 20;
/** Each script starts with a line of ours, so that the cell's columns stay as they are. */
const LINE_OFFSET = -1;

const globals = /** @type {Record<string, unknown>} */ (globalThis);
const { defineProperty, getOwnPropertyDescriptor } = Object;

/** The names of the cells in `sources`, oldest first. @type {Set<string>} */
const kept = new Set();
let keptSize = 0;
/** The last cell, if it left no code behind. */
let passing = '';
/** Whether the cell is TypeScript. */
let typed = false;

/** @type {(name: string, value: unknown) => void} */
function define(name, value) {
  defineProperty(globals, name, { value, writable: true, enumerable: true, configurable: true });
}

/** @type {(number: number, source: string) => string} returns the cell's name in stacks */
function register(number, source) {
  const lasting = MAY_DEFINE_FUNCTION.test(source);
  const name = lasting || number <= NAMED_CALLS ? `<call ${number}>` : '<call>';
  sources.delete(passing);
  if (typed && passing) native.setPositions(passing, new Int32Array());
  sources.set(name, source);
  passing = lasting ? '' : name;
  if (!lasting) return name;
  for (const oldest of kept) {
    if (kept.size < KEPT_CELLS && keptSize < KEPT_CHARACTERS) break;
    keptSize -= sources.get(oldest)?.length ?? 0;
    sources.delete(oldest);
    kept.delete(oldest);
  }
  kept.add(name);
  keptSize += source.length;
  return name;
}

/** @type {(source: string, name: string) => string | undefined} what is both a block and an object is an object */
function asObject(source, name) {
  const trimmed = source.trimEnd();
  if (!trimmed.endsWith('}') || !trimmed.trimStart().startsWith('{')) return undefined;
  try {
    native.checkScript(`async () => (\n${source}\n)`, name, LINE_OFFSET);
    return `(\n${source}\n)`;
  } catch {
    return undefined;
  }
}

/** What a rewritten cell uses in place of a module's syntax. */
const moduleSupport = {
  /** @type {(namespace: Record<string, unknown>, from: string, names: [local: string, exported: string | null][]) => void} */
  bind(namespace, from, names) {
    for (const [local, exported] of names) {
      if (exported !== null && !(exported in namespace)) {
        if (typed) continue; // it may be a type
        throw new SyntaxError(`The requested module '${from}' does not provide an export named '${exported}'`);
      }
      globals[local] = exported === null ? namespace : namespace[exported];
    }
  },
  get meta() {
    const dirname = `${native.getcwd()}`;
    const filename = `${dirname}/[eval]`.replace('//', '/');
    const url = toUrl(filename);
    return { dirname, filename, resolve: (/** @type {unknown} */ specifier) => resolveUrl(`${specifier}`, url, false), url };
  },
};
defineProperty(globals, SUPPORT, { value: moduleSupport });

/** @typedef {ReturnType<typeof rewrite>} Plan */

/** @type {(script: string, name: string, checked?: boolean) => Plan} if `checked`, it throws any syntax error */
function plan(script, name, checked) {
  if (NEEDS_REWRITE.test(script)) return rewrite(script, name);
  if (checked) native.checkScript(script, name, LINE_OFFSET);
  return { body: script, functions: '', names: [], wrapped: false };
}

/** @type {(source: string, name: string) => Plan} */
function planTypeScript(source, name) {
  const file = `${native.getcwd()}/[eval]`.replace('//', '/');
  const { code, positions } = translate(source, file, name, 'cell');
  native.setPositions(name, Int32Array.from(positions));
  typed = true;
  mainScript.typed = file;
  return plan(`\n${code}`, name);
}

/**
 * @param {number} number
 * @param {string} text
 * @returns {{result: unknown, wrapped: boolean}} if `wrapped`, the result is a promise of the value in an array, or of nothing
 */
function evaluate(number, text) {
  const source = withoutShebang(text.startsWith('\ufeff') ? text.slice(1) : text);
  const name = register(number, source);
  const syntax = native.callText('run.syntax');
  typed = false;
  mainScript.typed = '';
  configs.clear();
  const { body, functions, names, wrapped } = bySyntax(syntax,
    () => plan(asObject(source, name) ?? `\n${source}`, name, syntax === 'either'),
    () => planTypeScript(source, name));
  for (const declared of names) {
    if (!('value' in (getOwnPropertyDescriptor(globals, declared) ?? {}))) define(declared, undefined);
  }
  const result = native.evalScript(body, name, LINE_OFFSET);
  if (!wrapped) return { result, wrapped };
  if (functions) native.evalScript(functions, name, LINE_OFFSET);
  return { result: result(), wrapped };
}

module.exports = { define, evaluate, globals };
