// Counts a log's lines by level, and finds the path that fails most.
const fs = require('fs');

const request = /path=(\S+) status=(\d+)/;
const levels = {};
const failures = {};
for (const line of fs.readFileSync('app.log', 'utf8').split('\n')) {
  if (!line) continue;
  const level = line.split(' ', 2)[1];
  levels[level] = (levels[level] ?? 0) + 1;
  if (level === 'ERROR') {
    const path = request.exec(line)[1];
    failures[path] = (failures[path] ?? 0) + 1;
  }
}
for (const level of Object.keys(levels).sort()) console.log(level, levels[level]);
console.log(...Object.entries(failures).sort((a, b) => b[1] - a[1] || (a[0] < b[0] ? -1 : 1))[0]);
