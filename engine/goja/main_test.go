package goja_test

import (
	"context"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/engine/goja"
	"github.com/ijfw/ijfw-wasm/policy"
)

// output records both streams, apart and in the order of their arrival.
type output struct {
	mu                   sync.Mutex
	stdout, stderr, both strings.Builder
	after                func() error // called after each write
}

func (o *output) Write(_ context.Context, stream engine.Stream, p []byte) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.both.Write(p)
	if stream == engine.Stdout {
		o.stdout.Write(p)
	} else {
		o.stderr.Write(p)
	}
	if o.after != nil {
		return o.after()
	}
	return nil
}

type result struct {
	engine.Result
	stdout, stderr, both, warnings string
}

func request(source string) *engine.Request {
	return &engine.Request{
		Language: engine.JavaScript,
		Source:   []byte(source),
		File:     "job.js",
		Output:   &output{},
		Policy:   policy.Policy{Timeout: time.Minute, Memory: policy.DefaultMemory},
	}
}

func runIn(ctx context.Context, t testing.TB, cfg goja.Config, req *engine.Request) result {
	t.Helper()
	res, err := goja.New(cfg).Run(ctx, req)
	if err != nil {
		t.Fatal(err)
	}
	out := req.Output.(*output)
	return result{res, out.stdout.String(), out.stderr.String(), out.both.String(), strings.Join(res.Warnings, "\n")}
}

func run(t testing.TB, cfg goja.Config, req *engine.Request) result {
	t.Helper()
	return runIn(t.Context(), t, cfg, req)
}

func inBothModes(t *testing.T, test func(*testing.T, goja.Config)) {
	t.Run("child", func(t *testing.T) { test(t, goja.Config{}) })
	t.Run("in-process", func(t *testing.T) { test(t, goja.Config{InProcess: true}) })
}

func (r result) want(t testing.TB, reason engine.Reason, code int, stdout string) {
	t.Helper()
	if r.Reason != reason || r.ExitCode != code || r.stdout != stdout {
		t.Errorf("got %s, %d, %.500q; want %s, %d, %.500q\nstderr: %.1000s\nwarnings: %s",
			r.Reason, r.ExitCode, r.stdout, reason, code, stdout, r.stderr, r.warnings)
	}
}

func BenchmarkRun(b *testing.B) {
	for name, source := range map[string]string{
		"line":       `console.log("hello", 1)`,
		"object":     `console.log({a: 1})`,
		"100k-lines": `for (let i = 0; i < 1e5; i++) console.log("line", i)`,
	} {
		for mode, cfg := range map[string]goja.Config{"child": {}, "in-process": {InProcess: true}} {
			b.Run(name+"/"+mode, func(b *testing.B) {
				for b.Loop() {
					if res := run(b, cfg, request(source)); res.ExitCode != 0 {
						b.Fatal(res.stderr)
					}
				}
			})
		}
	}
}
