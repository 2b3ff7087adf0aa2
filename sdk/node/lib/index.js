// The package: a client of `ijfw-wasm batch`, which holds every rule. index.d.ts describes it.
'use strict';

const { Client } = require('./client');
const { ComputeError } = require('./messages');

/** @typedef {typeof import('../index')} Api */

/** The client that takes new runs. @type {{client: Client, cwd: string, runs: Set<Promise<unknown>>} | undefined} */
let shared;
/** Settles once the earlier ones have ended. @type {Promise<unknown>} */
let retired = Promise.resolve();

/** @type {Api['run']} */
async function run(script, options) {
  const cwd = process.cwd(); // the default project, and where relative paths start
  if (shared?.cwd !== cwd) {
    close();
    shared = { client: new Client(), cwd, runs: new Set() };
  }
  const { client, runs } = shared;
  const result = client.run(script, options);
  runs.add(result);
  try {
    return await result;
  } finally {
    runs.delete(result);
  }
}

/** @type {Api['runCompute']} */
async function runCompute(options) {
  const { script, ...request } = { ...options };
  request.language ??= '';
  if (request.allowNet === true && !request.vmOnly) request.engine ??= 'native';
  if (typeof request.timeoutMs === 'number') request.timeoutMs = Math.ceil(request.timeoutMs);
  return run(script, request);
}

/** @type {Api['close']} */
async function close() {
  const last = shared;
  shared = undefined;
  if (last) retired = Promise.all([retired, Promise.allSettled(last.runs).then(() => last.client.close())]).then(() => {});
  await retired;
}

module.exports = /** @satisfies {Api} */ ({ Client, ComputeError, close, run, runCompute });
