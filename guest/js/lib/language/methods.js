// What it takes to write one of the language's own methods.
'use strict';

/**
 * Makes them unenumerable, as built-in methods are.
 * @type {(target: object, methods: Record<string, unknown> & ThisType<any>) => void}
 */
function defineMethods(target, methods) {
  for (const [name, value] of Object.entries(methods)) Object.defineProperty(target, name, { value, writable: true, configurable: true });
}

/** @type {(target: object, value: string) => void} */
function defineTag(target, value) {
  Object.defineProperty(target, Symbol.toStringTag, { value, configurable: true });
}

/** @type {(value: any, hint: 'default' | 'number') => any} */
function toPrimitive(value, hint) {
  if (Object(value) !== value) return value;
  const convert = value[Symbol.toPrimitive];
  if (convert !== undefined && convert !== null) {
    const primitive = Reflect.apply(convert, value, [hint]);
    if (Object(primitive) !== primitive) return primitive;
  } else {
    for (const name of ['valueOf', 'toString']) {
      const method = value[name];
      const primitive = typeof method === 'function' ? Reflect.apply(method, value, []) : value;
      if (Object(primitive) !== primitive) return primitive;
    }
  }
  throw new TypeError('Cannot convert object to primitive value');
}

module.exports = { defineMethods, defineTag, toPrimitive };
