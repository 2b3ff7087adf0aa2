// Catches the value of a script's last expression, which neither a CommonJS file nor an ES module has by itself.
// It needs the parser, so only a run that is asked for the value loads it.
'use strict';

const native = require('ijfw:native');
const { withoutShebang } = require('../modules/compile');
const { EXIT_UNSETTLED_AWAIT, ending } = require('../process/exit');
const process = require('../process/object');
const { parse } = require('../session/parse');
const { Rewriter, eachStatement } = require('../session/rewrite');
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
function isExpression(text, name) {
  try {
    native.checkScript(`async () => (${text})`, name, 0);
    return true;
  } catch {
    return false;
  }
}

/** @type {(source: string, name: string) => string} every line keeps its number */
function catchLast(source, name) {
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
