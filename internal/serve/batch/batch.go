// Package batch runs a stream of JSON requests, one a line, and answers each as
// soon as it ends. docs/reference/batch.md describes the protocol.
package batch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/internal/advice"
	"github.com/ijfw/ijfw-wasm/internal/service"
	"github.com/ijfw/ijfw-wasm/internal/wire"
)

// lastWords is how long a cancelled batch waits for a reader to take an answer.
const lastWords = time.Second

// Config describes a batch.
type Config struct {
	service.Config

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
	service *service.Service
}

// answer is the outcome of one line, ready to write.
type answer struct {
	text            []byte
	failed, refused bool
}

// Serve answers every line of in, each with one Write to out. It reads only a
// line and a buffer ahead of the runs, and a run's place is free only once its
// answer is taken, so a slow reader slows the batch and fills no queue.
//
// The error is about Base, in or out, or is ctx's. When ctx ends, the runs in
// flight are cancelled and answered. A Read or Write that blocks is then left
// behind, and may still be pending when Serve returns.
func Serve(ctx context.Context, runner service.Runner, config Config, in io.Reader, out io.Writer) error {
	core, err := service.New(runner, config.Config)
	if err != nil {
		return err
	}
	s := &server{config, core}
	ctx, cancel := context.WithCancelCause(advice.For(ctx, advice.JSON))
	defer cancel(nil)

	lines, answers, written := make(chan wire.Line), make(chan answer), make(chan struct{})
	var readErr error // set before lines is closed
	go func() {
		defer close(lines)
		readErr = feed(ctx, wire.NewLines(in, wire.MaxLine), lines)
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

func feed(ctx context.Context, reader *wire.Lines, lines chan<- wire.Line) error {
	for {
		l, err := reader.Next()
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

func (s *server) work(ctx context.Context, lines <-chan wire.Line, answers chan<- answer) {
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

func (s *server) answer(ctx context.Context, l wire.Line) answer {
	r, err := wire.Parse(l.Text)
	if l.TooLong {
		err = engine.Errorf(ijfw.ErrBadRequest, "the line is longer than %d MiB: move its data into a file that the script reads", wire.MaxLine>>20)
	}
	var out service.Outcome
	if err == nil {
		out, err = s.service.Do(ctx, &service.Job{Request: r})
	}
	return answer{wire.Answer(r.ID, l.Number, out.Result, err), err == nil && !out.OK(), err != nil}
}
