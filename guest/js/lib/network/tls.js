// The `tls` builtin: its classes and defaults. No handshake is made here.
'use strict';

const node = require('../absent/node20');
const { oldClass } = require('../core/classes');
const { nodeError } = require('../core/errors');
const { lacking } = require('../core/hints');
const net = require('./net');

const TLSSocket = oldClass('TLSSocket', net.Socket, function (socket) {
  net.Socket.call(this);
  if (socket) {
    // http2-wrapper, and so got, makes one when it loads, only to find the class of this wrap.
    const refuse = () => this.destroy(lacking('network', 'tls.TLSSocket'));
    Object.assign(this, { _handle: { _parentWrap: new net.Socket() }, _read: refuse, _write: refuse });
  }
  Object.assign(this, { encrypted: true, authorized: false, authorizationError: null });
});

const Server = oldClass('Server', net.Server, function (...args) {
  net.Server.call(this);
  const listener = args.find((argument) => typeof argument === 'function');
  if (listener) this.on('secureConnection', listener);
});

/** Nothing reads its certificates, since nothing connects. */
const SecureContext = oldClass('SecureContext', Object, function () {
  this.context = {};
});

/** A wildcard stands within the first label only, and needs two more after it. @type {(host: string, pattern: string) => boolean} */
function matchesHost(host, pattern) {
  const [[label, ...domain], [wanted, ...wantedDomain]] = [host, pattern].map((name) => name.replace(/\.$/, '').toLowerCase().split('.'));
  if (/[^!-~]|^\.|\.\.|^$/.test(pattern) || domain.join('.') !== wantedDomain.join('.')) return false;
  const parts = wanted.split('*');
  if (parts.length === 1 || wanted.includes('xn--')) return label === wanted;
  return parts.length === 2 && domain.length >= 2 && label.length >= wanted.length - 1 && label.startsWith(parts[0]) && label.endsWith(parts[1]);
}

/** @type {(host: string, cert: any) => string | false} */
function mismatch(host, { subject, subjectaltname = '' }) {
  // A name with a comma is quoted, and matches no host.
  const names = subjectaltname.replace(/"(\\.|[^"\\])*"/g, '').split(', ');
  /** @type {(kind: string) => string[]} */
  const listed = (kind) => names.filter((/** @type {string} */ name) => name.startsWith(kind)).map((/** @type {string} */ name) => name.slice(kind.length));
  /** @param {string} address */
  const canonical = (address) => (net.isIPv6(address) ? new net.SocketAddress({ address, family: 'ipv6' }).address : address);
  const addresses = listed('IP Address:').map(canonical);
  if (net.isIP(host)) return !addresses.includes(canonical(host)) && `IP: ${host} is not in the cert's list: ${addresses.join(', ')}`;
  const patterns = listed('DNS:');
  if (patterns.length === 0 && !subject?.CN) return 'Cert does not contain a DNS name';
  if ((patterns.length > 0 ? patterns : [subject.CN].flat()).some((pattern) => matchesHost(host, pattern))) return false;
  return `Host: ${host}. is not ${patterns.length > 0 ? `in the cert's altnames: ${subjectaltname}` : `cert's CN: ${subject.CN}`}`;
}

/** @type {(host: string, cert: object) => Error | undefined} */
function checkServerIdentity(host, cert) {
  const reason = mismatch(`${host}`.replace(/\.$/, ''), cert);
  if (!reason) return undefined;
  return Object.assign(nodeError(Error, 'ERR_TLS_CERT_ALTNAME_INVALID', `Hostname/IP does not match certificate's altnames: ${reason}`), { reason, host, cert });
}

module.exports = {
  SecureContext, Server, TLSSocket, checkServerIdentity,
  createSecureContext: () => new SecureContext(),
  createServer: (/** @type {unknown[]} */ ...args) => new Server(...args),
  getCiphers: () => node.lists.tlsCiphers.split(' '),
  // The guest trusts no authority of its own.
  rootCertificates: Object.freeze([]),
};
