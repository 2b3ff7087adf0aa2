package ijfw

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"time"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/internal/advice"
	"github.com/ijfw/ijfw-wasm/internal/hostfs"
	"github.com/ijfw/ijfw-wasm/internal/run/budget"
	"github.com/ijfw/ijfw-wasm/internal/run/capture"
	"github.com/ijfw/ijfw-wasm/internal/run/engines"
	"github.com/ijfw/ijfw-wasm/internal/run/resolve"
	"github.com/ijfw/ijfw-wasm/internal/run/rundir"
	"github.com/ijfw/ijfw-wasm/internal/run/runlog"
	"github.com/ijfw/ijfw-wasm/internal/run/scratch"
	"github.com/ijfw/ijfw-wasm/policy"
)

// Run runs one script in a fresh interpreter and waits for it to end. It first
// waits its turn, if the runner has no room: see [WithMaxConcurrent] and
// [WithMemoryBudget].
//
// An error means that the script did not start. One that fails or meets a limit
// gives a Result and no error. So does the end of ctx, by deadline or not, and
// also before the script starts: the reason is then [ReasonCanceled].
func (r *Runner) Run(ctx context.Context, req Request) (res Result, err error) {
	var job *engine.Request
	if r.config.observe != nil {
		defer func(ctx context.Context, began time.Time) {
			r.report(ctx, Record{Began: began, Language: req.Language, Policy: req.Policy, Result: res, Err: err}, req.Script, job)
		}(ctx, time.Now())
	}
	ctx, leave, err := r.enter(ctx)
	if err != nil {
		return Result{}, err
	}
	defer leave()
	job, resolved, err := r.resolve(&req)
	if err == nil {
		res, err = r.run(ctx, req, job, resolved, r.config.log)
	}
	return res, advice.From(ctx).Error(err)
}

// probe runs a script of the runner's own, which is neither logged nor observed.
func (r *Runner) probe(ctx context.Context, req Request) (Result, error) {
	job, resolved, err := r.resolve(&req)
	if err != nil {
		return Result{}, err
	}
	return r.run(ctx, req, job, resolved, false)
}

func (r *Runner) run(ctx context.Context, req Request, job *engine.Request, resolved resolve.Resolved, keepLog bool) (res Result, err error) {
	var lease *budget.Lease
	var out *rundir.Out
	defer func() {
		if out != nil {
			out.Close()
		}
		lease.Close()
	}()
	folders := r.folders.NewRun()
	job.Folders = folders
	defer func() {
		res.Warnings = append(res.Warnings, folders.Finish(out)...)
		res.OutIncomplete = out != nil && out.Incomplete
	}()

	files := scratch.Tracker{Once: true}
	sinks := capture.Config{Keep: r.config.maxCapture, Limit: job.Policy.MaxOutput, Stdout: req.Stdout, Stderr: req.Stderr}
	res, err = r.choose(ctx, job, &req, func(name Engine) (Result, error) {
		lease.Close() // that of an engine which turned the script down
		lease = r.lease(ctx, name, job, &req.Policy, false)
		ctx, err := begin(ctx, lease)
		if err == nil && req.OutDir != "" && out == nil {
			out, err = r.openOut(req.OutDir, job.Protected)
		}
		if err == nil && req.Files != nil {
			if err = files.Put(ctx, req.Files, folders, job.Policy.Disk); ctx.Err() != nil {
				err = errGaveUp
			}
			req.Files = nil // they are there for a second engine too
		}
		if err != nil {
			return Result{}, err
		}
		e := r.within(lease, executor{name, r.engines[name].Run})
		if keepLog {
			return r.logged(ctx, e, job, sinks, req.SessionID, resolved.GrantWarnings)
		}
		return e.execute(ctx, job, capture.New(sinks))
	})
	if errors.Is(err, errGaveUp) {
		return neverStarted(lease), nil
	} else if err != nil {
		return Result{}, err
	}
	collect(&res, &files, folders, req.ReturnFiles, req.Collect)
	if req.Inspect != nil {
		req.Inspect(folders.ScratchFS())
	}
	res.Warnings = slices.Concat(resolved.GrantWarnings, resolved.LimitWarnings, res.Warnings)
	return res, nil
}

// collect finds what the script made, if the caller asks for it in either way.
func collect(res *Result, files *scratch.Tracker, folders *rundir.Folders, inResult bool, use func(fs.FS, []string)) {
	if !inResult && use == nil {
		return
	}
	view := folders.ScratchFS()
	made, warnings := files.Changed(view)
	res.Warnings = append(res.Warnings, warnings...)
	if inResult {
		res.Files, warnings = scratch.Read(view, made)
		res.Warnings = append(res.Warnings, warnings...)
	}
	if use != nil && len(made) > 0 {
		use(view, made)
	}
}

// logged is execute with a log. A run that cannot be logged goes on with a warning.
func (r *Runner) logged(ctx context.Context, e executor, job *engine.Request, sinks capture.Config, session string, grantWarnings []string) (Result, error) {
	roots := r.logRoots.For(job.Policy.ProjectRoot)
	if choice, _ := engines.Named(string(e.name)); choice.Wraps(&job.Policy) { // not every wrapper can hide a folder inside a grant
		p := &job.Policy
		roots = runlog.Outside(roots, slices.Concat([]string{p.ProjectRoot}, p.AllowedPaths, p.ReadPaths, p.PythonPaths))
	}
	log, logErr := runlog.Open(roots, session, grantWarnings)
	if job.Starting, job.Log = nil, nil; logErr == nil {
		r.logs.Watch(log)
		sinks.Log, job.Log = log, log.Note
		job.Starting = func(s engine.Sandbox) { log.NoteSandbox(s.Kind, s.Degraded, job.Policy.AllowNet) }
	}
	res, err := e.execute(ctx, job, capture.New(sinks))
	switch {
	case logErr != nil:
	case err != nil:
		log.Discard()
	default:
		res.LogPath, logErr = log.Path(), log.Close()
	}
	if logErr != nil {
		res.Warnings = append(res.Warnings, logErr.Error())
	}
	return res, err
}

// resolve checks req and turns it into an engine's request, but for its Output
// and Folders.
func (r *Runner) resolve(req *Request) (_ *engine.Request, resolved resolve.Resolved, err error) {
	job := &engine.Request{AcceptTypeScript: req.AcceptTypeScript, Args: req.Args, Stdin: req.Stdin, ReturnValue: req.ReturnValue, HasFiles: req.Files != nil}
	job.KeepsFiles = req.OutDir != "" || req.ReturnFiles || req.Collect != nil
	if job.Language, err = resolve.Language(string(req.Language), req.FileName); err != nil {
		return nil, resolved, err
	}
	if _, err = engines.Named(string(cmp.Or(req.Engine, EngineWasm))); err != nil {
		return nil, resolved, err
	}
	if err = cmp.Or(resolve.Name("session id", req.SessionID), resolve.Name("out folder", req.OutDir)); err != nil {
		return nil, resolved, err
	}
	if job.File, err = resolve.Script(req.Script, req.FileName, req.Args); err != nil {
		return nil, resolved, err
	}
	if resolved, err = r.prepare(job, req.Policy, req.Functions, req.Tools); err != nil {
		return nil, resolved, err
	}
	if job.Inputs, err = resolve.Inputs(req.Inputs, job.Language); err != nil {
		return nil, resolved, err
	}
	job.Source, err = resolve.Source(req.Script, req.FileName, job.Language)
	return job, resolved, err
}

// prepare is the step that a run and a session share. It gives job its policy, its
// functions, and the folders that it must not reach.
func (r *Runner) prepare(job *engine.Request, p policy.Policy, functions map[string]Function, tools map[string]Tool) (resolved resolve.Resolved, err error) {
	if resolved, err = r.host.Policy(p); err != nil {
		return resolved, err
	}
	job.Policy, job.Aliases, job.Protected = resolved.Policy, resolved.Aliases, r.host.Protected
	if project := job.Policy.ProjectRoot; project != "" {
		job.Protected = slices.Concat(job.Protected, []string{runlog.ProjectPath(project)})
	}
	job.Launcher = r.native
	if job.Functions, err = resolve.Functions(functions); err == nil {
		job.Tools, err = resolve.Tools(tools, functions)
	}
	return resolved, err
}

func (r *Runner) openOut(dir string, protected []string) (*rundir.Out, error) {
	path, err := r.host.OutDir(dir)
	if err != nil {
		return nil, err
	}
	out, err := rundir.OpenOut(path, protected)
	if err != nil {
		return nil, engine.Errorf(ErrBadRequest, "cannot write to the out folder %q (%w): name a writable folder",
			dir, hostfs.Cause(err))
	}
	return out, nil
}

// executor is an engine, or a session of one.
type executor struct {
	name Engine
	run  func(context.Context, *engine.Request) (engine.Result, error)
}

// execute runs job and joins its result with the output.
func (e executor) execute(ctx context.Context, job *engine.Request, output *capture.Output) (Result, error) {
	job.Output = output
	ran, err := e.run(ctx, job)
	if err != nil {
		return Result{}, err
	}
	printed := output.Summary()
	if printed.Stalled && ran.Reason == ReasonExited {
		// The script ended, but its last output did not get through in time.
		ran.Reason, ran.ExitCode = ReasonTimeout, engine.Stopped
		if ctx.Err() != nil {
			ran.Reason = ReasonCanceled
		}
	}
	res := Result{
		Stdout:     printed.Stdout,
		Stderr:     printed.Stderr,
		Truncated:  printed.Truncated,
		ExitCode:   ran.ExitCode,
		TimedOut:   ran.Reason == ReasonTimeout,
		Duration:   ran.Duration,
		Queued:     budget.From(ctx).Waited(),
		Sandbox:    Sandbox(ran.Sandbox),
		Reason:     ran.Reason,
		Engine:     e.name,
		HostCalls:  ran.HostCalls,
		FuelUsed:   ran.FuelUsed,
		PeakMemory: ran.PeakMemory,
		Warnings:   slices.Concat(advice.From(ctx).Warnings(&ran), printed.Warnings),
	}
	res.Changes, res.Patch, res.PatchFailed = ran.Changes, ran.Patch, ran.PatchFailed
	if res.Exception = ran.Exception; job.ReturnValue && res.OK() {
		if res.Returned = ran.Returned; res.Returned == nil {
			res.Returned = []byte("null")
		}
	}
	if ran.ExitCode == engine.Stopped {
		res.Signal = cmp.Or(ran.Signal, "SIGKILL")
	}
	return res, nil
}
