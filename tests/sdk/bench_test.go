package sdk

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"testing"
	"time"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/policy"
	"github.com/ijfw/ijfw-wasm/tests/testbinary"
	"github.com/ijfw/ijfw-wasm/tests/testcache"
)

// burst is how many runs one way makes before the next has its turn.
const burst = 50

// A way makes a burst of runs, one after another, and returns the microseconds of each.
type way func(language ijfw.Language, script string) []float64

// BenchmarkWarmRun reports what a warm run takes in Go, and what each client adds, at the
// median and at the minimum. An iteration is one burst in each way, so that load hits all alike.
func BenchmarkWarmRun(b *testing.B) {
	binary, err := testbinary.Build(b.TempDir())
	must(b, err)
	env := append(testbinary.Env(b.TempDir()), "IJFW_WASM_BIN="+binary, "PYTHONPATH=../../sdk/python")
	names := []string{"go", "python", "asyncio", "node"}
	ways := []way{
		library(b),
		client(b, env, "python3", "testdata/driver.py"),
		client(b, env, "python3", "testdata/driver.py", "asyncio"),
		client(b, env, "node", "testdata/driver.cjs"),
	}
	for language, script := range map[ijfw.Language]string{ijfw.Python: "print(6 * 7)", ijfw.JavaScript: "console.log(6 * 7)"} {
		b.Run(string(language), func(b *testing.B) {
			for _, run := range ways {
				run(language, script)
			}
			times := make([][]float64, len(ways))
			for b.Loop() {
				for i, run := range ways {
					times[i] = append(times[i], run(language, script)...)
				}
			}
			b.ReportMetric(0, "ns/op")
			for figure, place := range map[string]int{"min": 0, "median": len(times[0]) / 2} {
				base := slices.Sorted(slices.Values(times[0]))[place]
				b.ReportMetric(base, figure+"-go-µs")
				for i, name := range names[1:] {
					b.ReportMetric(slices.Sorted(slices.Values(times[i+1]))[place]-base, figure+"-"+name+"-adds-µs")
				}
			}
		})
	}
}

// library runs as the clients do: with the current folder as the project, and no log.
func library(b *testing.B) way {
	runner, err := ijfw.New(ijfw.WithCacheDir(testcache.Dir()))
	must(b, err)
	b.Cleanup(func() { _ = runner.Close() })
	project, err := os.Getwd()
	must(b, err)
	return func(language ijfw.Language, script string) (times []float64) {
		for range burst {
			start := time.Now()
			res, err := runner.Run(b.Context(), ijfw.Request{Language: language, Script: script, Policy: policy.Policy{ProjectRoot: project}})
			times = append(times, float64(time.Since(start))/float64(time.Microsecond))
			if must(b, err); res.Stdout != "42\n" {
				b.Fatalf("got %+v", res)
			}
		}
		return times
	}
}

// client starts a driver, which makes a burst for each line that it reads.
func client(b *testing.B, env []string, program string, args ...string) way {
	if _, err := exec.LookPath(program); err != nil {
		b.Skipf("needs %s on PATH", program)
	}
	cmd := exec.Command(program, args...)
	cmd.Env, cmd.Stderr = env, os.Stderr
	stdin, err := cmd.StdinPipe()
	must(b, err)
	stdout, err := cmd.StdoutPipe()
	must(b, err)
	must(b, cmd.Start())
	b.Cleanup(func() {
		_ = stdin.Close()
		_ = cmd.Wait()
	})
	answers := json.NewDecoder(bufio.NewReader(stdout))
	return func(language ijfw.Language, script string) (times []float64) {
		_, err := fmt.Fprintf(stdin, "[%q, %q, %d]\n", language, script, burst)
		must(b, err)
		must(b, answers.Decode(&times))
		return times
	}
}

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}
