import fs from 'node:fs';
import { ESLint } from 'eslint';
fs.writeFileSync('eslint.config.mjs', "export default [{ rules: { 'no-unused-vars': 2, eqeqeq: 1, 'prefer-const': 2, 'no-undef': 2 } }];");
fs.writeFileSync('a.js', 'let a = 1, unused;\nif (a == b) a.x();\nlet c = 2; c.y();\n');
const eslint = new ESLint({ fix: true }), results = await eslint.lintFiles(['a.js']);
console.log((await (await eslint.loadFormatter('stylish')).format(results)).replace(process.cwd(), ''), results[0].output);
