package behaviour

import (
	"context"
	"io"
	"strings"
	"testing"
	"time"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/policy"
)

// guarded returns a script that prints without a flush, then does work while
// trying to catch whatever ends it.
func guarded(work both) both {
	return both{
		"import re, sys, time\nprint('before', end='')\ntry:\n    " + work.python + "\nexcept BaseException:\n    print('caught')\nfinally:\n    print(' after')",
		"process.stdout.write('before'); try { " + work.js + " } catch { console.log('caught') } finally { console.log(' after') }",
	}
}

var endless = map[string]both{
	"loop":    {"while True: pass", "for (;;);"},
	"power":   {"7 ** 9 ** 9", "const n = 7n ** 170000n; for (;;) n * n"},
	"regexp":  {"re.match(r'(a+)+$', 'a' * 60 + 'b')", "/(a+)+$/.test('a'.repeat(60) + 'b')"},
	"copying": {"while True: bytes(bytearray(50_000_000))", "for (const a = new Uint8Array(5e7);;) a.copyWithin(1, 0)"},
}

func TestTimeout(t *testing.T) {
	stops := func(t *testing.T, req ijfw.Request) {
		t.Parallel()
		blocked, unblock := io.Pipe()
		defer unblock.Close()
		req.Stdin, req.Policy.Timeout = blocked, time.Second
		res := run(t, req)
		if wantStop(t, res, ijfw.ReasonTimeout, "before"); !res.TimedOut {
			t.Error("TimedOut is false")
		}
	}
	for name, work := range endless {
		t.Run(name, func(t *testing.T) { t.Parallel(); guarded(work).each(t, stops) })
	}
	t.Run("read", func(t *testing.T) {
		t.Parallel()
		guarded(both{"sys.stdin.read()", "require('fs').readFileSync(0)"}).each(t, stops)
	})
	t.Run("sleep", func(t *testing.T) {
		t.Parallel()
		both{guarded(both{python: "time.sleep(900)"}).python, "process.stdout.write('before'); setTimeout(console.log, 9e5)"}.each(t, stops)
	})
	t.Run("in time", func(t *testing.T) {
		guarded(both{"time.sleep(0.01)", "for (let i = 0; i < 1e5; i++);"}).each(t, func(t *testing.T, req ijfw.Request) {
			wantOutput(t, req, "before after\n")
		})
	})
}

// writerFunc is an io.Writer.
type writerFunc func(p []byte)

func (f writerFunc) Write(p []byte) (int, error) { f(p); return len(p), nil }

// The cancellation comes from the live writer, so output must arrive while the script spins.
func TestCancellation(t *testing.T) {
	guarded(endless["loop"]).each(t, func(t *testing.T, req ijfw.Request) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		req.Stdout = writerFunc(func([]byte) { cancel() })
		res, err := runner.Run(ctx, req)
		must(t, err)
		wantStop(t, res, ijfw.ReasonCanceled, "before")
	})
}

func TestFuelStopsEndlessWork(t *testing.T) {
	for name, work := range endless {
		t.Run(name, func(t *testing.T) {
			guarded(work).each(t, func(t *testing.T, req ijfw.Request) {
				req.Policy.Fuel = 5_000_000
				res := run(t, req)
				if wantStop(t, res, ijfw.ReasonFuel, "before"); res.FuelUsed != req.Policy.Fuel {
					t.Errorf("used %d fuel", res.FuelUsed)
				}
			})
		})
	}
}

func TestFuelIsExact(t *testing.T) {
	both{"sum(range(100_000))", "for (let i = 0; i < 1e5; i++);"}.each(t, func(t *testing.T, req ijfw.Request) {
		req.Policy.Deterministic = true
		req.Policy.Fuel = run(t, req).FuelUsed
		output(t, req)
		req.Policy.Fuel--
		wantStop(t, run(t, req), ijfw.ReasonFuel, "")
	})
}

func TestMemoryLimit(t *testing.T) {
	hoard := both{"x = [bytearray(1 << 20) for _ in range(100)]", "const x = Array.from({length: 100}, () => new Uint8Array(1 << 20))"}
	hoard.each(t, func(t *testing.T, req ijfw.Request) {
		req.Policy.Memory = 200 * policy.MiB
		if res := run(t, req); !res.OK() || res.PeakMemory < 100*policy.MiB {
			t.Errorf("within the limit: peak %d, %s", res.PeakMemory, describe(res))
		}
		req.Policy.Memory = 64 * policy.MiB
		if res := wantFailure(t, req, "emory"); res.Reason != ijfw.ReasonMemory || res.PeakMemory > req.Policy.Memory {
			t.Errorf("beyond the limit: peak %d, %s", res.PeakMemory, describe(res))
		}
	})
	guarded(hoard).each(t, func(t *testing.T, req ijfw.Request) {
		req.Policy.Memory = 64 * policy.MiB
		wantOutput(t, req, "beforecaught\n after\n")
	})
}

func TestGarbageMakesRoomForALargeBuffer(t *testing.T) {
	req := js(`function use() { const cycle = { data: new ArrayBuffer(28 << 20) }; cycle.self = cycle }
		use(); use(); use(); console.log("done")`)
	req.Policy.Memory = 60 * policy.MiB
	wantOutput(t, req, "done\n")
}

func TestMemoryOfSmallObjectsServesALargeOne(t *testing.T) {
	req := js("let x = Array.from({length: 300000}, (_, i) => ({i})); x = null; console.log(new Uint8Array(28 << 20).length)")
	req.Policy.Memory = 48 * policy.MiB
	wantOutput(t, req, "29360128\n")
}

func TestDiskLimit(t *testing.T) {
	both{
		"import pathlib\nfor name in 'a', '/tmp/b': pathlib.Path(name).write_bytes(bytes(1 << 20))",
		"for (const name of ['a', '/tmp/b']) require('fs').writeFileSync(name, Buffer.alloc(1 << 20))",
	}.each(t, func(t *testing.T, req ijfw.Request) {
		req.Policy.Disk = 3 * policy.MiB
		output(t, req)
		req.Policy.Disk = 3 * policy.MiB / 2
		if res := wantFailure(t, req, "o space left"); res.Reason != ijfw.ReasonDisk {
			t.Errorf("got %s", describe(res))
		}
	})
}

func TestOutputLimit(t *testing.T) {
	both{"for _ in range(1000): print('123456789')", "for (let i = 0; i < 1000; i++) console.log('123456789')"}.everywhere(t, func(t *testing.T, req ijfw.Request) {
		all := strings.Repeat("123456789\n", 1000)
		req.Policy.MaxOutput = int64(len(all))
		wantOutput(t, req, all)
		req.Policy.MaxOutput--
		wantStop(t, run(t, req), ijfw.ReasonOutput, all[:len(all)-1])
	})
}

func TestAFullHeapStillGivesATraceback(t *testing.T) {
	for _, script := range []string{
		"d, i = {}, 0\nwhile True: d[i] = str(i) * 20; i += 1",
		"n = 10 ** 9\n[0] * n", // too large even to ask the host for
	} {
		req := python(script)
		req.Policy.Memory = 64 * policy.MiB
		if res := wantFailure(t, req, "MemoryError"); res.Reason != ijfw.ReasonMemory || !strings.Contains(res.Stderr, "line 2") {
			t.Errorf("%s: %s", script, describe(res))
		}
	}
}
