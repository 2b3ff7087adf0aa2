package goja_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/engine/goja"
	"github.com/ijfw/ijfw-wasm/policy"
)

// endless are scripts that an interrupt can stop.
var endless = map[string]string{
	"loop":       `for (;;) try { for (;;); } catch {}`,
	"promises":   `(async () => { for (;;) await 0 })()`,
	"interval":   `setInterval(() => {}, 1)`,
	"long timer": `setTimeout(console.log, 1e9, "early")`,
	"getter":     `throw { get stack() { for (;;); } }`,
}

func TestTimeout(t *testing.T) {
	inBothModes(t, func(t *testing.T, cfg goja.Config) {
		for name, source := range endless {
			t.Run(name, func(t *testing.T) {
				req := request(source)
				req.Policy.Timeout = 100 * time.Millisecond
				run(t, cfg, req).want(t, engine.ReasonTimeout, engine.Stopped, "")
			})
		}
	})
}

func TestCancelKeepsOutput(t *testing.T) {
	inBothModes(t, func(t *testing.T, cfg goja.Config) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		req := request(`console.log("before"); for (;;);`)
		req.Output = &output{after: func() error { cancel(); return nil }}
		runIn(ctx, t, cfg, req).want(t, engine.ReasonCanceled, engine.Stopped, "before\n")
		runIn(ctx, t, cfg, request(`console.log(1)`)).want(t, engine.ReasonCanceled, engine.Stopped, "")
	})
}

func TestOutputLimit(t *testing.T) {
	inBothModes(t, func(t *testing.T, cfg goja.Config) {
		for _, source := range []string{`console.log(1)`, `for (;;) console.log(1)`} {
			req := request(source)
			req.Output = &output{after: func() error { return engine.ErrOutputLimit }}
			if res := run(t, cfg, req); res.Reason != engine.ReasonOutput || res.ExitCode != engine.Stopped {
				t.Errorf("%s: got %+v", source, res.Result)
			}
		}
	})
}

func TestBuiltinsThatIgnoreInterrupts(t *testing.T) {
	for name, source := range map[string]string{
		"regular expression": `/^(a+)+\1$/.test("a".repeat(64) + "b")`,
		"BigInt power":       `7n ** 300000000n`,
		"fill":               `Array.prototype.fill.call(new Proxy({length: 2 ** 50}, {set: Boolean}), 0)`,
	} {
		t.Run(name, func(t *testing.T) {
			req := request(source)
			req.Policy.Timeout = 200 * time.Millisecond
			run(t, goja.Config{}, req).want(t, engine.ReasonTimeout, engine.Stopped, "")
		})
	}
}

func TestHostSurvives(t *testing.T) {
	const small = 32 * policy.MiB
	for _, test := range []struct {
		name, source string
		memory       int64
		reason       engine.Reason
	}{
		{"string doubling", `let s = "x"; for (;;) { s += s; s.indexOf("y") }`, small, engine.ReasonMemory},
		{"repeat", `var s = "x".repeat(2 ** 28)`, small, engine.ReasonMemory},
		{"fill", `new Array(1e9).fill(0)`, small, engine.ReasonMemory},
		{"many objects", `const all = []; for (;;) all.push({})`, small, engine.ReasonMemory},
		{"one huge buffer", `new Uint8Array(2 ** 31 - 1)`, small, engine.ReasonMemory},
		{"just over", `var b = new ArrayBuffer(48 << 20)`, small, engine.ReasonMemory},
		{"deep JSON", `JSON.parse("[".repeat(5e6))`, policy.DefaultMemory, engine.ReasonCrashed},
		{"circular flat", `const a = []; a[0] = a; a.flat(Infinity)`, policy.DefaultMemory, engine.ReasonCrashed},
	} {
		t.Run(test.name, func(t *testing.T) {
			req := request(`console.log("before");` + test.source)
			req.Policy.Memory = test.memory
			res := run(t, goja.Config{}, req)
			res.want(t, test.reason, engine.Stopped, "before\n")
			if res.stderr != "" || (res.warnings != "") != (test.reason == engine.ReasonCrashed) || len(res.warnings) > 200 || strings.Contains(res.warnings, "\n") {
				t.Errorf("stderr is %.200q and warnings are %.300q, want only a short warning for a crash", res.stderr, res.warnings)
			}
		})
	}
}

func TestGarbageDoesNotCount(t *testing.T) {
	req := request(`const kept = new ArrayBuffer(32 << 20); for (let i = 0; i < 1000; i++) new ArrayBuffer(1 << 18); console.log("done")`)
	req.Policy.Memory = 64 * policy.MiB
	run(t, goja.Config{}, req).want(t, engine.ReasonExited, 0, "done\n")
}
