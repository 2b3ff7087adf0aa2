package behaviour

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/policy"
)

func budgeted(t *testing.T, budget int64, more ...ijfw.Option) *ijfw.Runner {
	r, err := ijfw.New(append(append(suiteOptions(), ijfw.WithMemoryBudget(budget)), more...)...)
	must(t, err)
	t.Cleanup(func() { _ = r.Close() })
	return r
}

// taking is Python that takes so many MiB, without the time to fill them.
func taking(mib int) string { return fmt.Sprintf("x = bytes(%d << 20)\n", mib) }

func calling(script string, f func(context.Context) error) ijfw.Request {
	req := python(script + "import host; host.f()")
	req.Functions = functions{"f": func(ctx context.Context, _ []json.RawMessage) (any, error) { return nil, f(ctx) }}
	return req
}

// stallingWriter says that it has been written to, and then blocks its run until the end.
type stallingWriter struct{ reached, end chan struct{} }

func (w stallingWriter) Write(p []byte) (int, error) {
	close(w.reached)
	<-w.end
	return len(p), nil
}

// occupy starts a run that holds so many MiB until release is called.
func occupy(t *testing.T, r *ijfw.Runner, mib int) (release func()) {
	w, done := stallingWriter{make(chan struct{}), make(chan struct{})}, make(chan struct{})
	req := python(taking(mib) + "print(1)")
	req.Stdout, req.Policy.Timeout = w, 5*time.Minute
	go func() {
		defer close(done)
		if res, err := r.Run(context.WithoutCancel(t.Context()), req); err != nil || !res.OK() {
			t.Errorf("the occupant: %v, %s", err, describe(res))
		}
	}()
	select {
	case <-w.reached:
	case <-done:
		t.FailNow()
	}
	release = sync.OnceFunc(func() { close(w.end); <-done })
	t.Cleanup(release)
	return release
}

// The budget is what a container of 512 MiB leaves, and the policy is the default.
func TestSmallScriptsRunSideBySideUnderABudget(t *testing.T) {
	r := budgeted(t, 400*policy.MiB)
	occupy(t, r, 250)
	occupy(t, r, 0)
	occupy(t, r, 0)
	if res, err := r.Run(t.Context(), python("print(1)")); err != nil || !res.OK() || res.Queued != 0 {
		t.Errorf("%v, queued for %v, %s", err, res.Queued, describe(res))
	}
}

func TestWorkThatDoesNotFitWaitsOutsideItsTimeout(t *testing.T) {
	const timeout = 4 * time.Second // enough to fill 250 MiB on a busy machine
	r := budgeted(t, 400*policy.MiB)
	release := occupy(t, r, 250)
	growing := python(taking(250) + "print(1)")
	fixed := ijfw.Request{Engine: ijfw.EngineGoja, Language: ijfw.JavaScript, Script: "console.log(1)", Policy: policy.Policy{Memory: 200 * policy.MiB}}
	var waiters sync.WaitGroup
	for _, req := range []ijfw.Request{growing, fixed} {
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		defer cancel()
		if res, err := r.Run(ctx, req); err != nil || res.Reason != ijfw.ReasonCanceled || res.Stdout+res.Stderr != "" {
			t.Errorf("cancelled: %v, %s", err, describe(res))
		}
		req.Policy.Timeout = timeout
		waiters.Go(func() {
			res, err := r.Run(t.Context(), stretch(req))
			text, _ := json.Marshal(res)
			if err != nil || res.Stdout != "1\n" || res.Queued < timeout || res.Duration > res.Queued || !strings.Contains(string(text), `"queuedMs":`) {
				t.Errorf("%v, %s", err, text)
			}
		})
	}
	time.Sleep(timeout + 2*time.Second)
	release()
	waiters.Wait()
}

func TestWorkThatCanNeverFitIsRefusedByName(t *testing.T) {
	const named = "would not fit in the memory budget of 100MiB: ask for less memory, or raise the budget with WithMemoryBudget"
	r := budgeted(t, 100*policy.MiB)
	for _, name := range []ijfw.Engine{ijfw.EngineWasm, ijfw.EngineGoja, ijfw.EngineNative} {
		req := js("console.log(1)")
		req.Engine, req.Policy.Memory = name, 101*policy.MiB
		if _, err := r.Run(t.Context(), req); !errors.Is(err, ijfw.ErrBadRequest) || !strings.Contains(err.Error(), named) {
			t.Errorf("%s: %v", name, err)
		}
	}
	if res, err := r.Run(t.Context(), python(taking(60))); err != nil || !res.OK() {
		t.Errorf("within the budget: %v, %s", err, describe(res))
	}
	child := js("for (const x = [];;) x.push(new Uint8Array(1e7).fill(1))")
	child.Engine = ijfw.EngineGoja
	for _, req := range []ijfw.Request{python(taking(100)), python(unbounded + "@functools.cache\ndef f(n): f(n + 1)\nf(0)"), child} {
		res, err := r.Run(t.Context(), req)
		if err != nil || res.Reason != ijfw.ReasonMemory || !strings.Contains(strings.Join(res.Warnings, ""), "memory budget") {
			t.Errorf("beyond it: %v, %s", err, describe(res))
		}
	}
	res, err := r.Run(t.Context(), python("try: bytes(100 << 20)\nexcept MemoryError: print(len(bytes(1 << 20)))"))
	if err != nil || !res.OK() || res.Stdout != "1048576\n" || len(res.Warnings) != 0 {
		t.Errorf("caught: %v, %s", err, describe(res))
	}
}

func TestIdleSessionsMakeNobodyWait(t *testing.T) {
	r := budgeted(t, 200*policy.MiB)
	var sessions []*ijfw.Session
	for len(sessions) < 16 {
		s, err := r.Open(t.Context(), ijfw.SessionConfig{Language: ijfw.Python})
		if err != nil {
			if len(sessions) < 3 || !errors.Is(err, ijfw.ErrTooManySessions) || !strings.Contains(err.Error(), "idle sessions hold") {
				t.Fatalf("after %d: %v", len(sessions), err)
			}
			break
		}
		sessions = append(sessions, s)
	}
	if res, err := sessions[0].Run(t.Context(), ijfw.Call{Script: "y = 6 * 7"}); err != nil || !res.OK() {
		t.Fatalf("%v, %s", err, describe(res.Result))
	}
	if res, err := sessions[0].Run(t.Context(), ijfw.Call{Script: taking(50)}); err != nil || res.Reason != ijfw.ReasonMemory || !res.RolledBack {
		t.Errorf("%v, %s", err, describe(res.Result))
	}
	for _, s := range sessions[1:] {
		must(t, s.Close())
	}
	if res, err := sessions[0].Run(t.Context(), ijfw.Call{Script: taking(50) + "y"}); err != nil || res.Value != "42" {
		t.Errorf("once the others were closed: %v, %s", err, describe(res.Result))
	}
}

func TestAHostFunctionRunsAnotherScriptUnderABudget(t *testing.T) {
	r := budgeted(t, 300*policy.MiB)
	for _, c := range []struct {
		inner       int
		passContext bool
		want        ijfw.Reason
	}{{100, true, ijfw.ReasonExited}, {100, false, ijfw.ReasonExited}, {200, true, ijfw.ReasonMemory}} {
		var inner ijfw.Result
		res, err := r.Run(t.Context(), calling(taking(100), func(ctx context.Context) (err error) {
			if !c.passContext {
				ctx = t.Context()
			}
			inner, err = r.Run(ctx, python(taking(c.inner)))
			return err
		}))
		if err != nil || !res.OK() || inner.Reason != c.want {
			t.Errorf("%+v: %v, %s\ninside: %s", c, err, describe(res), describe(inner))
		}
	}

	r = budgeted(t, math.MaxInt64, ijfw.WithMaxConcurrent(1))
	res, err := r.Run(t.Context(), calling("", func(ctx context.Context) error {
		_, err := r.Run(ctx, python("1"))
		return err
	}))
	if err != nil || !strings.Contains(res.Stderr, "places for scripts") {
		t.Errorf("without a place: %v, %s", err, describe(res))
	}
}

// Where memory is scarce, fuel is dealt out in smaller steps.
func TestABudgetDoesNotChangeADeterministicRun(t *testing.T) {
	req := threaded(`
order = []
def work():
    for _ in range(40): order.append(threading.current_thread().name[7]), sum(range(20000)), bytes(100_000)
for thread in [start(work) for _ in range(3)]: thread.join()
print(''.join(order))
while True: pass`)
	req.Policy.Deterministic, req.Policy.Fuel = true, 30_000_001
	tight, err := budgeted(t, 100*policy.MiB).Run(t.Context(), req)
	must(t, err)
	free, err := budgeted(t, math.MaxInt64).Run(t.Context(), req)
	if must(t, err); tight.Stdout == "" || tight.Stdout != free.Stdout || tight.FuelUsed != free.FuelUsed {
		t.Errorf("%d fuel, %s\nand %d, %s", tight.FuelUsed, describe(tight), free.FuelUsed, describe(free))
	}
}

// A process takes memory without asking, so the runner follows it, and pauses it to make it wait.
func TestProcessesShareABudget(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs Linux: elsewhere a process holds its whole limit")
	}
	const timeout = 4 * time.Second
	for _, name := range []ijfw.Engine{ijfw.EngineGoja, ijfw.EngineNative} {
		t.Run(string(name), func(t *testing.T) {
			t.Parallel()
			on := func(script string) ijfw.Request {
				return stretch(ijfw.Request{Engine: name, Language: ijfw.JavaScript, Script: script, Policy: policy.Policy{Timeout: timeout}})
			}
			if _, err := runner.Run(t.Context(), on("1")); err != nil {
				t.Skipf("needs the engine: %v", err)
			}
			r := budgeted(t, 400*policy.MiB)
			release := occupy(t, r, 250)
			if res, err := r.Run(t.Context(), on("console.log(1)")); err != nil || !res.OK() || res.Queued != 0 {
				t.Errorf("a small one: %v, queued for %v, %s", err, res.Queued, describe(res))
			}
			time.AfterFunc(timeout+time.Second, release)
			res, err := r.Run(t.Context(), on(`const x = [], next = () => x.push(new Uint8Array(5e6).fill(1)) < 30 && setTimeout(next, 5); next()`))
			if err != nil || !res.OK() || res.Queued < time.Second || res.Queued+res.Duration < timeout {
				t.Errorf("a large one: %v, queued for %v, %s", err, res.Queued, describe(res))
			}
		})
	}
}
