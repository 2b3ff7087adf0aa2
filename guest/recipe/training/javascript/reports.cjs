// Training for the profile: what short scripts do with files, text and records. It reads the project's sources as its data.
'use strict';

const fs = require('fs');
const path = require('path');
const readline = require('readline');

const root = '/project/node_modules/lodash';
const sources = fs.readdirSync(root).filter((name) => path.extname(name) === '.js' && !name.startsWith('lodash')).map((name) => {
  const file = path.resolve(root, name);
  return { name: path.basename(file, '.js'), bytes: fs.lstatSync(file).size, text: fs.readFileSync(file, 'utf-8') };
});

function concordance() {
  const uses = new Map();
  for (const { name, text } of sources) {
    for (const word of text.toLowerCase().split(/[^a-z]+/).slice(0, 60)) uses.set(word, (uses.get(word) ?? new Set()).add(name));
  }
  for (const [word, names] of [...uses].sort(([a], [b]) => (a < b ? -1 : 1)).slice(0, 900)) console.log(`${word.padEnd(20)} ${names.size}`, names.has('map'));
}

function documentation() {
  const entries = sources.map(({ name, bytes, text }) => ({
    name,
    kilobytes: Math.round(bytes / 10.24) / 100,
    since: /@since (\d+)\.(\d+)/.exec(text)?.slice(1).map(Number) ?? null,
    parameters: [...text.matchAll(/@param \{([^}]+)\} \[?(\w+)/g)].map(([, type, label]) => ({ label, types: type.split('|') })),
    needs: (text.match(/require\('[^']+'\)/g) ?? []).map((call) => call.substring(9, call.length - 2)),
    summary: text.split('\n').filter((line) => line.startsWith(' * ') && !line.includes('@')).join(' ').replace(/\s+/g, ' ').trim().slice(0, 120),
    isPublic: !/@private/.test(text),
  }));
  for (let round = 0; round < 4; round++) fs.writeFileSync('index.json', JSON.stringify(JSON.parse(JSON.stringify(entries)), null, round % 2 * 2));
  const columns = ['name', 'kilobytes', 'isPublic'];
  const table = entries.map((entry) => columns.map((column) => entry[column]).join('\t')).join('\n');
  for (let round = 0; round < 12; round++) {
    const totals = {};
    for (const row of table.split('\n')) {
      const [name, size, isPublic] = row.split('\t');
      const initial = name.replace('_', '')[0].toUpperCase();
      totals[initial] = { ...totals[initial], [isPublic]: (totals[initial]?.[isPublic] || 0) + parseFloat(size) };
    }
    console.log(Object.entries(totals).map(([initial, sums]) => `${initial}=${Object.values(sums).reduce((a, b) => a + b).toFixed(1)}`).sort().join());
  }
  console.log(entries.slice(300, 340));
  console.table(entries.slice(0, 30), columns);
}

async function outline() {
  let depth = 0;
  const widths = [];
  for await (const line of readline.createInterface({ input: fs.createReadStream(path.join(root, 'lodash.js')) })) {
    if (line.endsWith('{')) depth++;
    else if (line.trimStart().charAt(0) === '}') depth--;
    widths.push(line.length + depth);
  }
  const sizes = await Promise.all(sources.slice(0, 80).map(async ({ name }) => (await fs.promises.stat(`${root}/${name}.js`)).size));
  console.log(widths.sort((a, b) => b - a)[500], Math.max(...sizes), new Date(Date.UTC(2020, 1, widths[0])).toISOString());
}

concordance();
documentation();
outline();
