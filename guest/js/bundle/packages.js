// The npm packages in assets/node-packages.js. Each runs when first required.
'use strict';

module.exports = {
  '@pkgjs/parseargs': () => require('@pkgjs/parseargs'),
  'cjs-module-lexer': () => require('cjs-module-lexer'),
  'events': () => require('events/'),
  'jsonc-parser': () => require('jsonc-parser/lib/esm/main.js'),
  'minimatch': () => require('minimatch'),
  'path-browserify': () => require('path-browserify'),
  'punycode': () => require('punycode/'),
  'readable-stream': () => require('readable-stream/lib/ours/browser'),
  'string_decoder': () => require('string_decoder/'),
  'web-streams-polyfill': () => require('web-streams-polyfill'),
  'whatwg-url': () => require('whatwg-url'),
};
