// The `child_process` builtin, for the programs that a run allows.
'use strict';

const { Buffer } = require('../buffer/index');
const { nodeError, validateFunction, validateString } = require('../core/errors');
const { nextTick } = require('../core/ticks');
const { clearTimeout, setTimeout } = require('../core/timers').api;
const EventEmitter = /** @type {typeof import('node:events')} */ (/** @type {unknown} */ (require('../events')));
const process = require('../process/index');
const { readableOf, writableOf } = require('../stream/pipes');
const { exitOf, lent, sendSignal, signalName, start, toCommand } = require('./start');

const PROMISIFIED = Symbol.for('nodejs.util.promisify.custom');

/** @typedef {import('./start').Command} Command */

/** @type {(child: ChildProcess, command: Command) => void} */
let launch;

class ChildProcess extends EventEmitter {
  connected = false;
  /** @type {string | null} */
  signalCode = null;
  /** @type {number | null} */
  exitCode = null;
  killed = false;
  /** @type {number | undefined} */
  pid = undefined;
  /** @type {any} */
  stdin = null;
  /** @type {any} */
  stdout = null;
  /** @type {any} */
  stderr = null;
  /** Open while the program runs. @type {import('./start').End | undefined} */
  #ended;
  /** The exit, and the outputs, that must come before `close`. */
  #awaited = 1;

  static {
    launch = (child, command) => child.#launch(command);
  }

  /** @param {Command} command */
  #launch(command) {
    const { pid, error, pipes, ended } = start(command, 'spawn');
    const stdio = [0, 1, 2].map((own) => (pipes[own] ? (own === 0 ? writableOf : readableOf)(pipes[own]) : null));
    [this.stdin, this.stdout, this.stderr] = stdio;
    Object.assign(this, { pid, stdio, spawnfile: command.file, spawnargs: command.argv });
    for (const output of [this.stdout, this.stderr].filter(Boolean)) {
      this.#awaited++;
      output.once('close', () => this.#settle());
    }
    if (error) {
      ended.close();
      nextTick(() => this.#finish(/** @type {any} */ (error).errno, null, error));
      return;
    }
    this.#ended = ended;
    ended.whenReady(() => this.#finish(...exitOf(ended)));
    nextTick(() => this.emit('spawn'));
  }

  /** @type {(code: number | null, signal: string | null, error?: Error) => void} */
  #finish = (code, signal, error) => {
    [this.exitCode, this.signalCode, this.#ended] = [code, signal, undefined];
    this.stdin?.destroy();
    if (error) this.emit('error', error);
    else this.emit('exit', code, signal);
    // Output that nobody reads would keep `close` from coming.
    nextTick(() => {
      for (const output of [this.stdout, this.stderr]) {
        if (lent.has(output)) output.destroy();
        else if (output?.readable && output.listenerCount('readable') === 0) output.resume();
      }
    });
    this.#settle();
  };

  #settle() {
    if (--this.#awaited === 0) this.emit('close', this.exitCode, this.signalCode);
  }

  /** @param {unknown} signal */
  kill(signal = 'SIGTERM') {
    const name = signal === 0 ? '' : signalName(signal);
    if (!this.#ended || this.pid === undefined) return false;
    sendSignal(this.pid, name);
    this.killed = true;
    return true;
  }

  ref() {
    if (this.#ended) this.#ended.referenced = true;
  }

  unref() {
    if (this.#ended) this.#ended.referenced = false;
  }

  [Symbol.for('nodejs.dispose')]() {
    if (!this.killed) this.kill();
  }
}

/** @param {Command} command */
function spawnCommand(command) {
  const child = new ChildProcess();
  launch(child, command);
  const { timeout, signal, killSignal } = command;
  if (timeout > 0 && child.pid) {
    const timer = setTimeout(() => child.kill(killSignal), timeout);
    child.once('exit', () => clearTimeout(timer));
  }
  if (signal) {
    const abort = () => {
      const error = Object.assign(new Error('The operation was aborted', { cause: signal.reason }), { code: 'ABORT_ERR', name: 'AbortError' });
      if (child.kill(killSignal)) child.emit('error', error);
    };
    if (signal.aborted) nextTick(abort);
    else signal.addEventListener('abort', abort, { once: true });
    child.once('exit', () => signal.removeEventListener('abort', abort));
  }
  return child;
}

/** @type {(file: string, args?: any, options?: any) => ChildProcess} */
const spawn = (file, args, options) => spawnCommand(toCommand('spawn', file, args, options));

/**
 * Gathers a program's output for a callback.
 * @type {(command: Command, shown: string, callback?: any) => ChildProcess}
 */
function collect(command, shown, callback) {
  if (callback !== undefined && callback !== null) validateFunction(callback, 'callback');
  const child = spawnCommand({ ...command, stdio: 'pipe', timeout: 0 });
  const { encoding = 'utf8', maxBuffer, timeout, killSignal } = command;
  /** @type {any} */
  let error;
  function stop() {
    child.stdout.destroy();
    child.stderr.destroy();
    child.kill(killSignal);
  }
  const timer = timeout > 0 ? setTimeout(stop, timeout) : undefined;
  const printed = /** @type {const} */ (['stdout', 'stderr']).map((name) => {
    /** @type {Uint8Array[]} */
    const chunks = [];
    let size = 0;
    if (Buffer.isEncoding(encoding)) child[name].setEncoding(encoding);
    child[name].on('data', (/** @type {any} */ chunk) => {
      const bytes = typeof chunk === 'string' ? Buffer.from(chunk, child[name].readableEncoding) : chunk;
      chunks.push(bytes.subarray(0, Math.max(maxBuffer - size, 0)));
      size += bytes.length;
      if (size <= maxBuffer) return;
      error ??= nodeError(RangeError, 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER', `${name} maxBuffer length exceeded`);
      stop();
    });
    return chunks;
  });
  let done = false;
  /** @type {(code?: number | null, signal?: string | null) => void} */
  function finish(code, signal) {
    if (done) return;
    done = true;
    clearTimeout(timer);
    const [stdout, stderr] = printed.map((chunks) => Buffer.concat(chunks)).map((bytes) => (Buffer.isEncoding(encoding) ? bytes.toString(encoding) : bytes));
    if (code !== 0) error ??= Object.assign(new Error(`Command failed: ${shown}\n${stderr}`), { code, killed: child.killed, signal });
    callback?.(error ? Object.assign(error, { cmd: shown }) : null, stdout, stderr);
  }
  child.on('close', finish).on('error', (/** @type {Error} */ failure) => {
    error = failure;
    stop();
    finish();
  });
  return child;
}

/** @type {(file: string, ...rest: any[]) => ChildProcess} */
function execFile(file, ...rest) {
  const args = (Array.isArray(rest[0]) || rest[0] === undefined || rest[0] === null ? rest.shift() : undefined) ?? [];
  const options = (typeof rest[0] === 'function' ? undefined : rest.shift()) ?? undefined;
  return collect(toCommand('execFile', file, args, options), [file, ...args].join(' '), rest[0]);
}

/** @type {(line: string, options?: any, callback?: any) => ChildProcess} */
function exec(line, options, callback) {
  validateString(line, 'command');
  if (typeof options === 'function') [options, callback] = [undefined, options];
  return collect(toCommand('exec', line, [], { ...options, shell: options?.shell || true }), line, callback);
}

for (const original of /** @type {((...args: any[]) => ChildProcess)[]} */ ([exec, execFile])) {
  /** @param {unknown[]} args */
  const value = (...args) => {
    let child;
    const promise = new Promise((resolve, reject) => {
      /** @type {(error: Error | null, stdout: unknown, stderr: unknown) => void} */
      const callback = (error, stdout, stderr) => (error ? reject(Object.assign(error, { stdout, stderr })) : resolve({ stdout, stderr }));
      child = original(...args, callback);
    });
    return Object.assign(promise, { child });
  };
  Object.defineProperty(original, PROMISIFIED, { value });
}

/** @type {(pid: number, signal?: any) => boolean} */
function kill(pid, signal = 'SIGTERM') {
  if (!Number.isInteger(pid) || pid === 0 || Math.abs(pid) === process.pid) return require('../process/signals').kill(pid, signal);
  if (sendSignal(Math.abs(pid), signal === 0 ? '' : signalName(signal), pid < 0)) return true;
  throw Object.assign(new Error('kill ESRCH'), { errno: -3, code: 'ESRCH', syscall: 'kill' });
}
Object.assign(process, { kill });

module.exports = { ChildProcess, exec, execFile, spawn, ...require('./sync') };
