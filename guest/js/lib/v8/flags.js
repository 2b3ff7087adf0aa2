// What a script has set with `v8.setFlagsFromString`.
'use strict';

const { unsupported, validateString } = require('../core/errors');

const flags = { exposeGC: false };

/** Only the flag by which a script asks for `gc` in its next contexts has a meaning here. @param {string} text */
function setFlagsFromString(text) {
  validateString(text, 'flags');
  const match = /^--(no[-_]?)?expose[-_]gc$/.exec(text.trim());
  if (!match) throw unsupported(`v8.setFlagsFromString('${text}')`);
  flags.exposeGC = !match[1];
}

module.exports = { flags, setFlagsFromString };
