// IP addresses, and lists of them.
'use strict';

const { invalidValue, nodeError, validateInteger, validateObject, validateString } = require('../core/errors');
const { defineInterface } = require('../web/interface');

const OCTET = '(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)';
const IPV4 = new RegExp(`^(${OCTET}\\.){3}${OCTET}$`);
const IPV6_GROUPS = 8;

/** @type {(input: unknown) => boolean} */
const isIPv4 = (input) => IPV4.test(`${input}`);

/** @param {unknown} input */
function isIPv6(input) {
  const address = `${input}`.replace(/%[\da-z.:-]+$/i, '').replace(/[^:]+$/, (last) => (isIPv4(last) ? '0:0' : last));
  const halves = address.split('::');
  const groups = halves.flatMap((half) => (half === '' ? [] : half.split(':')));
  const fits = halves.length === 1 ? groups.length === IPV6_GROUPS : halves.length === 2 && groups.length < IPV6_GROUPS;
  return fits && groups.every((group) => /^[\da-f]{1,4}$/i.test(group));
}

/** @param {unknown} input */
function isIP(input) {
  if (isIPv4(input)) return 4;
  return isIPv6(input) ? 6 : 0;
}

/** IPv4 addresses are kept at their place among the IPv6 ones. */
const MAPPED = 0xffffn << 32n;

/** @type {(address: string) => bigint} */
function toNumber(address) {
  if (isIPv4(address)) return MAPPED | address.split('.').reduce((sum, octet) => (sum << 8n) | BigInt(octet), 0n);
  const text = address.replace(/%.*/, '').replace(/[^:]+\.\d+$/, (last) => toNumber(last).toString(16).replace(/^....(....)/, '$1:'));
  const [head, tail = []] = text.split('::').map((half) => (half === '' ? [] : half.split(':')));
  const groups = [...head, ...Array(IPV6_GROUPS - head.length - tail.length).fill('0'), ...tail];
  return BigInt(`0x${groups.map((group) => group.padStart(4, '0')).join('')}`);
}

/** The shortest spelling, as inet_ntop gives it. @param {bigint} number */
function formatIPv6(number) {
  const dotted = [24n, 16n, 8n, 0n].map((shift) => (number >> shift) & 255n).join('.');
  if (number >> 32n === 0xffffn) return `::ffff:${dotted}`;
  if (number >> 32n === 0n && number > 0xffffn) return `::${dotted}`;
  const text = `:${Array.from({ length: IPV6_GROUPS }, (_, index) => ((number >> BigInt(112 - 16 * index)) & 0xffffn).toString(16)).join(':')}:`;
  const [zeros] = (text.match(/:(0:){2,}/g) ?? []).sort((a, b) => b.length - a.length);
  return (zeros ? text.replace(zeros, '::') : text).replace(/^:(?!:)|(?<!:):$/g, '');
}

class SocketAddress {
  #fields;

  /** @param {any} [options] */
  constructor(options = {}) {
    validateObject(options, 'options');
    const family = `${options.family ?? 'ipv4'}`.toLowerCase();
    if (family !== 'ipv4' && family !== 'ipv6') throw invalidValue('options.family', options.family);
    const { address = family === 'ipv4' ? '127.0.0.1' : '::', port = 0, flowlabel = 0 } = options;
    validateString(address, 'options.address');
    if (!Number.isInteger(Number(port)) || port < 0 || port > 65535) {
      throw nodeError(RangeError, 'ERR_SOCKET_BAD_PORT', `options.port should be >= 0 and < 65536. Received type ${typeof port} (${port}).`);
    }
    if (`ipv${isIP(address)}` !== family) throw nodeError(Error, 'ERR_INVALID_ADDRESS', 'Invalid socket address');
    this.#fields = { address: family === 'ipv4' ? address : formatIPv6(toNumber(address)), port: Number(port), family, flowlabel };
  }

  get address() { return this.#fields.address; }
  get port() { return this.#fields.port; }
  get family() { return this.#fields.family; }
  get flowlabel() { return this.#fields.flowlabel; }

  toJSON() { return { ...this.#fields }; }

  /** @param {unknown} value */
  static isSocketAddress(value) { return value instanceof SocketAddress; }
}

/** @type {(address: any, name: string, family: string) => SocketAddress} */
function toAddress(address, name, family) {
  if (address instanceof SocketAddress) return address;
  validateString(address, name);
  validateString(family, 'family');
  return new SocketAddress({ address, family });
}

/** @type {(address: SocketAddress) => string} */
const label = ({ family, address }) => `${family.replace('ip', 'IP')} ${address}`;

class BlockList {
  /** @type {{text: string, first: bigint, last: bigint}[]} */
  #rules = [];

  get rules() { return this.#rules.map((rule) => rule.text).reverse(); }

  /** @type {(address: unknown, family?: string) => void} */
  addAddress(address, family = 'ipv4') {
    const one = toAddress(address, 'address', family);
    this.#rules.push({ text: `Address: ${label(one)}`, first: toNumber(one.address), last: toNumber(one.address) });
  }

  /** @type {(start: unknown, end: unknown, family?: string) => void} */
  addRange(start, end, family = 'ipv4') {
    const [from, to] = [toAddress(start, 'start', family), toAddress(end, 'end', family)];
    const [first, last] = [toNumber(from.address), toNumber(to.address)];
    if (first > last) throw invalidValue('start', from, 'must come before end');
    this.#rules.push({ text: `Range: ${label(from)}-${to.address}`, first, last });
  }

  /** @type {(network: unknown, prefix: number, family?: string) => void} */
  addSubnet(network, prefix, family = 'ipv4') {
    const base = toAddress(network, 'network', family);
    const width = base.family === 'ipv4' ? 32 : 128;
    validateInteger(prefix, 'prefix', 0, width);
    const rest = (1n << BigInt(width - prefix)) - 1n;
    this.#rules.push({ text: `Subnet: ${label(base)}/${prefix}`, first: toNumber(base.address) & ~rest, last: toNumber(base.address) | rest });
  }

  /** @type {(address: any, family?: string) => boolean} */
  check(address, family = 'ipv4') {
    if (typeof address === 'string' && `ipv${isIP(address)}` !== `${family}`.toLowerCase()) return false;
    const number = toNumber(toAddress(address, 'address', family).address);
    return this.#rules.some(({ first, last }) => first <= number && number <= last);
  }

  /** @param {unknown} value */
  static isBlockList(value) { return value instanceof BlockList; }
}

defineInterface(SocketAddress, ['address', 'port', 'family', 'flowlabel']);
defineInterface(BlockList, ['rules']);

module.exports = { BlockList, SocketAddress, isIP, isIPv4, isIPv6 };
