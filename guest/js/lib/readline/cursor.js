// The escape sequences that move a terminal's cursor and clear its screen.
'use strict';

const { nodeError } = require('../core/errors');

const CSI = '\x1b[';

/** @type {(distance: number, back: string, forward: string) => string} */
const move = (distance, back, forward) => (distance ? `${CSI}${Math.abs(distance)}${distance < 0 ? back : forward}` : '');

/** @type {Record<string, (...args: number[]) => string>} */
const sequences = {
  clearLine(direction) {
    if (direction < 0) return `${CSI}1K`;
    return direction > 0 ? `${CSI}0K` : `${CSI}2K`;
  },
  clearScreenDown: () => `${CSI}0J`,
  cursorTo(x, y) {
    if (typeof x === 'number') return typeof y === 'number' ? `${CSI}${y + 1};${x + 1}H` : `${CSI}${x + 1}G`;
    if (typeof y !== 'number') return '';
    throw nodeError(TypeError, 'ERR_INVALID_CURSOR_POS', 'Cannot set cursor row without setting its column');
  },
  moveCursor: (x, y) => move(x, 'D', 'C') + move(y, 'A', 'B'),
};

module.exports = sequences;
