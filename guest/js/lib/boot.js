// Evaluated once, for the image. Loads the layer and returns the function that performs a run.
'use strict';

(/** @param {typeof import('ijfw:native')} native */ function boot(native) {
  const ROOT = '/lib/ijfw';
  /** @type {Record<string, string>} */
  const SPECIAL_FILES = {
    'ijfw:packages': '/lib/node/node-packages.js',
    'ijfw:inspect': '/lib/node/node-inspect.js',
    'ijfw:parser': '/lib/node/node-parser.js',
    'ijfw:errors': `${ROOT}/core/errors.js`,
    'ijfw:inspect-bindings': `${ROOT}/console/inspect-bindings.js`,
  };
  // The layer keeps its own hold on these, since a session's `class Map {}` replaces the global.
  const STANDARD = `Array, ArrayBuffer, Boolean, DataView, Error, Function, JSON, Map, Math, Number, Object, Promise, Proxy,
    RangeError, Reflect, RegExp, Set, String, Symbol, SyntaxError, TypeError, Uint8Array, WeakMap, WeakSet`.replace(/\s/g, '');
  // It calls the script's functions through Reflect, so it has a copy that the script cannot change.
  const reflect = Object.create(null, Object.getOwnPropertyDescriptors(Reflect));
  const standard = STANDARD.split(',').map((name) => (name === 'Reflect' ? reflect : Reflect.get(globalThis, name)));
  /** @type {Map<string, {exports: any}>} */
  const loaded = new Map();

  /** @param {string} file */
  function readSource(file) {
    const fd = native.open(file, 0, 0);
    const info = native.fstat(fd);
    if (typeof info === 'number') throw new Error(`cannot read ${file}`);
    const bytes = new Uint8Array(info[4]);
    for (let done = 0; done < bytes.length;) {
      const count = native.read(fd, bytes.subarray(done));
      if (count <= 0) throw new Error(`cannot read ${file}`);
      done += count;
    }
    native.close(fd);
    return native.decode(bytes, 0);
  }

  /**
   * @param {string} id
   * @param {string} parent
   */
  function resolve(id, parent) {
    const parts = parent.split('/').slice(0, -1);
    for (const part of id.split('/')) {
      if (part === '..') parts.pop();
      else if (part !== '.') parts.push(part);
    }
    return `${parts.join('/')}.js`;
  }

  /**
   * @param {string} id
   * @param {string} parent
   * @returns {any}
   */
  function requireFrom(id, parent) {
    if (id === 'ijfw:native') return native;
    if (id.startsWith('.')) return load(resolve(id, parent));
    if (id.startsWith('ijfw:')) return load(SPECIAL_FILES[id]);
    return load(`${ROOT}/registry.js`).requireBuiltin(id);
  }

  /** @param {string} file */
  function load(file) {
    let module = loaded.get(file);
    if (!module) {
      const body = native.evalScript(`(${STANDARD}) => function (module, exports, require) {\n${readSource(file)}\n}`, file, -1)(...standard);
      module = { exports: {} };
      loaded.set(file, module);
      body(module, module.exports, (/** @type {string} */ id) => requireFrom(id, file));
    }
    return module.exports;
  }

  Error.stackTraceLimit = 10;
  Object.defineProperty(Error, 'captureStackTrace', { value: native.captureStackTrace, writable: true, configurable: true });
  load(`${ROOT}/registry.js`).install();
  return load(`${ROOT}/run.js`).run;
});
