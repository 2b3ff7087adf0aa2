// process.allowedNodeEnvironmentFlags: the options that Node 20 takes in NODE_OPTIONS.
'use strict';

const { lists } = require('../absent/node20');

class NodeEnvironmentFlagsSet extends Set {
  constructor() {
    super();
    for (const flag of lists.environmentFlags.split(' ')) super.add(flag);
  }

  /** Underscores stand for dashes, and the leading dashes or a value may be left out. @param {unknown} flag */
  has(flag) {
    if (typeof flag !== 'string') return false;
    const name = flag.replaceAll('_', '-');
    return name.startsWith('-') ? super.has(name.replace(/=.*/, '')) : super.has(`--${name}`) || super.has(`-${name}`);
  }

  add() { return this; }
  delete() { return false; }
  clear() {}
}

module.exports = Object.freeze(new NodeEnvironmentFlagsSet());
