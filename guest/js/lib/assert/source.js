// Finds the text of the call to `assert.ok` that failed.
'use strict';

const { sources } = require('../modules/report');

/** Comments, strings, patterns and brackets. A slash begins a pattern where no value can have just ended. */
const TOKEN = /\/\/.*|\/\*[^]*?\*\/|(["'`])(?:\\[^]|(?!\1)[^\\])*\1|(?<=[(,=:[!&|?>]\s*)\/(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/\\\n])+\/|[()]/g;
const MAX_CALLEE = 200;

/** @type {(source: string, open: number) => number} */
function endOfCall(source, open) {
  let depth = 0;
  TOKEN.lastIndex = open;
  for (let token = TOKEN.exec(source); token; token = TOKEN.exec(source)) {
    if (token[0] === '(') depth++;
    if (token[0] === ')' && --depth === 0) return TOKEN.lastIndex;
  }
  return -1;
}

/** @returns {string | undefined} */
function describeFalsyCall() {
  const frame = /^ {4}at (?:.*? \()?(.*):(\d+):(\d+)\)?$/m.exec(`${new Error().stack}`);
  const source = frame && sources.get(frame[1]);
  if (!frame || !source) return undefined;
  let lineStart = 0;
  for (let line = 1; line < Number(frame[2]); line++) lineStart = source.indexOf('\n', lineStart) + 1;
  const open = source.indexOf('(', lineStart + Number(frame[3]) - 1);
  const callee = /(?:require\([^()]*\)|[\w$]+)(?:\s*\??\.[\w$]+)*\s*$/.exec(source.slice(Math.max(0, open - MAX_CALLEE), open));
  const end = open < 0 ? -1 : endOfCall(source, open);
  if (!callee || end < 0) return undefined;
  const start = open - callee[0].length;
  const indent = new RegExp(`\\r?\\n[ \\t]{0,${start - source.lastIndexOf('\n', start) - 1}}`, 'g');
  return `The expression evaluated to a falsy value:\n\n  ${source.slice(start, end).replace(indent, '\n  ')}\n`;
}

module.exports = { describeFalsyCall };
