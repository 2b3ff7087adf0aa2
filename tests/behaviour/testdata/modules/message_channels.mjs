import { once } from 'node:events';
import { receiveMessageOnPort, markAsUntransferable, getEnvironmentData, setEnvironmentData } from 'node:worker_threads';

const { port1, port2 } = new MessageChannel(), inner = new MessageChannel();
const sent = { list: [1] }, moved = new ArrayBuffer(4), kept = new ArrayBuffer(2);
markAsUntransferable(kept);
port1.postMessage(sent);
sent.list.push(2);
port1.postMessage({ moved, kept }, [moved, kept]);
console.log(receiveMessageOnPort(port2), moved.byteLength, kept.byteLength, await once(port2, 'message'), receiveMessageOnPort(port2));
for (const value of [() => {}, inner.port1]) try { port1.postMessage(value); } catch (error) { console.log(error.name, error.code); }

port1.postMessage({ reply: inner.port1 }, { transfer: [inner.port1] });
const event = await new Promise((resolve) => { port2.onmessage = resolve; });
event.data.reply.postMessage('pong');
console.log(event instanceof MessageEvent, event.ports[0] === event.data.reply, await once(inner.port2, 'message'));
port2.onmessage = ({ data }) => { console.log(data); queueMicrotask(() => console.log('between')); };
port1.postMessage(1);
port1.postMessage(2);
port1.close();
await once(port2, 'close');

const [a, b] = [new BroadcastChannel('news'), new BroadcastChannel('news')];
a.onmessage = () => console.log('heard itself');
b.onmessage = ({ data }) => { console.log(b.name, data); a.close(); b.close(); };
a.postMessage(new Map([[1, 2]]));
setEnvironmentData('k', 1);
console.log(getEnvironmentData('k'));
