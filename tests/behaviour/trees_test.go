package behaviour

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	ijfw "github.com/ijfw/ijfw-wasm"
)

// treeJob counts the files of a project.
type treeJob struct {
	name             string
	files, perFolder int
	script           both
}

var treeJobs = []treeJob{
	{"walk", 50_000, 50, both{
		python: `
import os
print(sum(os.stat(os.path.join(top, name)).st_size + 1 for top, _, names in os.walk("/project") for name in names))`,
		js: `
const fs = require("fs");
const count = (dir) => fs.readdirSync(dir, { withFileTypes: true }).reduce((sum, entry) => {
  const path = dir + "/" + entry.name;
  return sum + (entry.isDirectory() ? count(path) : fs.statSync(path).size + 1);
}, 0);
console.log(count("/project"));`,
	}},
	{"list", 100_000, 100_000, both{
		python: `import os; print(len(os.listdir("/project/0/0")))`,
		js:     `console.log(require("fs").readdirSync("/project/0/0").length)`,
	}},
}

// plant makes a project of n empty files.
func (job treeJob) plant(t testing.TB, n int) string {
	project := t.TempDir()
	for i := range n {
		number := i / job.perFolder
		dir := filepath.Join(project, fmt.Sprint(number/10), fmt.Sprint(number%10))
		if i%job.perFolder == 0 {
			must(t, os.MkdirAll(dir, 0o755))
		}
		must(t, os.WriteFile(filepath.Join(dir, fmt.Sprintf("file-%06d.txt", i)), nil, 0o644))
	}
	return project
}

func countFiles(t testing.TB, req ijfw.Request, project string, want int) ijfw.Result {
	t.Helper()
	req.Policy.ProjectRoot, req.Policy.Timeout = project, 5*time.Minute
	res := run(t, req)
	if res.Stdout != fmt.Sprintln(want) {
		t.Fatalf("want %d files, got %s", want, describe(res))
	}
	return res
}

func TestLargeTreesCostLinearFuel(t *testing.T) {
	for _, job := range treeJobs {
		for name, n := range map[string]int{"small": job.files / 25, "full": job.files} {
			t.Run(job.name+"/"+name, func(t *testing.T) {
				if n == job.files && os.Getenv("IJFW_TEST_LONG") == "" {
					t.Skip("needs IJFW_TEST_LONG=1")
				}
				tenth, whole := job.plant(t, n/10), job.plant(t, n)
				job.script.each(t, func(t *testing.T, req ijfw.Request) {
					less, more := countFiles(t, req, tenth, n/10).FuelUsed, countFiles(t, req, whole, n).FuelUsed
					if t.Logf("fuel %d, and %d for a tenth", more, less); more <= less || more > 13*less {
						t.Error("the cost is not linear")
					}
				})
			})
		}
	}
}

// BenchmarkLargeTrees reports the time for the whole input, and its ratio to that for a tenth.
func BenchmarkLargeTrees(b *testing.B) {
	for _, job := range treeJobs {
		b.Run(job.name, func(b *testing.B) {
			tenth, whole := job.plant(b, job.files/10), job.plant(b, job.files)
			for _, req := range []ijfw.Request{python(job.script.python), js(job.script.js)} {
				b.Run(string(req.Language), func(b *testing.B) {
					var less, more ijfw.Result
					fastestLess, fastestMore := time.Hour, time.Hour
					for b.Loop() {
						less, more = countFiles(b, req, tenth, job.files/10), countFiles(b, req, whole, job.files)
						fastestLess, fastestMore = min(fastestLess, less.Duration), min(fastestMore, more.Duration)
					}
					b.ReportMetric(float64(fastestMore), "ns/op")
					b.ReportMetric(float64(fastestMore)/float64(fastestLess), "time-ratio")
					b.ReportMetric(float64(more.FuelUsed)/float64(less.FuelUsed), "fuel-ratio")
				})
			}
		})
	}
}
