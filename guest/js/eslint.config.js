'use strict';

const js = require('@eslint/js');
const globals = require('globals');

module.exports = [
  js.configs.recommended,
  {
    // Node's globals are left out: the layer requires what it uses, so a script cannot swap it.
    languageOptions: { ecmaVersion: 2023, sourceType: 'commonjs' },
    rules: {
      'eqeqeq': 'error',
      'no-var': 'error',
      'prefer-const': 'error',
      'strict': ['error', 'global'],
    },
  },
  { files: ['**/bundle/**', '**/examples/**', '**/locales/**', '**/sdk/**'], languageOptions: { globals: globals.node } },
  { files: ['**/sdk/**/*.mjs'], languageOptions: { sourceType: 'module' } },
];
