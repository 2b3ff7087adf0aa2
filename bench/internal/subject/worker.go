package subject

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/ijfw/ijfw-wasm/internal/reexec"
)

// Worker is a process that takes a [Job] a line and answers with a [Batch] a line.
// It ends with its input.
type Worker struct {
	cmd     *exec.Cmd
	jobs    io.WriteCloser
	batches *json.Decoder
	stderr  bytes.Buffer
	close   sync.Once

	// Dead is set once the process has gone, after which every job fails.
	Dead bool
}

// Start starts a worker. With oneCore, it and its children share one processor.
func (s Subject) Start(oneCore bool) (w *Worker, err error) {
	w = &Worker{}
	if s.Driver != "" {
		w.cmd = exec.Command(s.Interpreter, "--no-warnings", "--expose-gc", s.Driver, s.Name, s.Packages)
	} else {
		encoded, _ := json.Marshal(s) // it has only strings
		if s.Command != "" {
			w.cmd = exec.Command(s.Command, reexec.Args(role, string(encoded))...)
		} else if w.cmd, err = reexec.Command(role, string(encoded)); err != nil {
			return nil, err
		}
	}
	w.cmd.Env, w.cmd.Stderr, w.cmd.WaitDelay = s.env(), &w.stderr, time.Second
	if w.jobs, err = w.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	stdout, err := w.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	w.batches = json.NewDecoder(stdout)
	if oneCore {
		return w, startOnOneCore(w.cmd)
	}
	return w, w.cmd.Start()
}

// Do waits for a job to be done. One that passes [Limit] ends the worker.
func (w *Worker) Do(ctx context.Context, job Job) (batch Batch, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, Limit, fmt.Errorf("took longer than %v", Limit))
	defer cancel()
	stop := context.AfterFunc(ctx, w.Close)
	if err = json.NewEncoder(w.jobs).Encode(job); err == nil {
		err = w.batches.Decode(&batch)
	}
	if stopped := !stop(); stopped || err != nil {
		w.Close()
		if w.Dead = true; stopped {
			return batch, context.Cause(ctx)
		}
		return batch, fmt.Errorf("the worker ended (%v): %s", w.cmd.ProcessState, strings.TrimSpace(w.stderr.String()))
	}
	if batch.Error != "" {
		return batch, errors.New(batch.Error)
	}
	return batch, nil
}

// Close ends the worker, which first gets a moment to end its children.
func (w *Worker) Close() {
	w.close.Do(func() {
		_ = w.jobs.Close()
		kill := time.AfterFunc(3*time.Second, func() { _ = w.cmd.Process.Kill() })
		defer kill.Stop()
		_ = w.cmd.Wait() // Do has reported whatever mattered
	})
}

// Launch times what a user of a command line would wait for: a new process that runs one
// script and exits. command is our own executable.
func (s Subject) Launch(ctx context.Context, command string, job Job) (Batch, error) {
	var launch runFunc
	switch s.Name {
	case Wasm, Logged, Native, Goja:
		if command = cmp.Or(s.Command, command); command == "" {
			return Batch{}, fmt.Errorf("%w: the ijfw-wasm command was not named", errors.ErrUnsupported)
		}
		launch = func(ctx context.Context, job Job) (string, error) { return output(s.ourCommand(ctx, command, job)) }
	case Python, Node, Bwrap, CPython, QuickJS:
		launch = process{s}.run
	default:
		launch = func(ctx context.Context, job Job) (string, error) {
			w, err := s.Start(false)
			if err != nil {
				return "", err
			}
			defer w.Close()
			job.Duration = 0
			batch, err := w.Do(ctx, job)
			return batch.Output, err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, Limit)
	defer cancel()
	return repeat(ctx, launch, job)
}
