// Tells the host what a script lacked or failed on, so that it can say what to do instead.
'use strict';

const native = require('ijfw:native');
const { UNSUPPORTED, nodeError } = require('./errors');

const MAX_CAUSES = 8;

/** @typedef {'process' | 'program' | 'network' | 'compiled'} Lack */
/** @type {WeakMap<object, [kind: string, detail: string]>} */
const troubles = new WeakMap();

/**
 * The error for something that no sandboxed script can have.
 * @type {(kind: Lack, name: string, message?: string) => Error}
 */
function lacking(kind, name, message = `${name} is not available in the wasm engine`) {
  const error = nodeError(Error, UNSUPPORTED, message);
  markTrouble(error, kind, name);
  return error;
}

/** @type {(error: Error, kind: Lack, name: string) => void} */
function markTrouble(error, kind, name) {
  troubles.set(error, [kind, name]);
  native.call('run.lacked', kind, name);
}

/** @type {(error: Error, name: string) => Error} */
function markMissing(error, name) {
  troubles.set(error, ['module', name]);
  return error;
}

/**
 * @param {any} error
 * @returns {[kind: string, detail: string] | undefined}
 */
function troubleOf(error) {
  if (troubles.has(error) || typeof error.syscall !== 'string' || typeof error.path !== 'string') return troubles.get(error);
  return ['file', error.path.startsWith('/') ? error.path : `${native.getcwd()}/${error.path}`];
}

/** @param {any} error what is ending the run */
function reportFailure(error) {
  try {
    for (let depth = 0; depth < MAX_CAUSES && Object(error) === error; depth++, error = error.cause) {
      const trouble = troubleOf(error);
      if (!trouble) continue;
      native.call('run.failed', ...trouble);
      return;
    }
  } catch {
    // A getter of the script's threw. The error is still reported, without a hint.
  }
}

module.exports = { lacking, markMissing, markTrouble, reportFailure };
