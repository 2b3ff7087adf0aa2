// What the classes that follow Web IDL share.
'use strict';

const { inspect } = require('../console/inspect');
const { nodeError } = require('../core/errors');

/**
 * Makes a class's members enumerable and gives it its tag.
 * @param {Function} Type
 * @param {string[]} [shown] the properties that `inspect` prints
 * @param {boolean} [brief] beyond its depth, `inspect` prints only the name
 */
function defineInterface(Type, shown, brief = false) {
  const { name, prototype } = Type;
  for (const key of Object.getOwnPropertyNames(prototype)) {
    if (key !== 'constructor') Object.defineProperty(prototype, key, { enumerable: true });
  }
  Object.defineProperty(prototype, Symbol.toStringTag, { value: name, configurable: true });
  if (!shown) return;
  const { [inspect.custom]: show } = {
    /** @type {(this: any, depth: number, options: any) => unknown} */
    [inspect.custom](depth, options) {
      if (depth < 0) return brief ? this.constructor.name : this;
      const fields = Object.fromEntries(shown.map((key) => [key, this[key]]));
      return `${this.constructor.name} ${inspect(fields, { ...options, depth: options.depth === null ? null : options.depth - 1 })}`;
    },
  };
  Object.defineProperty(prototype, inspect.custom, { value: show, writable: true, configurable: true });
}

/** @type {(given: number, ...names: string[]) => void} */
function requireArguments(given, ...names) {
  if (given >= names.length) return;
  const list = names.map((name) => `"${name}"`).join(' and ');
  throw nodeError(TypeError, 'ERR_MISSING_ARGS', `The ${list} argument${names.length > 1 ? 's' : ''} must be specified`);
}

/** @type {(value: unknown) => string} */
const toUSVString = (value) => /** @type {any} */ (`${value}`).toWellFormed();

module.exports = { defineInterface, requireArguments, toUSVString };
