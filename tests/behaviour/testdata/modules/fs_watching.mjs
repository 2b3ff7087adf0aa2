import { once } from 'node:events';
import fs from 'node:fs';
import { watch } from 'node:fs/promises';

fs.mkdirSync('tree/inner', { recursive: true });
fs.writeFileSync('tree/old.txt', 'a');

async function firstEvent(path, options, change) {
  const watcher = fs.watch(path, options);
  change();
  console.log(await once(watcher, 'change'));
  await new Promise((resolve) => watcher.on('close', resolve).close());
}
await firstEvent('tree', {}, () => fs.appendFileSync('tree/old.txt', 'b'));
await firstEvent('tree/old.txt', 'hex', () => fs.appendFileSync('tree/old.txt', 'c'));
await firstEvent('tree', {}, () => fs.mkdirSync('tree/new'));
await firstEvent('tree', {}, () => fs.unlinkSync('tree/old.txt'));
await firstEvent('tree', { recursive: true }, () => fs.writeFileSync('tree/inner/deep.txt', ''));

const control = new AbortController();
setImmediate(() => fs.mkdirSync('tree/later'));
try {
  for await (const event of watch('tree', { signal: control.signal })) {
    console.log(event);
    control.abort();
  }
} catch (error) {
  console.log(error.name);
}

await new Promise((resolve) => {
  fs.watchFile('log.txt', { interval: 5 }, (current, previous) => {
    console.log(previous.isFile(), current.isFile());
    if (current.isFile()) resolve();
    else fs.writeFileSync('log.txt', '');
  });
});
fs.unwatchFile('log.txt');

try {
  fs.watch('missing');
} catch (error) {
  console.log(error.message);
}
// This one does not keep the script alive.
fs.watch('tree', { persistent: false });
