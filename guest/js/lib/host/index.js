// The global `host`, through which a script calls the caller's Go functions.
'use strict';

const native = require('ijfw:native');
const { openPipe } = require('../core/pipes');
const { decode, encodeArguments } = require('./json');

/** What `await`, JSON.stringify and util.inspect look for on any object. */
const PROBED = ['then', 'toJSON', 'href', 'inspect', 'errors'];

class HostError extends Error {}
Object.defineProperty(HostError.prototype, 'name', { value: 'HostError', writable: true, configurable: true });

/** @type {(name: string, cause: string) => Error} */
const failure = (name, cause) => Object.assign(new HostError(`host.${name}: ${cause}`), { function: name });

/** @type {(service: string, name: string, ...args: (string | number)[]) => string} */
function ask(service, name, ...args) {
  try {
    return native.callText(service, name, ...args);
  } catch (/** @type {any} */ error) {
    throw error?.name === 'Error' ? failure(name, error.message) : error; // such as a full heap
  }
}

/** A call holds a descriptor, so those beyond the host's cap wait here. @type {Set<(error?: string) => void>} */
const queued = new Set();
/** How to give each call that is under way its outcome. @type {Set<(outcome: string) => void>} */
const awaited = new Set();
let underWay = 0;

/** @type {(name: string, payload: string) => Promise<string>} the outcome, as host.start gives it */
function start(name, payload) {
  const [reader, writer] = openPipe();
  try {
    ask('host.start', name, payload, writer.fd);
  } catch (error) {
    reader.close();
    throw error;
  } finally {
    writer.close();
  }
  /** @type {Uint8Array[]} */
  const chunks = [];
  return new Promise((resolve) => {
    awaited.add(resolve);
    reader.whenReady(function read() {
      try {
        let chunk;
        while ((chunk = reader.read())) chunks.push(chunk);
        if (chunk === undefined) return reader.whenReady(read);
        resolve(require('buffer').Buffer.concat(chunks).toString());
      } catch (/** @type {any} */ error) {
        resolve(`!${error.message}`);
      }
      awaited.delete(resolve);
      return reader.close();
    });
  });
}

/** @type {(name: string, args: unknown[]) => Promise<unknown>} */
async function overlapping(name, args) {
  const payload = encodeArguments(name, args);
  const overlap = Number(native.callText('host.overlap'));
  if (overlap === 0) return decode(ask('host.call', name, payload));
  if (underWay < overlap) underWay++;
  else await new Promise((resolve, reject) => queued.add((error) => (error ? reject(failure(name, error)) : resolve(undefined))));
  try {
    const outcome = await start(name, payload);
    if (outcome[0] === '=') return decode(outcome.slice(1));
    throw failure(name, outcome.slice(1));
  } finally {
    // The place passes straight to the next in line.
    const [next] = queued;
    if (queued.delete(next)) next();
    else underWay--;
  }
}

/** Rejects the calls that a session's call leaves behind when it is stopped, which a later one may await. */
function abandonCalls() {
  const why = "it was cancelled, because the session's call that made it ended first";
  for (const wake of queued) wake(why);
  for (const settle of awaited) settle(`!${why}`);
  queued.clear();
  awaited.clear();
}

/** @param {string} entry of host.names */
function bind(entry) {
  const name = entry.replace(/[+*]$/, '');
  /** @type {(...args: unknown[]) => unknown} */
  const call = entry.endsWith('*') ? (...args) => overlapping(name, args) : (...args) => decode(ask('host.call', name, encodeArguments(name, args)));
  if (name !== entry) Object.defineProperty(call, 'toString', { value: () => ask('host.describe', name).trimEnd() });
  return /** @type {[string, Function]} */ ([name, Object.defineProperty(call, 'name', { value: name })]);
}

let listing = '';

/** Makes `host` follow the functions of this run, or of this call of a session. */
function installHost() {
  if (listing !== '') { // an earlier call may have ended with some under way
    queued.clear();
    underWay = 0;
  }
  const now = native.callText('host.names');
  if (now === listing) return;
  listing = now;
  const functions = listing.split('\0').slice(0, -1).map(bind);
  const names = functions.map(([name]) => name);
  // Only a name that the object lacks reaches its prototype.
  const explainer = new Proxy({}, {
    get(inherited, key, receiver) {
      if (typeof key === 'symbol' || key in inherited || PROBED.includes(key)) return Reflect.get(inherited, key, receiver);
      throw new TypeError(`there is no host function '${key}'; there are: ${names.join(', ')}`);
    },
  });
  const host = Object.fromEntries(functions);
  Object.defineProperty(host, 'HostError', { value: HostError, writable: true, configurable: true });
  Object.defineProperty(globalThis, 'host', { value: Object.setPrototypeOf(host, explainer), writable: true, configurable: true });
}

module.exports = { abandonCalls, installHost };
