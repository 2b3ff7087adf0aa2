import named, { one } from './src/lib/one.js';
import { twin } from './src/lib/twin.js';
import { nested } from './src/lib/nested';
import { one as aliased } from '@/one';
import { nested as deep } from '@/deep/index.js';
import { twin as exact } from 'exact';
import { one as based } from 'lib/one';
import { one as internal } from '#lib/one.js';
import { plain } from './src/plain';
import common from './src/common.cjs';
import { strict } from './src/strict.mjs';
import data, { size } from './src/data.json';
import { type Gone } from './src/absent';

console.log(named(), one, twin, nested, aliased, deep, exact, based, internal, plain, common, strict, data, size);
console.log((await import('@/one')).one, typeof require);
