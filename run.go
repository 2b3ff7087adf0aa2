package ijfw

import (
	"context"
	"slices"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/internal/capture"
	"github.com/ijfw/ijfw-wasm/internal/hostfs"
	"github.com/ijfw/ijfw-wasm/internal/resolve"
	"github.com/ijfw/ijfw-wasm/internal/rundir"
	"github.com/ijfw/ijfw-wasm/internal/runlog"
)

// Run runs one script in a fresh interpreter and waits for it to end.
//
// An error means that the script did not start. One that fails or meets a limit
// gives a Result and no error. So does the end of ctx, by deadline or not, and
// also before the script starts: the reason is then [ReasonCanceled].
func (r *Runner) Run(ctx context.Context, req Request) (res Result, err error) {
	ctx, leave, err := r.enter(ctx)
	if err != nil {
		return Result{}, err
	}
	defer leave()

	job, resolved, err := r.resolve(&req)
	if err != nil {
		return Result{}, err
	}
	var out *rundir.Out
	if req.OutDir != "" {
		if out, err = r.openOut(req.OutDir, job.Protected); err != nil {
			return Result{}, err
		}
		defer out.Close()
	}
	folders := r.folders.NewRun()
	job.Folders = folders
	defer func() { res.Warnings = append(res.Warnings, folders.Finish(out)...) }()

	warnings := slices.Concat(resolved.GrantWarnings, resolved.LimitWarnings)
	sinks := capture.Config{Keep: r.config.maxCapture, Limit: job.Policy.MaxOutput, Stdout: req.Stdout, Stderr: req.Stderr}
	var log *runlog.Log
	if r.config.log {
		if log, err = runlog.Open(r.logRoots.For(job.Policy.ProjectRoot), req.SessionID, resolved.GrantWarnings); err != nil {
			warnings = append(warnings, err.Error())
		} else {
			sinks.Log = log
		}
	}

	if res, err = r.execute(ctx, job, capture.New(sinks)); err != nil {
		if log != nil {
			log.Discard()
		}
		return Result{}, err
	}
	res.Warnings = append(warnings, res.Warnings...)
	if log != nil {
		res.LogPath = log.Path()
		if err := log.Close(); err != nil {
			res.Warnings = append(res.Warnings, err.Error())
		}
	}
	return res, nil
}

// resolve checks req and turns it into an engine's request, but for its Output
// and Folders.
func (r *Runner) resolve(req *Request) (_ *engine.Request, resolved resolve.Resolved, err error) {
	job := &engine.Request{Args: req.Args, Stdin: req.Stdin, Protected: r.host.Protected}
	if job.Language, err = resolve.Language(string(req.Language), req.FileName); err != nil {
		return nil, resolved, err
	}
	if err = req.Engine.check(); err != nil {
		return nil, resolved, err
	}
	if job.File, err = resolve.Script(req.Script, req.FileName, req.Args); err != nil {
		return nil, resolved, err
	}
	if resolved, err = r.host.Policy(req.Policy); err != nil {
		return nil, resolved, err
	}
	if job.Source, err = resolve.Source(req.Script, req.FileName, job.Language); err != nil {
		return nil, resolved, err
	}
	job.Policy, job.Aliases = resolved.Policy, resolved.Aliases
	if project := job.Policy.ProjectRoot; project != "" {
		job.Protected = slices.Concat(job.Protected, []string{runlog.ProjectPath(project)})
	}
	return job, resolved, nil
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

// execute runs job on the engine and joins its result with the output.
func (r *Runner) execute(ctx context.Context, job *engine.Request, output *capture.Output) (Result, error) {
	job.Output = output
	ran, err := r.wasm.Run(ctx, job)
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
		Sandbox:    Sandbox(ran.Sandbox),
		Reason:     ran.Reason,
		Engine:     EngineWasm,
		FuelUsed:   ran.FuelUsed,
		PeakMemory: ran.PeakMemory,
		Warnings:   slices.Concat(ran.Warnings, printed.Warnings),
	}
	if ran.ExitCode == engine.Stopped {
		res.Signal = "SIGKILL"
	}
	return res, nil
}
