// tsc checks that the declarations serve an ES module.
import ijfw, { Client, ComputeError, run, type Tool } from 'ijfw-wasm';

const quote: Tool = { description: 'Gives a price.', call(order: { item: string }) { return this.signal.aborted ? 0 : order.item.length; } };
const { result } = await run<number>('1', { tools: { quote, double: (n: number) => 2 * n }, returnValue: true });
result satisfies number | undefined;

await using client = new Client({ jobs: 2, hide: ['.env'] });
await using copy = await client.session().fork();
(await copy.run('1')).rolledBack satisfies boolean;
ijfw.ComputeError satisfies typeof ComputeError;

// @ts-expect-error: the option is timeoutMs
await run('1', { timeout: 5 });
