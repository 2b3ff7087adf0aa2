// Evaluated once, for the image that holds the TypeScript compiler. That image has no Node layer and runs
// no script: each copy of it answers one `code.typescript` call of some run.
'use strict';

(/** @param {typeof import('ijfw:native')} native */ function boot(native) {
  /** @type {(file: string, ...imports: unknown[]) => any} */
  function load(file, ts) {
    const fd = native.open(file, 0, 0);
    const info = native.fstat(fd);
    const bytes = new Uint8Array(typeof info === 'number' ? 0 : info[4]);
    if (native.read(fd, bytes) !== bytes.length) throw new Error(`cannot read ${file}`);
    native.close(fd);
    const module = { exports: {} };
    native.evalScript(`(module, require) => {\n${native.decode(bytes, 0)}\n}`, file, -1)(module, () => ts);
    return module.exports;
  }

  /** @type {typeof import('./transform')} */
  const { transform } = load('/lib/ijfw/transform.js', load('/lib/node/typescript.js'));
  // The compiler builds tables on first use, which is better done here than in each copy.
  for (const format of /** @type {const} */ (['commonjs', 'module'])) {
    transform('import a from "a"; export enum B { c } export class D { constructor(private e: B = a) {} } // f', { extension: '.ts', format, settings: {} });
  }

  return () => {
    const options = { ...JSON.parse(native.callText('run.args').slice(0, -1)), name: native.callText('run.file') };
    native.call('run.value', JSON.stringify(transform(native.callText('run.source'), options)));
    return 0;
  };
});
