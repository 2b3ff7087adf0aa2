import { Readable, Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';

const stalled = new Writable({ write() {} });
await pipeline(Readable.from('a'), stalled, { signal: AbortSignal.abort('too slow') }).catch((error) => console.log(error.name, error.cause));
