import { AsyncLocalStorage, AsyncResource } from 'node:async_hooks';
import domain from 'node:domain';
import { EventEmitter } from 'node:events';
import fs from 'node:fs';
import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import zlib from 'node:zlib';

const als = new AsyncLocalStorage(), other = new AsyncLocalStorage();
const ways = {
  timeout: (f) => setTimeout(f, 1), immediate: setImmediate, tick: process.nextTick, microtask: queueMicrotask,
  interval(f) { const timer = setInterval(() => { clearInterval(timer); f(); }, 1); },
  then: (f) => Promise.resolve().then(f), catch: (f) => Promise.reject(1).catch(f), sleep: (f) => sleep(1).then(f),
  stat: (f) => fs.stat('.', f), failing: (f) => fs.readFile('/no/such', f), promised: (f) => fs.promises.stat('.').then(f),
  gzip: (f) => zlib.gzip('a', f), stream: (f) => Readable.from(['a']).on('end', f).resume(),
  async generator(f) { for await (const _ of (async function* () { yield await sleep(1); })()) f(); },
  thenable: async (f) => { await { then(resolve) { setTimeout(resolve, 1); } }; f(); },
};
for (const [name, way] of Object.entries(ways)) {
  const stores = ['a', 'b', undefined].map((store) => new Promise((resolve) => als.run(store, way, () => resolve(als.getStore()))));
  console.log(name, await Promise.all(stores), als.getStore());
}

const emitter = new EventEmitter();
als.run('listening', () => {
  emitter.on('x', () => console.log('plain', als.getStore()));
  emitter.on('x', AsyncResource.bind(function (n) { console.log('bound', als.getStore(), n, this === emitter); }));
});
als.run('emitting', () => emitter.emit('x', 1));
const snapshot = als.run(1, () => other.run(2, AsyncLocalStorage.snapshot));
console.log(snapshot(() => [als.getStore(), other.getStore(), als.exit(() => [als.getStore(), other.getStore()])]));
try { als.run('thrown', () => { throw new Error('x'); }); } catch { console.log('after a throw', als.getStore()); }
class Job extends AsyncResource { constructor() { super('Job'); } }
console.log(als.run('job', () => new Job()).runInAsyncScope((n) => als.getStore() + n, null, 1));

setImmediate(() => { als.enterWith('entered'); setImmediate(() => console.log('inherits', als.getStore())); });
setImmediate(() => console.log('neighbour', als.getStore()));
await sleep(30);
process.once('uncaughtException', (error) => console.log(error.message, als.getStore()));
als.run('failing', () => setTimeout(() => { throw new Error('uncaught in'); }));
await sleep(10);
als.run('disabled', () => { als.disable(); console.log(als.getStore()); });

const guard = domain.create().on('error', (error) => console.log('domain', error.message, error.domainThrown));
guard.run(() => setTimeout(() => { console.log(process.domain === guard); throw new Error('late'); }));
guard.add(emitter);
emitter.emit('error', new Error('emitted'));
guard.intercept(() => {})(new Error('passed'));
