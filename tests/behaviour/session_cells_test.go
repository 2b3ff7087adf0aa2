package behaviour

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	ijfw "github.com/ijfw/ijfw-wasm"
)

// cell is one call and what it must give. Stderr and warning are parts of
// theirs, and empty means that there is none.
type cell struct {
	script, value, stdout string
	exit                  int
	stderr, warning       string
}

func openNotebook(t *testing.T, language ijfw.Language) *ijfw.Session {
	t.Helper()
	session, err := runner.Open(t.Context(), ijfw.SessionConfig{Language: language, Policy: stretch(ijfw.Request{}).Policy})
	must(t, err)
	t.Cleanup(func() { session.Close() })
	return session
}

func (c cell) check(t *testing.T, session *ijfw.Session) {
	t.Helper()
	res, err := session.Run(t.Context(), ijfw.Call{Script: c.script})
	must(t, err)
	has := func(text, part string) bool { return strings.Contains(text, part) && (part != "" || text == "") }
	ours := strings.Contains(res.Stderr, "/lib/ijfw")
	if res.Value != c.value || res.Stdout != c.stdout || res.ExitCode != c.exit || res.RolledBack || ours ||
		!has(res.Stderr, c.stderr) || !has(strings.Join(res.Warnings, "\n"), c.warning) {
		t.Errorf("want %+v\ngot value %.300q, rolled back %t, %s", c, res.Value, res.RolledBack, describe(res.Result))
	}
}

func runNotebooks(t *testing.T, language ijfw.Language, notebooks map[string][]cell) {
	for name, cells := range notebooks {
		t.Run(name, func(t *testing.T) {
			session := openNotebook(t, language)
			for _, c := range cells {
				c.check(t, session)
			}
		})
	}
}

func TestPythonCells(t *testing.T) {
	runNotebooks(t, ijfw.Python, map[string][]cell{
		"values": {
			{script: "x = 41"},
			{script: "x + 1", value: "42"},
			{script: "print('é'); 'é'  # ;", value: "'é'", stdout: "é\n"},
			{script: "'é' ;  # quiet"},
			{script: "None"},
			{script: "# nothing"},
			{script: "_", value: "'é'"},
			{script: "for _ in range(3): x"},
			{script: "y = 1\r\n(x,\r\n y)\r\n", value: "(41, 1)"},
			{script: "_, __name__", value: "((41, 1), '__main__')"},
			{script: "_ = str.upper\n1", value: "1"},
			{script: "_('a')", value: "'A'"},
		},
		"awkward values": {
			{script: "class Bad:\n    def __repr__(self): raise ValueError('no')\nbad = Bad()"},
			{script: "class Odd:\n    def __repr__(self): return '\\ud800'\nOdd()", value: `\ud800`},
			{script: "loop = []; loop.append(loop); loop", value: "[[...]]"},
			{script: "{'rows': [0] * 10**6}", value: "{'rows': [" + strings.Repeat("0, ", 100) + "... 999900 more items]}"},
			{script: "len(_['rows'])", value: "1000000"},
			{script: "'x' * 10**7", value: "'" + strings.Repeat("x", 2000) + "'... 9998000 more characters"},
			{script: "async def forgotten(): pass\n_ = forgotten()"},
			{script: "bad", value: "<Bad object>", warning: "repr() raised ValueError: no"},
		},
		"errors": {
			{script: "def half(n):\n    return n / 0"},
			{script: "kept = 1\nhalf(4)", exit: 1, stderr: "Traceback (most recent call last):\n" +
				"  File \"<call 2>\", line 2, in <module>\n    half(4)\n    ~~~~^^^\n  File \"<call 1>\", line 2, in half\n    return n / 0\n"},
			{script: "kept = 2\n1 +", exit: 1, stderr: "  File \"<call 3>\", line 2\n    1 +\n"},
			{script: "kept = 3\n(yield)", exit: 1, stderr: "    (yield)\n"},
			{script: "import numpy", exit: 1, stderr: "ModuleNotFoundError", warning: "numpy"},
			{script: "kept", value: "1"},
			{script: "import sys; kept = 4; sys.exit(3)", exit: 3},
			{script: "sys.exit('why')", exit: 1, stderr: "why\n"},
			{script: "exit()"},
			{script: "def down(): down()\ndown()", exit: 1, stderr: "RecursionError"},
			{script: "import warnings; warnings.warn('w')", stderr: "<call 11>:1: UserWarning: w"},
			{script: "warnings.warn('w')", stderr: "<call 12>:1: UserWarning: w"},
			{script: "kept", value: "4"},
		},
		"standard streams": {
			{script: "import io, os, sys; exit()"},
			{script: "for n in 1, 2: sys.stdout = io.TextIOWrapper(sys.stdout.buffer, write_through=True); print(n)", stdout: "1\n2\n"},
			{script: "sys.stdout.close(); os.close(0); os.close(1)"},
			{script: "print(3); sys.stdin.read()", value: "''", stdout: "3\n"},
		},
		"await": {
			{script: "import asyncio, decimal\nasync def twice(n):\n    await asyncio.sleep(0.001)\n    return 2 * n"},
			{script: "a = await twice(1)\nawait twice(a)", value: "4"},
			{script: "asyncio.run(twice(a))", value: "4"},
			{script: "task = asyncio.create_task(twice(5)); decimal.setcontext(decimal.Context(prec=3)); await asyncio.sleep(0)"},
			{script: "await task, decimal.Decimal(1) / 3", value: "(10, Decimal('0.333'))"},
			{script: "await twice(None)", exit: 1, stderr: "last):\n  File \"<call 6>\", line 1, in <module>\n    await twice(None)\n  File \"<call 1>\", line 4"},
			{script: "await twice(0); raise SystemExit(5)", exit: 5},
			{script: "event = asyncio.Event()\nawait event.wait()\nprint('late')", exit: 1, stderr: "RuntimeError: deadlock"},
			{script: "event.set(); await twice(a)", value: "4"},
			{script: "await asyncio.to_thread(abs, -1)", value: "1"},
			{script: "await asyncio.to_thread(abs, -2)", value: "2"},
			{script: "asyncio.run(asyncio.to_thread(abs, -3))", value: "3"},
		},
		"definitions": {
			{script: "from __future__ import annotations\nimport dataclasses, inspect, pickle"},
			{script: "@dataclasses.dataclass\nclass P:\n    x: Unknown\ndef f(): return 1"},
			{script: "class Q:\n    def m(self): return 'old'\nold = Q"},
			{script: "class Q:\n    def m(self): return 'new'"},
			{script: "pickle.loads(pickle.dumps([P(1), f]))[0]", value: "P(x=1)"},
			{script: "print(*map(inspect.getsource, (f, P, old)), sep='', end='')",
				stdout: "def f(): return 1\n@dataclasses.dataclass\nclass P:\n    x: Unknown\nclass Q:\n    def m(self): return 'old'\n"},
		},
		"files": {
			{script: "import atexit, io, sys\natexit.register(print, 'bye')\nout = open('out.txt', 'w'); out.write('a');"},
			{script: "out.write('b'); out.close(); open('out.txt').read()", value: "'ab'"},
			{script: "import helper", exit: 1, stderr: "ModuleNotFoundError", warning: "helper"},
			{script: "open('/scratch/helper.py', 'w').write('N = 7');"},
			{script: "import helper; helper.N", value: "7"},
			{script: "sys.stdout = io.TextIOWrapper(sys.stdout.buffer); print('held')", stdout: "held\n"},
		},
	})
}

func TestPythonCellThreads(t *testing.T) {
	const prelude = `import asyncio, queue, signal, threading, time
from concurrent.futures import ThreadPoolExecutor
def start(target, daemon=True):
    thread = threading.Thread(target=target, daemon=daemon, name='helper')
    thread.start()
    return thread
lock, rlock, q, simple = threading.Lock(), threading.RLock(), queue.Queue(), queue.SimpleQueue()
`
	notebooks := map[string][]cell{
		"ordinary": {
			{script: prelude + "t = start(lambda: (time.sleep(0.01), print('done')), daemon=False)", stdout: "done\n"},
			{script: "t.is_alive(), threading.main_thread().is_alive()", value: "(False, True)"},
			{script: "t = start(q.get, daemon=False)", warning: "were ended: helper"},
			{script: "signal.alarm(60);"},
			{script: "signal.alarm(60); signal.alarm(0);"},
			{script: "time.sleep(0.001); threading.active_count()", value: "1"},
		},
		"pool": {
			{script: prelude + "pool = ThreadPoolExecutor(3)\nlate = pool.submit(lambda: time.sleep(0.01) or pool.submit(abs, -1).result())"},
			{script: "late.result(0), list(pool.map(abs, [-1, -2]))", value: "(1, [1, 2])"},
			{script: "meet = threading.Barrier(3); sorted(pool.map(lambda _: meet.wait(), 'abc'))", value: "[0, 1, 2]"},
			{script: "stuck = pool.submit(q.get)", warning: "ThreadPoolExecutor"},
			{script: "stuck.done(), pool.submit(abs, -4).result()", value: "(True, 4)"},
			{script: "pool.shutdown(); pool.submit(abs, 1)", exit: 1, stderr: "after shutdown"},
		},
	}
	for name, body := range map[string]string{
		"sleeping":     "with lock: time.sleep(60)",
		"spinning":     "with lock:\n        while True: pass",
		"counting":     "n = 0\n    with lock:\n        while n >= 0:\n            if n: n += 1",
		"recursing":    "f = lambda n: n and f(n - 1) + f(n - 1)\n    f(99)",
		"queue":        "q.get()",
		"timed wait":   "q.get(timeout=60)",
		"simple queue": "simple.get()",
		"event loop":   "asyncio.new_event_loop().run_forever()",
		"stubborn":     "while True:\n        try: time.sleep(60)\n        except: pass",
		"held lock":    "with held:\n        print('entered')",
		"held rlock":   "with rlock:\n        print('entered')",
	} {
		notebooks[name] = []cell{
			{script: prelude + "held = threading.Lock(); held.acquire(); rlock.acquire()\ndef body():\n    " + body + "\nt = start(body)", warning: "were ended: helper"},
			{script: "t.join(); rlock.release(); t.is_alive(), lock.locked(), held.locked(), simple.qsize()", value: "(False, False, True, 0)"},
			{script: "t = start(lambda: print(q.get()), daemon=False); time.sleep(0.001); q.put(1)", stdout: "1\n"},
		}
	}
	runNotebooks(t, ijfw.Python, notebooks)
}

func TestJavaScriptCells(t *testing.T) {
	runNotebooks(t, ijfw.JavaScript, map[string][]cell{
		"standard names": {
			{script: "class Map {}; class Set {}; class Promise {}; const Object = 1, Array = 2, JSON = 3, Symbol = 4, Error = 5"},
			{script: "import fs from 'fs'; console.log({ a: [Object] }); await fs.promises.readdir('.')", value: "[]", stdout: "{ a: [ 1 ] }\n"},
			{script: "missing", exit: 1, stderr: "ReferenceError: missing"},
		},
		"values": {
			{script: "x = 41", value: "41"},
			{script: "console.log('é'); 'é'", value: "'é'", stdout: "é\n"},
			{script: "undefined"},
			{script: "// nothing"},
			{script: "_", value: "'é'"},
			{script: "{a: 1}", value: "{ a: 1 }"},
			{script: "{ a: await x, class: -0 }\n", value: "{ a: 41, class: -0 }"},
			{script: "{ let inner = 2; inner }", value: "2"},
			{script: "x; const quiet = 1"},
			{script: "if (x) null; else 2", value: "null"},
			{script: "new Promise((resolve) => setTimeout(resolve, 1, new Map([[1, 2]])))", value: "Map(1) { 1 => 2 }"},
			{script: "new Promise((resolve) => { later = resolve })", value: "Promise { <pending> }"},
			{script: "later(1); 2", value: "2"},
			{script: "({ [util.inspect.custom]() { throw new Error('no') } })", value: "[object]", warning: "threw Error: no"},
			{script: "const _ = 'mine'; 1", value: "1"},
			{script: "_", value: "'mine'"},
		},
		"declarations": {
			{script: "var v = 1; let l = 2, unset; const { c, d: [e = 4, ...rest] } = { c: 3, d: [] }\nclass K { static n = 5 }\nfunction all() { return [v, l, c, e, K.n, one()] }\nfunction one() { return 6 }"},
			{script: "all()", value: "[ 1, 2, 3, 4, 5, 6 ]"},
			{script: "const v = 7; let l; var c = 8; class K { static n = 9 }\n[0].length; const one = () => 0"},
			{script: "all()", value: "[ 7, undefined, 8, 4, 9, 0 ]"},
			{script: "const broken = missing()", exit: 1, stderr: "missing is not defined"},
			{script: "const broken = 1; broken", value: "1"},
			{script: "const twice = 1; const twice = 2", exit: 1, stderr: "SyntaxError"},
			{script: "const fs = require('fs'), fetch = 1, crypto = 2; [typeof fs.statSync, fetch, crypto]", value: "[ 'function', 1, 2 ]"},
			{script: "for (let i = 0; i < 1; i++); typeof i", value: "'undefined'"},
		},
		"await": {
			{script: "const a = await 1, { b } = await { b: 2 }\nlet c\nclass K {}\nfunction f() { return g() }\nfunction g() { return 'old' }\n[a, b, f()].join()", value: "'1,2,old'"},
			{script: "for (var i = 0; i < 2; i++) { var inner = await i }\nfor await (var k of [7]) ;\nif (i) var z = 1; else var z = 2"},
			{script: "function g() { return 'new' }\n[a, b, c, K.name, i, inner, k, z, f()].join()", value: "'1,2,,K,2,1,7,1,new'"},
			{script: "await (Promise.resolve(3)) // comment", value: "3"},
			{script: "try { await Promise.reject(new Error('no')) } catch (error) { error.message }", value: "'no'"},
			{script: "if (await a) 'yes'; else 'no'", value: "'yes'"},
			{script: "'use strict'; const s = await 1; undeclared = 1", exit: 1, stderr: "undeclared is not defined"},
			{script: "if (a) return s, 5\n6", value: "5"},
			{script: "await new Promise((resolve) => { later = resolve })", exit: 13, stderr: "nothing is left to settle"},
			{script: "later(); a", value: "1"},
		},
		"modules": {
			{script: "fs.writeFileSync('c.cjs', 'exports.n = 1'); fs.writeFileSync('m.mjs', 'export default 2; export const n = 3'); fs.writeFileSync('j.json', '4')"},
			{script: "[require('./c.cjs').n, (await import('./m.mjs')).n]", value: "[ 1, 3 ]"},
			{script: "import two, {\n  n as three,\n} from './m.mjs'\nimport * as p from 'node:path';import four from './j.json' with { type: 'json' }"},
			{script: "[two, three, four, p.sep]", value: "[ 2, 3, 4, '/' ]"},
			{script: "import { nope } from './m.mjs'", exit: 1, stderr: "does not provide an export named 'nope'"},
			{script: "import pad from 'left-pad'", exit: 1, stderr: "Cannot find package", warning: "left-pad"},
			{script: "export const here = import.meta.dirname\nexport function up() { return import.meta.dirname }\nexport { two }\nexport default await 1"},
			{script: "[here, up()]", value: "[ '/scratch', '/scratch' ]"},
		},
		"errors": {
			{script: "await 0\nfunction fail() {\n  throw new Error('no')\n}"},
			{script: "const kept = 1\nfail()", exit: 1, stderr: "Error: no\n    at fail (<call 1>:3:"},
			{script: "await 0\n\nnull.x", exit: 1, stderr: "<call 3>:3\nnull.x\n    ^\n"},
			{script: "await 0\nconst = 1", exit: 1, stderr: "<call 4>:2\nconst = 1\n      ^\n\nSyntaxError"},
			{script: "1 +* 2", exit: 1, stderr: "<call 5>:1\n1 +* 2\n"},
			{script: "setInterval(() => console.log('ghost'), 1); setImmediate(() => console.log('ghost')); throw 7", exit: 1, stderr: "Uncaught 7"},
			{script: "Promise.reject(new Error('lost')); setTimeout(() => console.log('ghost'), 1); 1", exit: 1, stderr: "Error: lost"},
			{script: "setTimeout(fail, 1); 1", exit: 1, stderr: "Error: no"},
			{script: "Promise.reject(new Error('last'))", exit: 1, stderr: "Error: last"},
			{script: "(function down() { down() })()", exit: 1, stderr: "Maximum call stack size exceeded"},
			{script: "void setInterval(() => console.log('ghost'), 1).unref()"},
			{script: "setTimeout(() => console.log('timer'), 5); kept", value: "1", stdout: "timer\n"},
		},
		"exit": {
			{script: "process.on('exit', () => console.log('bye')); process.exitCode = 2", value: "2", exit: 2},
			{script: "kept = 1; try { process.exit(3) } catch { kept = 2 } finally { kept = 3 }", exit: 3},
			{script: "try { await (async () => { await 0; process.exit(4) })() } catch { kept = 4 }", exit: 4},
			{script: "(async () => { await 0; process.exit() })().catch(() => { fs.writeFileSync('ghost', ''); process.exit(1) })"},
			{script: "setTimeout(process.exit, 1, 5); setTimeout(() => { kept = 5 }, 1)", exit: 5},
			{script: "[kept, process.exitCode, fs.existsSync('ghost')]", value: "[ 1, undefined, false ]"},
			{script: "const Promise = null; process.on('uncaughtException', console.log); throw 'heard'", stdout: "heard uncaughtException\n"},
			{script: "await 0; throw 'heard'", stdout: "heard unhandledRejection\n"},
		},
	})
}

func TestCellsLeaveNothingBehind(t *testing.T) {
	for language, probe := range map[ijfw.Language]string{
		ijfw.Python:     "__import__('sys').getallocatedblocks()",
		ijfw.JavaScript: "process.memoryUsage().heapUsed >> 10",
	} {
		t.Run(string(language), func(t *testing.T) {
			session := openNotebook(t, language)
			heapAfter := func(calls int) int {
				for n := range calls {
					cell{script: fmt.Sprint(n, strings.Repeat(" ", 1024), "+ 1"), value: strconv.Itoa(n + 1)}.check(t, session)
				}
				res, err := session.Run(t.Context(), ijfw.Call{Script: probe})
				must(t, err)
				size, err := strconv.Atoi(res.Value)
				must(t, err)
				return size
			}
			// Python counts objects. JavaScript counts KiB, and keeps the names of the first calls.
			if before, after := heapAfter(50), heapAfter(500); after-before > 256 {
				t.Errorf("the heap grew from %d to %d", before, after)
			}
		})
	}
}
