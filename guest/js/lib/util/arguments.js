// util.parseArgs: the npm package, with `allowNegative`, which it lacks.
'use strict';

const { invalidType, nodeError } = require('../core/errors');

const parser = require('ijfw:packages')['@pkgjs/parseargs']();

/** @param {object} config */
function parseWithPackage(config) {
  try {
    return parser.parseArgs(config);
  } catch (/** @type {any} */ error) {
    // The package's errors have Node's codes, but not its class.
    throw error?.code?.startsWith('ERR_') ? nodeError(TypeError, error.code, error.message) : error;
  }
}

/** @param {any} [config] */
function parseArgs(config = {}) {
  const { allowNegative = false } = config;
  if (typeof allowNegative !== 'boolean') throw invalidType('allowNegative', 'of type boolean', allowNegative);
  const args = config.args ?? require('node:process').argv.slice(2);
  if (!allowNegative) return parseWithPackage({ ...config, args });
  /** @type {Record<string, any>} */
  const options = config.options ?? {};
  const negations = Object.keys(options).filter((name) => options[name].type === 'boolean').map((name) => [`no-${name}`, { type: 'boolean' }]);
  const { tokens, positionals } = parseWithPackage({ ...config, args, tokens: true, options: { ...Object.fromEntries(negations), ...options } });
  const values = Object.create(null);
  for (const token of tokens) {
    if (token.kind !== 'option' || token.name === '__proto__') continue;
    const negated = token.name.startsWith('no-') && token.value === undefined;
    if (negated) token.name = token.name.slice('no-'.length);
    const value = token.value ?? !negated;
    values[token.name] = options[token.name]?.multiple ? [...values[token.name] ?? [], value] : value;
  }
  for (const [name, option] of Object.entries(options)) {
    if (option.default !== undefined) values[name] ??= option.default;
  }
  return { values, positionals, ...(config.tokens && { tokens }) };
}

module.exports = { parseArgs };
