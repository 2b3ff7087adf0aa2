// The `events` module.
'use strict';

module.exports = require('ijfw:packages').events();
