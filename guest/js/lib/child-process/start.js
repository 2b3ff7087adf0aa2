// What the synchronous and asynchronous halves of child_process share: Node's
// reading of the arguments, and the host's start of a program.
'use strict';

const native = require('ijfw:native');
const { BY_WASI_NUMBER, STATUS, check } = require('../core/errno');
const { invalidType, invalidValue, nodeError, outOfRange, unsupported, validateString } = require('../core/errors');
const { lacking, markTrouble } = require('../core/hints');
const { openPipe } = require('../core/pipes');
const { toPath } = require('../fs/arguments');
const process = require('../process/object');

const MAX_BUFFER = 1024 * 1024;
const E2BIG = -1;
const READ_WRITE = 2;
const FILE_TYPE = 0o170000;
const FOLDER = 0o040000;

/** @typedef {InstanceType<typeof import('../core/pipes').End>} End */
/** @typedef {Record<string, any> & {file: string, argv: string[]}} Command */

/** The streams of one program that were given to another, whose bytes are no longer ours to read. */
const lent = new WeakSet();

/** @type {(text: unknown, name: string) => void} */
function refuseNul(text, name) {
  if (typeof text === 'string' && text.includes('\0')) throw invalidValue(name, text, 'must be a string without null bytes');
}

/**
 * @param {any} signal a name or a number
 * @returns {string}
 */
function signalName(signal) {
  /** @type {Record<string, number>} */
  const signals = require('../process/os').constants.signals;
  const name = typeof signal === 'number' ? Object.keys(signals).find((key) => signals[key] === signal) : String(signal).toUpperCase();
  if (name === undefined || !Object.hasOwn(signals, name)) throw nodeError(TypeError, 'ERR_UNKNOWN_SIGNAL', `Unknown signal: ${signal}`);
  return name;
}

/**
 * Reads the arguments of spawn and spawnSync.
 * @type {(caller: string, file: any, args?: any, options?: any) => Command}
 */
function toCommand(caller, file, args, options) {
  validateString(file, 'file');
  if (file === '') throw invalidValue('file', file, 'cannot be empty');
  if (args !== undefined && args !== null && !Array.isArray(args)) {
    if (typeof args !== 'object') throw invalidType('args', 'of type object', args);
    [args, options] = [[], args];
  }
  if (options !== undefined && (typeof options !== 'object' || options === null)) throw invalidType('options', 'of type object', options);
  let argv = [file, ...(args ?? []).map(String)];
  for (const [i, word] of argv.entries()) refuseNul(word, i === 0 ? 'file' : `args[${i - 1}]`);
  const { shell, timeout, maxBuffer = MAX_BUFFER, killSignal, uid, gid } = options ?? {};
  if (timeout !== undefined && timeout !== null && !(Number.isInteger(timeout) && timeout >= 0)) throw outOfRange('timeout', 'an unsigned integer', timeout);
  if (maxBuffer !== null && !(typeof maxBuffer === 'number' && maxBuffer >= 0)) throw outOfRange('options.maxBuffer', 'a positive number', maxBuffer);
  if (typeof (uid ?? gid) === 'number') throw unsupported('Starting a program as another user');
  if (shell) argv = [typeof shell === 'string' ? shell : '/bin/sh', '-c', argv.join(' ')];
  if (native.callText('program.names') === '') {
    throw lacking('program', nameOf(argv[0]), `child_process.${caller} is not available in the wasm engine unless the run allows programs`);
  }
  return { ...options, file: argv[0], argv, maxBuffer: maxBuffer ?? Infinity, killSignal: signalName(killSignal ?? 'SIGTERM') };
}

/** @param {string} file */
const nameOf = (file) => file.slice(file.lastIndexOf('/') + 1);

/** @type {(stdio: any) => any[]} */
function toStdio(stdio = 'pipe') {
  const list = typeof stdio === 'string' ? [stdio, stdio, stdio] : stdio;
  if (!Array.isArray(list)) throw invalidValue('stdio', stdio);
  if (list.slice(3).some((entry) => entry && entry !== 'ignore') || list.includes('ipc')) throw unsupported('A fourth stream for a program');
  return [0, 1, 2].map((own) => {
    const entry = list[own] ?? 'pipe';
    if (entry === 'inherit') return own;
    if (entry === 'pipe' || entry === 'overlapped') return 'pipe';
    if (entry._handle) lent.add(entry);
    const fd = entry.fd ?? entry._handle?.fd ?? entry;
    if (fd !== 'ignore' && !(Number.isInteger(fd) && fd >= 0)) throw invalidValue('stdio', entry);
    return fd;
  });
}

/** @type {(env: Record<string, unknown>) => string} */
function toVariables(env) {
  let text = '';
  for (const name in env) { // inherited ones too, as in Node
    if (env[name] === undefined) continue;
    refuseNul(`${name}=${env[name]}`, `options.env['${name}']`);
    text += `${name}=${env[name]}\0`;
  }
  return text;
}

/**
 * The error of a program that did not run, in Node's form.
 * @type {(command: Command, syscall: string, code: string, errno: number, why?: string) => Error}
 */
function failure({ file, argv }, syscall, code, errno, why) {
  const error = new Error(`${syscall} ${file} ${code}${why ? `: ${why}` : ''}`);
  return Object.assign(error, { errno: -errno, code, syscall: `${syscall} ${file}`, path: file, spawnargs: argv.slice(1) });
}

/**
 * @param {Command} command
 * @param {number[]} fds the program's three, and the one that tells of its end
 * @returns {string} the host's reply
 */
function ask({ file, argv, cwd, env }, fds) {
  const folder = native.realpath(cwd ? toPath(cwd) : '.');
  if (typeof folder === 'number') return String(folder);
  if ((/** @type {number[]} */ (native.stat(folder))[2] & FILE_TYPE) !== FOLDER) return String(STATUS.ENOTDIR);
  return native.callText('program.start', file, argv.slice(1).map((word) => `${word}\0`).join(''), toVariables(env ?? process.env), folder, ...fds);
}

/**
 * Starts a program. Without a pid, its pipes are at their end at once.
 * @param {Command} command
 * @param {string} syscall its name in errors
 * @returns {{pid?: number, error?: Error, pipes: (End | undefined)[], ended: End}}
 */
function start(command, syscall) {
  /** @type {(End | undefined)[]} */
  const pipes = [];
  /** @type {number[]} */
  const theirs = [];
  try {
    const fds = [...toStdio(command.stdio), 'pipe'].map((entry, own) => {
      if (typeof entry === 'number') return entry;
      if (entry === 'ignore') theirs.push(check(native.open('/dev/null', READ_WRITE, 0), 'open'));
      else {
        const [reader, writer] = openPipe();
        pipes[own] = own === 0 ? writer : reader;
        theirs.push((own === 0 ? reader : writer).fd);
      }
      return theirs[theirs.length - 1];
    });
    const [reply, ...words] = ask(command, fds).split(' ');
    const ended = /** @type {End} */ (pipes[3]);
    if (Number(reply) > 0) return { pid: Number(reply), pipes, ended };
    const [code, errno] = Number(reply) === E2BIG ? ['E2BIG', 7] : BY_WASI_NUMBER[-reply];
    const error = failure(command, syscall, code, errno, words.join(' '));
    const name = nameOf(command.file);
    if (!native.callText('program.names').split('\0').includes(name)) markTrouble(error, 'program', name);
    return { error, pipes, ended };
  } catch (error) {
    for (const end of pipes) end?.close();
    throw error;
  } finally {
    for (const fd of theirs) native.close(fd);
  }
}

/**
 * Reads how a program ended, from a pipe that is ready, and closes that.
 * @type {(ended: End) => [code: number | null, signal: string | null]}
 */
function exitOf(ended) {
  let how = 'SIGKILL';
  try {
    how = String.fromCharCode(...ended.read() ?? []) || how;
  } catch {
    // A rollback has come between.
  }
  ended.close();
  return /^\d+$/.test(how) ? [Number(how), null] : [null, how];
}

/**
 * @type {(pid: number, signal: string, group?: boolean) => boolean}
 * @returns whether the program was there
 */
const sendSignal = (pid, signal, group) => native.callText('program.signal', pid, signal, group ? 1 : 0) === '0';

module.exports = { exitOf, failure, lent, sendSignal, signalName, start, toCommand };
