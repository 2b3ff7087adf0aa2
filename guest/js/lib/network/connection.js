// HTTP/1.1 with the host, which makes each request itself. See "HTTP" in the guest interface.
'use strict';

const native = require('ijfw:native');
const { Buffer } = require('../buffer/index');
const { UNSUPPORTED, nodeError } = require('../core/errors');
const { markTrouble } = require('../core/hints');
const { End } = require('../core/pipes');
const { api: timers } = require('../core/timers');

/** More requests than this wait their turn, which leaves descriptors for files. */
const MOST_AT_ONCE = 64;
const MOST_IDLE = 8;

/** @typedef {{secure: boolean, host: string, port: number}} Origin */
/** @typedef {{status: number, message: string, headers: [string, string][]}} Head */

/** @type {Set<Connection>} */
const open = new Set();
/** @type {Set<Connection>} */
const idle = new Set();
/** @type {((insist: boolean) => void)[]} */
const queue = [];
/** @type {unknown} */
let watchdog;

const hasHosts = () => native.callText('http.granted') !== '';

/** @param {string} reply a code and its cause */
function errorOf(reply) {
  const [, code = 'ECONNRESET', why = reply] = /^(E[A-Z_]+|CERT\w+) (.*)/.exec(reply) ?? [];
  return Object.assign(new Error(why), { code });
}

/** Has the host note what a run without the grant wanted to reach, for its hint. @param {Origin} origin */
function noteWanted({ host, port }) {
  native.call('http.connect', host, String(port));
}

/** Packages such as got pass Node's own by default. */
const usualCheck = () => require('../registry').requireBuiltin('tls').checkServerIdentity;

/** @param {any} options of a request or its agent */
function checkTLSOptions(options) {
  const { env } = /** @type {any} */ (require('../process/object'));
  const wish = ['ca', 'cert', 'key', 'pfx', 'crl', 'secureContext'].find((name) => options[name])
    ?? (options.checkServerIdentity && options.checkServerIdentity !== usualCheck() ? 'checkServerIdentity' : undefined)
    ?? (options.rejectUnauthorized === false ? 'rejectUnauthorized: false' : undefined)
    ?? (env.NODE_TLS_REJECT_UNAUTHORIZED === '0' && 'NODE_TLS_REJECT_UNAUTHORIZED=0');
  if (wish) throw nodeError(Error, UNSUPPORTED, `${wish} is not supported: the sandbox always verifies certificates, against its host's own authorities`);
}

/** Lets the queue go on, to fail if need be, when nobody reads the responses that hold it up. */
function watchQueue() {
  timers.clearTimeout(watchdog);
  watchdog = queue.length > 0 && timers.setTimeout(() => {
    if (![...open].some((connection) => connection.waits.size > 0)) for (const wake of queue.splice(0)) wake(true);
    watchQueue();
  }, 100);
}

class Connection {
  /** How to end each wait for a pipe. @type {Set<() => void>} */
  waits = new Set();
  /** @type {{reason: unknown} | undefined} */
  #closed;
  /** @type {any} */
  #unread = Buffer.alloc(0);

  /**
   * @param {string} key
   * @param {Origin} origin
   */
  constructor(key, { host, port }) {
    const reply = native.callText('http.connect', host, String(port));
    if (!/^\d/.test(reply)) {
      const error = errorOf(reply);
      if (error.code === 'EACCES') markTrouble(error, 'network', host);
      throw error;
    }
    const [reader, writer] = reply.split(' ').map(Number);
    this.key = key;
    this.reader = new End(reader, false);
    this.writer = new End(writer, true);
    this.isNew = true;
    open.add(this);
  }

  /** @param {InstanceType<typeof End>} end */
  async #ready(end) {
    if (!this.#closed) {
      await new Promise((resolve) => {
        const done = () => resolve(this.waits.delete(done));
        this.waits.add(done);
        end.whenReady(done);
      });
    }
    if (this.#closed) throw this.#closed.reason;
  }

  /** Through the event loop each time, or a fast server would keep timers from firing. */
  async #fill() {
    let bytes;
    while (bytes === undefined) {
      await this.#ready(this.reader);
      try {
        bytes = this.reader.read();
      } catch (error) {
        throw errorOf(/** @type {Error} */ (error).message);
      }
    }
    if (bytes === null) throw errorOf('socket hang up');
    this.#unread = this.#unread.length > 0 ? Buffer.concat([this.#unread, bytes]) : Buffer.from(bytes.buffer);
  }

  /** @param {string} ending */
  async #readTo(ending) {
    let at;
    while ((at = this.#unread.indexOf(ending)) < 0) await this.#fill();
    const text = this.#unread.toString('latin1', 0, at);
    this.#unread = this.#unread.subarray(at + ending.length);
    return text;
  }

  /** @param {number} size */
  async* #readBytes(size) {
    for (let left = size; left > 0;) {
      if (this.#unread.length === 0) await this.#fill();
      const part = this.#unread.subarray(0, left);
      this.#unread = this.#unread.subarray(part.length);
      left -= part.length;
      yield part;
    }
  }

  /** Waits until a request can be written. @param {Origin} origin */
  async establish({ secure, host }) {
    if (!this.isNew) return;
    let failure = await this.#readTo('\n');
    if (secure && !failure) {
      await this.write(Buffer.from(`\x16${host}\n`));
      failure = (await this.#readTo('\n')).replace(/^\{[^]*/, '');
    }
    if (failure) throw errorOf(Buffer.from(failure, 'latin1').toString());
    this.isNew = false;
  }

  /**
   * @param {Uint8Array} bytes
   * @returns {Promise<boolean>} false if the host takes no more. The response, or its failure, says why
   */
  async write(bytes) {
    try {
      for (let rest = bytes; (rest = rest.subarray(this.writer.write(rest))).length > 0;) await this.#ready(this.writer);
      return true;
    } catch {
      return false;
    }
  }

  /** @returns {Promise<Head>} */
  async readHead() {
    const [first, ...lines] = (await this.#readTo('\r\n\r\n')).split('\r\n');
    const headers = lines.map((/** @type {string} */ line) => [line.slice(0, line.indexOf(':')), line.slice(line.indexOf(':') + 2)]);
    return { status: Number(first.slice(9, 12)), message: first.slice(13), headers };
  }

  /**
   * Yields the body, and then frees the connection.
   * @param {Head} head
   * @param {string} method
   */
  async* readBody(head, method) {
    const header = (/** @type {string} */ wanted) => head.headers.find(([name]) => name === wanted)?.[1];
    try {
      if (header('Transfer-Encoding')) {
        for (let size = -1; size !== 0; await this.#readTo('\r\n')) {
          size = parseInt(await this.#readTo('\r\n'), 16);
          yield* this.#readBytes(size);
        }
      } else if (method !== 'HEAD' && head.status !== 204 && head.status !== 304) {
        yield* this.#readBytes(Number(header('Content-Length')));
      }
      if (!header('Connection') && !this.#closed && idle.size < MOST_IDLE) idle.add(this);
    } finally {
      if (idle.has(this)) queue.shift()?.(false);
      else this.close();
    }
  }

  /** An idle connection fails when its session is rolled back. */
  isUsable() {
    try {
      return this.reader.read() === undefined;
    } catch {
      return false;
    }
  }

  /** @param {unknown} [reason] for whoever still waits */
  close(reason = errorOf('socket hang up')) {
    if (this.#closed) return;
    this.#closed = { reason };
    this.reader.close();
    this.writer.close();
    open.delete(this);
    idle.delete(this);
    for (const done of this.waits) done();
    queue.shift()?.(false);
  }
}

/**
 * Returns an idle connection to the origin, or a new one.
 * @param {Origin} origin
 * @param {() => void} check throws if it is no longer wanted
 */
async function acquire(origin, check) {
  const key = `${origin.secure} ${origin.host} ${origin.port}`;
  for (let insist = false; ;) {
    for (const connection of open) {
      if (connection.reader.fd < 0 || idle.has(connection) && !connection.isUsable()) connection.close();
    }
    try {
      check();
      const reused = [...idle].find((connection) => connection.key === key);
      if (reused && idle.delete(reused)) return reused;
      if (insist || open.size - idle.size < MOST_AT_ONCE) return new Connection(key, origin);
    } catch (error) {
      queue.shift()?.(false); // its turn passes on
      throw error;
    }
    insist = await new Promise((resolve) => {
      queue.push(resolve);
      if (queue.length === 1) watchQueue();
    });
  }
}

module.exports = { acquire, checkTLSOptions, errorOf, hasHosts, noteWanted };
