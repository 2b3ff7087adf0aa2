import { createRequire } from 'node:module';
import { add, Colour, half } from './lib/index.ts';
import { add as bySpecifier } from './lib/add.js';

const require = createRequire(import.meta.url);
console.log(add(1, 2), Colour.Red, half(4), bySpecifier(2, 2));
console.log(require('./lib').add(1, 1), require('~/add').add(2, 3));
console.log(require('./lib/even').even(10));
