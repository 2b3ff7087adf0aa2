// The old `constants` builtin: those of `os` and `fs` in one object.
'use strict';

const { dlopen, errno, priority, signals } = require('./os').constants;

module.exports = { ...dlopen, ...errno, ...priority, ...signals, ...require('fs').constants };
