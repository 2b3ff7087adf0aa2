// The `console` module and global.
'use strict';

const native = require('ijfw:native');
const process = require('../process/index');
const { createConsole } = require('./core');
const formatter = require('./inspect');

/** @typedef {{write: (text: string) => unknown}} Output */

/**
 * @param {Output} stdout
 * @param {Output} stderr
 */
function consoleOn(stdout, stderr) {
  return createConsole({
    stdout: (text) => stdout.write(text),
    stderr: (text) => stderr.write(text),
    now: native.monotonicClock,
    formatter,
  });
}

class Console {
  /**
   * @param {Output | {stdout: Output, stderr?: Output}} first
   * @param {Output} [second]
   */
  constructor(first, second) {
    const { stdout, stderr } = 'write' in first ? { stdout: first, stderr: second } : first;
    Object.assign(this, consoleOn(stdout, stderr ?? stdout));
  }
}

module.exports = Object.assign(consoleOn(process.stdout, process.stderr), { Console });
