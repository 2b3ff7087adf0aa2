package ijfw

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/internal/advice"
	"github.com/ijfw/ijfw-wasm/internal/run/budget"
	"github.com/ijfw/ijfw-wasm/internal/run/capture"
	"github.com/ijfw/ijfw-wasm/internal/run/resolve"
	"github.com/ijfw/ijfw-wasm/internal/run/rundir"
	"github.com/ijfw/ijfw-wasm/internal/run/runlog"
	"github.com/ijfw/ijfw-wasm/internal/run/scratch"
	"github.com/ijfw/ijfw-wasm/policy"
)

// SessionConfig describes a [Session].
type SessionConfig struct {
	// Language takes any spelling that [ParseLanguage] does.
	Language Language

	// AcceptTypeScript applies to each call, as in a [Request].
	AcceptTypeScript bool

	// Policy lists the grants and limits. Memory and Disk hold for the session as
	// a whole, and the other limits for each call.
	Policy policy.Policy

	// Functions and Tools are what the calls can call, as in a [Request]. Each gets
	// the context of the call in progress.
	Functions map[string]Function
	Tools     map[string]Tool

	// SessionID names the folder of the calls' logs, as in a [Request].
	SessionID string
}

// Session is an interpreter that keeps its variables, imports, open files and
// scratch folder from one call to the next, as a notebook does. It runs on the
// wasm engine, with no arguments and an empty stdin, and shares nothing with any
// run or other session.
//
// It is safe for concurrent use: calls take turns.
type Session struct {
	runner   *Runner
	job      engine.Request // what all calls share
	resolved resolve.Resolved
	plan     engine.Request // job, without what is this session's own
	asked    policy.Policy
	logID    string
	folders  *rundir.Folders
	lease    *budget.Lease

	ended context.Context // its cause is the error for later calls
	end   context.CancelCauseFunc
	freed chan struct{}

	turn   chan struct{}  // holds a token during a call, and for good once ended
	guest  engine.Session // guarded by turn, as are the next four
	called bool
	files  scratch.Tracker
	given  bool // a call has brought files
	unseen bool // a call may have changed files since they were last searched

	mu      sync.Mutex
	callers int       // running or waiting
	idle    time.Time // since when there have been none
	expiry  *time.Timer
}

// Open starts a session. It lasts until it or the runner is closed, or it has been
// idle for too long (see [WithSessionIdle]). ctx bounds only the opening.
func (r *Runner) Open(ctx context.Context, cfg SessionConfig) (*Session, error) {
	ctx, leave, err := r.enter(ctx)
	if err != nil {
		return nil, err
	}
	defer leave()
	s := &Session{runner: r, logID: cmp.Or(cfg.SessionID, runlog.RandomSession()), asked: cfg.Policy}
	s.plan.AcceptTypeScript = cfg.AcceptTypeScript
	if s.plan.Language, err = ParseLanguage(string(cfg.Language)); err != nil {
		return nil, err
	}
	if err = resolve.Name("session id", cfg.SessionID); err != nil {
		return nil, err
	}
	if s.resolved, err = r.prepare(&s.plan, cfg.Policy, cfg.Functions, cfg.Tools); err != nil {
		return nil, err
	}
	return s.open(ctx, func(ctx context.Context) (engine.Session, error) {
		// One byte more than is kept shows that a value was cut.
		return r.engines[EngineWasm].(engine.Opener).OpenSession(ctx, &s.job, int(min(r.config.maxCapture, math.MaxInt32-1))+1)
	})
}

// Fork returns a copy of the session, once the call in progress has ended. It has the
// same variables, open files, scratch folder and overlay, and shares nothing with the
// original afterwards, but for what both are granted. On Linux, memory is copied only
// as it changes. The copy is a session like any other, and must be closed.
func (s *Session) Fork(ctx context.Context) (*Session, error) {
	defer s.hold()()
	if err := s.closedError(); err != nil {
		return nil, err
	}
	ctx, leave, err := s.runner.enter(ctx)
	if err != nil {
		return nil, err
	}
	defer leave()
	ctx, release, ok := s.takeTurn(ctx)
	defer release()
	if !ok {
		return nil, cmp.Or(s.closedError(), engine.Errorf(ErrStartFailed, "waiting to fork a session: %w", ctx.Err()))
	}
	fork := &Session{
		runner: s.runner, logID: s.logID, asked: s.asked, plan: s.plan, resolved: s.resolved,
		called: s.called, files: s.files.Clone(), given: s.given, unseen: s.unseen,
	}
	return fork.open(ctx, func(ctx context.Context) (engine.Session, error) {
		return s.guest.(engine.Forker).Fork(ctx, &fork.job)
	})
}

// open gives a new session its place, its folders and the guest that start returns.
func (s *Session) open(ctx context.Context, start func(context.Context) (engine.Session, error)) (_ *Session, err error) {
	r := s.runner
	s.job, s.turn, s.freed = s.plan, make(chan struct{}, 1), make(chan struct{})
	select {
	case r.sessions <- struct{}{}:
	default:
		return nil, engine.Errorf(ErrTooManySessions, "%d sessions are open, which is the most allowed: close one first", cap(r.sessions))
	}
	s.folders = r.folders.NewRun()
	s.job.Folders = s.folders
	s.lease = r.lease(ctx, EngineWasm, &s.job, &s.asked, true)
	leased, err := begin(ctx, s.lease)
	if errors.Is(err, errGaveUp) {
		err = engine.Errorf(ErrStartFailed, "waiting to open a session: %w", ctx.Err())
	} else if err == nil {
		s.guest, err = start(leased)
	}
	if err != nil {
		s.folders.Finish(nil)
		s.lease.Close()
		<-r.sessions
		return nil, advice.From(ctx).Error(err)
	}

	r.calls.Add(1) // safe, since this call is counted
	s.ended, s.end = context.WithCancelCause(r.closing)
	s.mu.Lock()
	s.idle, s.expiry = time.Now(), time.AfterFunc(r.config.sessionIdle, s.expire)
	s.mu.Unlock()
	context.AfterFunc(s.ended, s.free)
	return s, nil
}

// Call is one piece of code for a [Session].
type Call struct {
	// Script is the source text, as in a [Request].
	Script string

	// Timeout, if set and shorter than the session's, takes its place.
	Timeout time.Duration

	// Stdout and Stderr, if set, receive all output as in a [Request].
	Stdout, Stderr io.Writer

	// Data, if set, is what else the call gives and asks for.
	Data *CallData
}

// CallData is what a [Call] gives to its script and asks back. It is apart so that a Call can be compared.
type CallData struct {
	// Tools, if not nil, take the place of the session's for this call.
	Tools map[string]Tool

	// These are as in a [Request]. Files and variables stay for later calls, and all
	// the files given to a session may have Policy.Disk bytes. What is made or
	// changed is what this call did.
	Files       fs.FS
	Inputs      map[string]any
	ReturnValue bool
	ReturnFiles bool
	Collect     func(scratch fs.FS, made []string)
}

// Run executes a call and waits for it to end. Results and errors are as for
// [Runner.Run], with [ErrSessionClosed] once the session has ended.
//
// A call that raises an error keeps what it did until then. One that meets a
// limit, is cancelled or ends the interpreter is rolled back.
func (s *Session) Run(ctx context.Context, call Call) (res CallResult, err error) {
	var job *engine.Request
	if r := s.runner; r.config.observe != nil {
		defer func(ctx context.Context, began time.Time) {
			r.report(ctx, Record{Began: began, InSession: true, Result: res.Result, Err: err}, call.Script, cmp.Or(job, &s.job))
		}(ctx, time.Now())
	}
	defer s.hold()()
	if err := s.closedError(); err != nil {
		return CallResult{}, err
	}
	if call.Data == nil {
		call.Data = &CallData{}
	}
	if job, err = s.resolve(call); err != nil {
		return CallResult{}, err
	}
	ctx, release, ok := s.takeTurn(ctx)
	defer release()
	if !ok {
		return s.notRun(nil, errGaveUp)
	}
	if err := s.putFiles(ctx, &call); err != nil {
		return s.notRun(nil, err)
	}
	job.HasFiles, job.KeepsFiles = s.given, call.Data.ReturnFiles || call.Data.Collect != nil
	leased, err := begin(ctx, s.lease)
	if err != nil {
		return s.notRun(s.lease, advice.From(ctx).Error(err))
	}
	return s.execute(leased, job, call)
}

// takeTurn waits for the call in progress, and returns a context that the session's end
// also ends. It reports false if either came first. Call release in any case.
func (s *Session) takeTurn(ctx context.Context) (_ context.Context, release func(), ok bool) {
	ctx, cancel := context.WithCancel(ctx)
	stop := context.AfterFunc(s.ended, cancel)
	taken := false
	select {
	case s.turn <- struct{}{}:
		taken = true
	case <-ctx.Done():
	}
	return ctx, func() {
		if taken {
			<-s.turn
		}
		stop()
		cancel()
	}, ctx.Err() == nil && s.ended.Err() == nil
}

// putFiles readies the scratch folder for a call whose turn it is.
func (s *Session) putFiles(ctx context.Context, call *Call) (err error) {
	collects := call.Data.ReturnFiles || call.Data.Collect != nil
	if collects && s.unseen {
		s.files.Changed(s.Files())
	}
	if s.unseen = !collects; call.Data.Files != nil {
		s.given = true
		if err = s.files.Put(ctx, call.Data.Files, s.folders, s.job.Policy.Disk); ctx.Err() != nil {
			return errGaveUp
		}
	}
	return err
}

// notRun is the outcome of a call that did not get its turn.
func (s *Session) notRun(waiting *budget.Lease, cause error) (CallResult, error) {
	if err := s.closedError(); err != nil {
		return CallResult{}, err
	}
	if errors.Is(cause, errGaveUp) {
		return CallResult{Result: neverStarted(waiting), RolledBack: true}, nil
	}
	return CallResult{}, cause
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
	if job.Inputs, err = resolve.Inputs(call.Data.Inputs, job.Language); err != nil {
		return nil, err
	}
	if call.Data.Tools != nil {
		if job.Tools, err = resolve.Tools(call.Data.Tools, job.Functions); err != nil {
			return nil, err
		}
		job.Tools = noteTools(job.Tools, s.lease)
	}
	job.ReturnValue = call.Data.ReturnValue
	job.Source, err = resolve.Source(call.Script, "", job.Language)
	return &job, err
}

func (s *Session) execute(ctx context.Context, job *engine.Request, call Call) (res CallResult, err error) {
	r := s.runner
	var ran engine.Call
	e := executor{EngineWasm, func(ctx context.Context, job *engine.Request) (engine.Result, error) {
		ran = s.guest.Execute(ctx, job)
		return ran.Result, nil
	}}
	sinks := capture.Config{Keep: r.config.maxCapture, Limit: job.Policy.MaxOutput, Stdout: call.Stdout, Stderr: call.Stderr}
	if r.config.log {
		res.Result, err = r.logged(ctx, e, job, sinks, s.logID, s.resolved.GrantWarnings)
	} else {
		res.Result, err = e.execute(ctx, job, capture.New(sinks))
	}
	collect(&res.Result, &s.files, s.folders, call.Data.ReturnFiles, call.Data.Collect)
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

// Files returns a read-only view of the session's /scratch. Its files go when the
// session ends. During a call, files may be half written.
func (s *Session) Files() fs.FS { return s.folders.ScratchFS() }

// Close cancels the call in progress, waits for it, and removes the session's
// folders. Later calls fail with [ErrSessionClosed]. It may be called more than once.
func (s *Session) Close() error {
	s.endWith("the session is closed")
	<-s.freed
	return nil
}

func (s *Session) endWith(format string, args ...any) {
	s.end(engine.Errorf(ErrSessionClosed, "%s: open another", fmt.Sprintf(format, args...)))
}

// closedError says why the session has ended, if it has.
func (s *Session) closedError() error {
	switch err := context.Cause(s.ended); err.(type) { //nolint:errorlint // endWith's own, never wrapped
	case nil, *Error:
		return err
	}
	return engine.Errorf(ErrSessionClosed, "the session ended with its runner: make another with New")
}

func (s *Session) free() {
	s.turn <- struct{}{}
	s.expiry.Stop()
	s.guest.Close()
	s.guest = nil
	s.folders.Finish(nil)
	s.lease.Close()
	<-s.runner.sessions
	close(s.freed)
	s.runner.calls.Done()
}

// hold keeps the session from expiring until release is called.
func (s *Session) hold() (release func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.callers++
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.callers--
		s.idle = time.Now()
	}
}

// expire ends the session if it has been idle for long enough, or else looks again later.
func (s *Session) expire() {
	s.mu.Lock()
	defer s.mu.Unlock()
	limit := s.runner.config.sessionIdle
	switch left := limit - time.Since(s.idle); {
	case s.ended.Err() != nil:
	case s.callers > 0:
		s.expiry.Reset(limit)
	case left > 0:
		s.expiry.Reset(left)
	default:
		s.endWith("the session expired after %v without a call", limit)
	}
}

// policyWarnings returns what the first call reports about the policy.
func (s *Session) policyWarnings() []string {
	if s.called {
		return nil
	}
	s.called = true
	return slices.Concat(s.resolved.GrantWarnings, s.resolved.LimitWarnings)
}
