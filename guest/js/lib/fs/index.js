// The `fs` module.
'use strict';

const { unsupported } = require('../core/errors');
const constants = require('./constants');

const { F_OK, R_OK, W_OK, X_OK } = constants;

/** @type {Record<string, any>} */
const fs = {
  ...require('./contents'),
  ...require('./descriptors'),
  ...require('./folders'),
  ...require('./paths'),
  ...require('./stats'),
  constants, F_OK, R_OK, W_OK, X_OK,
};

for (const name of ['chownSync', 'fchownSync', 'lchownSync', 'statfsSync']) {
  fs[name] = () => {
    throw unsupported(`fs.${name}`);
  };
}

module.exports = fs;
