const util = require('util');
const show = (task) => {
  try {
    console.log(task());
  } catch (error) {
    console.log(error.name, error.code, error.message);
  }
};
const options = { v: { type: 'boolean', short: 'v', multiple: true }, color: { type: 'boolean', default: true }, n: { type: 'string', short: 'n' } };
for (const args of [['-vvn3', '--no-color'], ['--x'], ['--n'], ['--n', '-v'], ['p'], ['--color=1'], ['--', '-v']]) {
  for (const extra of [{}, { allowNegative: true, allowPositionals: true, tokens: true }, { strict: false }]) show(() => util.parseArgs({ args, options, ...extra }));
}
show(() => util.parseArgs());
show(() => util.parseEnv('Z=1\n# c\nexport B = "x\\ny" # d\nC=\'a#b\'\nD=a #b\nE=\nF="l1\nl2"\r\nG=a=b'));
show(() => [util.styleText('red', 'a'), util.styleText(['bold', 'red'], 'a', { validateStream: false }), util.stripVTControlCharacters('\x1b[1ma')]);
show(() => [-2, -111, -9999].map(util.getSystemErrorName));
show(() => util.format('%s %d %i %f %j %o %O %c%% %s', 1n, '0x10', 2.5, '1.5x', { a: 1 }, [1], { b: 2 }, 'css', class A {}, Symbol('s')));
show(() => util.format('%s %s %s %s', { a: { b: 1 } }, { toString: () => 'own' }, -0, new Date(0)));
show(() => [util.types.isUint8Array(Buffer.alloc(1)), util.types.isPromise({ then() {} }), util.isPrimitive(null), util.toUSVString('\ud800')]);
show(() => util.inspect({ a: 1234567, b: ['x', null] }, { colors: true, numericSeparator: true, compact: false }));
show(() => ({ [util.inspect.custom]: (depth, o, inspect) => `${depth} ${o.stylize('x', 'special')} ${inspect([1])}` }));
show(() => util.inspect(new Proxy({ a: 1 }, {}), { showProxy: true }));
util.promisify((a, done) => done(null, a))(1).then(console.log);
util.callbackify(() => Promise.reject(null))((error) => console.log(error.code));
