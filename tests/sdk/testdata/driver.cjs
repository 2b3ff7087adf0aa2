// For each line [language, script, count], prints the microseconds of that many runs.
'use strict';

const assert = require('node:assert/strict');
const { createInterface } = require('node:readline');
const { Client } = require('../../../sdk/node');

async function main() {
  const client = new Client({ log: false });
  for await (const line of createInterface({ input: process.stdin })) {
    const [language, script, count] = JSON.parse(line);
    const times = [];
    while (times.length < count) {
      const start = performance.now();
      const result = await client.run(script, { language });
      times.push((performance.now() - start) * 1000);
      assert.equal(result.stdout, '42\n');
    }
    console.log(JSON.stringify(times));
  }
}

main();
