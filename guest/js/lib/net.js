// The part of `net` that needs no network: telling addresses apart.
'use strict';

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

module.exports = { isIP, isIPv4, isIPv6 };
