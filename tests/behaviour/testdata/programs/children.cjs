// Needs sh, cat and sleep, two lines on stdin, and a writable current folder.
const assert = require('assert').strict;
const cp = require('child_process');
const { once } = require('events');
const fs = require('fs');
const { promisify } = require('util');

const done = cp.spawnSync('echo out; echo err >&2; exit 3', { shell: true, encoding: 'utf8' });
assert.deepEqual([done.status, done.signal, done.output], [3, null, [null, 'out\n', 'err\n']]);
assert.throws(() => cp.execSync('echo why >&2; exit 2', { stdio: 'pipe' }), { status: 2, message: 'Command failed: echo why >&2; exit 2\nwhy\n' });
assert.equal(cp.spawnSync('no-such-program').error.code, 'ENOENT');
assert.equal(cp.spawnSync('cat', { cwd: 'nowhere' }).error.code, 'ENOENT');
assert.throws(() => cp.execFileSync('sleep', ['60'], { timeout: 50 }), { code: 'ETIMEDOUT', signal: 'SIGTERM' });
assert.throws(() => cp.execFileSync('cat', ['/dev/zero']), { code: 'ENOBUFS' });
assert.throws(() => cp.spawn('cat', ['a\0b']), { code: 'ERR_INVALID_ARG_VALUE' });

fs.mkdirSync('inner');
cp.execFileSync('sh', ['-c', 'echo "$A|$HOME|$1" >made', 'sh', 'two words'], { cwd: 'inner', env: { A: 'é' } });
cp.spawnSync('cat', { stdio: [fs.openSync('inner/made'), fs.openSync('copy', 'w'), 'ignore'] });
assert.equal(fs.readFileSync('copy', 'utf8'), 'é||two words\n');

console.log('before');
cp.execSync('echo inherited', { stdio: 'inherit' });
console.log('after');
assert.equal(String(cp.execSync('read line; echo $line', { stdio: ['inherit'] })), 'first\n');
assert.equal(fs.readFileSync(0, 'utf8'), 'second\n');

const large = Buffer.alloc(3e6, 'abcdefg');
assert.ok(cp.execFileSync('cat', { input: large, maxBuffer: Infinity }).equals(large));

async function main() {
  const cat = cp.spawn('cat');
  const events = [];
  for (const name of ['spawn', 'exit', 'close']) cat.on(name, (code) => events.push(`${name} ${code}`));
  const closed = once(cat, 'close');
  cat.stdin.end(large);
  assert.ok(Buffer.concat(await cat.stdout.toArray()).equals(large));
  await closed;
  assert.deepEqual(events, ['spawn undefined', 'exit 0', 'close 0']);

  const slow = cp.spawn('sleep', ['60']);
  setTimeout(() => slow.kill('SIGKILL'), 10);
  assert.deepEqual([...await once(slow, 'close'), slow.killed, slow.kill()], [null, 'SIGKILL', true, false]);

  const first = cp.spawn('sh', ['-c', 'sleep 0.2; echo piped']);
  const second = cp.spawn('cat');
  first.stdout.pipe(second.stdin);
  assert.equal(String(await second.stdout.toArray()), 'piped\n');

  const source = cp.spawn('sh', ['-c', 'sleep 0.2; head -c 100000 /dev/zero']);
  const sink = cp.spawn('sh', ['-c', 'sleep 0.4; wc -c'], { stdio: [source.stdout, 'pipe', 'ignore'] });
  assert.equal(Number(await sink.stdout.toArray()), 100000);

  const [exec, execFile] = [promisify(cp.exec), promisify(cp.execFile)];
  assert.deepEqual(await exec('echo é; echo err >&2'), { stdout: 'é\n', stderr: 'err\n' });
  await assert.rejects(exec('echo part; exit 5'), { code: 5, killed: false, stdout: 'part\n', cmd: 'echo part; exit 5' });
  await assert.rejects(execFile('sleep', ['60'], { timeout: 20 }), { killed: true, signal: 'SIGTERM' });
  await assert.rejects(execFile('sleep', ['60'], { signal: AbortSignal.timeout(20) }), { name: 'AbortError' });
  await assert.rejects(execFile('cat', ['/dev/zero'], { maxBuffer: 10 }), { code: 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER' });
  await assert.rejects(execFile('no-such-program'), { code: 'ENOENT', syscall: 'spawn no-such-program' });
  console.log('ok');
}

main();
