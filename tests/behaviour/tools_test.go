package behaviour

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/policy"
)

type numbered struct {
	N int `json:"n" jsonschema:"any number"`
}

// meeting is a tool that answers only once count calls are under way together.
func meeting(count int) ijfw.Tool {
	var arrived sync.WaitGroup
	arrived.Add(count)
	return ijfw.NewTool("Doubles n.", func(_ context.Context, in numbered) (int, error) {
		arrived.Done()
		arrived.Wait()
		return 2 * in.N, nil
	})
}

var doubleTen = both{
	"import asyncio, host\nprint(sum(await asyncio.gather(*(host.double(n=n) for n in range(10)))))",
	"console.log((await Promise.all([...Array(10).keys()].map((n) => host.double({n})))).reduce((a, b) => a + b))",
}

func TestCallsToToolsOverlap(t *testing.T) {
	doubleTen.each(t, func(t *testing.T, req ijfw.Request) {
		req.Tools = map[string]ijfw.Tool{"double": meeting(10)}
		if res := run(t, req); res.Stdout != "90\n" || res.HostCalls != 10 {
			t.Errorf("%d calls: %s", res.HostCalls, describe(res))
		}
	})
	req := python("import host\nfrom concurrent.futures import ThreadPoolExecutor as Pool\nprint(sum(Pool(10).map(lambda n: host.double(n=n), range(10))))")
	tool := meeting(10)
	tool.Async = false
	req.Tools = map[string]ijfw.Tool{"double": tool}
	wantOutput(t, req, "90\n")
	wantFailure(t, python("await f()"), "'await' outside function")
}

func TestOverlapHasACap(t *testing.T) {
	both{
		"import asyncio, host\nprint(len(await asyncio.gather(*(host.work() for _ in range(400)))))",
		"console.log((await Promise.all(Array.from({length: 400}, () => host.work()))).length)",
	}.each(t, func(t *testing.T, req ijfw.Request) {
		for _, p := range []policy.Policy{{MaxHostOverlap: 3}, {Deterministic: true}} {
			var now, most atomic.Int32
			req.Policy, req.Tools = p, map[string]ijfw.Tool{"work": ijfw.NewTool("", func(context.Context, struct{}) (bool, error) {
				if n := now.Add(1); n > most.Load() {
					most.Store(n)
				}
				time.Sleep(100 * time.Microsecond)
				return now.Add(-1) > 0, nil
			})}
			if wantOutput(t, req, "400\n"); most.Load() > int32(max(p.MaxHostOverlap, 1)) {
				t.Errorf("%d calls overlapped under %+v", most.Load(), p)
			}
		}
	})
}

func TestTimersGoOnAndCallsCanFailOrBeCancelled(t *testing.T) {
	both{`
import asyncio, host
try: await asyncio.wait_for(host.forever(), 0.01)
except TimeoutError: print("timer")
await host.cancelled()
for f in (host.fail, host.panic):
    try: await f()
    except host.HostError as e: print(e.function, e)
print(len(await host.large()))`, `
console.log(await Promise.race([host.forever(), new Promise((resolve) => setTimeout(resolve, 10, 'timer'))]));
for (const f of [host.fail, host.panic]) await f().catch((e) => console.log(e.function, e.message));
console.log((await host.large()).length); process.exit(0)`,
	}.each(t, func(t *testing.T, req ijfw.Request) {
		cancelled := make(chan struct{})
		tool := func(f func(context.Context) (any, error)) ijfw.Tool {
			return ijfw.Tool{Async: true, Call: func(ctx context.Context, _ []json.RawMessage) (any, error) { return f(ctx) }}
		}
		req.Tools = map[string]ijfw.Tool{
			"forever":   tool(func(ctx context.Context) (any, error) { <-ctx.Done(); close(cancelled); return nil, nil }),
			"cancelled": tool(func(context.Context) (any, error) { <-cancelled; return nil, nil }),
			"fail":      tool(func(context.Context) (any, error) { return nil, errors.New("no") }),
			"panic":     tool(func(context.Context) (any, error) { panic("oh") }),
			"large":     tool(func(context.Context) (any, error) { return strings.Repeat("é", 500_000), nil }),
		}
		if res := run(t, req); res.Stdout != "timer\nfail host.fail: no\npanic host.panic: panic: oh\n500000\n" || len(res.Warnings) != 1 {
			t.Error(describe(res))
		}
		<-cancelled
	})
}

func TestAToolsOwnWaitDoesNotUseUpTheScriptsTime(t *testing.T) {
	const limit = 500 * time.Millisecond
	approve := func(after, wait time.Duration, async bool) map[string]ijfw.Tool {
		return map[string]ijfw.Tool{"approve": {Async: async, Wait: wait, Call: func(ctx context.Context, _ []json.RawMessage) (any, error) {
			select {
			case <-time.After(after):
				return "yes", nil
			case <-ctx.Done():
				return nil, ctx.Err()
			}
		}}}
	}
	const awaited, spinning = "console.log(await host.approve())", "host.approve(); for (;;);"
	for name, c := range map[string]struct {
		req    ijfw.Request
		tools  map[string]ijfw.Tool
		reason ijfw.Reason
		text   string
	}{
		"awaited":          {js(awaited), approve(2*limit, time.Minute, true), ijfw.ReasonExited, "yes"},
		"blocking":         {python("import host; print(host.approve())"), approve(2*limit, time.Minute, false), ijfw.ReasonExited, "yes"},
		"without a wait":   {js(awaited), approve(time.Minute, 0, true), ijfw.ReasonTimeout, ""},
		"beyond its wait":  {js(awaited), approve(time.Minute, time.Millisecond, true), ijfw.ReasonExited, "no answer within its limit of 1ms"},
		"while it is busy": {js(spinning), approve(time.Hour, time.Hour, true), ijfw.ReasonTimeout, ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c.req.Tools, c.req.Policy.Timeout = c.tools, limit
			if res := run(t, c.req); res.Reason != c.reason || !strings.Contains(res.Stdout+res.Stderr, c.text) {
				t.Error(describe(res))
			}
		})
	}
}

func TestTheClockRunsAgainOnceAToolsWaitHasEnded(t *testing.T) {
	stall := func(ctx context.Context, _ []json.RawMessage) (any, error) {
		<-ctx.Done()
		return nil, ctx.Err()
	}
	// The other call keeps the guest waiting for the host, and nothing wakes it.
	req := python(`
import asyncio, host, time
other = asyncio.ensure_future(host.stall())
try:
    await asyncio.wait_for(host.approve(), 0.05)
except TimeoutError:
    time.sleep(20)`)
	req.Tools = map[string]ijfw.Tool{"stall": {Async: true, Call: stall}, "approve": {Async: true, Wait: time.Hour, Call: stall}}
	req.Policy.Timeout = time.Second
	if res := run(t, req); res.Reason != ijfw.ReasonTimeout {
		t.Error(describe(res))
	}
}

func TestATracebackStartsInTheScriptThatAwaits(t *testing.T) {
	req := python("import host\nawait host.fail()")
	req.Tools = map[string]ijfw.Tool{"fail": {Async: true, Call: func(context.Context, []json.RawMessage) (any, error) { return nil, context.Canceled }}}
	if res := run(t, req); !strings.HasPrefix(res.Stderr, "Traceback (most recent call last):\n  File \"<string>\", line 2") {
		t.Error(describe(res))
	}
}

func TestAToolShowsItsSignature(t *testing.T) {
	for req, want := range map[*ijfw.Request]string{
		new(python("import host; help(host.double)")): "async double(*, n: int) -> int\n    Doubles n.\n\n    n: any number\n",
		new(python("import host; help(host)")):        "async double(*, n: int) -> int",
		new(js("console.log(`${host.double}`)")):      "/** Doubles n. */\ndouble(input: { /** any number */ n: number }): Promise<number>;\n",
	} {
		req.Tools = map[string]ijfw.Tool{"double": meeting(1)}
		if got := output(t, *req); !strings.Contains(got, want) {
			t.Errorf("got %s\nwant %s", got, want)
		}
	}
}

func TestASessionsToolsCanChange(t *testing.T) {
	eachLanguage(t, func(t *testing.T, language ijfw.Language) {
		s := sit(t, runner, language, policy.Policy{})
		call := func(script both, tools map[string]ijfw.Tool) ijfw.CallResult {
			res, err := s.Run(t.Context(), ijfw.Call{Script: script.in(language), Data: &ijfw.CallData{Tools: tools}})
			must(t, err)
			return res
		}
		if res := call(doubleTen, map[string]ijfw.Tool{"double": meeting(10)}); res.Stdout != "90\n" {
			t.Error(describe(res.Result))
		}
		if res := call(doubleTen, map[string]ijfw.Tool{"other": meeting(1)}); !strings.Contains(res.Stderr, "there are: other") {
			t.Error(describe(res.Result))
		}
		// A call that is rolled back leaves no place taken.
		stuck, err := s.Run(t.Context(), ijfw.Call{Script: doubleTen.in(language), Timeout: 100 * time.Millisecond, Data: &ijfw.CallData{Tools: map[string]ijfw.Tool{
			"double": {Async: true, Call: func(ctx context.Context, _ []json.RawMessage) (any, error) { <-ctx.Done(); return nil, nil }},
		}}})
		if res := call(doubleTen, map[string]ijfw.Tool{"double": meeting(10)}); err != nil || !stuck.RolledBack || res.Stdout != "90\n" {
			t.Error(err, describe(stuck.Result), describe(res.Result))
		}
	})
}

func TestToolCallsThatAFailedCallLeavesAreRejected(t *testing.T) {
	s := sit(t, runner, ijfw.JavaScript, policy.Policy{MaxHostOverlap: 2})
	data := &ijfw.CallData{Tools: map[string]ijfw.Tool{
		"stuck": {Async: true, Call: func(ctx context.Context, _ []json.RawMessage) (any, error) { <-ctx.Done(); return nil, nil }},
	}}
	failed, err := s.Run(t.Context(), ijfw.Call{Script: "var left = [1, 2, 3].map(() => host.stuck().then(String)); throw new Error('early')", Data: data})
	if err != nil || failed.OK() || failed.RolledBack {
		t.Fatal(err, describe(failed.Result))
	}
	s.want(same("1 + 1"), "2")
	s.want(same("(await Promise.allSettled(left)).filter(({ reason }) => /^HostError.*cancelled/.test(reason)).length"), "3")
}

func TestBadToolsAreRefused(t *testing.T) {
	good := meeting(1)
	for want, tool := range map[string]ijfw.Tool{
		"": good, "has no Call": {}, "not JSON": {Call: good.Call, InputSchema: []byte("{")},
		"longer than a day": {Call: good.Call, Wait: 25 * time.Hour}, "256 KiB": {Call: good.Call, Description: strings.Repeat("a", 257<<10)},
	} {
		req := js("1")
		req.Tools = map[string]ijfw.Tool{"f": tool}
		if _, err := runner.Run(t.Context(), req); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	req := js("1")
	req.Tools, req.Engine = map[string]ijfw.Tool{"f": good}, ijfw.EngineGoja
	if _, err := runner.Run(t.Context(), req); !errors.Is(err, ijfw.ErrUnsupported) || !strings.Contains(err.Error(), "Request.Tools") {
		t.Errorf("on goja: %v", err)
	}
}
