// The forms of child_process that wait.
'use strict';

const native = require('ijfw:native');
const { Buffer } = require('../buffer/index');
const { invalidType, validateString } = require('../core/errors');
const { waitFor } = require('../core/pipes');
const process = require('../process/object');
const { exitOf, failure, sendSignal, start, toCommand } = require('./start');

/** @typedef {import('./start').Command} Command */
/** @typedef {import('./start').End} End */

/** @type {(command: Command) => Uint8Array} */
function inputOf({ input, encoding }) {
  if (!input) return new Uint8Array(0);
  if (typeof input === 'string') return Buffer.from(input, encoding === 'buffer' ? undefined : encoding);
  if (!ArrayBuffer.isView(input)) throw invalidType('options.stdio[0]', 'of type string or an instance of Buffer, TypedArray, or DataView', input);
  return new Uint8Array(input.buffer, input.byteOffset, input.byteLength);
}

/** @param {Command} command */
function run(command) {
  let input = inputOf(command);
  if (command.input) {
    const { stdio } = command;
    command.stdio = ['pipe', ...(Array.isArray(stdio) ? stdio.slice(1) : [stdio, stdio])];
  }
  const started = start(command, 'spawnSync');
  const { pid, pipes, ended } = started;
  let { error } = started;
  if (pid === undefined) {
    for (const end of pipes) end?.close();
    return { error, status: null, signal: null, output: null, pid: 0, stdout: null, stderr: null };
  }

  const [stdin, ...outputs] = pipes.slice(0, 3);
  /** @type {Map<End | undefined, Uint8Array[]>} */
  const printed = new Map(outputs.map((end) => [end, []]));
  let until = command.timeout ? native.monotonicClock() + command.timeout : Infinity;
  let size = 0;
  /** @type {ReturnType<typeof exitOf>} */
  let exit = [null, null];
  /** @type {(code: string, errno: number) => void} */
  const stop = (code, errno) => {
    error ??= failure(command, 'spawnSync', code, errno);
    until = Infinity;
    sendSignal(pid, command.killSignal);
    for (const end of pipes.slice(0, 3)) end?.close();
  };
  /** @param {End} end */
  function serve(end) {
    if (end === ended) exit = exitOf(ended);
    else if (end === stdin) {
      try {
        input = input.subarray(end.write(input));
      } catch { // it has ended without reading all
        input = input.subarray(input.length);
      }
    } else {
      const bytes = end.read();
      if (bytes === null) end.close();
      if (!bytes) return;
      printed.get(end)?.push(bytes);
      size += bytes.length;
      if (size > command.maxBuffer) stop('ENOBUFS', 105);
    }
  }
  for (;;) {
    if (input.length === 0) stdin?.close();
    const open = /** @type {End[]} */ (pipes.filter((end) => end && end.fd >= 0));
    if (open.length === 0) break;
    for (const end of waitFor(open, until)) {
      if (end.fd >= 0) serve(end);
    }
    if (native.monotonicClock() >= until && ended.fd >= 0) stop('ETIMEDOUT', 110);
  }

  const { encoding } = command;
  const [stdout, stderr] = [pipes[1], pipes[2]].map((end) => {
    const bytes = end ? Buffer.concat(printed.get(end) ?? []) : null;
    return bytes && encoding && encoding !== 'buffer' ? bytes.toString(encoding) : bytes;
  });
  return { ...error && { error }, status: exit[0], signal: exit[1], output: [null, stdout, stderr], pid, stdout, stderr };
}

/** @type {(command: Command, shown: string) => unknown} */
function runChecked(command, shown) {
  const inheritsStderr = !command.stdio;
  const result = run(command);
  if (inheritsStderr && result.stderr?.length) /** @type {any} */ (process).stderr.write(result.stderr);
  if (result.error) throw Object.assign(result.error, result);
  if (result.status === 0) return result.stdout;
  throw Object.assign(new Error(`Command failed: ${shown}${result.stderr?.length ? `\n${result.stderr}` : ''}`), result);
}

/** @type {(file: string, args?: any, options?: any) => object} */
const spawnSync = (file, args, options) => run(toCommand('spawnSync', file, args, options));

/** @type {(file: string, args?: any, options?: any) => unknown} */
function execFileSync(file, args, options) {
  return runChecked(toCommand('execFileSync', file, args, options ?? undefined), [file, ...Array.isArray(args) ? args : []].join(' '));
}

/** @type {(line: string, options?: any) => unknown} */
function execSync(line, options) {
  validateString(line, 'command');
  return runChecked(toCommand('execSync', line, [], { ...options, shell: options?.shell || true }), line);
}

module.exports = { execFileSync, execSync, spawnSync };
