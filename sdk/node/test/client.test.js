// Tests of the installed package. sdk/check.sh runs them.
'use strict';

const assert = require('node:assert/strict');
const { AsyncLocalStorage } = require('node:async_hooks');
const childProcess = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { mock, test } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');
const { promisify } = require('node:util');

const spawned = mock.method(childProcess, 'spawn').mock; // before the package takes it
const { Client, ComputeError, close, run, runCompute } = require('ijfw-wasm');

const SPIN = 'console.log("up"); setInterval(() => {}, 10)';
/** A timeout that only a stop can beat. */
const LONG = 300_000;
const posix = { skip: process.platform === 'win32' && 'needs POSIX signals and sh' };

process.on('warning', (warning) => { if (warning.name !== 'ExperimentalWarning') throw warning; });

const newClient = (options) => new Client({ log: false, returnValue: true, ...options });
const client = newClient();
const lastChild = () => spawned.calls.at(-1).result;
const refused = (promise, code, message) => assert.rejects(promise, { name: 'ComputeError', code: `COMPUTE_${code}`, message });

function folder(t) {
  const dir = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'ijfw-sdk-')));
  t.after(() => fs.rmSync(dir, { recursive: true }));
  return dir;
}

async function value(script, options, on = client) {
  const result = await on.run(script, options);
  assert.equal(result.exitCode, 0, result.stderr);
  return result.result;
}

async function node(program) {
  const type = /^import /m.test(program) ? 'module' : 'commonjs';
  const { stdout, stderr } = await promisify(childProcess.execFile)(process.execPath, [`--input-type=${type}`, '--eval', program], { cwd: __dirname, timeout: 120_000 });
  return (stdout + stderr).trim();
}

test('the examples in the README print what it says, and exit', async () => {
  const readme = fs.readFileSync(path.join(path.dirname(require.resolve('ijfw-wasm/package.json')), 'README.md'), 'utf8');
  const examples = [...readme.matchAll(/```js\n(.*?)```\s+```text\n(.*?)```/gs)];
  assert.equal(examples.length, readme.split('```js').length - 1);
  for (const [, program, output] of examples) assert.equal(await node(program), output.trim());
});

test('import and require give the same things', async () => {
  const { default: whole, ...named } = await import('ijfw-wasm');
  assert.deepEqual(named, whole);
  assert.equal(named.ComputeError, ComputeError);
});

test('a failure is a result, and a refusal is an error', async () => {
  const result = await client.run('console.log("é"); null.x');
  assert.deepEqual([result.stdout, result.exitCode, result.exception.type], ['é\n', 1, 'TypeError']);
  await refused(client.run('1', { language: 'ruby' }), 'BAD_LANGUAGE', /ruby/);
  await refused(client.run('1', { timeout: 5 }), 'BAD_REQUEST', /unknown field/);
  await refused(client.run('1', { tools: [Math.abs] }), 'BAD_REQUEST', /must be an object/);
  await refused(client.run('1', { tools: { f: {} } }), 'BAD_REQUEST', /the tool f/);
});

test('every field of the protocol is declared', async () => {
  const { message } = await client.run('1', { nonsense: 1 }).catch((error) => error);
  const declared = fs.readFileSync(path.join(path.dirname(require.resolve('ijfw-wasm/package.json')), 'index.d.ts'), 'utf8');
  const missing = message.split('the fields are ')[1].split(', ').filter((name) => !declared.includes(`  ${name}?:`));
  assert.deepEqual(missing, ['id', 'closeSession', 'forkFrom', 'script', 'session', 'stream']);
});

test('values arrive as they are, or fail by name', async () => {
  const x = [2n ** 70n, -(2n ** 53n), 2 ** 53 - 1, 1e20, 0.1234567890123456, null, { 'é\n': ['\\', '":12345678901234567890', '😀'] }];
  for (const language of ['python', 'js']) assert.deepEqual(await value('x', { inputs: { x }, language }), x);
  assert.equal(await value('x', { inputs: { x: new Date(0) } }), '1970-01-01T00:00:00.000Z');
  const cycle = [];
  cycle.push(cycle);
  for (const bad of [NaN, new Map(), Buffer.from('x'), [undefined], () => {}, '\ud800', cycle, new Date(NaN), Promise.resolve()]) {
    await refused(client.run('x', { inputs: { x: bad } }), 'BAD_REQUEST', /as JSON/);
  }
});

test('files and large messages', async () => {
  const files = { 'a.bin': Buffer.alloc(5_000_000, Buffer.from([0, 255, 7])).subarray(1), 'd/b.txt': '€'.repeat(500_000) };
  const made = await client.run('fs.copyFileSync("a.bin", "c"); fs.copyFileSync("d/b.txt", "e")', { files, returnFiles: true });
  assert.ok(made.files.c.equals(files['a.bin']) && made.files.e.toString() === files['d/b.txt']);
  await refused(client.run('1', { stdin: 'x'.repeat(65 << 20) }), 'BAD_REQUEST', /64 MiB/);
});

test('grants reach the run, and hide and env add to the defaults', async (t) => {
  const projectRoot = folder(t);
  for (const name of 'abc') fs.writeFileSync(path.join(projectRoot, name), '');
  const own = newClient({ projectRoot, hide: ['a'], env: { A: '1' } });
  assert.deepEqual(await value('[fs.readdirSync("/project"), process.env.A + process.env.B]', { hide: ['b'], env: { B: '2' } }, own), [['c'], '12']);
  const write = 'fs.writeFileSync("/project/new", "")';
  assert.equal((await own.run(write)).exitCode, 1);
  assert.deepEqual((await own.run(write, { overlay: true })).changes, [{ path: 'new', kind: 'added' }]);
  await value(write, { allowedPaths: [projectRoot] }, own);
  assert.ok(fs.existsSync(path.join(projectRoot, 'new')));
  await own.close();
});

test('ten calls overlap in both languages', async () => {
  for (const [language, script] of [
    ['python', 'import asyncio, host\nawait asyncio.gather(*[host.slow(n=i) for i in range(10)])'],
    ['js', 'await Promise.all([...Array(10).keys()].map((n) => host.slow({ n })))'],
  ]) {
    let arrived = 0;
    async function slow({ n }) {
      arrived++;
      await sleep(200, null, { signal: this.signal });
      this.signal.addEventListener('abort', () => {});
      while (arrived < 10) await sleep(10, null, { signal: this.signal });
      return n;
    }
    assert.deepEqual(await value(script, { language, tools: { slow } }), [...Array(10).keys()]);
  }
});

test('tools describe themselves, fail, and see the context of their run', async () => {
  const user = new AsyncLocalStorage();
  const tools = {
    add: { call: (a, b) => a + b, description: 'Adds.', outputSchema: { type: 'integer' }, async: false },
    nothing() {},
    broken() { throw new RangeError('no'); },
    odd: () => new Set(),
    who: () => user.getStore(),
  };
  const script = `[host.add(2n ** 60n, 2n ** 60n), String(host.add), await host.nothing(), await host.who(),
    await host.broken().catch((e) => e.message), await host.odd().catch((e) => e.message)]`;
  const [sum, shown, nothing, who, broken, odd] = await user.run('me', () => value(script, { tools }));
  assert.deepEqual([sum, nothing, who, broken], [2n ** 61n, null, 'me', 'host.broken: RangeError: no']);
  assert.match(shown, /Adds\..*: number/s);
  assert.match(odd, /instance of Set/);
});

test('thousands of runs whose tools run scripts, with one signal', async () => {
  const double = { call: (n) => value(`${n} * 2`, { language: 'python' }, own), async: false };
  const own = newClient({ jobs: 2, signal: new AbortController().signal });
  const numbers = [...Array(2000).keys()];
  const results = await Promise.all(numbers.map((n) => own.run(`console.log(host.double(${n}))`, { tools: { double }, returnValue: false })));
  assert.deepEqual(results.map((result) => Number(result.stdout)), numbers.map((n) => 2 * n));
  const down = (n) => value('n && await host.down(n - 1) + 1', { inputs: { n }, tools: { down } }, own);
  assert.equal(await down(7), 7);
  await assert.rejects(down(8), /8 deep/);
  await own.close();
});

test('a signal stops a script, its tools, and a run that has not started', async () => {
  const own = newClient({ jobs: 1, timeoutMs: LONG });
  const controller = new AbortController();
  const reason = new Error('enough');
  const seen = [];
  function forever() {
    seen.push(this.signal);
    controller.abort(reason);
    return new Promise(() => {});
  }
  const start = () => assert.rejects(own.run('await host.forever()', { tools: { forever }, signal: controller.signal }), reason);
  await Promise.all([start(), start()]);
  await start();
  assert.equal(await value('1', {}, own), 1);
  assert.deepEqual(seen.map((signal) => signal.aborted), [true]);

  await assert.rejects(own.run(SPIN, { onStdout: (text) => { throw new Error(text); } }), { message: 'up\n' });
  let errors = '';
  await own.run('console.error("é")', { onStderr: (text) => { errors += text; } });
  assert.equal(errors, 'é\n');
  await own.close();
});

test('a session keeps its order, forks and closes', async () => {
  const own = newClient({ maxSessions: 2, hide: ['x'] });
  const first = own.session({ tools: { one: () => 1 } });
  const [, , second] = await Promise.all([first.run('const x = []'), first.run('x.push(0)'), first.fork()]);
  assert.equal((await second.run('x.push(await host.one()); x')).value, '[ 0, 1 ]');
  await refused(first.fork(), 'TOO_MANY_SESSIONS', /2 sessions/);
  const tools = { own: () => first.run('1'), other: () => value('x', {}, second) };
  assert.deepEqual(await value('await host.other()', { tools }, first), [0, 1]);
  assert.match((await first.run('await host.own()', { tools })).stderr, /waiting for it/);
  await second.close();
  await refused(second.run('x'), 'SESSION_CLOSED', /closed/);
  assert.equal((await first.run('x.push(2); for (;;);', { timeoutMs: 50 })).rolledBack, true);
  assert.deepEqual(await value('x', {}, await first.fork()), [0]);
  await own.close();
});

test('the death of the child fails runs and sessions, and is not final', async () => {
  const own = newClient();
  const session = own.session();
  await session.run('1');
  await refused(own.run(SPIN, { onStdout: () => lastChild().kill('SIGKILL') }), 'CHILD_EXITED', /before it answered/);
  assert.equal(await value('1', {}, own), 1);
  await refused(session.run('1'), 'SESSION_CLOSED', /gone/);
  await session.close();

  await refused(own.run(SPIN, { timeoutMs: LONG, onStdout: () => own.close() }), 'CLIENT_CLOSED', /closed/);
  await own.close();
  assert.equal(lastChild().exitCode, 0);
  await refused(own.run('1'), 'CLIENT_CLOSED', /closed/);
});

test('a bad start says why', async (t) => {
  await refused(newClient({ flags: ['--nope'] }).run('1'), 'CHILD_EXITED', /125.*--nope/s);
  await refused(newClient({ flags: ['--help'] }).run('1'), 'CHILD_EXITED', /answers nothing/);
  const absent = newClient({ command: path.join(folder(t), 'absent') });
  await refused(absent.run('1'), 'START_FAILED', /absent.*IJFW_WASM_BIN/);
  await absent.close();
});

test('unknown fields and events are passed over', posix, async (t) => {
  const command = path.join(folder(t), 'server');
  fs.writeFileSync(command, `#!/bin/sh\nread -r line; echo '{"id":1,"event":"new"}'; echo '{"id":1,"novel":1}'`, { mode: 0o755 });
  assert.deepEqual(await newClient({ command }).run('1'), { novel: 1 });
});

test('a program that catches Ctrl-C keeps its sessions', posix, async () => {
  const child = childProcess.spawn(process.execPath, ['--eval', `
    const session = new (require('ijfw-wasm').Client)().session();
    const stop = new AbortController();
    process.on('SIGINT', () => stop.abort());
    session.run('var x = 1');
    session.run('x = 2; ${SPIN}', { signal: stop.signal, onStdout: () => process.kill(-process.pid, 'SIGINT') })
      .catch(() => session.run('x')).then((result) => console.log(result.value));`], { cwd: __dirname, detached: true });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => { output += text; });
  await once(child, 'close');
  assert.equal(output, '1\n');
});

test('runCompute takes the options of the original, and follows the current folder', async (t) => {
  const result = await runCompute({ language: 'python', script: 'print(6 * 7)', timeoutMs: 4999.5, sessionId: 'mine' });
  assert.deepEqual([result.stdout, result.exitCode, result.timedOut], ['42\n', 0, false]);
  assert.match(result.logPath, /mine.compute/);
  await refused(runCompute({ script: '1' }), 'BAD_LANGUAGE', /language/);
  await refused(runCompute({ language: 'js', script: '1', allowNet: true, fuel: 5 }), 'UNSUPPORTED', /the native engine/);
  assert.equal((await runCompute({ language: 'js', script: 'console.log(typeof require)', vmOnly: true })).stdout, 'undefined\n');

  const before = process.cwd();
  const late = run('setTimeout(() => console.log("late"), 50)');
  process.chdir(folder(t));
  fs.writeFileSync('here', '');
  const listed = run('fs.readdirSync("/project")', { returnValue: true });
  process.chdir(before);
  await close();
  assert.deepEqual([(await late).stdout, (await listed).result], ['late\n', ['here']]);
});
