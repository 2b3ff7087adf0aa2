// Every synchronous call.
'use strict';

const { cpSync } = require('./copy');
const { mkdirSync, mkdtempSync, rmSync, rmdirSync } = require('./folders');
const { opendirSync, readdirSync } = require('./listing');

/** @type {Record<string, any>} */
const calls = {
  ...require('./contents'),
  ...require('./descriptors'),
  ...require('./paths'),
  cpSync, mkdirSync, mkdtempSync, opendirSync, readdirSync, rmSync, rmdirSync,
};

module.exports = calls;
