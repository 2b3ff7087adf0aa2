// The npm packages in assets/node-packages.js. Each runs when first required.
'use strict';

module.exports = {
  'events': () => require('events/'),
  'node-inspect-extracted': () => require('node-inspect-extracted'),
  'path-browserify': () => require('path-browserify'),
};
