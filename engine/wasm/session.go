package wasm

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/image"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/service"
	"github.com/ijfw/ijfw-wasm/internal/clock"
	"github.com/ijfw/ijfw-wasm/internal/run/budget"
	"github.com/ijfw/ijfw-wasm/policy"
)

// Session is an interpreter that lives on between calls. It is not safe for
// concurrent use, and must be closed before its engine.
type Session struct {
	in         *interpreter
	request    *engine.Request // that opened it
	process    *process
	checkpoint *image.Checkpoint // the memory as the last call that was kept left it
	script     service.Script    // what is the same for every call
	calls      int
	warnings   []string // for the first call
}

// Call is what became of one call of a [Session].
type Call engine.Call

// OpenSession implements [engine.Opener].
func (e *Engine) OpenSession(ctx context.Context, req *engine.Request, maxValue int) (engine.Session, error) {
	s, err := e.Open(ctx, req, maxValue)
	if err != nil {
		return nil, err
	}
	return s, nil
}

// Open starts a session with the language, policy and folders of req. A call's
// Value is cut to maxValue bytes.
func (e *Engine) Open(ctx context.Context, req *engine.Request, maxValue int) (*Session, error) {
	if err := capabilities.Refuse(req); err != nil {
		return nil, err
	}
	in, err := e.choose(ctx, req, true)
	if err != nil {
		return nil, err
	}
	s, err := in.open(ctx, req, maxValue)
	if err == nil {
		s.process.rest(s.checkpoint.Copies())
	}
	return s, err
}

// open returns a session whose lease is still that of a call in progress.
func (in *interpreter) open(ctx context.Context, req *engine.Request, maxValue int) (*Session, error) {
	p, warnings, err := in.start(ctx, req)
	if err != nil {
		return nil, err
	}
	s := &Session{in: in, request: req, process: p, script: p.services.Script, warnings: warnings}
	s.script.MaxValue, p.share = maxValue, newShare(true)

	var printed bootOutput
	opening := *req // which no limit of a call applies to
	opening.Output, opening.Policy.Timeout, opening.Policy.Fuel = &printed, policy.DefaultTimeout, 0
	res, returned := s.enter(ctx, &opening)
	switch {
	case ctx.Err() != nil:
		err = ctx.Err()
	case p.share.refusal != nil && res.ExitCode != 0:
		s.Close()
		return nil, p.share.refusal.Coded()
	case !returned || res.ExitCode != 0:
		err = fmt.Errorf("it ended with the reason %s\n%s", res.Reason, printed.text)
	default:
		s.checkpoint, err = p.memory.NewCheckpoint()
	}
	if err != nil {
		s.Close()
		return nil, engine.Errorf(engine.CodeStartFailed, "opening a %s session: %w", in.title, err)
	}
	p.system.Save()
	p.files.Rest()
	return s, nil
}

// Fork implements [engine.Forker].
func (s *Session) Fork(ctx context.Context, req *engine.Request) (engine.Session, error) {
	in := *s.in // which notes the compilers that one session has loaded
	p, _, err := in.start(ctx, req)
	if err != nil {
		return nil, err
	}
	fork := &Session{in: &in, request: req, process: p, script: s.script, calls: s.calls}
	p.share = newShare(true)
	if err := fork.copyFrom(ctx, s); err != nil {
		fork.Close()
		if refusal, ok := errors.AsType[*budget.Refusal](err); ok {
			return nil, refusal.Coded()
		}
		return nil, engine.Errorf(engine.CodeStartFailed, "cannot fork the session: %w", err)
	}
	p.files.Rest()
	p.rest(fork.checkpoint.Copies())
	return fork, nil
}

func (s *Session) copyFrom(ctx context.Context, original *Session) (err error) {
	p, size := s.process, len(original.process.memory.Bytes())
	p.share.files += original.process.files.OpenFiles()
	if p.share.lease = budget.From(ctx); p.share.lease != nil {
		p.memory.Frugal = p.share.lease.Limits(budget.AddressSpace)
		meanwhile := func() budget.Amount { return p.share.amount(int64(len(p.memory.Bytes())), 0) }
		if err := p.share.lease.Hold(ctx, p.share.amount(int64(size), original.process.heap()), meanwhile); err != nil {
			return err
		}
	}
	if _, ok := p.module.Memory().Grow(uint32((size - len(p.memory.Bytes())) / image.PageSize)); !ok {
		return errors.New("there is no room for its memory")
	}
	if s.checkpoint, err = original.checkpoint.Fork(p.memory); err != nil {
		return err
	}
	p.services.ForkedFrom(&original.process.services)
	return p.system.CopyFrom(ctx, original.process.system)
}

// Execute implements [engine.Session].
func (s *Session) Execute(ctx context.Context, req *engine.Request) engine.Call {
	return engine.Call(s.Run(ctx, req))
}

// Run executes one call.
func (s *Session) Run(ctx context.Context, req *engine.Request) Call {
	if s.calls == 1 && s.in.bare != nil {
		s.preload(ctx, req)
	}
	started := clock.Start()
	res, returned := s.enter(ctx, req)
	call := Call{Result: res}
	if returned && res.Reason == engine.ReasonExited {
		call.Value, call.Lost = s.process.services.Script.Value, s.save()
	} else if call.Lost = s.restore(); call.Lost == nil {
		call.RolledBack = true
		if res.Reason == engine.ReasonExited {
			call.Warnings = append(call.Warnings, "the script ended the interpreter, so the session is as it was before this call")
		}
	}
	call.Duration = started.Elapsed() - s.process.share.paused()
	reportChanges(ctx, s.process.files, req.Policy.Timeout, &call.Result)
	s.process.files.Rest()
	s.process.services.Script, s.process.sink = service.Script{}, nil
	call.Warnings, s.warnings = append(s.warnings, call.Warnings...), nil
	s.process.rest(s.checkpoint.Copies())
	return call
}

// enter makes the next call into the guest.
func (s *Session) enter(ctx context.Context, req *engine.Request) (res engine.Result, returned bool) {
	ctx, cancel := budget.From(ctx).WithTimeout(ctx, req.Policy.Timeout, errTimeLimit)
	defer cancel()
	p := s.process
	p.resume(ctx, req)
	p.services.Script = s.script
	p.services.Script.Source, p.services.Script.Call = req.Source, strconv.Itoa(s.calls)
	p.give(req)
	p.services.Script.Changed = p.system.Changed()
	s.calls++

	// The guest's streams are coroutines that outlive the call. Go would tie them
	// to the caller's thread, if the caller were locked to one.
	done := make(chan struct{})
	go func() {
		defer close(done)
		res, returned = s.in.execute(p)
	}()
	<-done
	if res.Reason == engine.ReasonExited && ctx.Err() != nil { // in the last write, say
		p.reason = ""
		p.noticeContext()
		res.Reason, res.ExitCode = p.reason, p.exitCode
	}
	return res, returned
}

// resume readies a process for another call.
func (p *process) resume(ctx context.Context, req *engine.Request) {
	p.Context, p.sink, p.budget, p.granted, p.withheld = ctx, req.Output, req.Policy.Fuel, 0, 0
	p.reason, p.exitCode, p.reply, p.services.Warnings = "", 0, nil, nil
	p.services.Functions = service.NewFunctions(ctx, req)
	p.services.Hosts.Log = req.Log
	p.resetGlobals()
	p.memory.ForgetRefusal()
	p.system.Resume(ctx)
}

func (s *Session) save() error {
	s.process.system.Save()
	s.process.services.Save()
	return s.checkpoint.Save()
}

func (s *Session) restore() error {
	p := s.process
	p.system.Restore()
	p.services.Restore()
	reached := len(p.memory.Bytes())
	if err := s.checkpoint.Restore(); err != nil {
		return err
	}
	size := len(p.memory.Bytes())
	if size == reached {
		return nil
	}
	// wazero's memory never shrinks, and the guest could not use again what it had been given.
	smaller, err := bind(p.of, p.memory, size)
	if err == nil {
		p.unbind()
		p.instance = smaller
	}
	return err
}

// Close frees the session. No call may be in progress.
func (s *Session) Close() {
	s.process.close()
	_ = s.process.files.Close()
	s.process.instance.close()
	if s.checkpoint != nil {
		s.checkpoint.Close()
	}
}
