// Package batch runs a stream of JSON requests, one a line, and answers each as
// soon as it ends. docs/batch.md describes the protocol.
package batch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/internal/run/runlog"
)

// lastWords is how long a cancelled batch waits for a reader to take an answer.
const lastWords = time.Second

// Runner runs one script, as [ijfw.Runner] does.
type Runner interface {
	Run(context.Context, ijfw.Request) (ijfw.Result, error)
}

// Config describes a batch.
type Config struct {
	// Base has the policy, engine and session id for lines that give none. If it
	// has no session id, the whole batch shares a random one.
	Base ijfw.Request

	// Trust lets a line ask for more than Base grants.
	Trust bool

	// Jobs is how many lines run at once, at least 1.
	Jobs int

	// Progress, if set, is called after each answer is written, one call at a time.
	Progress func(Counts)
}

// Counts tallies the answers so far.
type Counts struct {
	Answered int64
	Failed   int64 // scripts that ran, and did not exit with 0
	Refused  int64 // error lines
}

type server struct {
	Config
	runner  Runner
	ceiling *ceiling
	claims  claims
}

// Serve answers every line of in, each with one Write to out. It reads only a
// line and a buffer ahead of the runs, and a run's place is free only once its
// answer is taken, so a slow reader slows the batch and fills no queue.
//
// The error is about Base, in or out, or is ctx's. When ctx ends, the runs in
// flight are cancelled and answered. A Read or Write that blocks is then left
// behind, and may still be pending when Serve returns.
func Serve(ctx context.Context, runner Runner, config Config, in io.Reader, out io.Writer) error {
	s, err := newServer(runner, config)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)

	lines, answers, written := make(chan line), make(chan answer), make(chan struct{})
	var readErr error // set before lines is closed
	go func() {
		defer close(lines)
		readErr = feed(ctx, newLineReader(in, MaxLine), lines)
	}()
	go func() {
		s.write(answers, out, cancel)
		close(written)
	}()
	var workers sync.WaitGroup
	for range s.Jobs {
		workers.Go(func() { s.work(ctx, lines, answers) })
	}
	workers.Wait()
	close(answers)
	select {
	case <-written:
	case <-ctx.Done():
		select {
		case <-written:
		case <-time.After(lastWords):
		}
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return readErr
}

func newServer(runner Runner, config Config) (_ *server, err error) {
	if config.Jobs < 1 {
		return nil, badRequest("cannot run %d jobs at once: give a positive number", config.Jobs)
	}
	s := &server{Config: config, runner: runner}
	s.Base.Engine = cmp.Or(s.Base.Engine, ijfw.EngineWasm)
	s.Base.SessionID = cmp.Or(s.Base.SessionID, runlog.RandomSession())
	s.ceiling, err = newCeiling(s.Base)
	return s, err
}

func feed(ctx context.Context, reader *lineReader, lines chan<- line) error {
	for {
		l, err := reader.next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("cannot read the requests: %w", err)
		}
		select {
		case lines <- l:
		case <-ctx.Done():
			return nil
		}
	}
}

func (s *server) work(ctx context.Context, lines <-chan line, answers chan<- answer) {
	for ctx.Err() == nil {
		select {
		case l, more := <-lines:
			if !more {
				return
			}
			deliver(ctx, s.answer(ctx, l), answers)
		case <-ctx.Done():
		}
	}
}

func deliver(ctx context.Context, a answer, answers chan<- answer) {
	select {
	case answers <- a:
	case <-ctx.Done():
		select {
		case answers <- a:
		case <-time.After(lastWords):
		}
	}
}

// write cancels the batch when out fails, and then discards the answers.
func (s *server) write(answers <-chan answer, out io.Writer, cancel context.CancelCauseFunc) {
	var counts Counts
	for a := range answers {
		if _, err := out.Write(a.text); err != nil {
			cancel(fmt.Errorf("cannot write the results: %w", err))
			break
		}
		counts.Answered++
		if a.failed {
			counts.Failed++
		} else if a.refused {
			counts.Refused++
		}
		if s.Progress != nil {
			s.Progress(counts)
		}
	}
	for range answers {
	}
}

func (s *server) answer(ctx context.Context, l line) answer {
	r, err := parse(l.text)
	if l.tooLong {
		err = badRequest("the line is longer than %d MiB: move its data into a file that the script reads", MaxLine>>20)
	}
	var res ijfw.Result
	if err == nil {
		res, err = s.run(ctx, &r)
	}
	return newAnswer(r.id, l.number, res, err)
}

func (s *server) run(ctx context.Context, r *request) (ijfw.Result, error) {
	if s.Trust {
		req, err := r.over(s.Base)
		if err != nil {
			return ijfw.Result{}, err
		}
		return s.runner.Run(ctx, req)
	}
	req, granted, err := s.ceiling.narrow(r)
	if err != nil {
		return ijfw.Result{}, err
	}
	release, err := s.claims.take(ctx, granted, req.Engine)
	defer release()
	switch {
	case ctx.Err() != nil:
		return ijfw.Result{Reason: ijfw.ReasonCanceled, ExitCode: engine.Stopped, Signal: "SIGKILL", FuelUsed: engine.Unknown, PeakMemory: engine.Unknown}, nil
	case err != nil:
		return ijfw.Result{}, err
	}
	return s.runner.Run(ctx, req)
}
