package measure

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/ijfw/ijfw-wasm/bench/internal/report"
	"github.com/ijfw/ijfw-wasm/bench/internal/subject"
	"github.com/ijfw/ijfw-wasm/bench/internal/workload"
)

// warmUp is how long a new worker runs one-line scripts before it is timed.
const warmUp = 100 * time.Millisecond

// workerKey names a worker within a group.
type workerKey struct {
	engine  string
	oneCore bool
	number  int
}

// worker returns one of a cell's workers, which it starts and warms if need be.
func (s *session) worker(ctx context.Context, c *cell, job subject.Job, number int) (*subject.Worker, error) {
	key := workerKey{c.Engine, c.Measure == report.Throughput && c.Workload == report.OneCore, number}
	if w := s.workers[key]; w != nil && !w.Dead {
		return w, nil
	}
	w, err := c.subject.Start(key.oneCore)
	if err != nil {
		return nil, err
	}
	job.Script, job.File, job.Duration = workload.OneLine(c.subject.Language).Script, "", 0
	batch, err := w.Do(ctx, job) // may compile the interpreter
	if job.Duration = warmUp; err == nil && !job.Booted && (batch.Elapsed < warmUp || c.subject.Driver == "") {
		_, err = w.Do(ctx, job)
	}
	if err != nil {
		w.Close()
		return nil, err
	}
	s.workers[key] = w
	return w, nil
}

func (s *session) closeWorkers() {
	for _, w := range s.workers {
		w.Close()
	}
	clear(s.workers)
	clear(s.preludes)
}

// do has a cell's worker do a job, and checks the output against work's.
func (s *session) do(ctx context.Context, c *cell, work workload.Workload, job subject.Job) (subject.Batch, error) {
	w, err := s.worker(ctx, c, job, 0)
	if err != nil {
		return subject.Batch{}, err
	}
	job.Script = work.Script
	batch, err := w.Do(ctx, job)
	if err == nil && !s.varies {
		err = work.Check(batch.Output)
	}
	return batch, err
}

// inProcesses does a job in several workers at once, for peers that have one thread. It returns the runs a second.
func (s *session) inProcesses(ctx context.Context, c *cell, job subject.Job, count int) (rate float64, err error) {
	job.Script = c.work.Script
	workers := make([]*subject.Worker, count)
	for i := range workers {
		if workers[i], err = s.worker(ctx, c, job, i); err != nil {
			return 0, err
		}
	}
	batches, failures := make([]subject.Batch, count), make([]error, count)
	var all sync.WaitGroup
	for i, w := range workers {
		all.Go(func() { batches[i], failures[i] = w.Do(ctx, job) })
	}
	all.Wait()
	for i, batch := range batches {
		if err := cmp.Or(failures[i], c.work.Check(batch.Output)); err != nil {
			return 0, err
		}
		rate += 1 / each(batch)
	}
	c.spent += batches[0].Elapsed
	return rate, nil
}
