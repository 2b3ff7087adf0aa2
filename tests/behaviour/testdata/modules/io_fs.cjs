const fs = require('fs');
const fsp = require('fs/promises');
const { once } = require('events');
const readline = require('readline');
const { pipeline } = require('stream/promises');

const show = (e) => console.log(e.name, e.code, e.syscall, e.path, e.message);
const fails = (f) => { try { console.log(f()); } catch (e) { show(e); } };
const trace = (name, emitter, types) => types.split(' ').forEach((type) => emitter.on(type, () => console.log(name, type)));

async function main() {
  console.log(fs.mkdirSync('a/b/c', { recursive: true }), fs.mkdirSync('a/d/', { recursive: true }), fs.mkdirSync('a', { recursive: true }));
  await fsp.writeFile('a/b/f', ['one\r\n', Buffer.from('twö\r'), 'three\n\nlast']);
  await fsp.appendFile('a/d/g', '41', 'hex');
  console.log(fs.readdirSync('a', { recursive: true }), await fsp.readdir('a', { recursive: true }), fs.readdirSync('a/d', { withFileTypes: true }));
  console.log(Object.keys(fs.statSync('a')), Object.keys(await fsp.stat('a', { bigint: true })).join());
  for (const f of [
    () => fs.readFileSync('./a/../no'), () => fs.readFileSync('a'), () => fs.rmSync('a'), () => fs.rmSync('no'), () => fs.rmdirSync('a'),
    () => fs.mkdirSync('a/b/f/x', { recursive: true }), () => fs.mkdirSync('a/b/f', { recursive: true }),
    () => fs.cpSync('a', 'z'), () => fs.cpSync('a', 'a/b/z', { recursive: true }), () => fs.unlinkSync('a'), () => fs.renameSync('no', 'x'),
    () => fs.writeFileSync('a/d/g', '', { flag: 'wx' }), () => fs.writeFileSync('x', 5), () => fs.readFile('x', undefined), () => fs.stat(5, show),
    () => fs.readdirSync('a/d/g'), () => fs.copyFileSync('no', 'x'), () => fs.closeSync(999), () => fs.readlinkSync('a'), () => fs.statSync(''),
    () => fs.readFileSync(undefined), () => fs.readFileSync('a/d/g', 'nope'), () => fs.accessSync('no'), () => fs.rmSync('no', { force: true }),
  ]) fails(f);
  await fsp.cp('a', 'z', { recursive: true, filter: async (from) => !from.endsWith('c') });
  const names = [];
  for await (const entry of await fsp.opendir('z', { recursive: true })) names.push(`${entry.parentPath}/${entry.name}`);
  console.log(names.sort());
  const handle = await fsp.open('a/b/f', 'r+');
  console.log(await handle.read(Buffer.alloc(3), 0, 3, 1), await handle.write('O', 0), (await handle.stat()).size);
  for await (const line of handle.readLines({ start: 0, highWaterMark: 2 })) console.log([line]);
  await handle.close();
  await handle.stat().catch(show);
  await fsp.readFile('a/b/f', { signal: AbortSignal.abort() }).catch(show);
  const input = fs.createReadStream('a/b/f', { start: 1, end: 8, encoding: 'utf8', highWaterMark: 4 });
  trace('in', input, 'open ready data end close');
  await once(input, 'close');
  const output = fs.createWriteStream('out', { flags: 'a' });
  trace('out', output, 'open ready finish close');
  await pipeline(fs.createReadStream('a/b/f'), output);
  console.log(output.bytesWritten, output.path);
  await pipeline(fs.createReadStream('no'), fs.createWriteStream('x')).catch(show);
  await (async () => { for await (const line of readline.createInterface({ input: fs.createReadStream('no') })) console.log(line); })().catch(show);
  const lines = readline.createInterface({ input: fs.createReadStream('out') });
  trace('lines', lines, 'line pause close');
  await once(lines, 'close');
  fs.readFile('out', 'latin1', (...args) => {
    console.log(args);
    fs.unlink('out', console.log);
  });
  setImmediate(console.log, 'immediate');
}
main();
