// A direct way to stdout for `console.log` of strings and numbers, which a script may call for every line of a file.
'use strict';

/**
 * @param {Record<string, (...args: unknown[]) => void>} console
 * @param {{write: (text: string) => unknown}} stdout
 */
function addShortcut(console, stdout) {
  const { log: general, group: open, groupEnd: close } = console;
  let depth = 0;

  /** @param {any[]} args */
  const log = (...args) => {
    const count = args.length;
    let plain = depth === 0 && !(count > 1 && typeof args[0] === 'string' && args[0].includes('%'));
    for (let i = 0; plain && i < count; i++) {
      const value = args[i];
      plain = typeof value === 'string' || (typeof value === 'number' && (value !== 0 || 1 / value > 0));
    }
    if (plain) stdout.write((count === 1 ? args[0] : args.join(' ')) + '\n');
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
