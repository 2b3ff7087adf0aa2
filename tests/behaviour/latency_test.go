package behaviour

import (
	"context"
	"runtime"
	"slices"
	"testing"
	"time"

	ijfw "github.com/ijfw/ijfw-wasm"
)

func reportDelays(b *testing.B, delays []time.Duration) {
	slices.Sort(delays)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(delays[len(delays)/2].Seconds()*1000, "median-ms")
	b.ReportMetric(delays[len(delays)-1].Seconds()*1000, "worst-ms")
}

// BenchmarkStop measures how long after its deadline Run returns.
func BenchmarkStop(b *testing.B) {
	work := map[string]both{"sleep": {"time.sleep(900)", "setTimeout(() => {}, 9e5)"}}
	for name, script := range endless {
		work[name] = script
	}
	must(b, runner.Warm(b.Context()))
	for name, script := range work {
		script = guarded(script)
		for _, req := range []ijfw.Request{python(script.python), js(script.js)} {
			b.Run(name+"/"+string(req.Language), func(b *testing.B) {
				req.Policy.Timeout = 100 * time.Millisecond
				var delays []time.Duration
				for b.Loop() {
					started := time.Now()
					if res := run(b, req); !res.TimedOut {
						b.Fatal(describe(res))
					}
					delays = append(delays, time.Since(started)-req.Policy.Timeout)
				}
				reportDelays(b, delays)
			})
		}
	}
}

// BenchmarkCollection measures how long a goroutine takes to get through a whole
// garbage collection, which has to stop every thread, beside a spinning guest.
func BenchmarkCollection(b *testing.B) {
	for name, req := range map[string]ijfw.Request{"alone": {}, "python": python(spin.python), "js": js(spin.js)} {
		b.Run(name, func(b *testing.B) {
			must(b, runner.Warm(b.Context()))
			if req.Script != "" {
				ctx, cancel := context.WithCancel(b.Context())
				done := startSpinning(ctx, b, runner, req)
				defer func() { cancel(); <-done }()
			}
			var delays []time.Duration
			for b.Loop() {
				started := time.Now()
				runtime.GC()
				delays = append(delays, time.Since(started))
			}
			reportDelays(b, delays)
		})
	}
}
