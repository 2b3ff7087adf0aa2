package behaviour

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/policy"
)

// bulkJob is a script that prints how many records of /project/input are errors.
type bulkJob struct {
	name    string
	script  both
	size    int // at full scale, in bytes
	memory  int64
	framing [3]string // before, between and after the records
	record  string    // takes a number and a level
}

var bulkJobs = []bulkJob{
	{
		"log", both{
			"with open('/project/input') as f: print(sum(' ERROR ' in line for line in f))",
			`let errors = 0;
			require('readline').createInterface({input: require('fs').createReadStream('/project/input')})
				.on('line', line => { if (line.includes(' ERROR ')) errors++ }).on('close', () => console.log(errors))`,
		},
		500e6, 40 * policy.MiB, [3]string{"", "\n", "\n"},
		"2025-01-02T03:04:05Z request=%09d %s GET /api/v1/items?page=7 took 12 ms from café-7, agent curl/8.5.0",
	},
	{
		"json", both{
			"import json\nwith open('/project/input') as f: print(sum(r['level'] == 'ERROR' for r in json.load(f)))",
			"console.log(JSON.parse(require('fs').readFileSync('/project/input', 'utf8')).filter(r => r.level === 'ERROR').length)",
		},
		50e6, policy.DefaultMemory, [3]string{"[", ",\n", "]"},
		`{"id": 1%09d, "level": "%s", "path": "/api/v1/items", "ms": 12.5, "tags": ["a", "café"], "user": {"name": "someone"}}`,
	},
}

// prepare writes an input of about size bytes, and returns a function that runs a script on it.
func (j bulkJob) prepare(t testing.TB, size int) func(testing.TB, ijfw.Request) ijfw.Result {
	dir := t.TempDir()
	file, err := os.Create(filepath.Join(dir, "input"))
	must(t, err)
	w, errors, before := bufio.NewWriter(file), 0, j.framing[0]
	for i, written := 0, 0; written < size; i++ {
		level := "INFO"
		if i%10 == 0 {
			level, errors = "ERROR", errors+1
		}
		n, err := fmt.Fprintf(w, before+j.record, i, level)
		must(t, err)
		written, before = written+n, j.framing[1]
	}
	_, _ = w.WriteString(j.framing[2]) // Flush reports a failure
	must(t, w.Flush())
	must(t, file.Close())
	return func(t testing.TB, req ijfw.Request) ijfw.Result {
		req.Policy = policy.Policy{ProjectRoot: dir, Memory: j.memory, Timeout: 5 * time.Minute}
		res := run(t, req)
		if !res.OK() || res.Stdout != fmt.Sprintln(errors) {
			t.Fatalf("want %d errors in %d bytes, got %s", errors, size, describe(res))
		}
		return res
	}
}

// The inputs are a fiftieth of their full size unless IJFW_TEST_LONG is set.
func TestLargeInputsCostLinearFuel(t *testing.T) {
	for _, j := range bulkJobs {
		t.Run(j.name, func(t *testing.T) {
			if !fullSize() {
				j.size /= 50
			}
			tenth, whole := j.prepare(t, j.size/10), j.prepare(t, j.size)
			j.script.each(t, func(t *testing.T, req ijfw.Request) {
				small, large := tenth(t, req), whole(t, req)
				ratio := float64(large.FuelUsed) / float64(small.FuelUsed)
				t.Logf("%d MB: %.2f times the fuel of a tenth, %d MiB, %v", j.size/1e6, ratio, large.PeakMemory>>20, large.Duration)
				if ratio < 5 || ratio > 12 {
					t.Errorf("ten times the input took %.1f times the fuel", ratio)
				}
			})
		})
	}
}

// BenchmarkLargeInputs times each job at full size. x-tenth is the ratio to a tenth of the input.
func BenchmarkLargeInputs(b *testing.B) {
	for _, j := range bulkJobs {
		b.Run(j.name, func(b *testing.B) {
			tenth, whole := j.prepare(b, j.size/10), j.prepare(b, j.size)
			for _, req := range []ijfw.Request{python(j.script.python), js(j.script.js)} {
				b.Run(string(req.Language), func(b *testing.B) {
					small := tenth(b, req)
					b.SetBytes(int64(j.size))
					var large ijfw.Result
					for b.Loop() {
						large = whole(b, req)
					}
					b.ReportMetric(float64(large.Duration)/float64(small.Duration), "x-tenth")
					b.ReportMetric(float64(large.FuelUsed)/float64(small.FuelUsed), "x-tenth-fuel")
					b.ReportMetric(float64(large.PeakMemory>>20), "guest-MiB")
				})
			}
		})
	}
}
