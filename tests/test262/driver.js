// Runs one prepared test of test262, with the globals that its INTERPRETING.md asks of a host.
'use strict';

(() => {
  const fs = require('node:fs');
  const vm = require('node:vm');
  const [file, ...flags] = process.argv.slice(1);
  const { exit } = process;
  const { structuredClone, String } = globalThis;
  const print = (/** @type {unknown} */ text) => { fs.writeSync(1, `${String(text)}\n`); };

  /** @param {(source: string) => any} evalScript */
  function equip(evalScript) {
    const global = evalScript('globalThis');
    const $262 = {
      global,
      evalScript,
      gc() {},
      detachArrayBuffer: (/** @type {ArrayBuffer} */ buffer) => { structuredClone(undefined, { transfer: [buffer] }); },
      createRealm() {
        const context = vm.createContext();
        return equip((source) => vm.runInContext(source, context));
      },
    };
    for (const [name, value] of Object.entries({ $262, print })) Object.defineProperty(global, name, { value, writable: true, configurable: true });
    return $262;
  }

  /** @param {any} error */
  function fail(error) {
    print(`${error?.constructor?.name}: ${error?.message}`);
    exit(1);
  }

  equip((source) => vm.runInThisContext(source));
  process.on('unhandledRejection', () => {});
  try {
    if (flags.includes('module')) import(file).catch(fail);
    else vm.runInThisContext(fs.readFileSync(file, 'utf8'), file);
  } catch (error) {
    fail(error);
  }
})();
