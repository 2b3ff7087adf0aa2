package behaviour

import (
	"cmp"
	"os"
	"strings"
	"testing"
	"time"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/policy"
)

const (
	bombMemory = 64 * policy.MiB
	bombDisk   = 8 * policy.MiB
)

// What a run under bombMemory may add to the host's memory besides that limit,
// by the kind of work. They follow "Host memory" in docs/security.md.
const (
	anyRun     = 24 * policy.MiB
	oneStack   = anyRun + 170*policy.MiB
	manyStacks = anyRun + 2*(64+32)*policy.MiB
	hostHeld   = anyRun + 2*48*policy.MiB
)

// bomb is a script that asks for too much, and how it must end.
type bomb struct {
	name   string
	req    ijfw.Request
	reason ijfw.Reason
	stderr string
	extra  int64 // anyRun if zero
}

const (
	unbounded = "import functools, sys, threading, time\nsys.setrecursionlimit(10**8)\nsys.tracebacklimit = 0\n"
	withFS    = "const fs = require('fs'), zlib = require('zlib');\n"
	noSpace   = "o space left"
	tooDeep   = "Maximum call stack size exceeded"
)

var bombs = []bomb{
	{"blocks", python("x = []\nwhile True: x.append(bytearray(b'x') * 100_000)"), ijfw.ReasonMemory, "MemoryError", 0},
	{"blocks", js("for (const x = [];;) x.push(new Uint8Array(1e5).fill(1))"), ijfw.ReasonMemory, "out of memory", 0},
	{"objects", python("x = None\nwhile True: x = [x, 1.5]"), ijfw.ReasonMemory, "MemoryError", 0},
	{"objects", js("for (const x = [];;) x.push({a: x.length})"), ijfw.ReasonMemory, "out of memory", 0},
	{"doubling", python("s = 'x'\nwhile True: s += s"), ijfw.ReasonMemory, "MemoryError", 0},
	{"doubling", js("for (let s = 'x';;) s += s"), ijfw.ReasonExited, "Invalid string length", 0},
	{"backtracking", python("import re; re.match('(?:a|bc)*d', 'a' * 10**7)"), ijfw.ReasonMemory, "MemoryError", 0},
	{"backtracking", js("/(?:a|b)*c/.test('a'.repeat(1e7))"), ijfw.ReasonMemory, "out of memory", 0},

	{"recursion", python("def f(): f()\nf()"), ijfw.ReasonExited, "RecursionError", 0},
	{"recursion", js("(function f() { f() })()"), ijfw.ReasonExited, tooDeep, oneStack},
	{"unbounded recursion", python(unbounded + "def f(): f()\nf()"), ijfw.ReasonMemory, "Error", 0},
	{"recursion through built-ins", python(unbounded + "@functools.cache\ndef f(n): f(n + 1)\nf(0)"), ijfw.ReasonExited, "RecursionError", manyStacks},
	{"recursion through built-ins", js("(function f() { [1, 2].sort(f) })()"), ijfw.ReasonExited, tooDeep, oneStack},
	{"recursion in threads", python(unbounded + `@functools.cache
def f(n):
  try: f(n + 1)
  except RecursionError: gate.wait(); raise SystemExit
gate = threading.Barrier(31)
threads = [threading.Thread(target=lambda: (gate.wait(), f(0))) for _ in range(30)]
for thread in threads: thread.start()
print('started', file=sys.stderr)
gate.wait()`), ijfw.ReasonMemory, "started", manyStacks},
	{"nested data", python("a = []\nfor _ in range(50_000): a = [a]\nrepr(a)"), ijfw.ReasonExited, "RecursionError", oneStack},
	{"nested data", js("const a = []; a[0] = a; a.flat(Infinity)"), ijfw.ReasonExited, tooDeep, oneStack},
	// CPython has no check here, and dies of SIGSEGV on a real machine.
	{"unchecked recursion", python("a = ()\nfor _ in range(10**6): a = (a,)\nhash(a)"), ijfw.ReasonCrashed, "", oneStack},
	{"nested JSON", python("import json; json.loads('[' * 10**6)"), ijfw.ReasonExited, "RecursionError", oneStack},
	{"nested JSON", js("JSON.parse('['.repeat(1e6))"), ijfw.ReasonExited, "stack overflow", oneStack},
	{"nested source", python(strings.Repeat("-", 100_000) + "1"), ijfw.ReasonExited, "too complex", oneStack},
	{"nested source", js(strings.Repeat("!", 1_000_000) + "1"), ijfw.ReasonExited, "stack overflow", oneStack},
	{"nested pattern", python("import re, sys; sys.tracebacklimit = 0; re.compile('(' * 10**5)"), ijfw.ReasonExited, "RecursionError", 0},
	{"nested pattern", js("new RegExp('(?:'.repeat(2e5))"), ijfw.ReasonExited, "Invalid regular expression", oneStack},

	{"sparse file", python("with open('a', 'wb') as f: f.seek(1 << 40); f.write(b'x')"), ijfw.ReasonDisk, noSpace, 0},
	{"sparse file", js(withFS + "fs.ftruncateSync(fs.openSync('a', 'w'), 2 ** 40)"), ijfw.ReasonDisk, noSpace, 0},
	{"unlinked files", python("import os\nwhile True:\n  fd = os.open('a', os.O_CREAT | os.O_WRONLY); os.unlink('a'); os.write(fd, bytes(1 << 20))"), ijfw.ReasonDisk, noSpace, 0},
	{"unlinked files", js(withFS + "for (;;) { const fd = fs.openSync('a', 'w'); fs.unlinkSync('a'); fs.writeSync(fd, Buffer.alloc(1 << 20)) }"), ijfw.ReasonDisk, noSpace, 0},
	{"tiny files", python("for i in range(10**6): open(str(i), 'wb').close()"), ijfw.ReasonDisk, noSpace, 0},
	{"tiny files", js(withFS + "for (let i = 0; i < 1e6; i++) fs.writeFileSync(`${i}`, '')"), ijfw.ReasonDisk, noSpace, 0},
	{"descriptors", python("import os\nwhile True: os.open('a', os.O_CREAT | os.O_RDWR)"), ijfw.ReasonExited, "Too many open files", 0},
	{"descriptors", js(withFS + "for (;;) fs.openSync('a', 'w')"), ijfw.ReasonExited, "EMFILE", 0},
	{"listings", python(`import os
for i in range(1500): open(f'{i:0200}', 'wb').close()
held = []
while True: held.append(os.scandir()); next(held[-1])`), ijfw.ReasonExited, "allocate memory", hostHeld},
	{"pipes", python("import os\nr, w = os.pipe(); os.set_blocking(w, False)\nwhile True: os.write(w, bytes(1 << 16))"), ijfw.ReasonExited, "BlockingIOError", anyRun + 16*policy.MiB},
	{"stdout", python("while True: print('x' * 100_000)"), ijfw.ReasonOutput, "", 0},
	{"stderr", js("for (const s = 'x'.repeat(1e5);;) process.stderr.write(s)"), ijfw.ReasonOutput, "xxx", 0},

	{"gzip", python("import gzip; gzip.decompress(gzip.compress(bytes(1 << 20)) * 4000)"), ijfw.ReasonMemory, "MemoryError", 0},
	{"zlib", python("import zlib; c = zlib.compressobj(1); part = c.compress(bytes(1 << 20)) + c.flush(3); zlib.decompress(part + part[2:] * 4000)"), ijfw.ReasonMemory, "MemoryError", 0},
	{"gzip", js(withFS + "zlib.gunzipSync(Buffer.concat(Array(4000).fill(zlib.gzipSync(Buffer.alloc(1 << 20)))))"), ijfw.ReasonMemory, "out of memory", 0},
	{"xz", python("import lzma; lzma.decompress(lzma.compress(bytes(1 << 20), preset=0) * 4000)"), ijfw.ReasonMemory, "MemoryError", 0},
	{"brotli", js(withFS + `const packer = zlib.createBrotliCompress({params: {1: 2}}), zeros = Buffer.alloc(1 << 20);
		for (let i = 0; i < 100; i++) packer.write(zeros);
		packer.end().toArray().then(parts => zlib.brotliDecompressSync(Buffer.concat(parts)))`), ijfw.ReasonMemory, "out of memory", hostHeld},
	{"compressors", js(withFS + "for (let i = 0; i < 100; i++) zlib.createGzip().write('abc')"), ijfw.ReasonExited, "too many", hostHeld},
	{"text.decode", js("new TextDecoder('windows-1251').decode(Buffer.alloc(10 << 20, 0x88))"), ijfw.ReasonMemory, "out of memory", 0},
	{"intl.key", js(`const s = '\ufdfa'.repeat(87000); s.localeCompare('a'); (s + s).localeCompare('a')`), ijfw.ReasonExited, "cannot collate", hostHeld},
	{"intl.date", js("new Date('1 '.repeat(5e6)).toISOString()"), ijfw.ReasonExited, "RangeError", 0},
	{"tz.at", js("new Date().toLocaleString('en', {timeZone: 'x'.repeat(1e6)})"), ijfw.ReasonExited, "RangeError", 0},
	{"hash.scrypt", python("import hashlib; hashlib.scrypt(b'p', salt=b's', n=1 << 20, r=8, p=1, maxmem=2**31 - 1)"), ijfw.ReasonMemory, "MemoryError", 0},
	{"hash.pbkdf2", js("require('crypto').pbkdf2Sync('p', 's', 1, 2 ** 30, 'sha256')"), ijfw.ReasonMemory, "out of memory", 0},
}

func (b bomb) title() string { return string(b.req.Language) + " " + b.name }

// detonate runs the bomb, and then an ordinary script.
func (b bomb) detonate(t *testing.T) {
	t.Helper()
	b.req.Policy = policy.Policy{Memory: bombMemory, Disk: bombDisk, Timeout: 5 * time.Minute}
	res := run(t, b.req)
	if res.OK() || res.Reason != b.reason || !strings.Contains(res.Stderr, b.stderr) || res.PeakMemory > b.peak() {
		t.Errorf("want %s with %q, got %s", b.reason, b.stderr, describe(res))
	}
	b.greet(t)
}

func (b bomb) greet(t *testing.T) {
	t.Helper()
	b.req.Script = map[ijfw.Language]string{ijfw.Python: "print(6 * 7)", ijfw.JavaScript: "console.log(6 * 7)"}[b.req.Language]
	wantOutput(t, b.req, "42\n")
}

func (b bomb) allowed() int64 { return bombMemory + cmp.Or(b.extra, anyRun) }

// peak is the most that the bomb's result may report, which includes native stacks.
func (b bomb) peak() int64 {
	if b.extra == oneStack || b.extra == manyStacks {
		return b.allowed()
	}
	return bombMemory
}

func fullSize() bool { return os.Getenv("IJFW_TEST_LONG") != "" }

func TestBombsEndAndTheNextRunWorks(t *testing.T) {
	for _, b := range bombs {
		t.Run(b.title(), b.detonate)
	}
}

func TestHostServicesCanBeStopped(t *testing.T) {
	const call = "from _ijfw import call\nbig = bytes(20 << 20)\nwhile True: "
	for name, work := range map[string]both{
		"hash":   {call + "call('hash.update', 'sha3_512', b'', big)", "for (const b = Buffer.alloc(2e7);;) require('crypto').hash('sha3-512', b)"},
		"crc32":  {js: "for (const b = Buffer.alloc(2e7);;) require('zlib').crc32(b)"},
		"codec":  {"import os, zlib\nbig = os.urandom(20 << 20)\nwhile True: zlib.decompress(zlib.compress(big))", "for (const b = Buffer.alloc(2e7);;) require('zlib').brotliCompressSync(b)"},
		"text":   {js: "for (const b = Buffer.alloc(2e7, 0x82);;) new TextDecoder('sjis').decode(b)"},
		"intl":   {call + "call('intl.key', 'root', 'variant', 'n', b'1 ' * 100_000)", "for (let i = 0;; i++) (i + 'é'.repeat(1e5)).localeCompare('a')"},
		"tz":     {python: call + "call('tz.at', 'CET-1CEST,M3.5.0,M10.5.0/3', str(2**63 - 1))"},
		"run":    {python: call + "call('run.warn', big); call('run.lacked', big, big); call('run.source')"},
		"random": {"import os\nwhile True: os.urandom(20 << 20)", "for (;;) require('crypto').randomBytes(2e7)"},
	} {
		t.Run(name, func(t *testing.T) {
			work.each(t, func(t *testing.T, req ijfw.Request) {
				req.Policy.Fuel = 10_000_000
				wantStop(t, run(t, req), ijfw.ReasonFuel, "")
			})
		})
	}
}

func TestReasonNamesTheLastLimitMet(t *testing.T) {
	const (
		pySetup = "def disk():\n  with open('a', 'wb') as f: f.truncate(1 << 30)\ndef memory(): bytearray(1 << 28)\n" +
			"def caught(f):\n  try: f()\n  except Exception: pass\n" +
			"def during(f, g):\n  try: f()\n  except Exception: g()\ndef fail(): raise SystemExit(1)\n"
		jsSetup = withFS + `const disk = () => fs.ftruncateSync(fs.openSync('a', 'w'), 2 ** 30), memory = () => new ArrayBuffer(2 ** 28);
			const caught = f => { try { f() } catch {} }, fail = () => process.exit(1);
			const during = (f, g) => { try { f() } catch { g() } };`
	)
	for steps, want := range map[string]ijfw.Reason{
		"caught(disk); memory()":                               ijfw.ReasonMemory,
		"caught(memory); disk()":                               ijfw.ReasonDisk,
		"during(disk, memory)":                                 ijfw.ReasonMemory,
		"during(memory, disk)":                                 ijfw.ReasonDisk,
		"caught(memory); caught(disk); caught(memory); fail()": ijfw.ReasonMemory,
		"caught(disk); caught(memory); caught(disk); fail()":   ijfw.ReasonDisk,
		"caught(disk); caught(memory)":                         ijfw.ReasonExited,
	} {
		both{pySetup + steps, jsSetup + steps}.each(t, func(t *testing.T, req ijfw.Request) {
			req.Policy = policy.Policy{Memory: bombMemory, Disk: bombDisk}
			if res := run(t, req); res.Reason != want || res.OK() != (want == ijfw.ReasonExited) {
				t.Errorf("%s: want %s, got %s", steps, want, describe(res))
			}
		})
	}
}

func TestAStalledWriterCannotOutlastTheDeadline(t *testing.T) {
	for name, script := range map[string]both{
		"flood":     {"while True: print('x')", "for (;;) console.log('x')"},
		"last line": {"import sys; print('x', file=sys.stderr)", "console.error('x')"},
	} {
		t.Run(name, func(t *testing.T) {
			script.each(t, func(t *testing.T, req ijfw.Request) {
				t.Parallel()
				released := make(chan struct{})
				defer close(released)
				stalled := writerFunc(func([]byte) { <-released })
				req.Stdout, req.Stderr, req.Policy.Timeout = stalled, stalled, time.Second
				if res := run(t, req); res.Reason != ijfw.ReasonTimeout || !strings.HasPrefix(res.Stdout+res.Stderr, "x") {
					t.Error(describe(res))
				}
			})
		})
	}
}
