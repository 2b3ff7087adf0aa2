// Tests of the installed package against `ijfw-wasm serve`. sdk/check.sh runs them.
'use strict';

const assert = require('node:assert/strict');
const { execFile, spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const { test } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');
const { promisify } = require('node:util');
const { Client } = require('ijfw-wasm');

const SPIN = 'console.log("up"); setInterval(() => {}, 10)';
const remote = { skip: !fs.existsSync('node_modules/ws') && 'needs the package ws' };
const refused = (promise, code, message = /./) => assert.rejects(promise, { name: 'ComputeError', code: `COMPUTE_${code}`, message });

async function serve(t) {
  const command = process.env.IJFW_WASM_BIN ?? require.resolve(`ijfw-wasm-${process.platform}-${process.arch}/bin/ijfw-wasm${process.platform === 'win32' ? '.exe' : ''}`);
  const server = spawn(command, ['serve', '--listen=127.0.0.1:0', '--no-log', '--max-sessions=2', '--timeout=5m'],
    { env: { ...process.env, IJFW_TOKEN: 'key' }, stdio: ['ignore', 'ignore', 'pipe'] });
  t.after(() => server.kill('SIGKILL'));
  let said = '';
  const url = await new Promise((resolve, reject) => {
    server.on('close', () => reject(new Error(said)));
    server.stderr.on('data', (text) => (said += text).replace(/listening on (\S+)\n/, (_, address) => resolve(address)));
  });
  return { server, url, connect: (token = 'key') => new Client({ url, token, returnValue: true }) };
}

test('mistakes are named', () => {
  const url = 'http://127.0.0.1:1';
  assert.throws(() => new Client({ url: '127.0.0.1:1', token: 't' }), /url must be/);
  assert.throws(() => new Client({ token: 't' }), /url must be/);
  assert.throws(() => new Client({ url, token: 'a\nb' }), /needs a token/);
  assert.throws(() => new Client({ url, token: 't', log: false }), /the server decides log/);
  assert.doesNotThrow(() => new Client({ url: new URL(url), token: 't' }));
});

test('runs, tools, output and forks', remote, async (t) => {
  const client = (await serve(t)).connect();
  let said = '';
  const options = { tools: { double: (n) => 2 * n }, onStdout: (text) => { said += text; } };
  assert.equal((await client.run('console.log("é".repeat(2e6)); await host.double(21)', options)).result, 42);
  assert.equal(said, `${'é'.repeat(2e6)}\n`);
  const session = client.session();
  await session.run('x = [1]');
  assert.deepEqual((await (await session.fork()).run('x.push(2); x')).result, [1, 2]);
  assert.deepEqual((await session.run('x')).result, [1]);
  await refused(client.run('1', { overlay: true }), 'BAD_REQUEST', /overlay/);
  const numbers = [...Array(50).keys()];
  assert.deepEqual((await Promise.all(numbers.map((n) => client.run('n', { inputs: { n } })))).map((each) => each.result), numbers);
  await client.close();
});

test('sessions end with their client', remote, async (t) => {
  const { connect } = await serve(t);
  const [first, second, stop] = [connect(), connect(), new AbortController()];
  await first.session().run('1');
  await assert.rejects(first.session().run(SPIN, { signal: stop.signal, onStdout: () => stop.abort() }), { name: 'AbortError' });
  await refused(second.session().run('1'), 'TOO_MANY_SESSIONS');
  await first.close();
  let answer;
  for (let i = 0; i < 600 && !answer; i++) answer = await second.session().run('1').catch(() => sleep(100));
  assert.equal(answer.result, 1);
  await second.close();
});

test('a wrong token and a lost server', remote, async (t) => {
  const { server, connect } = await serve(t);
  await refused(connect('other').run('1'), 'UNAUTHORIZED', /token/);
  const [client, gone] = [connect(), once(server, 'close')];
  const session = client.session();
  await refused(session.run(SPIN, { onStdout: () => server.kill('SIGKILL') }), 'CONNECTION_LOST');
  await gone;
  await refused(session.run('1'), 'SESSION_CLOSED');
  await refused(client.run('1'), 'UNAVAILABLE', /cannot connect/);
  await client.close();
});

test('an idle client lets its program end', remote, async (t) => {
  const { url } = await serve(t);
  const program = `new (require('ijfw-wasm').Client)({ url: '${url}' }).run('console.log(5)').then((r) => console.log(r.stdout))`;
  const { stdout } = await promisify(execFile)(process.execPath, ['-e', program], { env: { ...process.env, IJFW_TOKEN: 'key' }, timeout: 120_000 });
  assert.equal(stdout.trim(), '5');
});
