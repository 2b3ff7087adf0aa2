// Carries messages to and from a server, and knows nothing of what they say.
'use strict';

const { spawn } = require('node:child_process');
const { json } = require('node:stream/consumers');
const { ComputeError } = require('./messages');

/**
 * What a connection needs.
 * @typedef {object} Transport
 * @property {(receive: (message: string) => void, ended: (cause: ComputeError) => void) => void} start
 * @property {(message: string) => void} send
 * @property {(busy: boolean) => void} hold says whether to keep the program alive
 * @property {() => Promise<void>} close ends the conversation after what has been sent
 */

const STDERR_KEPT = 2000;
/** Milliseconds for a child or a connection to end by itself. */
const PATIENCE = 5000;
/** Milliseconds of silence after which TCP asks whether the server's machine is still there. */
const KEEP_ALIVE = 20_000;
const WINDOWS = process.platform === 'win32';
const PLATFORM_PACKAGE = `ijfw-wasm-${process.platform}-${process.arch}`;

/** @type {Set<import('node:child_process').ChildProcess>} */
const children = new Set();
const killChildren = () => children.forEach((child) => child.kill());

function findCommand() {
  if (process.env.IJFW_WASM_BIN) return process.env.IJFW_WASM_BIN;
  try {
    return require.resolve(`${PLATFORM_PACKAGE}/bin/ijfw-wasm${WINDOWS ? '.exe' : ''}`);
  } catch {
    return 'ijfw-wasm';
  }
}

/** The stdin and stdout of `ijfw-wasm batch`. @implements {Transport} */
class ChildProcess {
  #child;
  #ended;
  #closing = false;

  /** @param {string | undefined} command @param {string[]} flags @param {string} cwd */
  constructor(command, flags, cwd) {
    // The child is kept from the terminal's Ctrl-C, which a program may catch and outlive.
    const child = spawn(command ?? findCommand(), ['batch', ...flags], { cwd, detached: !WINDOWS, windowsHide: true });
    this.#child = child;
    if (children.size === 0) process.on('exit', killChildren);
    children.add(child);
    this.#ended = new Promise((resolve) => child.on('close', resolve)).then(() => {
      children.delete(child);
      if (children.size === 0) process.off('exit', killChildren);
    });
  }

  /** @type {Transport['start']} */
  start(receive, ended) {
    const child = this.#child;
    let held = '';
    let said = '';
    child.on('error', (error) => {
      const advice = `install ${PLATFORM_PACKAGE}, put ijfw-wasm on PATH, or set IJFW_WASM_BIN`;
      ended(new ComputeError(`cannot start ${child.spawnfile} (${error.message}): ${advice}`, 'COMPUTE_START_FAILED'));
    });
    child.on('close', (status, signal) => {
      const how = signal ? `was killed by ${signal}` : `exited with status ${status}`;
      ended(new ComputeError(`${child.spawnfile} ${how} before it answered\n${said}`.trim(), 'COMPUTE_CHILD_EXITED'));
    });
    // There are no pipes when this process is out of descriptors; 'error' follows.
    child.stdin?.on('error', () => {}); // 'close' reports it
    child.stderr?.setEncoding('utf8').on('data', (text) => { said = (said + text).slice(-STDERR_KEPT); });
    child.stdout?.setEncoding('utf8').on('data', (/** @type {string} */ text) => {
      const lines = text.split('\n');
      lines[0] = held + lines[0];
      held = lines.pop() ?? '';
      for (const line of lines) receive(line);
    });
  }

  /** @param {string} message */
  send(message) {
    this.#child.stdin?.write(`${message}\n`);
  }

  /** @param {boolean} busy */
  hold(busy) {
    const child = this.#child;
    for (const handle of /** @type {any[]} */ ([child, child.stdin, child.stdout, child.stderr])) {
      if (!handle || handle.destroyed) continue;
      if (busy || this.#closing) handle.ref();
      else handle.unref();
    }
  }

  async close() {
    this.#closing = true;
    this.hold(true);
    this.#child.stdin?.end();
    const timer = setTimeout(() => this.#child.kill('SIGKILL'), PATIENCE);
    await this.#ended;
    clearTimeout(timer);
  }
}

/** A WebSocket to `ijfw-wasm serve`. @implements {Transport} */
class Socket {
  #url;
  #socket;
  #ended;
  /** What was sent before the socket opened. @type {string[] | undefined} */
  #early = [];
  /** @type {import('node:net').Socket | undefined} */
  #handle;
  #busy = false;
  #closing = false;

  /** @param {string} url @param {string} token */
  constructor(url, token) {
    let WebSocket;
    try {
      ({ WebSocket } = require('ws'));
    } catch (cause) {
      throw Object.assign(new ComputeError('a client with a url needs the package ws: npm install ws', 'COMPUTE_START_FAILED'), { cause });
    }
    this.#url = url;
    this.#socket = new WebSocket(`${url.replace(/^http/, 'ws').replace(/\/$/, '')}/v1/connect?sessions=private`, {
      headers: { authorization: `Bearer ${token}` }, perMessageDeflate: false, maxPayload: 0, handshakeTimeout: 2 * PATIENCE,
    });
    this.#ended = new Promise((resolve) => this.#socket.on('close', resolve));
  }

  /** @type {Transport['start']} */
  start(receive, ended) {
    const socket = this.#socket;
    /** @param {string} why */
    const fail = (why) => ended(this.#early
      ? new ComputeError(`cannot connect to ${this.#url}: ${why}`, 'COMPUTE_UNAVAILABLE')
      : new ComputeError(`the connection to ${this.#url} ended before the answer came: ${why}`, 'COMPUTE_CONNECTION_LOST'));
    socket.on('upgrade', (response) => { this.#handle = response.socket.setKeepAlive(true, KEEP_ALIVE); });
    socket.on('open', () => {
      for (const message of this.#early ?? []) socket.send(message);
      this.#early = undefined;
      this.hold(this.#busy);
    });
    socket.on('unexpected-response', async (_, response) => {
      const refusal = /** @type {any} */ (await json(response).catch(() => undefined));
      if (typeof refusal?.code === 'string') ended(new ComputeError(refusal.error, refusal.code));
      else fail(`the answer has status ${response.statusCode}`);
      socket.terminate();
    });
    socket.on('message', (data) => receive(data.toString()));
    socket.on('error', (error) => fail(error.message || String(error)));
    socket.on('close', (status, reason) => fail(reason.toString() || `status ${status}`));
  }

  /** @param {string} message */
  send(message) {
    if (this.#early) this.#early.push(message);
    else this.#socket.send(message);
  }

  /** @param {boolean} busy */
  hold(busy) {
    this.#busy = busy;
    if (busy || this.#closing) this.#handle?.ref();
    else this.#handle?.unref();
  }

  async close() {
    this.#closing = true;
    this.hold(true);
    this.#socket.close();
    const timer = setTimeout(() => this.#socket.terminate(), PATIENCE);
    await this.#ended;
    clearTimeout(timer);
  }
}

module.exports = { ChildProcess, Socket };
