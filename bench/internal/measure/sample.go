package measure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"time"

	"github.com/ijfw/ijfw-wasm/bench/internal/report"
	"github.com/ijfw/ijfw-wasm/bench/internal/subject"
	"github.com/ijfw/ijfw-wasm/bench/internal/workload"
)

// batchTime is how long runs follow each other for one sample.
const batchTime = 150 * time.Millisecond

// each is the seconds that a run took.
func each(b subject.Batch) float64 { return b.Elapsed.Seconds() / float64(b.Runs) }

// prepare does what a group needs before its first round.
func (s *session) prepare(ctx context.Context, g group) (err error) {
	switch g[0].Measure {
	case report.Script:
		s.learnOutput(ctx, g)
	case report.Tools:
		if err := s.tools[g[0].subject.Language].CopyTo(s.Fixtures); err != nil {
			return fmt.Errorf("copying the tools: %w", err)
		}
		fallthrough
	case report.Tasks, report.Pandas:
		for _, c := range g {
			if c.work.Want != "" { // it reads no file
				continue
			}
			if s.wanted[c.Workload] == "" {
				if s.wanted[c.Workload], err = workload.WriteFixtures(s.Fixtures, c.Workload); err != nil {
					return fmt.Errorf("writing the files of %s: %w", c.Workload, err)
				}
			}
			c.work.Want = s.wanted[c.Workload]
		}
	}
	return nil
}

// sample measures a cell once.
func (s *session) sample(ctx context.Context, c *cell) (float64, error) {
	job := subject.Job{Dir: s.empty, Duration: batchTime}
	switch c.Measure {
	case report.First:
		return s.first(ctx, c)
	case report.Start:
		if len(c.Samples) == 0 { // to fill the caches
			if _, err := s.launch(ctx, &cell{subject: c.subject, work: c.work}, c.subject, 0); err != nil {
				return 0, err
			}
		}
		return s.launch(ctx, c, c.subject, job.Duration)
	case report.Memory:
		return s.memory(ctx, c)
	case report.Kernels:
		return s.compute(ctx, c, c.work.Prelude(c.subject.Language), subject.Job{Dir: s.empty, InProject: true, Booted: true})
	case report.Tasks:
		return s.compute(ctx, c, c.work.Prelude(c.subject.Language), subject.Job{Dir: s.Fixtures, InProject: true, Booted: true})
	case report.Tools:
		return s.tool(ctx, c)
	case report.Pandas:
		return s.withImports(ctx, c)
	case report.Operations, report.Untrained:
		return s.operation(ctx, c)
	case report.Script:
		job = s.scriptJob()
	case report.Throughput:
		if c.Workload == report.AllCores {
			if c.subject.Driver != "" {
				return s.inProcesses(ctx, c, job, s.result.Machine.Cores)
			}
			job.Parallel = s.result.Machine.Cores
		}
	}
	batch, err := s.do(ctx, c, c.work, job)
	if c.spent += batch.Elapsed; c.Measure == report.Throughput {
		return 1 / each(batch), err
	}
	return each(batch), err
}

func (s *session) launch(ctx context.Context, c *cell, on subject.Subject, duration time.Duration) (float64, error) {
	batch, err := on.Launch(ctx, s.Command, subject.Job{Script: c.work.Script, Dir: s.empty, Duration: duration})
	if c.spent += batch.Elapsed; err == nil && on.Name != subject.Compile { // which runs no script
		err = c.work.Check(batch.Output)
	}
	return each(batch), err
}

// first is a launch with an empty cache.
func (s *session) first(ctx context.Context, c *cell) (_ float64, err error) {
	fresh := c.subject
	if fresh.Cache, err = os.MkdirTemp(s.finder.Temp, "cache"); err != nil {
		return 0, err
	}
	defer os.RemoveAll(fresh.Cache)
	return s.launch(ctx, c, fresh, 0)
}

type preludeKey struct{ engine, script string }

// compute is the time of a run, less that of a prelude which only starts and loads modules.
// Left in, that would count against the native interpreters and hide our slowness.
func (s *session) compute(ctx context.Context, c *cell, prelude workload.Workload, job subject.Job) (float64, error) {
	key := preludeKey{c.Engine, prelude.Script}
	for range 3 {
		if s.preludes[key] == 0 {
			least := math.Inf(1)
			for range 3 {
				batch, err := s.do(ctx, c, prelude, job)
				if err != nil {
					return 0, err
				}
				least = min(least, each(batch))
			}
			s.preludes[key] = least
		}
		batch, err := s.do(ctx, c, c.work, job)
		if c.spent += batch.Elapsed; err != nil || each(batch) > s.preludes[key] {
			return each(batch) - s.preludes[key], err
		}
		delete(s.preludes, key) // it was timed in a busier moment
	}
	return 0, errors.New("the machine is too busy to tell this workload from the interpreter's start")
}

// memory is how much a new worker's private memory grows for each further live instance.
func (s *session) memory(ctx context.Context, c *cell) (float64, error) {
	// The first few pay for what instances share. The rest must outweigh the noise.
	first, more := 3, 10
	switch c.Engine {
	case subject.Pyodide, subject.Wazero:
		first, more = 1, 2
	case subject.Emscripten, subject.Monty:
		first, more = 200, 1000
	}
	defer func(started time.Time) { c.spent += time.Since(started) }(time.Now())
	w, err := c.subject.Start(false)
	if err != nil {
		return 0, err
	}
	defer w.Close()
	var private [2]int64
	for i, count := range []int{first, more} {
		batch, err := w.Do(ctx, subject.Job{Script: c.work.Script, Dir: s.empty, Hold: count})
		if err = cmp.Or(err, c.work.Check(batch.Output)); err != nil {
			return 0, err
		}
		if private[i], err = w.PrivateMemory(); err != nil {
			return 0, err
		}
	}
	if private[1] <= private[0] {
		return 0, fmt.Errorf("%w: its instances are too small to tell from noise", errors.ErrUnsupported)
	}
	return float64(private[1]-private[0]) / float64(more), nil
}
