// The part of `process` that differs from run to run.
'use strict';

const native = require('ijfw:native');
const { check } = require('../core/errno');
const { installHost } = require('../host/index');

/** The variables behind `process.env`. @type {Record<string, string>} */
const variables = {};
/** When the run began, on the monotonic clock. */
const started = { at: 0 };

/** @param {string} service */
function hostList(service) {
  return native.callText(service).split('\0').slice(0, -1);
}

/**
 * @param {{argv: string[]}} process
 * @param {string} file as `run.file` gives it
 */
function startProcess(process, file) {
  started.at = native.monotonicClock();
  if (file !== '') process.argv.push(file);
  for (const argument of hostList('run.args')) process.argv.push(argument);
  for (const entry of hostList('run.env')) {
    const equals = entry.indexOf('=');
    variables[entry.slice(0, equals)] = entry.slice(equals + 1);
  }
  installHost();
  const folder = native.callText('run.cwd');
  check(native.chdir(folder), 'chdir', folder);
}

module.exports = { startProcess, started, variables };
