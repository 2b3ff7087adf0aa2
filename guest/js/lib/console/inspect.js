// Node's own formatting code, from node-inspect-extracted.
'use strict';

const extracted = require('ijfw:inspect');

const { format, formatWithOptions, inspect, stripVTControlCharacters } = extracted;

const NOT_PLAIN = /[^ -~]/gu;
const ZERO_WIDTH = /(?!\xad)[\p{Cc}\p{Cf}\p{Me}\p{Mn}]/u;
const EMOJI = /\p{Emoji_Presentation}/u;

/**
 * Columns on a terminal. The package alone knows wide scripts, but few emoji and marks.
 * @param {string} text
 */
function getStringWidth(text) {
  if (text.search(NOT_PLAIN) < 0) return text.length;
  return stripVTControlCharacters(text).normalize('NFC').replace(NOT_PLAIN, (/** @type {string} */ character) => {
    if (ZERO_WIDTH.test(character)) return '';
    return ' '.repeat(EMOJI.test(character) ? 2 : extracted.getStringWidth(character));
  }).length;
}

module.exports = { format, formatWithOptions, getStringWidth, inspect, stripVTControlCharacters };
