// Parses a cell, which may mix the syntax of a script with that of a module.
'use strict';

const native = require('ijfw:native');
const { Parser } = require('ijfw:parser');

const OPTIONS = { ecmaVersion: 'latest', allowAwaitOutsideFunction: true, allowImportExportEverywhere: true, allowReturnOutsideFunction: true };
const NOT_A_SCRIPT = /\b(?:await|import|export)\b/;

/** @typedef {Record<string, any>} Node of ESTree */

/** Notes what can lie deep in an expression, so that nothing has to walk the whole tree. */
class CellParser extends Parser {
  awaits = false;
  /** @type {Node[]} */
  metas = [];

  /** @param {string} script */
  constructor(script) {
    super(OPTIONS, script);
  }

  /** @param {unknown[]} args */
  parseAwait(...args) {
    this.awaits ||= !this.inFunction;
    return super.parseAwait(...args);
  }

  /** @param {Node} node */
  parseImportMeta(node) {
    this.metas.push(node);
    return super.parseImportMeta(node);
  }
}

/**
 * @param {string} script a line of ours, then the cell
 * @param {string} name
 * @returns {{program: Node, awaits: boolean, metas: Node[]}} `metas` are the uses of `import.meta`
 */
function parse(script, name) {
  const parser = new CellParser(script);
  try {
    return { program: parser.parse(), awaits: parser.awaits, metas: parser.metas };
  } catch (/** @type {any} */ failure) {
    if (!failure?.loc) throw failure;
    // QuickJS words it as it would in a run.
    if (!NOT_A_SCRIPT.test(script)) native.checkScript(script, name, -1);
    const error = new SyntaxError(failure.message.replace(/ \(\d+:\d+\)$/, ''));
    error.stack = `SyntaxError: ${error.message}\n    at ${name}:${failure.loc.line - 1}:${failure.loc.column + 1}`;
    throw error;
  }
}

module.exports = { parse };
