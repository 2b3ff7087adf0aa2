// The npm package in assets/node-inspect.js.
'use strict';

module.exports = require('node-inspect-extracted');
