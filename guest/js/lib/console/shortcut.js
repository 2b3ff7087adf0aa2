// A direct way to stdout for `console.log` of primitive values, which a script may call for every line of a file.
'use strict';

const native = require('ijfw:native');

const { plainLine } = native;

/**
 * @param {Record<string, (...args: unknown[]) => void>} console
 * @param {{write: (text: string) => unknown}} stdout
 */
function addShortcut(console, stdout) {
  const { log: general, group: open, groupEnd: close } = console;
  let depth = 0;

  /** @param {any[]} args */
  const log = (...args) => {
    const line = depth === 0 && plainLine(args);
    if (line) stdout.write(line);
    else general(...args);
  };

  /** @param {unknown[]} label */
  const group = (...label) => {
    open(...label);
    depth++;
  };

  const groupEnd = () => {
    close();
    depth = Math.max(depth - 1, 0);
  };

  Object.assign(console, { log, group, groupCollapsed: group, groupEnd });
}

module.exports = { addShortcut };
