import events, { EventEmitter, EventEmitterAsyncResource, on, once } from 'node:events';
import { createRequire } from 'node:module';
import { Duplex, PassThrough, Readable, Writable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { finished } from 'node:stream/promises';

const show = async (call) => {
  try {
    console.log(await call());
  } catch (error) {
    console.log(error.constructor.name, Object.keys(error), error.code, error.message);
  }
};
const sink = (options) => new Writable({ write: (chunk, encoding, done) => done(), ...options });

await show(() => text(new PassThrough().end(new Uint16Array([0x6261]))));
await show(() => sink().write(1));
await show(() => new Readable({ defaultEncoding: 'morse' }));
await show(() => new Promise((resolve) => sink().write('a', resolve)));
await show(() => new Promise((resolve) => sink().end('a', resolve)));
await show(() => new Promise((resolve) => sink({ objectMode: true, write: (chunk, encoding) => resolve(encoding) }).write({})));
await show(async () => {
  let written = false;
  await finished(new Duplex({ write: (chunk, encoding, done) => setImmediate(() => done(null, written = true)) }).end('a'), { readable: false });
  return written;
});
await show(() => new Promise((resolve, reject) => {
  const corked = new PassThrough();
  corked.cork();
  corked.write('a', reject);
  corked.destroy();
}));
await show(async () => {
  const disposed = sink();
  await disposed[Symbol.asyncDispose]();
  return disposed.errored.name;
});
await show(() => createRequire(import.meta.url)('_stream_readable') === Readable);

await show(() => new EventEmitter({ captureRejections: 1 }));
await show(() => (events.defaultMaxListeners = -1));
await show(() => on(new EventEmitter(), 'a', { highWaterMark: 0 }));
await show(() => new Promise((resolve) => new EventEmitter().on(Symbol('s'), () => {}).on('removeListener', resolve).removeAllListeners()));
await show(() => new Promise((resolve) => {
  const thenable = { get then() { throw 'from then'; } };
  new EventEmitter({ captureRejections: true }).on('a', () => thenable).on('error', resolve).emit('a');
}));
await show(() => new Promise((resolve) => new EventEmitterAsyncResource('queue').on('job', resolve).emit('job', 7)));
await show(() => {
  const control = new AbortController();
  control.signal.addEventListener('abort', (event) => event.stopImmediatePropagation());
  control.signal.addEventListener('abort', () => console.log('an ordinary listener ran'));
  events.addAbortListener(control.signal, () => console.log('told of the abort'));
  const waiting = once(new EventEmitter(), 'a', { signal: control.signal });
  control.abort();
  return waiting.catch((error) => error.name);
});
