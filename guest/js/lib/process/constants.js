// The old `constants` builtin: those of `os`, `fs` and `crypto` in one object.
'use strict';

const { crypto } = require('../absent/node20').modules;
const { dlopen, errno, priority, signals } = require('./os').constants;

module.exports = { ...dlopen, ...errno, ...priority, ...signals, ...require('fs').constants, ...crypto.data.constants };
