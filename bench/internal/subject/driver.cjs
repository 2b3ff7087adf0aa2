// The worker of the peers from npm: node driver.cjs PEER FOLDER. See Job and Batch in subject.go.
'use strict';

const { Buffer } = require('node:buffer');
const { createRequire } = require('node:module');
const path = require('node:path');
const process = require('node:process');
const readline = require('node:readline');
const { pathToFileURL } = require('node:url');

const [name, folder] = process.argv.slice(2);
const installed = createRequire(path.join(folder, 'package.json'));

/**
 * @typedef {{script: string, dir: string, booted: boolean, duration: number, hold: number}} Job
 * @typedef {(job: Job) => string | Promise<string>} Run Runs the script once, and returns what it printed.
 */

/**
 * The instances of jobs that hold.
 * @type {unknown[]}
 */
const held = [];

/** @returns {Run} */
function pyodide() {
  const { loadPyodide } = installed('pyodide');
  /** @type {any} */
  let booted;
  return async (job) => {
    let python = job.booted && booted;
    if (!python) {
      python = await loadPyodide();
      python.mountNodeFS('/project', job.dir);
      python.FS.chdir('/project');
    }
    if (job.booted) booted = python;
    if (job.hold) held.push(python);
    /** @type {Buffer[]} */
    const chunks = [];
    python.setStdout({ isatty: false, write: (/** @type {Uint8Array} */ bytes) => (chunks.push(Buffer.from(bytes)), bytes.length) });
    python.runPython('import sys; sys.stdout.reconfigure(line_buffering=False)');
    const globals = python.toPy({ __name__: '__main__' });
    try {
      python.runPython(job.script, { globals });
    } finally {
      globals.destroy();
      python.runPython('sys.stdout.flush()');
    }
    return Buffer.concat(chunks).toString();
  };
}

/** @returns {Promise<Run>} */
async function quickJS() {
  const library = await installed('quickjs-emscripten').getQuickJS();
  return (job) => {
    const vm = library.newContext(); // with a runtime of its own
    let output = '';
    try {
      vm.newFunction('log', (/** @type {unknown[]} */ ...values) => {
        output += values.map((value) => vm.getString(value)).join(' ') + '\n';
      }).consume((/** @type {unknown} */ log) => vm.newObject().consume((/** @type {unknown} */ console) => {
        vm.setProp(console, 'log', log);
        vm.setProp(vm.global, 'console', console);
      }));
      vm.unwrapResult(vm.evalCode(job.script)).dispose();
      vm.unwrapResult(vm.runtime.executePendingJobs());
    } finally {
      if (job.hold) held.push(vm);
      else vm.dispose();
    }
    return output;
  };
}

/** @returns {Promise<Run>} */
async function monty() {
  const { Monty } = await import(pathToFileURL(path.join(folder, 'node_modules/@pydantic/monty/wrapper.js')).href);
  return (job) => {
    let output = '';
    const options = { printCallback: (/** @type {string} */ _stream, /** @type {string} */ text) => void (output += text) };
    // An instance lives only while it waits for a function of the host's.
    if (job.hold) held.push(new Monty(job.script + '\nwait()').start(options));
    else new Monty(job.script).run(options);
    return output;
  };
}

/**
 * @param {Run} run
 * @param {Job} job
 */
async function repeat(run, job) {
  const started = process.hrtime.bigint();
  const output = await run(job);
  const elapsed = () => Number(process.hrtime.bigint() - started);
  let runs = 1;
  for (; runs < job.hold || elapsed() < job.duration; runs++) {
    if (await run(job) !== output) throw new Error('wrong output: two runs differ');
  }
  if (job.hold) globalThis.gc?.();
  return { runs, elapsed: elapsed(), output };
}

async function main() {
  const run = await (name === 'pyodide' ? pyodide : name === 'monty' ? monty : quickJS)();
  for await (const line of readline.createInterface({ input: process.stdin })) {
    const batch = await repeat(run, JSON.parse(line)).catch((error) => ({ error: String(error) }));
    process.stdout.write(JSON.stringify(batch) + '\n');
  }
  process.exit();
}

main();
