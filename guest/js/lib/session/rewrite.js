// Turns a cell's declarations into properties of the global object, which a later cell can declare again.
// A cell that awaits, imports or returns becomes the body of an async function. Every line keeps its number.
'use strict';

const { parse } = require('./parse');

/** @typedef {import('./parse').Node} Node */

/** The global that holds `moduleSupport` in cell.js. It is as long as the `import` of `import.meta`. */
const SUPPORT = '$ijfw$';
/** Where a statement holds other statements, or a declaration. */
const PARTS = ['init', 'left', 'body', 'consequent', 'alternate', 'block', 'handler', 'finalizer', 'cases'];
const COMPOUND = /Statement$|^(?:SwitchCase|CatchClause|VariableDeclaration)$/;

/** @type {(text: string) => string} */
const blank = (text) => text.replace(/.+/g, (line) => ' '.repeat(line.length));

/** @type {(pattern: Node | null) => string[]} */
function namesIn(pattern) {
  if (!pattern) return [];
  if (pattern.type === 'Identifier') return [pattern.name];
  return (pattern.elements ?? pattern.properties ?? [pattern.value ?? pattern.left ?? pattern.argument]).flatMap(namesIn);
}

/** @type {(node: Node, visit: (node: Node, parent: Node) => void) => void} visits what lies outside any function */
function eachStatement(node, visit) {
  for (const part of PARTS) {
    if (!node[part]) continue;
    for (const child of Array.isArray(node[part]) ? node[part] : [node[part]]) {
      if (!COMPOUND.test(child.type)) continue;
      visit(child, node);
      eachStatement(child, visit);
    }
  }
}

class Rewriter {
  /** @type {string[]} */
  names = [];
  /** @type {Node[]} */
  functions = [];
  /** @type {[start: number, end: number, text: string][]} */
  #edits = [];

  /**
   * @param {string} script
   * @param {boolean} wrapped
   */
  constructor(script, wrapped) {
    this.script = script;
    this.wrapped = wrapped;
  }

  /** @type {(at: number, text: string) => void} */
  insert(at, text) {
    this.#edits.push([at, at, text]);
  }

  /** @type {(start: number, end: number, text: string) => void} keeps the line breaks, and the width if it can */
  replace(start, end, text) {
    this.#edits.push([start, end, blank(this.script.slice(start, end)).replace(/^ */, (room) => text.padEnd(room.length))]);
  }

  result() {
    let text = '';
    let done = 0;
    for (const [start, end, replacement] of this.#edits.sort((a, b) => a[0] - b[0] || a[1] - b[1])) {
      if (start < done) continue; // inside a function that has been taken out
      text += this.script.slice(done, start) + replacement;
      done = end;
    }
    return text + this.script.slice(done);
  }

  /** @type {(node: Node, parent?: Node) => void} */
  variables(node, parent) {
    const { start, end, kind, declarations } = node;
    for (const { id, init } of declarations) {
      this.names.push(...namesIn(id));
      if (!init && kind === 'let') this.insert(id.end, '=void 0');
    }
    if (!this.wrapped) this.replace(start, start + kind.length, 'var');
    else if (parent?.left === node) this.replace(start, start + kind.length, '');
    else {
      const last = declarations.at(-1).end;
      this.replace(start, start + kind.length, '0,(');
      this.insert(last, last === end && parent?.init !== node ? ');' : ')');
    }
  }

  /** @param {Node} node */
  imports(node) {
    const names = node.specifiers.map((/** @type {Node} */ { type, local, imported }) => {
      this.names.push(local.name);
      if (imported) return [local.name, imported.name ?? imported.value];
      return [local.name, type === 'ImportDefaultSpecifier' ? 'default' : null];
    });
    const attributes = node.attributes.map((/** @type {Node} */ { start, end }) => this.script.slice(start, end).replace(/\s+/g, ' '));
    const from = JSON.stringify(node.source.value);
    this.replace(node.start, node.end, `;${SUPPORT}.bind(await import(${from},{with:{${attributes}}}),${from},${JSON.stringify(names)});`);
  }

  /** @param {Node} node a statement of the cell itself */
  topLevel(node) {
    const { type, start, end, id, declaration } = node;
    if (type === 'ImportDeclaration') this.imports(node);
    else if (type.startsWith('Export')) this.exports(node, declaration);
    else if (type === 'VariableDeclaration' && /^(?:var|let|const)$/.test(node.kind)) this.variables(node);
    else if (type === 'ClassDeclaration') {
      this.names.push(id.name);
      this.insert(start, `${this.wrapped ? ';' : 'var '}${id.name}=`);
      this.insert(end, ';');
    } else if (type === 'FunctionDeclaration') {
      this.names.push(id.name);
      if (!this.wrapped) return;
      // Inside the wrapper, its callers would never see a later definition.
      this.functions.push(node);
      this.replace(start, end, ';');
    }
  }

  /** @type {(node: Node, declaration?: Node) => void} nothing imports a cell, so only what is declared matters */
  exports(node, declaration) {
    if (!declaration) this.replace(node.start, node.end, ';');
    else if (declaration.type.endsWith('Declaration') && declaration.id !== null) {
      this.replace(node.start, declaration.start, ';');
      this.topLevel(declaration);
    } else {
      const keywords = /^export\s*default/.exec(this.script.slice(node.start, declaration.start))?.[0] ?? '';
      this.replace(node.start, node.start + keywords.length, ';exports.default=');
      this.insert(node.end, ';');
    }
  }

  /**
   * Hands on the value of a statement that ends the cell, in an array.
   * @param {Node | null | undefined} node
   * @param {string} to what takes it, such as `return`
   * @param {number} [after] where the code before it ends, if it is one of a list. Inserting there moves no column.
   */
  giveValueOf(node, to, after) {
    if (node?.type === 'ExpressionStatement') {
      if (after === undefined) this.insert(node.start, to);
      this.box(after ?? node.start, node, after === undefined ? '' : `;${to}`);
    } else if (node?.type === 'BlockStatement' || node?.type === 'Program') {
      this.giveValueOf(node.body.at(-1), to, node.body.at(-2)?.end ?? (node.type === 'Program' ? 0 : node.start + 1));
    } else if (node?.type === 'IfStatement' || node?.type === 'TryStatement') {
      for (const branch of [node.consequent, node.alternate, node.block, node.handler?.body]) this.giveValueOf(branch, to);
    }
  }

  /** @type {(start: number, statement: Node, before: string) => void} an array keeps a promise from being adopted */
  box(start, { end }, before) {
    const closed = this.script[end - 1] === ';';
    this.insert(start, `${before}[(`);
    this.insert(closed ? end - 1 : end, closed ? ')]' : ')];');
  }
}

/** @type {(script: string, nodes: Node[], metas: Node[]) => string} the script with nothing left but some functions */
function only(script, nodes, metas) {
  const rewriter = new Rewriter(script, false);
  let done = 0;
  for (const { start, end } of nodes) {
    rewriter.replace(done, start, '');
    done = end;
  }
  rewriter.replace(done, script.length, '');
  for (const { start } of metas) rewriter.replace(start, start + SUPPORT.length, SUPPORT);
  return rewriter.result();
}

/**
 * @param {string} script a line of ours, then the cell
 * @param {string} name
 * @returns {{body: string, functions: string, names: string[], wrapped: boolean}} if `wrapped`, `body` gives the
 *   async function, and `functions` is a script to run before calling it
 */
function rewrite(script, name) {
  const { program, awaits, metas } = parse(script, name);
  /** @type {[node: Node, parent: Node][]} */
  const nested = [];
  let wrapped = awaits || program.body.some((/** @type {Node} */ { type }) => type === 'ImportDeclaration');
  eachStatement(program, (node, parent) => {
    wrapped ||= node.await === true || node.type === 'ReturnStatement';
    if (node.argument && node.type === 'ReturnStatement' || node.kind === 'var' && parent !== program) nested.push([node, parent]);
  });

  const rewriter = new Rewriter(script, wrapped);
  for (const node of program.body) rewriter.topLevel(node);
  for (const { start } of metas) rewriter.replace(start, start + SUPPORT.length, SUPPORT);
  const { names, functions } = rewriter;
  if (!wrapped) {
    const declaresLast = program.body.at(-1)?.type.endsWith('Declaration');
    return { body: rewriter.result() + (declaresLast ? '\n;void 0' : ''), functions: '', names, wrapped };
  }
  for (const [node, parent] of nested) {
    if (node.argument) rewriter.box(node.start + 'return'.length, node, '');
    else rewriter.variables(node, parent);
  }
  rewriter.giveValueOf(program, 'return');
  const mode = program.body.some((/** @type {Node} */ node) => node.directive === 'use strict') ? "'use strict';" : '';
  return {
    body: `async () => {${mode}${rewriter.result()}\n}`,
    functions: functions.length > 0 ? mode + only(script, functions, metas) : '',
    names,
    wrapped,
  };
}

module.exports = { Rewriter, SUPPORT, eachStatement, rewrite };
