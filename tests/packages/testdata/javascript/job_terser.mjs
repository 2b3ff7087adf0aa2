import { minify } from 'terser';
console.log((await minify('function add(first, second) { if (false) return; return first + second; } console.log(add(1, 2));', { toplevel: true })).code);
