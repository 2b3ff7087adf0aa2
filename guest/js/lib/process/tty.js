// The `tty` builtin. No stream of a run is a terminal.
'use strict';

const process = require('./index');

for (const [name, value] of Object.entries(require('./stdio'))) Object.defineProperty(process, name, { value });

module.exports = { isatty: () => false };
