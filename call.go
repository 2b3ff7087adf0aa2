package ijfw

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/engine/wasm"
	"github.com/ijfw/ijfw-wasm/internal/run/capture"
	"github.com/ijfw/ijfw-wasm/internal/run/resolve"
)

// Call is one piece of code for a [Session].
type Call struct {
	// Script is the source text, as in a [Request].
	Script string

	// Timeout, if set and shorter than the session's, takes its place.
	Timeout time.Duration

	// Stdout and Stderr, if set, receive all output as in a [Request].
	Stdout, Stderr io.Writer
}

// CallResult describes a finished call. Its JSON form is that of a [Result], with
// two more fields: value, which is null for none, and rolledBack.
type CallResult struct {
	Result

	// Value is the last expression as a notebook shows it: Python's repr, or Node's
	// util.inspect. It is empty for None, undefined or no expression. It is cut as
	// Stdout is, which also sets Truncated.
	Value string

	// RolledBack reports that the interpreter is as it was before the call. What
	// the call did to files, or through host functions, stays done.
	RolledBack bool
}

// Run executes a call and waits for it to end. Results and errors are as for
// [Runner.Run], with [ErrSessionClosed] once the session has ended.
//
// A call that raises an error keeps what it did until then. One that meets a
// limit, is cancelled or ends the interpreter is rolled back.
func (s *Session) Run(ctx context.Context, call Call) (CallResult, error) {
	defer s.hold()()
	if err := s.closedError(); err != nil {
		return CallResult{}, err
	}
	job, err := s.resolve(call)
	if err != nil {
		return CallResult{}, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.ended, cancel)()
	for _, tokens := range []chan struct{}{s.turn, s.runner.running} {
		select {
		case tokens <- struct{}{}:
			defer func() { <-tokens }()
		case <-ctx.Done():
		}
		if err := s.closedError(); err != nil {
			return CallResult{}, err
		}
		if ctx.Err() != nil {
			return CallResult{Result: neverStarted(), RolledBack: true}, nil
		}
	}
	return s.execute(ctx, job, call)
}

func (s *Session) resolve(call Call) (_ *engine.Request, err error) {
	job := s.job
	if call.Timeout < 0 {
		return nil, engine.Errorf(ErrBadRequest, "the timeout %v is negative: give a positive one, or zero for the session's", call.Timeout)
	}
	if call.Timeout > 0 {
		job.Policy.Timeout = min(job.Policy.Timeout, call.Timeout)
	}
	if _, err = resolve.Script(call.Script, "", nil); err != nil {
		return nil, err
	}
	job.Source, err = resolve.Source(call.Script, "", job.Language)
	return &job, err
}

func (s *Session) execute(ctx context.Context, job *engine.Request, call Call) (res CallResult, err error) {
	r := s.runner
	var ran wasm.Call
	e := executor{EngineWasm, func(ctx context.Context, job *engine.Request) (engine.Result, error) {
		ran = s.guest.Run(ctx, job)
		return ran.Result, nil
	}}
	sinks := capture.Config{Keep: r.config.maxCapture, Limit: job.Policy.MaxOutput, Stdout: call.Stdout, Stderr: call.Stderr}
	if r.config.log {
		res.Result, err = r.logged(ctx, e, job, sinks, s.logID, s.resolved.GrantWarnings)
	} else {
		res.Result, err = e.execute(ctx, job, capture.New(sinks))
	}
	res.Value, res.RolledBack = ran.Value, ran.RolledBack
	if int64(len(res.Value)) > r.config.maxCapture {
		res.Value, res.Truncated = capture.Whole(res.Value[:r.config.maxCapture]), true
	}
	res.Warnings = append(s.policyWarnings(), res.Warnings...)
	if ran.Lost != nil {
		lost := fmt.Sprintf("the session has ended, because its state could not be kept (%v)", ran.Lost)
		s.endWith("%s", lost)
		res.Warnings = append(res.Warnings, lost)
	}
	return res, err
}
