package httpserver

import (
	"bytes"
	"fmt"
	"runtime"
	"slices"
	"testing"
	"time"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/internal/service"
)

func timed(do func()) float64 {
	began := time.Now()
	do()
	return float64(time.Since(began)) / float64(time.Millisecond)
}

func quantile(samples []float64, q float64) float64 {
	return slices.Sorted(slices.Values(samples))[int(q*float64(len(samples)-1))]
}

// BenchmarkAdded gives the median time that each way in adds to a warm run, the client's work included.
func BenchmarkAdded(b *testing.B) {
	for language, script := range map[ijfw.Language]string{ijfw.Python: "print(6 * 7)", ijfw.JavaScript: "console.log(6 * 7)"} {
		b.Run(string(language), func(b *testing.B) {
			s := start(b)
			l, body := s.dial("key"), fmt.Sprintf(`{"language": %q, "script": %q}`, language, script)
			var direct, overHTTP, overSocket []float64
			for b.Loop() {
				direct = append(direct, timed(func() {
					res, err := s.runner.Run(b.Context(), ijfw.Request{Language: language, Script: script})
					if err != nil || res.Stdout != "42\n" {
						b.Fatal(res, err)
					}
				}))
				overHTTP = append(overHTTP, timed(func() { s.want(s.run("key", body), 200, `"42\n"`) }))
				overSocket = append(overSocket, timed(func() { l.send(body); l.expect(`"42\n"`) }))
			}
			run := quantile(direct, 0.5)
			b.ReportMetric(run, "ms/Run")
			b.ReportMetric(quantile(overHTTP, 0.5)-run, "ms-added/HTTP")
			b.ReportMetric(quantile(overSocket, 0.5)-run, "ms-added/WebSocket")
		})
	}
}

// BenchmarkFairness times one tenant's short runs, while another has filled its places and
// its queue with sleeping scripts, and keeps sending more.
func BenchmarkFairness(b *testing.B) {
	s := start(b, func(c *settings) { c.MaxQueue, c.MaxConnections, c.Drain = 1024, 4096, 1 },
		tenants(&service.Tenant{Name: "ann", MaxRuns: 8}, &service.Tenant{Name: "bob", MaxRuns: 8}))
	short := func() { s.want(s.run("bob-key", `{"script": "console.log(6 * 7)"}`), 200, `"42\n"`) }
	short()
	for range 1100 {
		go func() {
			for b.Context().Err() == nil {
				if s.run("ann-key", `{"script": "setTimeout(() => {}, 200)"}`).status != 200 {
					time.Sleep(100 * time.Millisecond)
				}
			}
		}()
	}
	s.awaitMetric("operator", `ijfw_runs_active{tenant="ann"} 1032`)
	var samples []float64
	for b.Loop() {
		samples = append(samples, timed(short))
	}
	b.ReportMetric(quantile(samples, 0.5), "ms-median")
	b.ReportMetric(quantile(samples, 1), "ms-worst")
}

// BenchmarkConnections has each of 1,000 WebSockets run a script in every round. Its memory is Go's
// live heap and stacks, which hold the clients' ends too.
func BenchmarkConnections(b *testing.B) {
	s := start(b, func(c *settings) { c.MaxQueue = 1024 })
	live := func() float64 {
		s.audit.Lock()
		s.audit.text = bytes.Buffer{}
		s.audit.Unlock()
		runtime.GC()
		runtime.GC() // which empties the pools
		var m runtime.MemStats
		runtime.ReadMemStats(&m)
		return float64(m.HeapAlloc+m.StackInuse) / (1 << 20)
	}
	s.want(s.run("key", `{"script": "1"}`), 200)
	empty, lines := live(), make([]line, 1000)
	for i := range lines {
		lines[i] = s.dial("key")
	}
	round := func() {
		for _, l := range lines {
			l.send(`{"script": "console.log(6 * 7)"}`)
		}
		for _, l := range lines {
			l.expect(`"42\n"`)
		}
	}
	round()
	first := live()
	for b.Loop() {
		round()
	}
	b.ReportMetric(first-empty, "MiB-first-round")
	b.ReportMetric(live()-empty, "MiB-last-round")
}
