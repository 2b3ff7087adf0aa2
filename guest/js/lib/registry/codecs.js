// Cryptography and compression, which the host computes.
'use strict';

/** @type {Record<string, () => unknown>} */
const builtins = {
  'crypto': () => require('../crypto/index'),
  'zlib': () => require('../zlib/index'),
};

/** @type {Record<string, () => unknown>} */
const globals = {
  Crypto: () => require('../crypto/web').Crypto,
  CryptoKey: () => require('../crypto/web').CryptoKey,
  SubtleCrypto: () => require('../crypto/web').SubtleCrypto,
  crypto: () => require('../crypto/web').webcrypto,
};

module.exports = { builtins, globals };
