// Package service is what every server does with a request: it holds it within
// the operator's settings, keeps it from disturbing its neighbours, and runs it
// afresh or in a named session. The servers only carry requests and answers.
package service

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"io/fs"
	"time"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/internal/advice"
	"github.com/ijfw/ijfw-wasm/internal/run/budget"
	"github.com/ijfw/ijfw-wasm/internal/run/engines"
	"github.com/ijfw/ijfw-wasm/internal/run/runlog"
	"github.com/ijfw/ijfw-wasm/internal/wire"
	"github.com/ijfw/ijfw-wasm/policy"
)

// Runner is the part of [ijfw.Runner] that a service uses.
type Runner interface {
	Run(context.Context, ijfw.Request) (ijfw.Result, error)
	Open(context.Context, ijfw.SessionConfig) (*ijfw.Session, error)
}

// Doer runs jobs: a [Service], or something that hands them on to one.
type Doer interface {
	Do(context.Context, *Job) (Outcome, error)
}

// Config is what the operator decides.
type Config struct {
	// Base has the language, policy, engine and session id for requests that give
	// none. Without a session id, all requests share a random one.
	Base ijfw.Request

	// Trust lets a request ask for more than Base grants.
	Trust bool

	// MaxToolWait is the longest that a client's tool may stop its script's clock.
	MaxToolWait time.Duration

	// MaxSessions and SessionIdle must be those of the runner.
	MaxSessions int
	SessionIdle time.Duration
}

// Terms are what a client can be told before it asks.
type Terms struct {
	// Policy is the operator's, with its defaults and real paths.
	Policy policy.Policy

	// Engines are those that a run under that policy can get. If none accepts it,
	// Refusal says why.
	Engines engines.Choice
	Refusal error

	// Only [Service.Describe] sets the rest. Pack tells a script's author of the installed pack, if there is one.
	Pack        string
	MaxSessions int
	SessionIdle time.Duration
}

// Service is safe for concurrent use.
type Service struct {
	Terms

	config   Config
	runner   Runner
	ceiling  *ceiling
	logRoots runlog.Roots
	claims   *claims
	sessions *sessionTable

	tenants tenants
	budget  *budget.Budget // a tenant's own, or nil
}

// New resolves the operator's policy, so that a mistake in it is reported once.
func New(runner Runner, c Config) (_ *Service, err error) {
	c.Base.Engine = cmp.Or(c.Base.Engine, ijfw.EngineWasm)
	c.Base.SessionID = cmp.Or(c.Base.SessionID, runlog.RandomSession())
	s := &Service{config: c, runner: runner, logRoots: runlog.FindRoots(), claims: &claims{}}
	s.sessions = &sessionTable{limit: c.MaxSessions, idle: c.SessionIdle, open: map[sessionKey]*namedSession{}}
	if s.ceiling, err = newCeiling(c.Base); err != nil {
		return nil, err
	}
	s.Policy = s.ceiling.resolved
	s.Engines, s.Refusal = s.ceiling.engines.Under(s.Policy)
	return s, nil
}

// Describe returns the terms for a tenant, or the operator's own for nil.
func (s *Service) Describe(t *Tenant) (Terms, error) {
	own, err := s.For(t)
	if err != nil {
		return Terms{}, err
	}
	terms := own.Terms
	terms.MaxSessions, terms.SessionIdle = own.config.MaxSessions, own.config.SessionIdle
	if r, ok := s.runner.(*ijfw.Runner); ok && r.Pack().Installed() {
		terms.Pack = r.Pack().About
	}
	return terms, nil
}

// Job is a request, with what its server adds.
type Job struct {
	wire.Request

	// Tenant, if set, narrows the operator's settings, and has sessions of its own.
	Tenant *Tenant

	// Space sets the job's sessions apart from others of the same name. Messages
	// put its first word before "session".
	Space string

	// Evictable says that the client cannot close a session. So one that this job
	// opens may be closed when another needs its place.
	Evictable bool

	// CallTool runs one of the tools that the request lists. Without it they are refused.
	CallTool func(ctx context.Context, name string, args []json.RawMessage) (any, error)

	// OwnTools are the server's, for a request that lists none.
	OwnTools map[string]ijfw.Tool

	// AcceptTypeScript is as in [ijfw.Request]. A session keeps that of its first job.
	AcceptTypeScript bool

	Stdout, Stderr io.Writer

	// Queued, if set, is called once, when later jobs can no longer overtake this one.
	Queued func()

	// Collect, if set, sees the files that the script made or changed, if there are
	// any. They are then kept on the host; see [Outcome.Kept].
	Collect func(scratch fs.FS, made []string)
}

// Outcome is what became of a job. Notes are set also when the job did not run.
type Outcome struct {
	ijfw.CallResult
	NewSession bool
	Notes      []string // about other sessions, and files that were not kept

	// Kept is the folder that has the files which [Job.Collect] saw, but for those
	// in NotKept. The jobs of a session share one.
	Kept    string
	NotKept map[string]error
}

// Form returns what a JSON answer to r holds.
func (o *Outcome) Form(r *wire.Request) any {
	o.Warnings, o.Notes = append(o.Notes, o.Warnings...), nil
	switch {
	case r.CloseSession != "":
		return wire.Closed{Closed: true}
	case r.Session != "":
		return o.CallResult
	}
	return o.Result
}

// SavePatch keeps the job's patch beside its log, for a client that cannot be sent all of it.
func (o *Outcome) SavePatch() (path string, err error) { return runlog.SavePatch(o.LogPath, o.Patch) }

// Canceled is the result of a script that was given up before it reached a runner.
func Canceled() ijfw.Result {
	return ijfw.Result{Reason: ijfw.ReasonCanceled, ExitCode: engine.Stopped, Signal: "SIGKILL", FuelUsed: engine.Unknown, PeakMemory: engine.Unknown}
}

// Do runs a job, and words any advice for the audience of ctx.
func (s *Service) Do(ctx context.Context, job *Job) (out Outcome, err error) {
	if s, err = s.For(job.Tenant); err != nil {
		if job.Queued != nil {
			job.Queued()
		}
		return out, err
	}
	if s.budget != nil {
		ctx = s.budget.Context(ctx)
	}
	if job.CloseSession != "" {
		s.sessions.close(sessionKey{job.Space, string(job.CloseSession)}, job.Queued)
		return out, nil
	}
	a, err := s.admit(&job.Request)
	if a.AcceptTypeScript = job.AcceptTypeScript; job.Tenant != nil && job.SessionID != "" { // or it could name another's folder of logs
		a.SessionID = s.config.Base.SessionID + "/" + a.SessionID
	}
	var turn *place
	if err == nil && (job.Session != "" || job.ForkFrom != "") {
		turn, out.Notes, err = s.join(&a, job)
	}
	if job.Queued != nil {
		job.Queued()
	}
	if err != nil {
		return out, advice.From(ctx).Error(err)
	}
	if turn != nil {
		defer s.sessions.leave(turn)
		<-turn.ahead // nobody waits for a cancelled job, so it can wait
		if err := s.fork(ctx, turn, &a, job); err != nil {
			return out, err
		}
		if err := turn.named.adopt(&a, job); err != nil {
			return out, err
		}
	}
	if a.Tools, err = s.tools(job); err != nil {
		return out, advice.From(ctx).Error(err)
	}
	release, err := s.claims.take(ctx, a.grants, a.engines.Only().PinsGrants && !a.engines.Wraps(&a.Policy))
	defer release()
	if ctx.Err() != nil {
		out.Result, out.RolledBack = Canceled(), true
		return out, nil
	}
	for again := err == nil; again; again = s.sessions.makeRoom(err, &out.Notes) {
		if turn != nil {
			err = s.call(ctx, turn.named, &a, job, &out)
			continue
		}
		a.Stdout, a.Stderr = job.Stdout, job.Stderr
		a.Collect = s.collector(ctx, &a.Request, job, new(*runlog.Shelf), &out)
		out.Result, err = s.runner.Run(ctx, a.Request)
	}
	return out, err
}

// tools returns those that a job's script can call, or nil if it brings none.
func (s *Service) tools(job *Job) (map[string]ijfw.Tool, error) {
	switch {
	case job.Tools == nil:
		return job.OwnTools, nil
	case job.CallTool == nil && len(job.Tools) > 0:
		return nil, engine.Errorf(ijfw.ErrUnsupported, "tools need a connection that runs both ways, and this one does not")
	}
	tools, call := map[string]ijfw.Tool{}, job.CallTool
	for _, t := range job.Tools {
		wait := time.Duration(t.WaitMs) * time.Millisecond
		if most := s.config.MaxToolWait; wait > most && !s.config.Trust {
			return nil, widens("tools", "has a waitMs above the %d that --max-tool-wait allows", most.Milliseconds())
		}
		tools[t.Name] = ijfw.Tool{
			Description: t.Description, InputSchema: t.InputSchema, OutputSchema: t.OutputSchema, Async: t.Async, Wait: wait,
			Call: func(ctx context.Context, args []json.RawMessage) (any, error) { return call(ctx, t.Name, args) },
		}
	}
	return tools, nil
}

// collector returns the Collect of a job's run, which keeps files on *shelf.
func (s *Service) collector(ctx context.Context, req *ijfw.Request, job *Job, shelf **runlog.Shelf, out *Outcome) func(fs.FS, []string) {
	if job.Collect == nil {
		return nil
	}
	return func(scratch fs.FS, made []string) {
		job.Collect(scratch, made)
		if *shelf == nil {
			*shelf = runlog.NewShelf(runlog.Outside(s.logRoots.For(s.Policy.ProjectRoot), s.Policy.AllowedPaths), req.SessionID)
		}
		var err error
		if out.Kept, out.NotKept, err = (*shelf).Keep(ctx, scratch, made, s.Policy.Disk); err != nil {
			out.Notes = append(out.Notes, "the script's files were not kept, as "+err.Error())
		}
	}
}

func (s *Service) admit(r *wire.Request) (admitted, error) {
	if s.config.Trust {
		return over(s.config.Base, r)
	}
	return s.ceiling.narrow(r)
}

func badRequest(format string, args ...any) error {
	return engine.Errorf(engine.CodeBadRequest, format, args...)
}
