// Checks the server against the official client, which holds every reply to the
// protocol and to the tool's output schema. TestMCPWithTheTypeScriptClient runs it.
'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { test } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');
const { connect } = require('./client.js');

const PNG = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';

async function start(t, flags, variables) {
  const client = await connect(flags, variables);
  t.after(() => client.close());
  const { tools } = await client.listTools();
  return { client, tools };
}

function folder(t) {
  const dir = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'project-')));
  t.after(() => fs.rmSync(dir, { recursive: true }));
  return dir;
}

test('the tools', async (t) => {
  const project = folder(t);
  const { client, tools } = await start(t, ['--project', project, '--allow-path', project, '--max-text', '1K']);
  const run = (args, options) => client.callTool({ name: 'run_javascript', arguments: args }, undefined, options);
  assert.deepEqual(tools.map((tool) => tool.name), ['run_javascript', 'run_python']);

  await t.test('long output and an image', async () => {
    const reply = await run({ code: `for (let i = 0; i < 1000; i++) console.log(i);
      require('fs').writeFileSync('dot.png', Buffer.from('${PNG}', 'base64'))` });
    assert.match(reply.structuredContent.stdout, /^0\n1\n[^]*bytes omitted[^]*\n999\n$/);
    assert.ok(reply.structuredContent.stdout.length < 1100);
    assert.deepEqual(reply.content[1], { type: 'image', mimeType: 'image/png', data: PNG });
  });

  await t.test('failures fit the output schema', async () => {
    for (const [args, field, want] of [
      [{ code: 'process.exit(3)' }, 'exitCode', 3],
      [{ code: 'for (;;);', timeoutMs: 20 }, 'reason', 'timeout'],
      [{ code: '1', allowNet: true }, 'code', 'COMPUTE_BAD_REQUEST'],
    ]) {
      const reply = await run(args);
      assert.equal(reply.isError, true);
      assert.equal(reply.structuredContent[field], want);
    }
  });

  await t.test('a script cannot read the protocol', async () => {
    const reply = await run({ code: "console.log(require('fs').readFileSync(0).length)" });
    assert.equal(reply.structuredContent.stdout, '0\n');
  });

  await t.test('cancelling rolls a session back', async () => {
    await run({ session: 's', code: 'globalThis.n = 1' });
    const abort = new AbortController();
    const spin = run({ session: 's', code: "n = 2; require('fs').writeFileSync('/project/started', ''); for (;;);" }, { signal: abort.signal });
    while (!fs.existsSync(path.join(project, 'started'))) await sleep(5, null, { signal: t.signal });
    abort.abort();
    await assert.rejects(spin);
    const reply = await run({ session: 's', code: 'n' }, { timeout: 20_000 }); // less than the script's limit
    assert.equal(reply.structuredContent.value, '1');
  });
});

test('--compat and its variables', async (t) => {
  const project = folder(t);
  fs.writeFileSync(path.join(project, 'marker'), '');
  const call = async (variables, command) => {
    const { client, tools } = await start(t, ['--compat'], variables);
    assert.deepEqual(tools.map((tool) => tool.name), ['ijfw_run']);
    const reply = await client.callTool({ name: 'ijfw_run', arguments: { command } });
    const result = JSON.parse(reply.content[0].text);
    assert.equal(reply.isError ?? false, !result.ok);
    return result;
  };
  const [plain, vmOnly, net] = await Promise.all([
    call({ IJFW_PROJECT_DIR: project, IJFW_SESSION_ID: 'named', IJFW_COMPUTE_NET: 'false', IJFW_COMPUTE_VM_ONLY: '0' },
      `compute:js "console.log(require('fs').readdirSync('/project'))"`),
    call({ IJFW_COMPUTE_VM_ONLY: 'Yes' }, 'compute:js console.log(typeof require)'),
    call({ IJFW_COMPUTE_NET: 'ON' }, 'compute:js 1'),
  ]);
  assert.equal(plain.stdout, "[ 'marker' ]\n");
  assert.ok(plain.logPath.includes(path.join('named', 'compute')), plain.logPath);
  assert.deepEqual([vmOnly.engine, vmOnly.stdout], ['goja', 'undefined\n']);
  assert.equal(net.code, 'COMPUTE_UNSUPPORTED'); // the wasm engine has no network to grant
});
