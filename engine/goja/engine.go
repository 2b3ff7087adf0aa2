// Package goja runs plain JavaScript on the goja interpreter. It is plumbing:
// programs use package ijfw.
//
// goja cannot contain a script: some built-ins ignore interrupts, and others can
// exhaust Go's stack or heap, which is fatal. So each script gets a child process.
package goja

import (
	"context"
	"errors"
	"path/filepath"
	"time"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/engine/goja/internal/vm"
	"github.com/ijfw/ijfw-wasm/internal/run/budget"
)

// Config configures an [Engine].
type Config struct {
	// InProcess runs scripts in this process, not in a child, and reports them degraded.
	//
	// # Not enforced
	//
	// A script can outlast its timeout inside a built-in, has no memory limit, and
	// can crash the process. Its dates are in this process's time zone.
	InProcess bool
}

// Engine implements [engine.Engine].
type Engine struct{ cfg Config }

// New returns an engine. It starts nothing.
func New(cfg Config) *Engine { return &Engine{cfg} }

// The project and its hidden files are accepted, and stay out of reach, since the
// command grants a project by default.
var capabilities = engine.Capabilities{
	Name:      "goja",
	Languages: []engine.Language{engine.JavaScript},
	Reach:     engine.ReachNothing,
	Settings:  []engine.Setting{engine.Hide},
}

// Capabilities implements [engine.Declarer].
func (*Engine) Capabilities() engine.Capabilities { return capabilities }

var errTimeLimit = errors.New("time limit passed")

// Run implements [engine.Engine].
func (e *Engine) Run(ctx context.Context, req *engine.Request) (engine.Result, error) {
	if req.Language != engine.JavaScript && req.Language != engine.TypeScript { // which Refuse names
		return engine.Result{}, engine.Errorf(engine.CodeVMOnlyJS,
			"the goja engine (vmOnly) runs only JavaScript, not %s: use the wasm engine", req.Language)
	}
	if err := capabilities.Refuse(req); err != nil {
		return engine.Result{}, err
	}
	sandbox := engine.Sandbox{Kind: "goja", Available: true, Degraded: e.cfg.InProcess}
	if req.Starting != nil {
		req.Starting(sandbox)
	}

	s := &supervisor{req: req}
	s.ctx, s.stop = context.WithCancelCause(ctx)
	defer s.finish()
	var outcome vm.Outcome
	var err error
	switch {
	case ctx.Err() != nil:
	case e.cfg.InProcess:
		s.begin()
		outcome = vm.Run(s.ctx, scriptOf(req), func(stream engine.Stream, text string) { s.write(stream, []byte(text)) })
	default:
		if outcome, err = s.runChild(); err != nil {
			return engine.Result{}, engine.Errorf(engine.CodeStartFailed, "cannot start the goja engine's child process: %w", err)
		}
	}
	if outcome.Reason == "" || s.outputFailed {
		outcome = vm.Stopped(s.stopReason())
	}
	res := engine.Result{
		Reason:     outcome.Reason,
		ExitCode:   outcome.ExitCode,
		Signal:     s.signal,
		FuelUsed:   engine.Unknown,
		PeakMemory: engine.Unknown,
		Sandbox:    sandbox,
		Warnings:   outcome.Warnings,
	}
	res.Note(outcome.Notices...)
	if s.stopClock != nil {
		res.Duration = time.Since(s.started) - s.paused
	}
	s.refusal.Explain(&res)
	return res, nil
}

// Close implements [engine.Engine].
func (e *Engine) Close() error { return nil }

// scriptOf names a script as Node does, but without its folder, which it cannot see.
func scriptOf(req *engine.Request) vm.Script {
	name := filepath.Base(req.File)
	switch req.File {
	case "":
		name = "[eval]"
	case engine.StdinFile:
		name = "[stdin]"
	}
	return vm.Script{Name: name, Source: string(req.Source)}
}

// supervisor holds one run's clock and output. Its context ends when the script must.
type supervisor struct {
	req  *engine.Request
	ctx  context.Context
	stop context.CancelCauseFunc

	started      time.Time
	stopClock    func() // nil until started
	paused       time.Duration
	refusal      *budget.Refusal
	outputFailed bool
	signal       string // that killed the child, unless we sent it
}

// begin starts the timeout.
func (s *supervisor) begin() {
	s.started = time.Now()
	clock, stop := budget.Followed(s.ctx).WithTimeout(context.Background(), s.req.Policy.Timeout, errTimeLimit)
	context.AfterFunc(clock, func() { s.stop(context.Cause(clock)) })
	s.stopClock = stop
}

func (s *supervisor) finish() {
	if s.stopClock != nil {
		s.stopClock()
	}
	s.stop(nil)
}

func (s *supervisor) write(stream engine.Stream, p []byte) {
	if err := s.req.Output.Write(s.ctx, stream, p); err != nil {
		s.outputFailed = true
		s.stop(err)
	}
}

func (s *supervisor) stopReason() engine.Reason {
	switch cause := context.Cause(s.ctx); {
	case errors.Is(cause, errTimeLimit):
		return engine.ReasonTimeout
	case errors.Is(cause, engine.ErrOutputLimit):
		return engine.ReasonOutput
	}
	return engine.ReasonCanceled
}
