import { once } from 'node:events';
import fs from 'node:fs';
import { open } from 'node:fs/promises';

// A write made as the file opens is not overtaken by the next one.
const ordered = fs.createWriteStream('ordered.txt').on('open', () => {
  ordered.write('first ');
  process.nextTick(() => ordered.end('second'));
});
await once(ordered, 'close');
console.log(fs.readFileSync('ordered.txt', 'utf8'));

// Functions that write only part are asked for the rest.
const write = (fd, bytes, offset, length, position, done) => fs.write(fd, bytes, offset, Math.min(length, 3), position, done);
const partial = fs.createWriteStream('partial.txt', { start: 0, fs: { open: fs.open, close: fs.close, write } }).end('three at a time');
await once(partial, 'close');
console.log(fs.readFileSync('partial.txt', 'utf8'), partial.bytesWritten);

// A subclass may open the file itself, as graceful-fs does. Options may be inherited.
class Patient extends fs.ReadStream {
  open() {
    fs.open(this.path, this.flags, (error, fd) => (error ? this.emit('error', error) : this.emit('open', this.fd = fd)));
  }
}
console.log(await new Patient('ordered.txt', Object.create({ encoding: 'hex', end: 1 })).toArray());
console.log(await new Patient('missing.txt').toArray().catch((error) => error.code));

// A stream on a handle goes through the handle's methods, and closes it.
const handle = await open('ordered.txt');
const { read } = handle;
let reads = 0;
handle.read = (...args) => (reads++, read.apply(handle, args));
const stream = handle.createReadStream().resume();
await once(stream, 'close');
console.log(reads, handle.fd);

const other = await open('ordered.txt');
const chunks = [];
for await (const chunk of other.readableWebStream()) chunks.push(chunk);
console.log(chunks.map((chunk) => [chunk.constructor.name, chunk.byteLength]));
try {
  other.readableWebStream();
} catch (error) {
  console.log(error.code);
}
await other[Symbol.asyncDispose]();
console.log(other.fd);

// A signal that comes just after the call stops it, and one that never comes does not.
for (const aborts of [true, false]) {
  for (const [name, ...data] of [['writeFile', 'text'], ['readFile']]) {
    const control = new AbortController();
    const outcome = new Promise((resolve) => fs[name]('signal.txt', ...data, { signal: control.signal }, resolve));
    if (aborts) control.abort();
    console.log(name, (await outcome)?.name, fs.readFileSync('signal.txt', 'utf8'));
  }
}

const folder = fs.opendirSync('.');
const reading = folder.read();
try {
  folder.closeSync();
} catch (error) {
  console.log(error.code);
}
await reading;
folder.closeSync();

// A write that is under way learns that its stream was destroyed.
const doomed = fs.createWriteStream('', { fd: fs.openSync('doomed.txt', 'w') }).on('error', () => {});
await new Promise(setImmediate);
doomed.write('a', (error) => console.log(error?.code));
doomed.destroy();
