// The parser in assets/node-parser.js.
'use strict';

module.exports = require('acorn');
