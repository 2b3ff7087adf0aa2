// Walks a source tree, adding up sizes and counting TODO marks in the Go files.
const fs = require('fs');
const path = require('path');

let files = 0;
let size = 0;
let marks = 0;
function walk(folder) {
  for (const entry of fs.readdirSync(folder, { withFileTypes: true })) {
    const name = path.join(folder, entry.name);
    if (entry.isDirectory()) {
      walk(name);
      continue;
    }
    files++;
    size += fs.statSync(name).size;
    if (name.endsWith('.go')) marks += fs.readFileSync(name, 'utf8').split('TODO').length - 1;
  }
}
walk('tree');
console.log(files, size, marks);
