const fs = require('fs');
const util = require('util');
const zlib = require('zlib');
const crypto = require('crypto');
const readline = require('readline');
const { EventEmitter, once } = require('events');
const { Readable, Writable, pipeline } = require('stream');

const trace = (name, emitter, types) => types.split(' ').forEach((type) => emitter.on(type, () => console.log(name, type)));

async function main() {
  const out = fs.createWriteStream('big');
  for (let i = 0; i < 30000; i++) if (!out.write(`row ${i} é\n`)) await once(out, 'drain');
  await new Promise((resolve) => out.end('tail', resolve));
  console.log(out.bytesWritten, fs.statSync('big').size);
  const gzip = zlib.createGzip();
  trace('gzip', gzip, 'end close');
  await util.promisify(pipeline)(fs.createReadStream('big'), gzip, fs.createWriteStream('big.gz'));
  let count = 0;
  for await (const line of readline.createInterface({ input: fs.createReadStream('big.gz').pipe(zlib.createGunzip()) })) count += line.length;
  const slow = new Writable({ highWaterMark: 1, write: (chunk, _, done) => setImmediate(done, null, count += chunk.length) });
  await util.promisify(pipeline)(fs.createReadStream('big.gz'), zlib.createUnzip(), slow);
  console.log(count);
  fs.truncateSync('big.gz', 5000);
  await util.promisify(pipeline)(fs.createReadStream('big.gz'), zlib.createGunzip(), fs.createWriteStream('x')).catch((e) => console.log(e.code));
  for await (const line of readline.createInterface(fs.createReadStream('big'))) if (console.log(line) || true) break;
  const hash = crypto.createHash('sha256');
  hash.on('readable', () => console.log(hash.read()?.length));
  await once(fs.createReadStream('big').pipe(hash), 'end');
  const fd = await util.promisify(fs.open)('big', 'r');
  console.log(await util.promisify(fs.read)(fd, Buffer.alloc(3), 0, 3, 0), await util.promisify(fs.exists)('no'));
  fs.close(fd);
  const missing = fs.createReadStream('no');
  trace('missing', missing, 'error end close');
  await new Promise((resolve) => missing.on('close', resolve));
  function Old() {
    EventEmitter.call(this);
  }
  util.inherits(Old, EventEmitter);
  const old = new Old().once('a', function named() {}).prependListener('a', main);
  console.log(old.listeners('a'), old.rawListeners('a').length, old.removeAllListeners().eventNames());
  console.log(fs.ReadStream.name, crypto.Hash.name, crypto.createHmac('md5', '').constructor.name, Readable.from([]).constructor.name);
  fs.createReadStream('big', { end: 8 }).pipe(process.stdout);
}
main();
