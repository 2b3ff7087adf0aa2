// Catches the value of a script's last expression, which neither a CommonJS file nor an ES module has by itself.
// Only a run that is asked for the value loads it.
'use strict';

const native = require('ijfw:native');
const { withoutShebang } = require('../modules/compile');
const { EXIT_UNSETTLED_AWAIT, ending } = require('../process/exit');
const process = require('../process/object');
const { give } = require('./index');

/** @typedef {import('../session/parse').Node} Node */

const CATCHER = '$ijfw$';
const { then } = Promise.prototype;
const last = { value: /** @type {unknown} */ (undefined), pending: false };

Object.defineProperty(globalThis, CATCHER, {
  /** @param {[unknown]} box a promise in it stands for its result */
  set([value]) {
    last.value = value;
    last.pending = native.classOf(value) === 'Promise';
    if (last.pending) then.call(value, (result) => Object.assign(last, { value: result, pending: false }));
  },
});

/** @type {(text: string, name: string) => boolean} */
function compiles(text, name) {
  try {
    native.checkScript(text, name, 0);
    return true;
  } catch {
    return false;
  }
}

/** In both kinds of brackets, since text could close one kind. @type {(text: string, name: string) => boolean} */
const isExpression = (text, name) => compiles(`async () => (${text})`, name) && compiles(`async () => [${text}]`, name);

/** Whether head, if it is whole, ends in code that rest cannot continue. @type {(head: string, rest: string) => boolean} */
function startsStatement(head, rest) {
  const line = head.slice(head.lastIndexOf('\n') + 1);
  if (/\/\/|\*\/|<!--|-->|\b(?:let|await)$/.test(line) || /^\s*(?:\{|(?:function|class|let|async)\b)/.test(rest)) return false;
  return head === '' || head.endsWith(';') || /^\s*\n[\w$'"]/.test(rest);
}

/**
 * Spares the usual script the parser, which takes fifty times as long to load as a short script does to run.
 * It tries the last line that is not indented, and what follows the last semicolon.
 * @type {(script: string, name: string) => string | undefined} nothing if that is not sure to be right
 */
function catchPlainly(script, name) {
  const text = script.trimEnd().replace(/;$/, '');
  let line = text.lastIndexOf('\n');
  while (line > 0 && /[\s)\]}]/.test(text[line + 1])) line = text.lastIndexOf('\n', line - 1);
  for (const at of [line + 1, text.lastIndexOf(';') + 1]) {
    const head = text.slice(0, at).trimEnd();
    const rest = text.slice(head.length);
    if (!startsStatement(head, rest) || !isExpression(rest, name)) continue;
    // A script cannot return, so neither form admits a return outside any function.
    if (compiles(head.includes('return') ? head : `async () => {${head}\n}`, name)) return `${head};${CATCHER}=[(${rest})]${script.slice(text.length)}`;
  }
  return undefined;
}

/** @type {(source: string, name: string) => string} every line keeps its number */
function catchLast(source, name) {
  return catchPlainly(withoutShebang(source), name) ?? catchByParsing(source, name);
}

/** @type {typeof catchLast} */
function catchByParsing(source, name) {
  const { parse } = require('../session/parse');
  const { Rewriter, eachStatement } = require('../session/rewrite');
  const script = `\n${withoutShebang(source)}`;
  const { program } = parse(script, name);
  const rewriter = new Rewriter(script, false);
  const final = program.body.at(-1);
  // A return at the very end is taken out, so that a script which awaits may have one too.
  if (final?.type === 'ReturnStatement' && final.argument) {
    rewriter.replace(final.start, final.start + 'return'.length, '');
    final.type = 'ExpressionStatement';
  } else if (final?.type === 'BlockStatement' && isExpression(script.slice(final.start, final.end), name)) {
    final.type = 'ExpressionStatement'; // what is both a block and an object is an object
  }
  eachStatement(program, (node) => {
    if (node.type === 'ReturnStatement' && node.argument) rewriter.box(node.start + 'return'.length, node, ` ${CATCHER}=`);
  });
  rewriter.giveValueOf(program, `${CATCHER}=`);
  return rewriter.result().replace('\n', '');
}

/** Hands the value over, once the event loop has nothing left to do. */
function giveLast() {
  if (!last.pending) give(last.value);
  else if (!ending.awaiting) {
    native.write(2, 'The last expression is a promise that nothing is left to settle\n');
    process.exitCode ??= EXIT_UNSETTLED_AWAIT;
  }
}

module.exports = { catchLast, giveLast };
