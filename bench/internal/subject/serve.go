package subject

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"sync"
	"time"

	"github.com/ijfw/ijfw-wasm/internal/reexec"
)

const role = "bench"

func init() {
	reexec.Handle(role, func(args []string) int {
		// Not on this goroutine, which is tied to its thread during initialisation.
		done := make(chan error)
		go func() { done <- serve(args[0]) }()
		if err := <-done; err != nil {
			fmt.Fprintln(os.Stderr, err)
			return 1
		}
		return 0
	})
}

// runFunc runs a job's script once, in a fresh interpreter, and returns its standard output.
type runFunc func(context.Context, Job) (string, error)

// backend is a subject inside its worker.
type backend interface {
	run(context.Context, Job) (string, error)

	// hold returns once the script has printed, and keeps its instance until ctx ends.
	hold(context.Context, Job) (string, error)

	close()
}

// serve is the life of a worker that is written in Go.
func serve(encoded string) error {
	var s Subject
	if err := json.Unmarshal([]byte(encoded), &s); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(context.Background())
	jobs := make(chan Job)
	go func() {
		defer close(jobs)
		defer cancel()
		for input := json.NewDecoder(os.Stdin); ; {
			var job Job
			if input.Decode(&job) != nil {
				return
			}
			jobs <- job
		}
	}()
	b, err := s.open(ctx)
	if err != nil {
		return err
	}
	defer b.close()
	for job := range jobs {
		batch, err := do(ctx, b, job)
		if err != nil {
			batch.Error = err.Error()
		}
		if err := json.NewEncoder(os.Stdout).Encode(batch); err != nil {
			return err
		}
	}
	return nil
}

func (s Subject) open(ctx context.Context) (backend, error) {
	switch s.Name {
	case Wasm, Logged, Native, Goja:
		return openLibrary(s)
	case Unmetered:
		return openUnmetered(s), nil
	case Wazero:
		return openWazero(ctx, s)
	case Compile:
		return compiler{lang: s.Language}, nil
	}
	return process{s}, nil
}

func do(ctx context.Context, b backend, job Job) (batch Batch, err error) {
	if job.Hold > 0 {
		for ; batch.Runs < job.Hold && err == nil; batch.Runs++ {
			batch.Output, err = b.hold(ctx, job)
		}
		debug.FreeOSMemory()
		return batch, err
	}
	if w, ok := b.(*wazero); ok && job.Booted {
		if err := w.bootAhead(ctx, job); err != nil {
			return batch, err
		}
	}
	if job.Booted {
		runtime.GC() // a collection that waits for an unmetered guest slows it with signals
	}
	return repeat(ctx, b.run, job)
}

// repeat times runs that follow each other, so work that one leaves behind delays the next.
func repeat(ctx context.Context, run runFunc, job Job) (batch Batch, err error) {
	var mu sync.Mutex
	record := func(output string, failure error) (goOn bool) {
		mu.Lock()
		defer mu.Unlock()
		if failure == nil && batch.Runs > 0 && output != batch.Output {
			failure = fmt.Errorf("wrong output: one run printed %.80q and another %.80q", batch.Output, output)
		}
		if err == nil {
			batch.Runs, batch.Output, err = batch.Runs+1, output, failure
		}
		return err == nil
	}
	var series sync.WaitGroup
	started := time.Now()
	for range max(job.Parallel, 1) {
		series.Go(func() {
			for record(run(ctx, job)) && time.Since(started) < job.Duration {
			}
		})
	}
	series.Wait()
	batch.Elapsed = time.Since(started)
	return batch, err
}

// transient is embedded by a backend that has nothing to hold.
type transient struct{}

func (transient) hold(context.Context, Job) (string, error) {
	return "", errors.New("it keeps no instances")
}

func (transient) close() {}
