// The `dns` builtins: settings, and look-ups of what is an address already.
'use strict';

const node = require('../absent/node20');
const { invalidType, invalidValue, validateFunction } = require('../core/errors');
const { lacking } = require('../core/hints');
const { nextTick } = require('../core/ticks');
const { isIP } = require('./addresses');

const QUERIES = node.modules.dns.functions.split(' ').filter((name) => /^(resolve|reverse)/.test(name));
const ORDERS = ['verbatim', 'ipv4first', 'ipv6first'];

let order = ORDERS[0];

/** @type {(label: string, refuse: (error: Error) => unknown) => object} what the two modules share */
function settings(label, refuse) {
  class Resolver {
    /** @type {string[]} */
    #servers = [];

    getServers() { return [...this.#servers]; }

    /** @param {string[]} servers */
    setServers(servers) {
      if (!Array.isArray(servers)) throw invalidType('servers', 'an instance of Array', servers);
      this.#servers = [...servers];
    }

    cancel() {}
    setLocalAddress() {}
  }
  for (const name of QUERIES) Reflect.set(Resolver.prototype, name, () => refuse(lacking('network', `${label}.Resolver.${name}`)));
  return {
    Resolver,
    getServers: () => usual.getServers(),
    setServers: (/** @type {string[]} */ servers) => usual.setServers(servers),
    getDefaultResultOrder: () => order,
    /** @param {string} value */
    setDefaultResultOrder(value) {
      if (!ORDERS.includes(value)) throw invalidValue('dnsOrder', value, `must be one of: '${ORDERS.join("', '")}'`);
      order = value;
    },
  };
}

/** @type {(label: string, address: string) => {address: string, family: number}} */
function literal(label, address) {
  const family = isIP(address);
  if (family === 0) throw lacking('network', `${label}.lookup`);
  return { address, family };
}

const promises = {
  ...settings('dns/promises', (error) => Promise.reject(error)),
  /** @type {(host: string, options?: any) => Promise<unknown>} */
  lookup: async (host, options) => (options?.all ? [literal('dns/promises', host)] : literal('dns/promises', host)),
};

/** @type {any} */
const dns = {
  ...settings('dns', (error) => { throw error; }),
  /** @type {(host: string, ...rest: any[]) => void} */
  lookup(host, ...rest) {
    const callback = rest.pop();
    validateFunction(callback, 'callback');
    const found = literal('dns', host);
    if (rest[0]?.all) nextTick(callback, null, [found]);
    else nextTick(callback, null, found.address, found.family);
  },
  get promises() { return require('../registry').requireBuiltin('dns/promises'); },
};
dns.lookup[Symbol.for('nodejs.util.promisify.custom')] = promises.lookup;

const usual = new dns.Resolver();

module.exports = { dns, promises };
