package behaviour

import (
	"runtime"
	"strings"
	"testing"
	"time"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/policy"
)

// threaded returns a script that can use start(function, daemon=False).
func threaded(script string) ijfw.Request {
	return python(`import asyncio, functools, os, queue, sys, threading, time
from concurrent.futures import Future, ThreadPoolExecutor
def start(target, daemon=False):
    thread = threading.Thread(target=target, daemon=daemon)
    thread.start()
    return thread
` + script)
}

func TestEndlessWait(t *testing.T) {
	const message = "RuntimeError: deadlock: this wait can never end"
	for name, script := range map[string]string{
		"lock":         "lock = threading.Lock(); lock.acquire(); lock.acquire()",
		"queue":        "q = queue.Queue(); q.put(1); start(q.get); q.join()",
		"simple queue": "queue.SimpleQueue().get()",
		"future":       "Future().result()",
		"join":         "start(threading.Event().wait, daemon=True).join()",
		"exit":         "start(queue.Queue().get)",
		"pool at exit": "ThreadPoolExecutor().submit(threading.Event().wait)",
		"event loop":   "asyncio.run(asyncio.Event().wait())",
	} {
		t.Run(name, func(t *testing.T) { wantFailure(t, threaded(script), message) })
	}
	t.Run("caught twice", func(t *testing.T) {
		wantOutput(t, threaded("for _ in 'ab':\n    try: queue.Queue().get()\n    except RuntimeError: print('caught')"), "caught\ncaught\n")
	})
	t.Run("ended by a sleeper", func(t *testing.T) {
		wantOutput(t, threaded("q = queue.SimpleQueue(); threading.Timer(0.01, q.put, [7]).start(); print(q.get())"), "7\n")
	})
}

// coroutines counts the goroutines that hold a guest's thread.
func coroutines() int {
	dump := make([]byte, 1<<22)
	return strings.Count(string(dump[:runtime.Stack(dump, true)]), "wasm.spawnThread")
}

func TestThreadsEndWithTheRun(t *testing.T) {
	const prelude = `
for _ in range(20): start(threading.Event().wait, daemon=True)
def spin():
    while True: pass
@functools.cache
def deep(n, then): deep(n - 1, then) if n else then()
print('before')
`
	t.Run("daemons", func(t *testing.T) {
		wantOutput(t, threaded(prelude+"start(lambda: deep(450, spin), daemon=True); time.sleep(0.02)"), "before\n")
	})
	t.Run("exit", func(t *testing.T) {
		if res := run(t, threaded(prelude+"start(lambda: deep(450, lambda: os._exit(7))).join()")); res.ExitCode != 7 {
			t.Errorf("want exit 7, got %s", describe(res))
		}
	})
	t.Run("trap", func(t *testing.T) {
		wantStop(t, run(t, threaded(prelude+"start(os.abort).join()")), ijfw.ReasonCrashed, "before\n")
	})
	t.Run("fuel", func(t *testing.T) {
		req := threaded(prelude + "start(spin); spin()")
		req.Policy.Fuel = 50_000_000
		wantStop(t, run(t, req), ijfw.ReasonFuel, "before\n")
	})
	t.Run("timeout", func(t *testing.T) {
		req := threaded(prelude + "start(lambda: time.sleep(900))")
		req.Policy.Timeout = time.Second
		wantStop(t, run(t, req), ijfw.ReasonTimeout, "before\n")
	})
	if left := coroutines(); left != 0 {
		t.Errorf("%d frames of threads are left", left)
	}
	wantOutput(t, threaded("print(threading.active_count())"), "1\n")
}

func TestThreadLimits(t *testing.T) {
	const script = `
done, threads = threading.Event(), []
try:
    while True: threads.append(start(done.wait))
except RuntimeError as error:
    print(error, min(len(threads), %s))
done.set()
for thread in threads: thread.join()
start(lambda: print('again'))`
	t.Run("memory", func(t *testing.T) {
		wantOutput(t, threaded(strings.Replace(script, "%s", "400", 1)), "can't start new thread 400\nagain\n")
	})
	t.Run("count", func(t *testing.T) {
		req := threaded(strings.Replace(script, "%s", "5000", 1))
		req.Policy.Memory = 2 * policy.GiB
		wantOutput(t, req, "can't start new thread 1000\nagain\n")
	})
}

func TestNativeStacksAreBounded(t *testing.T) {
	limited := func(script string) ijfw.Request {
		req := threaded(`sys.setrecursionlimit(10**7)
@functools.cache
def deep(n, then): deep(n - 1, then) if n else then()
` + script)
		req.Policy.Memory = 96 * policy.MiB
		return req
	}
	wantOutput(t, limited("deep(2000, print)"), "\n")
	wantFailure(t, limited("deep(10**6, print)"), "RecursionError")

	// These threads all start before any of their stacks grows.
	const crowd = `gate = threading.Barrier(THREADS)
def deepest(): eval("(" * 150 + "1" + ")" * 150), gate.wait()
for _ in range(THREADS): start(lambda: (gate.wait(), deep(190, deepest)))`
	wantOutput(t, limited(strings.ReplaceAll(crowd, "THREADS", "8")), "")
	if runtime.GOARCH != "amd64" {
		t.Skip("needs amd64's stack frames, for which the next crowd is sized: on arm64 it fits the budget")
	}
	wantStop(t, run(t, limited(strings.ReplaceAll(crowd, "THREADS", "64"))), ijfw.ReasonMemory, "")
}

func TestThreadsAreDeterministic(t *testing.T) {
	req := threaded(`
order, done = [], []
def work():
    while not done:
        order.append(threading.current_thread().name[7])
        sum(range(20000))
threads = [start(work) for _ in range(3)]
time.sleep(0.1)
done.append(1)
print(''.join(order), len(set(order)))`)
	req.Policy.Deterministic = true
	first, second := run(t, req), run(t, req)
	if !strings.HasSuffix(first.Stdout, " 3\n") || first.Stdout != second.Stdout || first.FuelUsed != second.FuelUsed {
		t.Errorf("want two equal runs of three threads, got %s\nand %s", describe(first), describe(second))
	}
}

func TestConcurrencyRefusals(t *testing.T) {
	for script, want := range map[string]string{
		"asyncio.run(asyncio.create_subprocess_exec('ls'))":     "subprocess_exec() cannot work: the sandbox has no processes",
		"asyncio.run(asyncio.open_connection('a.invalid', 80))": "create_connection() cannot work: the sandbox has no network",
	} {
		wantFailure(t, threaded(script), want)
	}
	wantOutput(t, python("import multiprocessing as m, multiprocessing.dummy as d; print(d.Pool(m.cpu_count()).map(abs, [-1]))"), "[1]\n")
}
