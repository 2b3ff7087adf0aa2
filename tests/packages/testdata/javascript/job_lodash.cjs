const _ = require('lodash');
const rows = [{ k: 'a', n: 2 }, { k: 'b', n: 1 }, { k: 'a', n: 5 }];
console.log(_(rows).groupBy('k').mapValues((group) => _.sumBy(group, 'n')).value(), _.merge({ a: [1] }, { a: [, 2] }), _.template('<%- x %>')({ x: '<' }), _.kebabCase('Déjà Vu'));
