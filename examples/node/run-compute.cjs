// runCompute(options) for Node, on one long-lived `ijfw-wasm batch` process.
// It has no dependencies: copy it into your project. docs/tasks/node.md describes it.
'use strict';

const { spawn } = require('node:child_process');
const os = require('node:os');

/**
 * @typedef {object} Options
 * @property {string} language "python" or "js"
 * @property {string} script
 * @property {string} [projectRoot] readable; the current folder by default
 * @property {number} [timeoutMs]
 * @property {boolean} [allowNet] runs the script on the native engine
 * @property {string[]} [allowedPaths] readable and writable
 * @property {boolean} [vmOnly]
 * @property {string} [sessionId] names the log folder
 * @property {string} [engine]
 *
 * @typedef {object} Result
 * @property {string} stdout
 * @property {string} stderr
 * @property {number | null} exitCode
 * @property {string | null} signal
 * @property {number} durationMs
 * @property {boolean} timedOut
 * @property {boolean} truncated
 * @property {string | null} logPath
 * @property {{kind: string | null, available: boolean, degraded: boolean}} sandbox
 * @property {string} reason
 * @property {string | null} engine
 * @property {number | null} fuelUsed
 * @property {number | null} peakMemoryBytes
 * @property {string[]} warnings
 *
 * @typedef {{resolve: (result: Result) => void, reject: (error: Error) => void}} Call
 */

/** How much of the child's stderr an error quotes. */
const STDERR_KEPT = 2000;

/** Says why a script could not be run. */
class ComputeError extends Error {
  /** @param {string} message @param {string} code */
  constructor(message, code) {
    super(message);
    this.name = 'ComputeError';
    this.code = code;
  }
}

/** One child process and the calls that wait for it. */
class Batch {
  /** @type {Map<number, Call>} */
  #calls = new Map();
  #nextId = 1;
  #partial = '';
  #stderr = '';
  #closing = false;
  #child;

  /** @param {string} cwd */
  constructor(cwd) {
    this.cwd = cwd;
    this.usable = true;
    const command = process.env.IJFW_WASM_BIN || 'ijfw-wasm';
    // Scripts often wait, so a few slow ones should not hold up the rest.
    const jobs = Math.max(16, 4 * os.availableParallelism());
    // The options come from this program, which sets the policy, and not from scripts.
    const child = spawn(command, ['batch', '--trust-requests', `--jobs=${jobs}`], { windowsHide: true });
    this.#child = child;

    /** @type {Promise<void>} settles once the child has ended and every call is answered */
    this.ended = new Promise((resolve) => {
      child.on('error', (error) => {
        this.#fail(`cannot start ${command} (${error.message}): put ijfw-wasm on PATH, or set IJFW_WASM_BIN`, 'COMPUTE_START_FAILED');
      });
      child.on('exit', () => { this.usable = false; });
      child.on('close', (status, signal) => {
        const how = signal ? `was killed by ${signal}` : `exited with status ${status}`;
        this.#fail(`${command} ${how} before it answered\n${this.#stderr}`.trim(), 'COMPUTE_CHILD_EXITED');
        resolve();
      });
    });
    // There are no pipes when this process is out of descriptors; 'error' follows.
    child.stdin?.on('error', () => { this.usable = false; }); // 'close' reports it
    child.stdout?.setEncoding('utf8').on('data', (text) => this.#receive(text));
    child.stderr?.setEncoding('utf8').on('data', (text) => { this.#stderr = (this.#stderr + text).slice(-STDERR_KEPT); });
  }

  /** @param {string} fields a JSON object that is not empty @returns {Promise<Result>} */
  call(fields) {
    return new Promise((resolve, reject) => {
      const id = this.#nextId++;
      this.#calls.set(id, { resolve, reject });
      this.#holdProcess();
      // The id comes first, where it is found even in a line that is too long.
      this.#child.stdin?.write(`{"id":${id},${fields.slice(1)}\n`);
    });
  }

  /** Lets the calls in flight finish, after which the child exits. */
  close() {
    this.usable = false;
    this.#closing = true;
    this.#holdProcess();
    this.#child.stdin?.end();
  }

  /** Has the child stop its scripts and exit. */
  kill() {
    this.#child.kill();
  }

  /** @param {string} text */
  #receive(text) {
    const lines = text.split('\n');
    lines[0] = this.#partial + lines[0];
    this.#partial = lines.pop() ?? '';
    for (const line of lines) this.#answer(line);
    this.#holdProcess();
  }

  /** @param {string} line */
  #answer(line) {
    let answer;
    try {
      answer = JSON.parse(line);
    } catch {
      // reported below
    }
    const call = this.#calls.get(answer?.id);
    if (!call) {
      this.#fail(`${this.#child.spawnfile} printed a line that answers no call: ${line.slice(0, 200)}`, 'COMPUTE_CHILD_EXITED');
      this.kill();
      return;
    }
    this.#calls.delete(answer.id);
    delete answer.id;
    delete answer.line;
    if (answer.code) call.reject(new ComputeError(answer.error, answer.code));
    else call.resolve(answer);
  }

  /** Rejects every call. None is tried again, as its script may have run. @param {string} message @param {string} code */
  #fail(message, code) {
    this.usable = false;
    for (const call of this.#calls.values()) call.reject(new ComputeError(message, code));
    this.#calls.clear();
    this.#holdProcess();
  }

  /** Keeps this process alive while something waits for the child, and only then. */
  #holdProcess() {
    const child = this.#child;
    const handles = /** @type {({ref(): void, unref(): void} | undefined)[]} */ (
      /** @type {unknown} */ ([child, child.stdin, child.stdout, child.stderr]));
    for (const handle of handles) {
      if (this.#calls.size > 0 || this.#closing) handle?.ref();
      else handle?.unref();
    }
  }
}

/** @type {Batch | undefined} the one that takes new calls */
let current;

/** @type {Set<Batch>} */
const running = new Set();
process.on('exit', () => running.forEach((each) => each.kill()));

/** Returns a live child whose default project and relative paths are this process's. */
function batch() {
  const cwd = process.cwd();
  if (current?.usable && current.cwd === cwd) return current;
  current?.close();
  const started = new Batch(cwd);
  running.add(started);
  started.ended.then(() => running.delete(started));
  return (current = started);
}

/**
 * Runs a script. One that fails or meets a limit gives a result. The promise is
 * rejected, with a {@link ComputeError}, only if there is no result to give.
 *
 * @param {Options & Record<string, unknown>} options any field of a batch request but id
 * @returns {Promise<Result>}
 */
async function runCompute(options) {
  const request = { ...options, id: undefined };
  request.language ??= '';
  if (request.allowNet === true && !request.vmOnly) request.engine ??= 'native';
  if (typeof request.timeoutMs === 'number') request.timeoutMs = Math.ceil(request.timeoutMs);
  let fields;
  try {
    fields = JSON.stringify(request, refuseNonFinite);
  } catch (error) {
    throw new ComputeError(`the options are not JSON: ${error instanceof Error ? error.message : error}`, 'COMPUTE_BAD_REQUEST');
  }
  return batch().call(fields);
}

/** JSON would turn NaN into null, and so a limit into its default. @param {string} name @param {unknown} value */
function refuseNonFinite(name, value) {
  if (typeof value === 'number' && !Number.isFinite(value)) throw new TypeError(`${name} is ${value}`);
  return value;
}

/**
 * Waits for the calls in flight and ends the child. A later call starts another.
 * A program need not call it in order to exit.
 */
async function close() {
  const all = [...running];
  for (const each of all) each.close();
  await Promise.all(all.map((each) => each.ended));
}

module.exports = { runCompute, close, ComputeError };
