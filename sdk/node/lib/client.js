// Clients and sessions. index.d.ts describes them.
'use strict';

const { randomUUID } = require('node:crypto');
const os = require('node:os');
const { Connection } = require('./connection');
const { MAX_DEPTH, exchange } = require('./exchange');
const { ComputeError, merge } = require('./messages');
const { ChildProcess, Socket } = require('./transport');

/** @typedef {import('../index').Options} Options */

const MAX_JOBS = 256;
const MAX_SESSIONS = 1024;

/** Node 18 gained the symbol late, and compilers fall back on this one. @type {typeof Symbol.asyncDispose} */
const asyncDispose = Symbol.asyncDispose ?? Symbol.for('Symbol.asyncDispose');

/** @type {(name: string, value: number, most: number) => void} */
function checkCount(name, value, most) {
  if (!Number.isInteger(value) || value < 1 || value > most) throw new RangeError(`${name} must be a whole number from 1 to ${most}`);
}

/** @param {number} jobs @param {import('../index').ClientOptions} options */
function child(jobs, { command, maxSessions = 16, log = true, flags = [] }) {
  checkCount('maxSessions', maxSessions, MAX_SESSIONS);
  const cwd = process.cwd();
  // The options come from this program, and not from scripts.
  const all = ['--trust-requests', `--jobs=${jobs * MAX_DEPTH + maxSessions}`, `--max-sessions=${maxSessions}`, ...(log ? [] : ['--no-log']), ...flags];
  return () => new ChildProcess(command, all, cwd);
}

/** @param {string | URL | undefined} url @param {string | undefined} token @param {object} local options that only a child has */
function server(url, token, local) {
  const [given] = Object.entries(local).find(([, value]) => value !== undefined) ?? [];
  if (given) throw new TypeError(`with a url, the server decides ${given}: leave it out`);
  if (!/^https?:\/\/[^/@?#\s]+(\/[^?#\s]*)?$/.test(`${url}`)) throw new TypeError('url must be that of ijfw-wasm serve, such as http://127.0.0.1:8377');
  const secret = (token || process.env.IJFW_TOKEN || '').trim();
  if (!/^[!-~]+$/.test(secret)) throw new TypeError('a url needs a token, of visible ASCII: pass token, or set IJFW_TOKEN');
  return () => new Socket(`${url}`, secret);
}

class Client {
  /** @type {Connection | undefined} */
  #connection;
  #closed = false;
  #defaults;
  #open;

  /** @param {import('../index').ClientOptions} [options] */
  constructor({ url, token, jobs = Math.min(Math.max(16, os.cpus().length), MAX_JOBS), command, maxSessions, log, flags, ...defaults } = {}) {
    checkCount('jobs', jobs, MAX_JOBS);
    const local = { command, maxSessions, log, flags };
    const transport = url === undefined && token === undefined ? child(jobs, local) : server(url, token, local);
    this.#open = () => new Connection(transport(), jobs);
    this.#defaults = merge({ language: 'js' }, defaults);
  }

  #connect() {
    if (this.#closed) throw new ComputeError('the client is closed', 'COMPUTE_CLIENT_CLOSED');
    if (!this.#connection?.usable) this.#connection = this.#open();
    return this.#connection;
  }

  /** @param {string} script @param {Options} [options] */
  async run(script, options) {
    return exchange(this.#connect(), { ...merge(this.#defaults, options), script });
  }

  /** @param {Options} [options] */
  session(options) {
    // The tools are always listed, so that those of one call do not stay for the next.
    return new Session(() => this.#connect(), { tools: {}, ...merge(this.#defaults, options) });
  }

  async close() {
    this.#closed = true;
    await this.#connection?.close(new ComputeError('the client was closed', 'COMPUTE_CLIENT_CLOSED'));
  }

  [asyncDispose]() {
    return this.close();
  }
}

class Session {
  /** @type {Connection | undefined} */
  #connection;
  #name = randomUUID();
  #closed = false;
  #open;
  #options;

  /** @param {() => Connection} open @param {Options} options */
  constructor(open, options) {
    this.#open = open;
    this.#options = options;
  }

  #connect() {
    if (this.#closed) throw new ComputeError('the session is closed', 'COMPUTE_SESSION_CLOSED');
    this.#connection ??= this.#open();
    if (!this.#connection.usable) throw new ComputeError('the session is gone: its child process or connection has ended', 'COMPUTE_SESSION_CLOSED');
    return this.#connection;
  }

  /** @param {string} script @param {Options} [options] */
  async run(script, options) {
    return exchange(this.#connect(), { ...merge(this.#options, options), script, session: this.#name }, this.#name);
  }

  /** @returns {Promise<Session>} */
  async fork() {
    const copy = new Session(this.#open, this.#options);
    if (!this.#connection && !this.#closed) return copy; // there is nothing to copy yet
    copy.#connection = this.#connect();
    await exchange(copy.#connection, { session: copy.#name, forkFrom: this.#name }, this.#name);
    return copy;
  }

  async close() {
    const closing = !this.#closed && this.#connection?.usable && exchange(this.#connection, { closeSession: this.#name }, this.#name);
    this.#closed = true;
    await closing;
  }

  [asyncDispose]() {
    return this.close();
  }
}

module.exports = { Client };
