// What the functions that take an AbortSignal share.
'use strict';

const { invalidType } = require('../core/errors');

class AbortError extends Error {
  /** @param {unknown} cause the signal's reason */
  constructor(cause) {
    super('The operation was aborted', cause === undefined ? undefined : { cause });
    this.code = 'ABORT_ERR';
    this.name = 'AbortError';
  }
}

/** @param {any} signal may be missing */
function validateSignal(signal, name = 'options.signal') {
  if (signal !== undefined && (signal === null || typeof signal !== 'object' || !('aborted' in signal))) {
    throw invalidType(name, 'an instance of AbortSignal', signal);
  }
}

/** @param {any} signal may be missing */
function throwIfAborted(signal) {
  validateSignal(signal);
  if (signal?.aborted) throw new AbortError(signal.reason);
}

module.exports = { AbortError, throwIfAborted, validateSignal };
