import * as prettier from 'prettier';
const sources = { 'a.js': 'const a={b:1,c:[1,2,3].map(x=>x*2)};function f( ){return a}', 'a.ts': 'type A<T>={a?:T}|null', 'a.css': 'a{color:RED;margin:0 0}', 'a.md': '* a\n* b\n\n|x|y|\n|-|-|\n|é|2|', 'a.yaml': 'a:   [1,   2]' };
for (const [filepath, text] of Object.entries(sources)) console.log(await prettier.format(text, { ...await prettier.resolveConfig(filepath), filepath }));
