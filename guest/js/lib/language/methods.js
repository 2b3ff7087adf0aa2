// Adds methods to the language's own objects.
'use strict';

/**
 * Makes them unenumerable, as built-in methods are.
 * @type {(target: object, methods: Record<string, unknown> & ThisType<any>) => void}
 */
function defineMethods(target, methods) {
  for (const [name, value] of Object.entries(methods)) Object.defineProperty(target, name, { value, writable: true, configurable: true });
}

module.exports = { defineMethods };
