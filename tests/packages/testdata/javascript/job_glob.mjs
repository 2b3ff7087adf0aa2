import fs from 'node:fs';
import { glob, globSync } from 'glob';
fs.mkdirSync('src/deep', { recursive: true });
for (const name of ['src/a.js', 'src/deep/b.ts', 'src/.c.js']) fs.writeFileSync(name, '');
console.log((await glob('**/*.{js,ts}')).sort(), globSync('src/*', { dot: true, mark: true }).sort());
