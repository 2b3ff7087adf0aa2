// Uses ijfw-wasm mcp as an agent's host would. With ijfw-wasm on PATH:
//
//   npm ci --prefix examples/mcp-client
//   node examples/mcp-client/client.js [FLAG...]
'use strict';

const { Client } = require('@modelcontextprotocol/sdk/client/index.js');
const { StdioClientTransport } = require('@modelcontextprotocol/sdk/client/stdio.js');
const { CallToolResultSchema } = require('@modelcontextprotocol/sdk/types.js');

/**
 * Starts a server, whose policy is the given flags, and connects to it.
 * @param {string[]} flags
 * @param {Record<string, string>} [variables] for the server, besides this process's own
 */
async function connect(flags, variables = {}) {
  const env = /** @type {Record<string, string>} */ ({ ...process.env, ...variables });
  const client = new Client({ name: 'example', version: '1.0.0' });
  await client.connect(new StdioClientTransport({ command: 'ijfw-wasm', args: ['mcp', ...flags], env }));
  return client;
}

/**
 * Calls a tool, and prints what a model would get.
 * @param {Client} client
 * @param {string} name
 * @param {{code: string, session?: string, timeoutMs?: number}} args
 */
async function show(client, name, args) {
  const reply = CallToolResultSchema.parse(await client.callTool({ name, arguments: args }));
  console.log(`\n> ${name} ${JSON.stringify(args)}`);
  for (const item of reply.content) {
    if (item.type === 'text') console.log(item.text);
    if (item.type === 'image') console.log(`(${item.mimeType})`);
    if (item.type === 'resource') console.log(`(${item.resource.mimeType} ${item.resource.uri})`);
  }
}

async function main() {
  const client = await connect(process.argv.slice(2));
  try {
    const { tools } = await client.listTools();
    console.log('tools:', tools.map((tool) => tool.name).join(', '));

    await show(client, 'run_javascript', { code: "console.log(require('fs').readdirSync('/project').length, 'entries')" });

    // A session keeps its variables, also when a call has to be stopped.
    const session = 'squares';
    await show(client, 'run_python', { session, code: 'squares = [n * n for n in range(10)]' });
    await show(client, 'run_python', { session, code: 'squares.clear()\nwhile True: pass', timeoutMs: 200 });
    await show(client, 'run_python', { session, code: 'sum(squares)' });

    await show(client, 'run_python', {
      session,
      code: `bars = ''.join(f'<rect y="{10 * i}" width="{n}" height="8"/>' for i, n in enumerate(squares))
with open('bars.svg', 'w') as file:
    file.write(f'<svg xmlns="http://www.w3.org/2000/svg">{bars}</svg>')`,
    });
  } finally {
    await client.close();
  }
}

module.exports = { connect };

if (require.main === module) {
  main().catch((error) => {
    console.error(error);
    process.exitCode = 1;
  });
}
