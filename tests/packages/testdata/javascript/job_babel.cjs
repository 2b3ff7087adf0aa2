const babel = require('@babel/core');
const rename = () => ({ visitor: { Program: (path) => path.scope.rename('a', 'total') } });
const { code, map } = babel.transformSync('const a = 1; // one\nexport default () => ({ a });', { plugins: [rename], sourceMaps: true });
console.log(code, map.mappings);
