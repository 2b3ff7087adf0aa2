package behaviour

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/policy"
)

// readerFunc is an io.Reader that calls a function, and is then at its end.
type readerFunc func()

func (f readerFunc) Read([]byte) (int, error) { f(); return 0, io.EOF }

func TestFiveHundredCallersShareACap(t *testing.T) {
	const callers, limit = 500, 8
	own := openRunner(t, ijfw.WithMaxConcurrent(limit))
	var running, most atomic.Int32
	full := make(chan struct{})
	release := sync.OnceFunc(func() { close(full) })
	var wg sync.WaitGroup
	for i := range callers {
		wg.Go(func() {
			req := python(fmt.Sprintf("import sys; sys.stdin.read(); print(%d)", i))
			if i%2 == 0 {
				req = js(fmt.Sprintf("require('fs').readFileSync(0); console.log(%d)", i))
			}
			// The first scripts are held until the cap is reached, which shows that it can be.
			req.Stdin = readerFunc(sync.OnceFunc(func() {
				now := running.Add(1)
				defer running.Add(-1)
				for seen := most.Load(); now > seen && !most.CompareAndSwap(seen, now); seen = most.Load() {
				}
				if now == limit {
					release()
				}
				<-full
			}))
			if res, err := own.Run(t.Context(), req); err != nil || res.Stdout != fmt.Sprintln(i) {
				t.Errorf("caller %d: %v, %s", i, err, describe(res))
			}
		})
	}
	if wg.Wait(); most.Load() != limit {
		t.Errorf("%d scripts ran at once, want %d", most.Load(), limit)
	}
}

// startSpinning returns once a script is running, with the channel of its result.
func startSpinning(ctx context.Context, t testing.TB, own *ijfw.Runner, req ijfw.Request) <-chan ijfw.Result {
	started, done := make(chan struct{}), make(chan ijfw.Result, 1)
	announce := sync.OnceFunc(func() { close(started) })
	req.Stdout, req.Policy.Timeout = writerFunc(func([]byte) { announce() }), policy.DefaultMaxTimeout
	go func() {
		defer announce()
		res, err := own.Run(ctx, req)
		if err != nil {
			t.Error(err)
		}
		done <- res
	}()
	<-started
	return done
}

func TestAWaitingCallerCanCancel(t *testing.T) {
	own := openRunner(t, ijfw.WithMaxConcurrent(1))
	holding, letGo := context.WithCancel(t.Context())
	defer letGo()
	holder := startSpinning(holding, t, own, js(spin.js))

	impatient, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	res, err := own.Run(impatient, js(hello.js))
	must(t, err)
	wantStop(t, res, ijfw.ReasonCanceled, "")
	if _, err := own.Run(t.Context(), js("")); !errors.Is(err, ijfw.ErrBadRequest) {
		t.Errorf("a bad request must not have to wait: %v", err)
	}

	// This one waits for longer than its timeout.
	patient := js(hello.js)
	patient.Policy.Timeout = time.Second
	time.AfterFunc(patient.Policy.Timeout+100*time.Millisecond, letGo)
	if res, err := own.Run(t.Context(), patient); err != nil || !res.OK() {
		t.Errorf("%v, %s", err, describe(res))
	}
	wantStop(t, <-holder, ijfw.ReasonCanceled, "before\n")
}

func TestCloseDuringRuns(t *testing.T) {
	own := openRunner(t, ijfw.WithMaxConcurrent(4))
	threads := python("import threading\ndef spin():\n    while True: pass\nthreading.Thread(target=spin).start()\n" + spin.python)
	var spinning []<-chan ijfw.Result
	for _, req := range []ijfw.Request{python(spin.python), js(spin.js), threads} {
		spinning = append(spinning, startSpinning(t.Context(), t, own, req))
	}
	var wg sync.WaitGroup
	var finished atomic.Int32
	busy := make(chan struct{})
	for range 20 {
		wg.Go(func() {
			for {
				res, err := own.Run(t.Context(), python(hello.python))
				if errors.Is(err, ijfw.ErrStartFailed) {
					return
				} else if err != nil || (!res.OK() && res.Reason != ijfw.ReasonCanceled) {
					t.Errorf("%v, %s", err, describe(res))
				}
				if finished.Add(1) == 20 {
					close(busy)
				}
			}
		})
	}
	<-busy
	wg.Go(func() { _ = own.Close() })
	must(t, own.Close())
	wg.Wait()
	for _, done := range spinning {
		wantStop(t, <-done, ijfw.ReasonCanceled, "before\n")
	}
}

type mixedRun struct {
	req  ijfw.Request
	want ijfw.Reason
}

// mix returns the i-th run of a workload in which every tenth meets a limit.
func mix(i int, project string) mixedRun {
	scripts := []both{
		hello,
		{"f = open('a', 'w'); f.write('left open')", "const fs = require('fs'); fs.writeSync(fs.openSync('a', 'w'), 'left open')"},
		{"import os; print(os.listdir('/project'), open('/project/a').read())", "const fs = require('fs'); console.log(fs.readdirSync('/project'), fs.readFileSync('/project/a'))"},
		{"raise KeyError(1)", "Promise.reject(new Error('no'))"},
		{"import threading, time; threading.Thread(target=time.sleep, args=[900], daemon=True).start()", "require('zlib').createGzip().write('unfinished')"},
		{"x = bytearray(4 << 20)", "new Uint8Array(4 << 20)"},
		{"import sys; sys.stdin.read()", "require('fs').readFileSync(0)"},
	}
	script, p, want := scripts[i/2%len(scripts)], policy.Policy{}, ijfw.ReasonExited
	useJS := i%2 == 0
	if i%10 == 0 {
		useJS = i/10%2 == 0
		switch i / 20 % 5 {
		case 0:
			script, p.Timeout, want = spin, 2*time.Millisecond, ijfw.ReasonTimeout
		case 1:
			script, p.Fuel, want = spin, 100_000, ijfw.ReasonFuel
		case 2:
			script, p.Memory, want = both{"bytearray(1 << 30)", "new Uint8Array(1 << 30)"}, 64*policy.MiB, ijfw.ReasonMemory
		case 3:
			script, p.Disk, want = both{"open('a', 'w').truncate(1 << 20)", "require('fs').writeFileSync('a', 'x'.repeat(20000))"}, 10_000, ijfw.ReasonDisk
		case 4:
			script, p.MaxOutput, want = both{"while True: print(1)", "for (;;) console.log(1)"}, 100, ijfw.ReasonOutput
		}
	}
	req := python(script.python)
	if useJS {
		req = js(script.js)
	}
	p.ProjectRoot = project
	req.Policy, req.Stdin, req.Stdout = p, readerFunc(func() {}), io.Discard
	return mixedRun{req, want}
}

// holdings is what this process has taken from Go and from the OS.
type holdings struct{ Goroutines, Descriptors, Mappings, HeapKiB, ResidentKiB int }

func measureHoldings(t *testing.T) holdings {
	time.Sleep(100 * time.Millisecond) // goroutines that were told to end
	runtime.GC()
	debug.FreeOSMemory()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	descriptors, err := os.ReadDir("/proc/self/fd")
	must(t, err)
	_, status, _ := strings.Cut(read(t, "/proc/self/status"), "RssAnon:")
	resident, err := strconv.Atoi(strings.Fields(status)[0])
	must(t, err)
	// Each instance, and each image, maps a file in the cache or a private copy of it.
	maps := read(t, "/proc/self/maps")
	mappings := strings.Count(maps, "ijfw-wasm-entries") + strings.Count(maps, "ijfw-image")
	return holdings{runtime.NumGoroutine(), len(descriptors), mappings, int(stats.HeapAlloc >> 10), resident}
}

func TestManyRunsLeaveNothingBehind(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs Linux's /proc")
	}
	runs := 1000
	if os.Getenv("IJFW_TEST_LONG") != "" {
		runs = 20_000
	}
	project, temp := folder(t, "a", "text"), t.TempDir()
	t.Setenv("TMPDIR", temp)
	before := measureHoldings(t)
	own := openRunner(t)
	work := func(count int) holdings {
		var next atomic.Int32
		var wg sync.WaitGroup
		for range 8 {
			wg.Go(func() {
				for i := int(next.Add(1)) - 1; i < count && !t.Failed(); i = int(next.Add(1)) - 1 {
					run := mix(i, project)
					if res, err := own.Run(t.Context(), run.req); err != nil || res.Reason != run.want {
						t.Errorf("%q: %v, want %s, got %s", run.req.Script, err, run.want, describe(res))
					}
				}
			})
		}
		wg.Wait()
		return measureHoldings(t)
	}
	early := work(200)
	late := work(runs)
	t.Logf("before %+v\nafter 200 runs %+v\nafter %d more %+v", before, early, runs, late)
	if left, _ := filepath.Glob(filepath.Join(temp, "*", "*")); len(left) != 0 {
		t.Errorf("left behind: %q", left)
	}
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		late.ResidentKiB = early.ResidentKiB // the race detector's own records grow
	}
	// The number of idle instances varies, and each has a mapping and up to 3 MiB.
	idle := 4 * runtime.GOMAXPROCS(0)
	if late.Goroutines > early.Goroutines || late.Descriptors > early.Descriptors || late.Mappings > early.Mappings+idle ||
		late.HeapKiB > early.HeapKiB+idle*512+1024 || late.ResidentKiB > early.ResidentKiB+idle*3072+32768 {
		t.Error("the runner's holdings grew")
	}
	must(t, own.Close())
	if after := measureHoldings(t); after.Goroutines > before.Goroutines || after.Descriptors > before.Descriptors || after.Mappings > before.Mappings {
		t.Errorf("after Close %+v", after)
	}
}
