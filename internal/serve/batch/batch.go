// Package batch speaks the two-way protocol on a pair of streams: one JSON object a
// line, with each request answered as soon as it ends. docs/reference/batch.md describes it.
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

	// Admit, if set, is asked about each request of so many bytes as it is read. It returns
	// what runs that one, and a function to call when its answer has been written.
	Admit func(size int) (_ service.Doer, release func(), refusal error)
}

// Source gives a client's messages, and [io.EOF] after the last.
type Source interface {
	Next() (wire.Line, error)
}

// Counts tallies the answers so far.
type Counts struct {
	Answered int64
	Failed   int64 // scripts that ran, and did not exit with 0
	Refused  int64 // error lines
}

// connection serves one client.
type connection struct {
	Config
	doer  service.Doer
	queue *queue
	calls calls
	lines chan line // to the client
}

// line is an answer or an event, ready to write.
type line struct {
	text                    []byte
	answer, failed, refused bool
	release                 func() // or nil
}

// Serve answers every request of in, and writes each line with one Write to out. It
// reads a bounded way ahead of the runs, and a run's place is free only once its
// answer is taken, so a slow reader slows the batch and fills no memory.
//
// The error is about Base, in or out, or is ctx's. When ctx ends, the runs in
// flight are cancelled and answered. A Read or Write that blocks is then left
// behind, and may still be pending when Serve returns.
func Serve(ctx context.Context, runner service.Runner, config Config, in io.Reader, out io.Writer) error {
	core, err := service.New(runner, config.Config)
	if err != nil {
		return err
	}
	return Carry(ctx, core, config, wire.NewLines(in, wire.MaxLine), out)
}

// Carry is [Serve] for requests that doer runs. It does not use the service's part of config.
func Carry(ctx context.Context, doer service.Doer, config Config, in Source, out io.Writer) error {
	ctx, cancel := context.WithCancelCause(advice.For(ctx, advice.JSON))
	defer cancel(nil)
	c := &connection{Config: config, doer: doer, queue: newQueue(ctx), lines: make(chan line)}

	var readErr error // set before the queue is closed
	go func() {
		defer c.queue.close()
		defer c.calls.close()
		readErr = c.read(ctx, in)
	}()
	answered, written := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(written)
		c.write(out, answered, cancel)
	}()
	var workers sync.WaitGroup
	for places := make(chan struct{}, c.Jobs); ; {
		places <- struct{}{}
		r := c.queue.next()
		if r == nil {
			break
		}
		workers.Go(func() {
			c.deliver(ctx, c.answer(r))
			c.queue.done(r)
			<-places
		})
	}
	workers.Wait()
	c.queue.abandon()
	close(answered)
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

// read acts on replies and cancels at once, and queues the rest.
func (c *connection) read(ctx context.Context, lines Source) error {
	for ctx.Err() == nil {
		l, err := lines.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("cannot read the requests: %w", err)
		}
		switch m, err := wire.ParseMessage(l); {
		case m.Reply != nil:
			c.calls.reply(m.Reply)
		case m.Cancel != nil:
			for _, r := range c.queue.cancel(m.Cancel) {
				c.deliver(ctx, r.answer(service.Outcome{CallResult: ijfw.CallResult{Result: service.Canceled(), RolledBack: true}}, nil))
			}
		default:
			r := &request{Request: m.Request, number: l.Number, size: len(l.Text), fault: err, doer: c.doer, release: func() {}}
			if c.Admit != nil {
				doer, release, err := c.Admit(r.size)
				if err != nil {
					c.deliver(ctx, r.answer(service.Outcome{}, err))
					continue
				}
				r.doer, r.release = doer, release
			}
			if refusal := c.queue.add(r, c.mustReadOn); refusal != nil {
				c.deliver(ctx, r.answer(service.Outcome{}, refusal))
			}
		}
	}
	return nil
}

// mustReadOn returns why a request cannot wait for room in the queue, or nil if it can.
func (c *connection) mustReadOn() error {
	const full = "%d requests or 64 MiB of them wait %s: send more as they are answered"
	switch {
	case c.Admit != nil && c.queue.stuck(): // a server must see a cancel, a ping, or that its client has left
		return engine.Errorf(wire.CodeBusy, full, maxWaiting, "for their sessions")
	case c.calls.awaited():
		return engine.Errorf(ijfw.ErrBadRequest, full, maxWaiting, "their turn, while a script waits for a reply")
	}
	return nil
}

func (c *connection) answer(r *request) line {
	if r.fault != nil {
		return r.answer(service.Outcome{}, r.fault)
	}
	job := &service.Job{Request: r.Request}
	if r.Stream || r.Tools != nil || r.Session != "" {
		e := newEvents(c, r)
		defer e.end()
		job.CallTool = e.callTool
		if r.Stream {
			job.Stdout, job.Stderr = &e.stdout, &e.stderr
		}
	}
	return r.answer(r.doer.Do(r.ctx, job))
}

func (r *request) answer(out service.Outcome, err error) line {
	ran := err == nil && r.CloseSession == ""
	return line{wire.Answer(r.ID, r.number, out.Form(&r.Request), err), true, ran && !out.OK(), err != nil, r.release}
}

func (c *connection) deliver(ctx context.Context, l line) {
	select {
	case c.lines <- l:
	case <-ctx.Done():
		select {
		case c.lines <- l:
		case <-time.After(lastWords):
			l.done()
		}
	}
}

func (l *line) done() {
	if l.release != nil {
		l.release()
	}
}

// write cancels the batch when out fails, and then discards the lines.
func (c *connection) write(out io.Writer, answered <-chan struct{}, cancel context.CancelCauseFunc) {
	var counts Counts
	for {
		var l line
		select {
		case l = <-c.lines:
		case <-answered:
			return
		}
		if _, err := out.Write(l.text); err != nil {
			cancel(fmt.Errorf("cannot write the results: %w", err))
			out, l.answer, c.Progress = io.Discard, false, nil
		}
		if l.done(); !l.answer {
			continue
		}
		counts.Answered++
		if l.failed {
			counts.Failed++
		} else if l.refused {
			counts.Refused++
		}
		if c.Progress != nil {
			c.Progress(counts)
		}
	}
}
