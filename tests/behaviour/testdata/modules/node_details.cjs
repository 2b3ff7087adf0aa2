const fs = require('fs');
const { inspect, promisify } = require('util');

// Jest makes its own `process` in this way.
for (let base = process; (base = Object.getPrototypeOf(base));) base.constructor.call(Object.create(Object.getPrototypeOf(process)));
console.log(new Proxy(AbortSignal.abort('why'), {}).reason, inspect(new CustomEvent('x'), { depth: -1 }));
console.log(new (require('stream').Readable)().on('mine', () => {}).on('error', () => {}).eventNames());
console.log(fs.statfsSync('.').bavail > 0, typeof fs.statfsSync('.', { bigint: true }).blocks);
try { fs.watch('none'); } catch (error) { console.log(error.filename); }

(async () => {
  fs.writeFileSync('file', 'text');
  const kept = await fs.promises.open('file');
  console.log(await promisify(fs.read)(kept.fd, Buffer.alloc(2), 0, 2, 0));
  const moved = structuredClone(kept, { transfer: [kept] });
  console.log(kept.fd, await moved.readFile('utf8'));

  const fd = await fs.promises.open('file').then((dropped) => dropped.fd);
  require('v8').setFlagsFromString('--expose-gc');
  await new Promise(setImmediate);
  require('vm').runInNewContext('gc')();
  await new Promise(setImmediate);
  try { fs.fstatSync(fd); } catch (error) { console.log(error.code); }
  console.log((await moved.stat()).size);
  await moved.close();
})();
