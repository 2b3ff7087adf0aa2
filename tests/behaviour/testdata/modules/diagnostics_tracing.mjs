import { AsyncLocalStorage } from 'node:async_hooks';
import dc from 'node:diagnostics_channel';

const tracing = dc.tracingChannel('job'), store = new AsyncLocalStorage();
const events = ['start', 'end', 'asyncStart', 'asyncEnd', 'error'];
const handlers = Object.fromEntries(events.map((event) => [event, (context, name) => console.log(name, context, store.getStore())]));
console.log(tracing.hasSubscribers, tracing.traceSync(() => 0));
tracing.subscribe(handlers);
tracing.start.bindStore(store, (context) => context.id);
console.log(tracing.traceSync((a) => a + 1, { id: 1 }, null, 2));
await tracing.tracePromise(() => Promise.reject('no'), { id: 2 }).catch(console.log);
await new Promise((resolve) => tracing.traceCallback((done) => setImmediate(done, null, 5), -1, { id: 3 }, null, resolve));
console.log(tracing.unsubscribe(handlers), tracing.unsubscribe(handlers), tracing.start.unbindStore(store), dc.hasSubscribers('tracing:job:start'));
process.once('uncaughtException', (error) => console.log('uncaught', error.message));
dc.subscribe('c', () => { throw new Error('subscriber'); });
dc.subscribe('c', console.log);
dc.channel('c').publish(1);
console.log(dc.channel('c') instanceof dc.Channel, dc.unsubscribe('c', console.log), dc.unsubscribe('c', console.log));
