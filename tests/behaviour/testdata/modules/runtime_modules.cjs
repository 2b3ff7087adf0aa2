const fs = require('fs'), os = require('os'), path = require('path'), Module = require('node:module');
const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'm')));
const files = {
  'package.json': '{"name":"self","exports":{"./me":"./a.js"},"imports":{"#x/*":"./lib/*.js","#dep":"plain"}}',
  'a.js': '\ufeffexports.early = 1; exports.b = require("./b").sawA; exports.late = 2;',
  'b.js': '#!/usr/bin/env node\nexports.sawA = Object.keys(require("./a"));',
  'data.json': '\ufeff{"n":1}', 'bad.json': '{"n":}', 'lib/index.js': 'module.exports = "index"', 'lib/one.js': 'exports.one = 1',
  'throws.js': 'throw new RangeError("no")', 'notes.txt': 'x', 'sp ace é.mjs': 'export const url = import.meta.url.split("/").pop()',
  'esm.js': 'export let n = 1; export default 7; export function inc() { n++ }',
  'quoted.mjs': 'const a = 4; export { a as "module.exports", a as "a-b" }', 'named.mjs': 'export const a = 1', 'tla.mjs': 'export const v = await 5', 'above.mjs': 'import "./tla.mjs"',
  'loop.mjs': 'import "./loop.cjs"', 'loop.cjs': 'require("./loop.mjs")',
  'ping.mjs': 'import {pong} from "./pong.mjs"; export function ping() { return "ping" } export const both = pong()',
  'pong.mjs': 'import {ping} from "./ping.mjs"; export const pong = () => ping() + "pong"',
  'order.mjs': 'import "./first.mjs"; import {two} from "./second.cjs"; console.log("third", two)',
  'first.mjs': 'console.log("first")', 'second.cjs': 'console.log("second"); exports.two = 2', 'again.cjs': 'module.exports = require("./lib/one")',
  'json.mjs': 'import d from "./data.json" with {type: "json"}; export default d', 'nojson.mjs': 'import d from "./data.json"',
  'missing.mjs': 'import {nope} from "./named.mjs"', 'broken.js': 'export const = 1',
  'meta.mjs': 'export default [import.meta.dirname, import.meta.filename, import.meta.resolve("./z.js"), import.meta.resolve("fs"), import.meta.resolve("dual"), typeof require, this]',
  'dyn.cjs': 'module.exports = (...a) => import(a[0], a[1])',
  'typed/package.json': '{"type":"module"}', 'typed/x.js': 'globalThis.kind = typeof module', 'typed/y.cjs': 'module.exports = typeof module',
  'node_modules/plain/package.json': '{"main":"src/main"}', 'node_modules/plain/src/main.js': 'module.exports = "plain"',
  'node_modules/@s/p/index.js': 'module.exports = "scoped"',
  'node_modules/dual/package.json': JSON.stringify({ exports: { '.': { browser: './no.js', node: { deno: './no.js' }, import: './m.mjs', require: './c.js' }, './f/*': './f/*.js', './f/hid/*': null, './bad': '../x.js' } }),
  'node_modules/dual/m.mjs': 'export default "esm"', 'node_modules/dual/c.js': 'module.exports = "cjs"', 'node_modules/dual/f/a.js': 'module.exports = "fa"',
};
for (const [name, text] of Object.entries(files)) {
  fs.mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
  fs.writeFileSync(path.join(root, name), text);
}
const req = Module.createRequire(root + '/main.js');
const write = process.stdout.write.bind(process.stdout), show = console.log;
process.stdout.write = (text) => write(text.replaceAll(root, ''));
const failure = (e) => [e.name, e.code, e.code && !/REQUIRE_|TARGET/.test(e.code) ? e.message : ''].join(' ');
for (const name of ['./a', './data', './bad.json', './lib', './lib/', './throws', './nope', 'nope', 'node:nope', 'plain', '@s/p', 'dual', 'dual/f/a', 'dual/f/hid/a', 'dual/c.js',
  'dual/bad', 'self/me', '#x/one', '#dep', '#none', './esm.js', './named.mjs', './quoted.mjs', './above.mjs', './loop.mjs', './typed/y.cjs', './broken', '', 'test']) {
  try { show(name, req(name)); } catch (e) { show(name, failure(e)); }
}
const before = req('./a');
delete req.cache[req.resolve('./a')];
show(before === req('./a'), root + '/throws.js' in req.cache, req.resolve('fs'), require.resolve('plain', { paths: [root] }), req.resolve.paths('x')[0]);
show(require.main === module, module.id, Object.keys(module), Module.isBuiltin('node:test'), Module.isBuiltin('test'), Module.builtinModules.includes('fs/promises'));
(async () => {
  const load = req('./dyn.cjs'), json = { with: { type: 'json' } };
  for (const args of [['./esm.js'], ['./tla.mjs'], ['./ping.mjs'], ['./order.mjs'], ['./again.cjs'], ['./json.mjs'], ['./nojson.mjs'], ['./data.json', json], ['./named.mjs', json],
    ['./missing.mjs'], ['./meta.mjs'], ['./lib'], ['./named'], ['nope'], ['./notes.txt'], ['./throws.js'], ['dual'], ['plain'], ['#x/one'], ['./sp ace é.mjs'], ['./broken.js'],
    ['data:text/javascript,export default 3'], ['node:nope']]) {
    await load(...args).then((m) => show(args[0], { ...m }), (e) => show(args[0], failure(e)));
  }
  const live = await load('./esm.js');
  live.inc();
  await load('./typed/x.js');
  show(live.n, (await load('./esm.js?fresh')).n, globalThis.kind, (await import('path')).join === path.join);
  fs.rmSync(root, { recursive: true });
})();
