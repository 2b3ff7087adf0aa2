// Runs three scripts at once: node examples/node/main.cjs
'use strict';

const { runCompute } = require('./run-compute.cjs');

async function main() {
  const [python, js, endless] = await Promise.all([
    runCompute({ language: 'python', script: 'print(6 * 7)' }),
    runCompute({ language: 'js', script: 'console.log([1, 2, 3].map((n) => n * n))' }),
    runCompute({ language: 'js', script: 'for (;;);', timeoutMs: 100 }),
  ]);
  process.stdout.write(python.stdout + js.stdout);
  console.log('timed out:', endless.timedOut);
}

main().catch((error) => {
  console.error(`${error.code}: ${error.message}`);
  process.exitCode = 1;
});
