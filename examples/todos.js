// Lists the lines of a project that carry a marker, TODO unless others are given.
//
//   ijfw-wasm run --project DIR examples/todos.js [MARKER...]
'use strict';

const fs = require('node:fs');
const path = require('node:path');

const root = process.env.IJFW_PROJECT_ROOT ?? '.';
const markers = process.argv.length > 2 ? process.argv.slice(2) : ['TODO'];

/**
 * @param {string} folder
 * @returns {Generator<string>}
 */
function* walk(folder) {
  for (const entry of fs.readdirSync(folder, { withFileTypes: true })) {
    if (entry.name.startsWith('.') || entry.name === 'node_modules') continue;
    const file = path.join(folder, entry.name);
    if (entry.isDirectory()) yield* walk(file);
    else if (entry.isFile()) yield file;
  }
}

let found = 0;
for (const file of walk(root)) {
  const bytes = fs.readFileSync(file);
  if (bytes.includes(0) || !markers.some((marker) => bytes.includes(marker))) continue;
  bytes.toString().split('\n').forEach((line, index) => {
    if (!markers.some((marker) => line.includes(marker))) return;
    found++;
    console.log(`${path.relative(root, file)}:${index + 1}: ${line.trim()}`);
  });
}
console.log(`${found} found`);
