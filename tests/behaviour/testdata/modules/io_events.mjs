import { EventEmitter, errorMonitor, getEventListeners, on, once } from 'node:events';
import path from 'node:path';
import { createInterface } from 'node:readline/promises';
import { PassThrough, Readable, Transform, Writable, compose, finished } from 'node:stream';
import { json } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { StringDecoder } from 'node:string_decoder';
import buffer from 'node:buffer';

const show = (e) => console.log(e.name, e.code, e.message);
const fails = (f) => { try { console.log(f()); } catch (e) { show(e); } };
const emitter = new EventEmitter({ captureRejections: true });

emitter.on(errorMonitor, (e) => console.log('monitor', `${e}`));
fails(() => emitter.emit('error', 'text'));
fails(() => emitter.once('x', 5));
emitter.on('job', async () => { throw new Error('late'); }).emit('job');
await once(emitter, 'never').catch(show);
await once(emitter, 'never', { signal: AbortSignal.timeout(1) }, setTimeout(() => {}, 20)).catch(show);
const seen = on(emitter, 'n', { close: ['stop'] });
emitter.emit('n', 1, 2);
emitter.emit('stop');
for await (const args of seen) console.log(args, emitter.eventNames(), getEventListeners(emitter, 'job').length);
const target = new EventTarget();
target.addEventListener('a', show);
console.log(getEventListeners(target, 'a'));

console.log(await Readable.from([1, 2, 3, 4]).filter((n) => n % 2).flatMap((n) => [n, n]).drop(1).reduce((a, b) => a + b));
const upper = () => new Transform({ transform: (chunk, _, done) => done(null, `${chunk}`.toUpperCase()) });
console.log(await json(Readable.from(['["a', '"]']).pipe(compose(upper(), new PassThrough()))));
await pipeline(Readable.toWeb(Readable.from(['w'])), upper(), new WritableStream({ write: (chunk) => console.log(chunk) }));
await pipeline(Readable.fromWeb(ReadableStream.from([Buffer.from('r')])), async function* (s) { yield* s; }, process.stdout, { end: false });
await pipeline(Readable.from(['x']), new Writable({ write: (c, e, done) => done(new Error('full')) })).catch(show);
await new Promise((resolve) => finished(new PassThrough().destroy(), (e) => resolve(show(e))));
fails(() => new PassThrough().write(null));
fails(() => Readable.from(5));
for (const encoding of ['utf8', 'utf16le', 'base64url']) {
  const decoder = new StringDecoder(encoding);
  console.log([...Buffer.from('a€😀\xff')].map((byte) => decoder.write(Uint8Array.of(byte))).join('|'), decoder.end());
}
const input = new PassThrough();
const asker = createInterface({ input, output: process.stdout });
setImmediate(() => input.write('Ada\n'));
console.log(await asker.question('name? '));
asker.close();
await asker.question('again? ').catch(show);

for (const f of [
  () => Buffer.from(new ArrayBuffer(4), 5), () => Buffer.from(new ArrayBuffer(4), 1, 9), () => Buffer.from(5), () => Buffer.from({ [Symbol.toPrimitive]: () => 'p' }),
  () => Buffer.copyBytesFrom(new Uint16Array([1, 2, 3]), 1, 1), () => buffer.transcode(Buffer.from('é€'), 'utf8', 'latin1'), () => buffer.SlowBuffer(2),
  () => Buffer.from('héllo').utf8Slice(1, 3), () => Buffer.alloc(3).latin1Write('abcd', 1), () => Buffer.alloc(2).readInt32LE(), () => Buffer.alloc(1).writeUInt8(256),
  () => Buffer.from('abc').copy(Buffer.alloc(2), 0.5), () => Buffer.from('abc').toString('utf8', NaN, 2.7),
  () => Buffer.from('abcd').map((b) => b + 1), () => Buffer.from([1, 2, 3, 4]).swap16(), () => buffer.btoa('a'), () => typeof buffer.Blob, () => Buffer.concat([Buffer.from('a'), 'b']),
  () => path.parse('/a/.b.c'), () => path.format({ name: 'a', ext: 'b' }), () => path.basename('a.js', 5), () => path.format(5), () => path.relative('/a/b', '/a/c/'),
  () => path.join('a', 5), () => ['a.md', 'b/c.js'].map((p) => path.extname(p)), () => [path.win32.sep, path.posix.sep],
]) fails(f);
