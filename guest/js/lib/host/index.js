// The global `host`, through which a script calls the caller's Go functions.
'use strict';

const native = require('ijfw:native');
const { decode, encodeArguments } = require('./json');

/** What `await`, JSON.stringify and util.inspect look for on any object. */
const PROBED = ['then', 'toJSON', 'href', 'inspect', 'errors'];

class HostError extends Error {}
Object.defineProperty(HostError.prototype, 'name', { value: 'HostError', writable: true, configurable: true });

/** @param {string} name */
function bind(name) {
  return Object.defineProperty((/** @type {unknown[]} */ ...args) => {
    const payload = encodeArguments(name, args);
    let reply;
    try {
      reply = native.callText('host.call', name, payload);
    } catch (/** @type {any} */ error) {
      if (error?.name !== 'Error') throw error; // such as a full heap
      throw Object.assign(new HostError(`host.${name}: ${error.message}`), { function: name });
    }
    return decode(reply);
  }, 'name', { value: name });
}

/** @param {string[]} names */
function installHost(names) {
  // Only a name that the object lacks reaches its prototype.
  const explainer = new Proxy({}, {
    get(inherited, key, receiver) {
      if (typeof key === 'symbol' || key in inherited || PROBED.includes(key)) return Reflect.get(inherited, key, receiver);
      throw new TypeError(`there is no host function '${key}'; there are: ${names.join(', ')}`);
    },
  });
  const host = Object.fromEntries(names.map((name) => [name, bind(name)]));
  Object.defineProperty(host, 'HostError', { value: HostError, writable: true, configurable: true });
  Object.defineProperty(globalThis, 'host', { value: Object.setPrototypeOf(host, explainer), writable: true, configurable: true });
}

module.exports = { installHost };
