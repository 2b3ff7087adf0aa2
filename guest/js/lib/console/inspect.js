// Node's own formatting code, from node-inspect-extracted.
'use strict';

const extracted = require('ijfw:packages')['node-inspect-extracted']();

const { format, formatWithOptions, getStringWidth, inspect, stripVTControlCharacters } = extracted;

module.exports = { format, formatWithOptions, getStringWidth, inspect, stripVTControlCharacters };
