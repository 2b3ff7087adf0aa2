// The `http2` builtin: its settings, and their packed form (RFC 9113, section 6.5).
'use strict';

const { Buffer } = require('../buffer/index');
const { invalidType, nodeError } = require('../core/errors');

const MAX = 2 ** 32 - 1;
const ENTRY_SIZE = 6;

/** Each setting's name, identifier, default, least and greatest value. @type {[string, number, number | boolean, number, number][]} */
const SETTINGS = [
  ['headerTableSize', 1, 4096, 0, MAX], ['enablePush', 2, true, 0, 1], ['maxConcurrentStreams', 3, MAX, 0, MAX],
  ['initialWindowSize', 4, 65535, 0, MAX], ['maxFrameSize', 5, 16384, 16384, 2 ** 24 - 1],
  ['maxHeaderSize', 6, 65535, 0, MAX], ['maxHeaderListSize', 6, 65535, 0, MAX], ['enableConnectProtocol', 8, false, 0, 1],
];

/** @param {Record<string, any>} [settings] */
function getPackedSettings(settings = {}) {
  const values = new Map();
  for (const [name, id, usual, least, greatest] of SETTINGS) {
    const value = settings[name];
    if (value === undefined) continue;
    if (typeof value !== typeof usual || value < least || value > greatest) {
      throw nodeError(typeof usual === 'boolean' ? TypeError : RangeError, 'ERR_HTTP2_INVALID_SETTING_VALUE', `Invalid value for setting "${name}": ${value}`);
    }
    if (!values.has(id)) values.set(id, Number(value));
  }
  const packed = Buffer.alloc(values.size * ENTRY_SIZE);
  [...values].forEach(([id, value], index) => packed.writeUInt32BE(value, packed.writeUInt16BE(id, index * ENTRY_SIZE)));
  return packed;
}

/** @param {Uint8Array} bytes */
function getUnpackedSettings(bytes) {
  if (!ArrayBuffer.isView(bytes)) throw invalidType('buf', 'an instance of Buffer or TypedArray', bytes);
  if (bytes.length % ENTRY_SIZE !== 0) {
    throw nodeError(RangeError, 'ERR_HTTP2_INVALID_PACKED_SETTINGS_LENGTH', 'Packed settings length must be a multiple of six');
  }
  const packed = Buffer.from(bytes);
  /** @type {Record<string, any>} */
  const settings = {};
  for (let at = 0; at < packed.length; at += ENTRY_SIZE) {
    const [id, value] = [packed.readUInt16BE(at), packed.readUInt32BE(at + 2)];
    const known = SETTINGS.filter((setting) => setting[1] === id);
    for (const [name, , usual] of known) settings[name] = typeof usual === 'boolean' ? value !== 0 : value;
    if (known.length === 0) (settings.customSettings ??= {})[id] = value;
  }
  return settings;
}

module.exports = {
  getDefaultSettings: () => ({ __proto__: null, ...Object.fromEntries(SETTINGS.map(([name, , usual]) => [name, usual])) }),
  getPackedSettings,
  getUnpackedSettings,
  sensitiveHeaders: Symbol('nodejs.http2.sensitiveHeaders'),
};
