// Needs ijfw-wasm on PATH. `go test ./cmd/ijfw-wasm -run TestNodeModule` sees to that.
'use strict';

const assert = require('node:assert/strict');
const childProcess = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { mock, test } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');
const { promisify } = require('node:util');

const spawned = mock.method(childProcess, 'spawn').mock; // before the module takes it
const { runCompute, close, ComputeError } = require('./run-compute.cjs');

const js = (script, more) => runCompute({ language: 'js', script, ...more });
const lastChild = () => spawned.calls.at(-1).result;
const folder = () => fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'run-compute-')));
const node = (...args) => promisify(childProcess.execFile)(process.execPath, args, { cwd: __dirname });

test('a result has the fields of the contract, and no others', async () => {
  const result = await runCompute({ language: 'python', script: 'print("é")\nraise SystemExit(3)', sessionId: 'mine' });
  assert.deepEqual(Object.keys(result), ['stdout', 'stderr', 'truncated', 'exitCode', 'signal', 'timedOut', 'durationMs',
    'logPath', 'sandbox', 'reason', 'engine', 'fuelUsed', 'peakMemoryBytes', 'warnings']);
  assert.deepEqual([result.exitCode, result.sandbox.kind], [3, 'wasm']);
  assert.match(result.logPath, /mine.compute/);
  assert.equal(fs.readFileSync(result.logPath, 'utf8'), 'é\n');
});

test('options reach the run', async () => {
  const dir = folder();
  const write = 'require("fs").writeFileSync("/project/made", "yes")';
  assert.equal((await js(write, { projectRoot: dir })).exitCode, 1);
  assert.equal((await js(write, { projectRoot: dir, allowedPaths: [dir] })).exitCode, 0);
  assert.equal(fs.readFileSync(path.join(dir, 'made'), 'utf8'), 'yes');
  assert.equal((await js('console.log(typeof require)', { vmOnly: true, allowNet: false })).stdout, 'undefined\n');
  const stopped = await js('for (;;);', { timeoutMs: 49.5 });
  assert.deepEqual([stopped.timedOut, stopped.exitCode, stopped.signal], [true, null, 'SIGKILL']);
});

test('a call that cannot run throws its code', async () => {
  for (const [options, code] of [
    [undefined, 'COMPUTE_BAD_LANGUAGE'],
    [{ language: 'ruby', script: '1' }, 'COMPUTE_BAD_LANGUAGE'],
    [{ language: 'js' }, 'COMPUTE_BAD_REQUEST'],
    [{ language: 'js', script: '1', allowNet: 'false' }, 'COMPUTE_BAD_REQUEST'],
    [{ language: 'js', script: '1', timeoutMs: NaN }, 'COMPUTE_BAD_REQUEST'],
    [{ language: 'js', script: '1', fuel: 1n }, 'COMPUTE_BAD_REQUEST'],
    [{ language: 'python', script: '1', vmOnly: true }, 'VM_ONLY_JS_ONLY'],
  ]) {
    await assert.rejects(runCompute(options), (error) => error instanceof ComputeError && error.code === code);
  }
  await assert.rejects(js('1', { allowNet: true, fuel: 5 }), { code: 'COMPUTE_UNSUPPORTED', message: /the native engine/ });
});

test('concurrent calls share one child, and each gets its own result', async () => {
  const wide = '€'.repeat(200_000); // characters that straddle the pipe's chunks
  const texts = Array.from({ length: 100 }, (_, i) => (i % 50 === 0 ? wide + i : `call ${i}`));
  const results = await Promise.all(texts.map((text) => js(`console.log(${JSON.stringify(text)})`)));
  assert.deepEqual(results.map((result) => result.stdout), texts.map((text) => `${text}\n`));
  assert.equal(spawned.callCount(), 1);
});

test('the death of the child is reported, and the next call starts another', async () => {
  const calls = [js('for (;;);'), js('setTimeout(() => {}, 20000)')];
  await js('1');
  lastChild().kill('SIGKILL');
  await Promise.all(calls.map((call) => assert.rejects(call, { code: 'COMPUTE_CHILD_EXITED', message: /SIGKILL/ })));
  assert.equal((await js('console.log(1)')).stdout, '1\n');

  const idle = lastChild();
  idle.ref();
  idle.kill('SIGKILL');
  await once(idle, 'exit');
  assert.equal((await js('console.log(2)')).stdout, '2\n');
});

test('the default project follows the current folder', async (t) => {
  const before = process.cwd();
  t.after(() => process.chdir(before));
  process.chdir(folder());
  fs.writeFileSync('here', '');
  assert.equal((await js('console.log(require("fs").readdirSync("/project").join())')).stdout, 'here\n');
});

test('close waits for the calls in flight', async () => {
  const call = js('setTimeout(() => console.log("late"), 50)');
  await close();
  assert.equal(lastChild().exitCode, 0);
  assert.equal((await call).stdout, 'late\n');
});

test('a missing command is reported, and is not final', async () => {
  process.env.IJFW_WASM_BIN = path.join(folder(), 'absent');
  await assert.rejects(js('1'), { code: 'COMPUTE_START_FAILED', message: /absent.*IJFW_WASM_BIN/ });
  await close();
  delete process.env.IJFW_WASM_BIN;
  assert.equal((await js('1')).exitCode, 0);
});

test('a program waits for its calls, and then exits by itself', async () => {
  assert.equal((await node('main.cjs')).stdout, '42\n[ 1, 4, 9 ]\ntimed out: true\n');
  const { stdout } = await node('--input-type=module', '--eval', `import { runCompute } from './run-compute.cjs';
    console.log((await runCompute({ language: 'js', script: '1' })).exitCode)`);
  assert.equal(stdout, '0\n');
});

test('a script ends with the program', { skip: process.platform === 'win32' && 'needs SIGTERM' }, async () => {
  const logs = path.join(process.env.IJFW_COMPUTE_LOG_ROOT ?? path.join(os.homedir(), '.ijfw', 'run'), `exit-${process.pid}`, 'compute');
  const temp = folder();
  await node('--eval', `process.env.TMPDIR = ${JSON.stringify(temp)};
    const { runCompute } = require('./run-compute.cjs');
    runCompute({ language: 'js', timeoutMs: 300000, sessionId: 'exit-${process.pid}',
      script: 'require("fs").writeFileSync("f", ""); console.log("up"); setInterval(() => {}, 50)' });
    setInterval(() => {
      const fs = require('fs'), logs = ${JSON.stringify(logs)};
      if (fs.existsSync(logs) && fs.readdirSync(logs).some((log) => fs.statSync(logs + '/' + log).size > 0)) process.exit();
    }, 10)`);
  for (let tries = 0; fs.readdirSync(temp).length > 0; tries++) {
    assert.ok(tries < 3000, 'the run still has its folder');
    await sleep(20);
  }
});
