package measure

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/bench/internal/report"
	"github.com/ijfw/ijfw-wasm/bench/internal/subject"
	"github.com/ijfw/ijfw-wasm/bench/internal/workload"
	"github.com/ijfw/ijfw-wasm/science"
)

func needsPack(measure string) bool { return measure == report.Pandas || timesItself(measure) }

// timesItself reports whether name is a measure, and the script, of operations that are timed one by one.
func timesItself(name string) bool { return name == report.Operations || name == report.Untrained }

// withoutMissingPack leaves out the measures of the science pack, unless that is installed.
func (s *session) withoutMissingPack(chosen []string) ([]string, error) {
	if !slices.ContainsFunc(chosen, needsPack) || !slices.Contains(s.languages, ijfw.Python) || science.Pack("").Installed() {
		return chosen, nil
	}
	const why = "pandas, operations and untrained need the science pack: run 'ijfw-wasm packages install science'"
	if chosen = slices.DeleteFunc(chosen, needsPack); len(chosen) == 0 {
		return nil, fmt.Errorf("the measures %s", why)
	}
	s.note("the measures %s", why)
	return chosen, nil
}

// timing follows a script of operations. It prints the result of the one that it is given, and then
// the seconds of its best run after the first.
const timing = `
import time

name = %q
print(name, f"{OPERATIONS[name]():.5g}")
seconds = []
for _ in range(3):
    started = time.perf_counter()
    OPERATIONS[name]()
    seconds.append(time.perf_counter() - started)
print(min(seconds))
`

// scienceWorkloads returns the scripts of the measure pandas, or else one for each operation.
func (s *session) scienceWorkloads(measure string, lang ijfw.Language) (all []workload.Workload, err error) {
	scripts, err := workload.Load(s.files, "science", lang)
	for _, w := range scripts {
		switch {
		case !timesItself(w.Name) && measure == report.Pandas:
			all = append(all, w)
		case w.Name == measure:
			for line := range strings.Lines(w.Want) {
				name, _, _ := strings.Cut(line, " ")
				all = append(all, workload.Workload{Name: name, Script: w.Script + fmt.Sprintf(timing, name), Want: line})
			}
		}
	}
	return all, err
}

// withImports is the time of a whole run, once the subject has done one.
func (s *session) withImports(ctx context.Context, c *cell) (float64, error) {
	job := subject.Job{Dir: s.Fixtures, InProject: true}
	for i := 0; len(c.Samples) == 0 && i < 2; i++ { // a runner's second use of an image copies it
		if _, err := s.do(ctx, c, c.work, job); err != nil {
			return 0, err
		}
	}
	job.Duration = batchTime
	batch, err := s.do(ctx, c, c.work, job)
	c.spent += batch.Elapsed
	return each(batch), err
}

// operation is the time that a script gives on its last line. Taking start-up away would leave only noise.
func (s *session) operation(ctx context.Context, c *cell) (float64, error) {
	job := subject.Job{Script: c.work.Script, Dir: s.empty, InProject: true}
	w, err := s.worker(ctx, c, job, 0)
	if err != nil {
		return 0, err
	}
	batch, err := w.Do(ctx, job)
	if c.spent += batch.Elapsed; err != nil {
		return 0, err
	}
	result, seconds, _ := strings.Cut(batch.Output, "\n")
	if err := c.work.Check(result + "\n"); err != nil {
		return 0, err
	}
	return strconv.ParseFloat(strings.TrimSpace(seconds), 64)
}
