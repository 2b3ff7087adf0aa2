//go:build unix

package fleet

import (
	"bytes"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// BenchmarkCost sends the same short scripts to a plain batch and through a fleet of one
// worker, and gives each process's CPU time for one. What starting costs is taken off.
func BenchmarkCost(b *testing.B) {
	const few, runs = 200, 4000
	for _, jobs := range []int{1, 64} {
		b.Run("jobs="+strconv.Itoa(jobs), func(b *testing.B) {
			total, rounds := map[string]time.Duration{}, 0
			for b.Loop() {
				for name, spent := range cost(b, jobs, few+runs) {
					total[name] += spent
				}
				for name, spent := range cost(b, jobs, few) {
					total[name] -= spent
				}
				rounds++
			}
			for name, spent := range total {
				b.ReportMetric(float64(spent.Microseconds())/float64(rounds*runs), name+"-µs/run")
			}
			b.ReportMetric(float64(total["gateway-cpu"]+total["nats-cpu"]+total["worker-cpu"])/float64(total["local-cpu"]), "cpu-ratio")
			b.ReportMetric(0, "ns/op")
		})
	}
}

func cost(b *testing.B, jobs, runs int) map[string]time.Duration {
	cpu := func(state *os.ProcessState) time.Duration { return state.UserTime() + state.SystemTime() }
	s, spent := newSite(b), map[string]time.Duration{}
	batch := func(process, route string, flags ...string) {
		cmd := s.command(append([]string{"batch", "--lang", "python"}, flags...)...)
		cmd.Stdin = strings.NewReader(strings.Repeat(`{"script": "print(6 * 7)"}`+"\n", runs))
		began := time.Now()
		out, err := cmd.Output()
		if right := bytes.Count(out, []byte(`"stdout":"42\n"`)); err != nil || right != runs {
			b.Fatalf("%d of %d answers are right (%v)", right, runs, err)
		}
		spent[route+"-wall"], spent[process+"-cpu"] = time.Since(began), cpu(cmd.ProcessState)
	}
	if jobs == 1 {
		batch("local", "local", "--no-log", "-j", "1")
	} else { // one for each processor, as the worker has
		batch("local", "local", "--no-log")
	}
	worker := s.worker()
	batch("gateway", "fleet", "--nats", s.url, "-j", strconv.Itoa(jobs))
	worker.stop(syscall.SIGTERM)
	s.server.stop(syscall.SIGTERM)
	spent["worker-cpu"], spent["nats-cpu"] = cpu(worker.ProcessState), cpu(s.server.ProcessState)
	return spent
}
