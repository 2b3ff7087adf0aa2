// What the host is told about an uncaught error.
'use strict';

const host = require('ijfw:goja');
const { describeUncaught, sources } = require('../lib/modules/report');
const { tidy } = require('./stack');

/** @param {unknown} error */
function describe(error) {
  sources.set(host.script.name, host.script.source);
  tidy(error);
  return describeUncaught(error);
}

/**
 * The name that a ReferenceError is about, or nothing.
 * @param {unknown} error
 */
function missingGlobal(error) {
  if (host.classOf(error) !== 'Error' || !(error instanceof ReferenceError)) return '';
  return /^(\w+) is not defined$/.exec(error.message)?.[1] ?? '';
}

module.exports = { describe, missingGlobal };
