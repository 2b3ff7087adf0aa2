// What holds a key or a signature: DER, PEM, and PKCS #8 under a passphrase (RFC 8018).
'use strict';

const { Buffer } = require('../buffer/index');
const { nodeError, unsupported } = require('../core/errors');
const { Aes, BLOCK, inOnePiece, opensslError } = require('./aes');
const { toBytes } = require('./arguments');
const { getCipherInfo } = require('./cipher');
const { pbkdf2Sync } = require('./derive');
const { randomBytes } = require('./random');

const [INTEGER, OCTETS, NULL, OID, SEQUENCE] = [0x02, 0x04, 0x05, 0x06, 0x30];
const PBES2 = '2a864886f70d01050d';
const PBKDF2 = '2a864886f70d01050c';
/** @type {Record<string, string>} */
const HMACS = { sha1: '2a864886f70d0207', sha256: '2a864886f70d0209', sha384: '2a864886f70d020a', sha512: '2a864886f70d020b' };
/** AES-CBC, by the bytes of its key. @type {Record<string, string>} */
const CIPHERS = { 16: '608648016503040102', 24: '608648016503040116', 32: '60864801650304012a' };
/** OpenSSL's own choice. */
const ITERATIONS = 2048;

const undecodable = () => opensslError('ERR_OSSL_UNSUPPORTED', '1E08010C', 'DECODER routines', 'unsupported');

/** @type {(tag: number, ...parts: Uint8Array[]) => any} */
function encode(tag, ...parts) {
  const body = Buffer.concat(parts);
  const { length } = body;
  const size = length < 256 ? [0x81, length] : [0x82, length >> 8, length];
  return Buffer.concat([Buffer.from([tag, ...(length < 128 ? [length] : size)]), body]);
}

/** The contents of each value in a run of them. @type {(bytes: any) => any[]} */
function contents(bytes = Buffer.alloc(0)) {
  const values = [];
  for (let at = 0; at < bytes.length;) {
    const extra = bytes[at + 1] > 0x7f ? bytes[at + 1] - 0x80 : 0;
    const start = at + 2 + extra;
    if (extra > 2 || start > bytes.length) throw undecodable();
    at = start + (extra > 0 ? bytes.readUIntBE(at + 2, extra) : bytes[at + 1]);
    if (at > bytes.length) throw undecodable();
    values.push(bytes.subarray(start, at));
  }
  return values;
}

/** @type {(magnitude: Uint8Array) => Uint8Array} */
function encodeInteger(magnitude) {
  const digits = magnitude.subarray(magnitude.findIndex((byte) => byte > 0));
  return encode(INTEGER, Buffer.alloc(digits[0] >> 7), digits);
}

/** From ECDSA's two numbers side by side, as in IEEE P1363. @type {(pair: Uint8Array) => Uint8Array} */
const pairToDer = (pair) => encode(SEQUENCE, encodeInteger(pair.subarray(0, pair.length / 2)), encodeInteger(pair.subarray(pair.length / 2)));

/** @type {(der: Uint8Array, size: number) => Uint8Array} */
const derToPair = (der, size) => Buffer.concat(contents(contents(der)[0]).map((number) => Buffer.concat([Buffer.alloc(size), number]).subarray(-size)));

/** @type {Record<string, string>} */
const LABELS = {
  pkcs8: 'PRIVATE KEY', encrypted: 'ENCRYPTED PRIVATE KEY', pkcs1: 'RSA PRIVATE KEY', sec1: 'EC PRIVATE KEY',
  spki: 'PUBLIC KEY', pkcs1Public: 'RSA PUBLIC KEY', certificate: 'CERTIFICATE',
};

/** @type {(format: string, der: any) => string} */
const toPem = (format, der) => `-----BEGIN ${LABELS[format]}-----\n${der.toString('base64').replace(/.{1,64}/g, '$&\n')}-----END ${LABELS[format]}-----\n`;

/** Finds a block in the first of the formats that the text has. @type {(text: string, formats: string[]) => [format: string, der: Uint8Array]} */
function fromPem(text, formats) {
  for (const format of formats) {
    const [, rest] = text.split(`-----BEGIN ${LABELS[format]}-----`, 2);
    const end = rest?.indexOf('-----END ') ?? -1;
    if (end < 0) continue;
    if (rest.slice(0, end).includes('Proc-Type:')) throw unsupported('A key under a passphrase that is not PKCS #8');
    return [format, Buffer.from(rest.slice(0, end), 'base64')];
  }
  throw undecodable();
}

/** @type {(hex: string, ...parameters: Uint8Array[]) => Uint8Array} */
const algorithm = (hex, ...parameters) => encode(SEQUENCE, encode(OID, Buffer.from(hex, 'hex')), ...parameters);

/** @type {(der: Uint8Array, cipher: string, passphrase: unknown) => Uint8Array} */
function lock(der, cipher, passphrase) {
  const info = /** @type {any} */ (getCipherInfo(cipher));
  if (!info) throw nodeError(Error, 'ERR_CRYPTO_UNKNOWN_CIPHER', 'Unknown cipher');
  if (info.mode !== 'cbc') throw unsupported(`The cipher ${cipher}, for a private key,`);
  const [salt, iv] = [randomBytes(8), randomBytes(BLOCK)];
  const key = pbkdf2Sync(toBytes(passphrase, 'options.passphrase'), salt, ITERATIONS, info.keyLength, 'sha256');
  const settings = [encode(OCTETS, salt), encodeInteger(Uint8Array.of(ITERATIONS >> 8, ITERATIONS)), algorithm(HMACS.sha256, encode(NULL))];
  const scheme = encode(SEQUENCE, algorithm(PBKDF2, encode(SEQUENCE, ...settings)), algorithm(CIPHERS[key.length], encode(OCTETS, iv)));
  return encode(SEQUENCE, algorithm(PBES2, scheme), encode(OCTETS, inOnePiece(new Aes('cbc', false, key, iv), der)));
}

/** A locked key begins with a sequence, and a plain one with its version. @type {(der: any) => boolean} */
const isLocked = (der) => contents(der)[0]?.[0] === SEQUENCE;

/** @type {(der: Uint8Array, passphrase: unknown) => Uint8Array} */
function unlock(der, passphrase) {
  if (passphrase === undefined) throw nodeError(TypeError, 'ERR_MISSING_PASSPHRASE', 'Passphrase required for encrypted key');
  /** @type {(table: Record<string, string>, oid: any) => string | undefined} */
  const nameOf = (table, oid) => Object.keys(table).find((name) => table[name] === oid?.toString('hex'));
  const other = () => unsupported('A key under a passphrase that does not use PBKDF2 and AES-CBC');
  const [header, data] = contents(contents(der)[0]);
  const [scheme, parts] = contents(header);
  if (!nameOf({ PBES2 }, scheme) || !data) throw other();
  const [[derivation, settings] = [], [cipher, iv] = []] = contents(parts).map(contents);
  const [salt, iterations, ...rest] = contents(settings);
  const hmac = rest.at(-1)?.length > 1 ? nameOf(HMACS, contents(rest.at(-1))[0]) : 'sha1';
  const size = nameOf(CIPHERS, cipher);
  if (!nameOf({ PBKDF2 }, derivation) || !hmac || !size || !iterations || !iv) throw other();
  const key = pbkdf2Sync(toBytes(passphrase, 'key.passphrase'), salt, parseInt(iterations.toString('hex'), 16), Number(size), hmac);
  return inOnePiece(new Aes('cbc', true, key, iv), data);
}

module.exports = { derToPair, fromPem, isLocked, lock, pairToDer, toPem, undecodable, unlock };
