// Starts the script that the caller gave.
'use strict';

const native = require('ijfw:native');
const { Module, evaluate, runFile } = require('./commonjs');

/**
 * @param {string} file as `run.file` gives it
 * @param {string} text
 */
function runMain(file, text) {
  const source = text.startsWith('\ufeff') ? text.slice(1) : text;
  if (file !== '' && file !== '-') {
    runFile(file, source);
    return;
  }
  const name = file === '' ? '[eval]' : '[stdin]';
  evaluate(new Module(name, `${native.getcwd()}/${name}`, '.'), source, name);
}

module.exports = { runMain };
