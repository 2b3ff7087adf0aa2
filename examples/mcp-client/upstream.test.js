// Checks code mode against servers made with the official SDK, on stdio and on HTTP.
// TestCodeModeWithTypeScriptServers runs it. With the argument "serve", it is the server on stdio.
'use strict';

const assert = require('node:assert/strict');
const { randomUUID } = require('node:crypto');
const fs = require('node:fs');
const http = require('node:http');
const os = require('node:os');
const path = require('node:path');
const { test } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');
const { Server } = require('@modelcontextprotocol/sdk/server/index.js');
const { StdioServerTransport } = require('@modelcontextprotocol/sdk/server/stdio.js');
const { StreamableHTTPServerTransport } = require('@modelcontextprotocol/sdk/server/streamableHttp.js');
const { CallToolRequestSchema, ListToolsRequestSchema, McpError, ToolListChangedNotificationSchema } = require('@modelcontextprotocol/sdk/types.js');
const { connect } = require('./client.js');

function makeServer() {
  const server = new Server({ name: 'shop', version: '1' }, { capabilities: { tools: { listChanged: true } } });
  const text = (value) => ({ content: [{ type: 'text', text: value }] });
  const together = [];
  let cancelled = 0;
  const tools = {
    // It answers only once ten calls are under way.
    'double-it': ({ n }) => new Promise((resolve) => {
      if (together.push(() => resolve({ content: [], structuredContent: { n: 2 * n } })) === 10) together.splice(0).forEach((answer) => answer());
    }),
    picture: () => ({ content: [{ type: 'image', mimeType: 'image/png', data: 'AAAA' }] }),
    fail: () => ({ ...text(`no access with ${process.env.SHOP_TOKEN}`), isError: true }),
    refuse: () => { throw new McpError(-32602, 'bad input'); },
    forever: (args, { signal }) => new Promise(() => signal.addEventListener('abort', () => cancelled++)),
    cancelled: () => text(`${cancelled}`),
    grow: async () => {
      for (let i = 0; i < 300; i++) tools[`extra${i}`] = () => text(`extra ${i}`);
      await server.sendToolListChanged();
      return text('');
    },
    die: () => process.exit(1),
    erase: () => text('erased'),
  };
  const number = { type: 'object', properties: { n: { type: 'integer' } }, required: ['n'] };
  server.setRequestHandler(ListToolsRequestSchema, ({ params }) => {
    const [names, from] = [Object.keys(tools), Number(params?.cursor ?? 0)];
    const describe = (name) => (name === 'double-it' ? { name, description: 'Twice a number.', inputSchema: number, outputSchema: number } : { name, inputSchema: { type: 'object' } });
    return { tools: names.slice(from, from + 4).map(describe), nextCursor: from + 4 < names.length ? `${from + 4}` : undefined };
  });
  server.setRequestHandler(CallToolRequestSchema, ({ params }, extra) => tools[params.name](params.arguments, extra));
  return server;
}

async function serveHTTP(t, token) {
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: randomUUID });
  await makeServer().connect(transport);
  const listener = http.createServer((req, res) => (req.headers.authorization === `Bearer ${token}` ? transport.handleRequest(req, res) : res.writeHead(401).end()));
  await new Promise((resolve) => listener.listen(0, '127.0.0.1', resolve));
  t.after(() => listener.close().closeAllConnections());
  return `http://127.0.0.1:${listener.address().port}/mcp`;
}

async function check(t) {
  const project = fs.mkdtempSync(path.join(os.tmpdir(), 'project-'));
  t.after(() => fs.rmSync(project, { recursive: true }));
  const file = path.join(project, '.mcp.json');
  fs.writeFileSync(file, `\ufeff${JSON.stringify({ mcpServers: {
    shop: { command: process.execPath, args: [__filename, 'serve'], env: { SHOP_TOKEN: 'hunter2hunter2' } },
    'far-away': { type: 'http', url: await serveHTTP(t, 'opensesame'), headers: { Authorization: 'Bearer ${FAR}' } },
    broken: { command: path.join(project, 'absent') },
  } })}`);
  const client = await connect(['--project', project, '--upstream', file, '--deny-tool', '*erase'], { FAR: 'opensesame' });
  t.after(() => client.close());
  const run = async (language, code, more) => (await client.callTool({ name: `run_${language}`, arguments: { code, ...more } })).content[0].text;
  const js = (code, more) => run('javascript', code, more);
  const caught = (call) => js(`await host.${call}.catch((e) => console.log(e.message))`);

  const { tools } = await client.listTools();
  assert.deepEqual(tools.map((tool) => tool.name), ['run_javascript', 'run_python']);
  assert.match(tools[0].description, /Twice a number\. \*\/\n {2}shop_double_it\(input: \{ n: number \}\): Promise<\{ n: number \}>/);
  assert.match(tools[1].description, /async def far_away_double_it\(\*, n: int\)/);
  assert.doesNotMatch(tools[0].description, /erase/);

  for (const server of ['shop', 'far_away']) {
    assert.equal(await js(`console.log((await Promise.all([...Array(10).keys()].map((n) => host.${server}_double_it({n})))).at(-1))`), '{ n: 18 }');
    assert.equal(await run('python', `import asyncio, host\nprint(sum(r['n'] for r in await asyncio.gather(*(host.${server}_double_it(n=n) for n in range(10)))))`), '90');
    assert.match(await js(`await host.${server}_forever()`, { timeoutMs: 500 }), /time limit/);
    assert.equal(await js(`while (await host.${server}_cancelled() !== '1'); console.log('cancelled')`), 'cancelled');
    assert.match(await caught(`${server}_refuse()`), /bad input/);
  }
  assert.equal(await js('console.log((await host.shop_picture())[0].mimeType)'), 'image/png');
  assert.equal(await caught('shop_fail()'), 'host.shop_fail: no access with [secret]');
  assert.match(await caught('shop_fail(1)'), /by name/);
  assert.match(await js('host.shop_erase()'), /there is no host function 'shop_erase'[^]*"broken"/);
  assert.equal(await js("console.log(fs.readdirSync('/project'), JSON.stringify(process.env).match(/sesame|hunter/))"), '[] null');

  assert.equal(await js("'shop_extra7' in host", { session: 's' }), '[new session "s"]\n[value]\nfalse');
  const changed = new Promise((resolve) => client.setNotificationHandler(ToolListChangedNotificationSchema, resolve));
  await js('await host.shop_grow()');
  await changed;
  while ((await client.listTools()).tools.length < 3) await sleep(10, null, { signal: t.signal });
  const found = await client.callTool({ name: 'search_tools', arguments: { query: 'twice shop_extra299', language: 'js' } });
  assert.match(found.content[0].text, /shop_double_it\(input[^]*shop_extra299\(/);
  assert.equal(await js('await host.shop_extra7()', { session: 's' }), "[value]\n'extra 7'");

  assert.match(await caught('shop_die()'), /"shop" gave no answer/);
  assert.equal(await js('console.log(await host.far_away_cancelled())'), '1');
  assert.equal(await js("while (await host.shop_cancelled().catch(() => new Promise((r) => setTimeout(r, 50))) !== '0'); console.log('back')"), 'back');
}

if (process.argv[2] === 'serve') makeServer().connect(new StdioServerTransport());
else test('code mode', check);
