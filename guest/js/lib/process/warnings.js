// process.emitWarning. Listeners hear of a warning; nothing is printed, as under `node --no-warnings`.
'use strict';

const { invalidType, validateString } = require('../core/errors');
const { nextTick } = require('../core/ticks');
const process = require('./object');

/**
 * @param {string | Error} warning
 * @param {any} [type] a name, or the options `type`, `code` and `detail`
 * @param {any} [code]
 */
function emitWarning(warning, type, code) {
  const options = typeof type === 'object' && type !== null ? type : { type, code };
  let error = warning;
  if (typeof warning === 'string') {
    const name = typeof options.type === 'function' ? 'Warning' : options.type ?? 'Warning';
    validateString(name, 'type');
    error = Object.assign(new Error(warning), { name: name || 'Warning' });
    for (const key of ['code', 'detail']) {
      if (typeof options[key] === 'string') Object.assign(error, { [key]: options[key] });
    }
    Error.captureStackTrace(error);
  }
  if (!(error instanceof Error)) throw invalidType('warning', 'of type string or an instance of Error', warning);
  if (error.name === 'DeprecationWarning' && process.noDeprecation) return;
  nextTick(() => {
    if (error.name === 'DeprecationWarning' && process.throwDeprecation) throw error;
    process.emit('warning', error);
  });
}

module.exports = { emitWarning };
