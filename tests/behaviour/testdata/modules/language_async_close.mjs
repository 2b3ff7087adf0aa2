// Leaving `for await` waits for the iterator to close, and only leaving early closes it.
const later = () => new Promise((resolve) => { setImmediate(resolve); });
function source(name, close = async () => { await later(); console.log(' closed', name); return {}; }) {
  let count = 0;
  return { [Symbol.asyncIterator]: () => ({ next: async () => ({ value: count, done: count++ === 2 }), return: close }) };
}
const rejects = async () => { await later(); throw new Error('from return'); };

const cases = {
  async ends() { for await (const item of source('a')) console.log(' item', item); },
  async breaks() { for await (const item of source('a')) break; },
  async continues() { for await (const item of source('a')) if (item === 0) continue; },
  async returns() { for await (const item of source('a')) return item; },
  async throws() { for await (const item of source('a')) throw new Error('from body'); },
  async binding() { for await (const [item] of source('a')) console.log(item); },
  async labelled() { outer: for await (const a of source('outer')) for (const b of [1]) for await (const c of source('inner')) continue outer; },
  async nested() { for await (const a of source('outer')) try { for await (const b of source('inner')) return b; } finally { console.log(' finally'); } },
  async caught() { for await (const a of source('a')) try { throw a; } catch { console.log(' caught'); } },
  async rejection() { for await (const item of source('a', rejects)) break; },
  async bothFail() { for await (const item of source('a', rejects)) throw new Error('from body'); },
  async noObject() { for await (const item of source('a', async () => 5)) break; },
  async noReturn() { for await (const item of source('a', null)) throw new Error('from body'); },
  async badNext() { for await (const item of { [Symbol.asyncIterator]: () => ({ next: rejects, return: () => console.log(' never') }) }); },
  async plain() { for await (const item of (function* items() { try { yield 1; } finally { console.log(' closed plain'); } })()) break; },
  async generator() {
    const items = (async function* relay() { for await (const item of source('a')) for (const each of [item]) yield each; })();
    await items.next();
    return (await items.return('done')).value;
  },
};
for (const [name, run] of Object.entries(cases)) console.log(name, await run().catch((error) => (error instanceof TypeError ? error.name : error.message)));
for await (const item of source('top')) break;
console.log('end');
