// Locales and time zones, whose data the host holds.
'use strict';

/** @type {Record<string, () => unknown>} */
const builtins = {};

/** @type {Record<string, () => unknown>} */
const globals = {
  Intl() {
    require('../intl/prototypes').installPrototypes();
    return require('../intl/index');
  },
  Date: () => require('../intl/date').createDate(),
};

module.exports = { builtins, globals };
