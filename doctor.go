package ijfw

import (
	"context"
	"fmt"
	"runtime"
	"strings"

	"github.com/ijfw/ijfw-wasm/assets"
	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/engine/wasm"
	"github.com/ijfw/ijfw-wasm/internal/advice"
	"github.com/ijfw/ijfw-wasm/internal/run/runlog"
)

// Report says what works on this machine. Its JSON form is what the command's
// doctor --json prints.
type Report struct {
	// Platform is GOOS/GOARCH.
	Platform string `json:"platform"`

	// Runtime is the name and version of what runs WebAssembly in this build: wazero, or wazy.
	Runtime string `json:"runtime"`

	// Engines has wasm, goja, and native once for each wrapper of this OS, best first.
	Engines []EngineCheck `json:"engines"`

	Interpreters []InterpreterCheck `json:"interpreters"`

	// Cache holds prepared interpreters, and Logs is the root that a run
	// without a project would log to.
	Cache FolderCheck `json:"cache"`
	Logs  FolderCheck `json:"logs"`
}

// EngineCheck is the outcome of a trial run on one engine and sandbox: whether
// it Works, is Degraded, what it Enforces, and any Problem with its Fix.
type EngineCheck = engine.Check

// InterpreterCheck has the Version and Path of the interpreter that an Engine
// would use for a Language, or the Problem in finding one.
type InterpreterCheck = engine.Interpreter

// FolderCheck has a folder's path if it is usable, and otherwise the problem, with the fix.
type FolderCheck struct {
	Path    string `json:"path,omitempty"`
	Problem string `json:"problem,omitempty"`
}

// Doctor tries every engine and wrapper. It prepares the embedded interpreters
// if need be, and so may take seconds. What fails is described in the report;
// an error means that ctx ended or the runner is closed.
func (r *Runner) Doctor(ctx context.Context) (Report, error) {
	ctx, leave, err := r.enter(ctx)
	if err != nil {
		return Report{}, err
	}
	defer leave()

	embedded := r.try(ctx, EngineWasm, "files network processes time memory disk fuel", Python, JavaScript)
	if embedded.Works {
		embedded.Problem = wasm.Slowness()
	}
	limits := "files network processes time memory"
	if r.config.gojaInProcess {
		limits = "files network processes"
	}
	name, version := wasm.Runtime()
	report := Report{
		Platform: runtime.GOOS + "/" + runtime.GOARCH,
		Runtime:  name + " " + version,
		Engines:  append([]EngineCheck{embedded, r.try(ctx, EngineGoja, limits, JavaScript)}, r.native.Wrappers(ctx)...),
		Interpreters: append([]InterpreterCheck{
			{Engine: string(EngineWasm), Language: Python, Version: "CPython " + assets.Python().Version},
			{Engine: string(EngineWasm), Language: JavaScript, Version: "QuickJS " + assets.QuickJS().Version},
		}, r.native.Interpreters(ctx)...),
		Cache: r.checkCache(ctx),
		Logs:  r.checkLogs(),
	}
	for i := range report.Engines { // a list in JSON, never null
		report.Engines[i].Enforces = append([]string{}, report.Engines[i].Enforces...)
	}
	for i, about := range report.Interpreters {
		if about.Cause != nil {
			report.Interpreters[i].Problem, report.Interpreters[i].Cause = advice.From(ctx).Error(about.Cause).Error(), nil
		}
	}
	if ctx.Err() != nil {
		return Report{}, ctx.Err()
	}
	return report, nil
}

// try runs a line of each language on an engine, without a log.
func (r *Runner) try(ctx context.Context, name Engine, enforces string, languages ...Language) EngineCheck {
	check := EngineCheck{Engine: string(name), Sandbox: string(name)}
	scripts := map[Language]string{Python: "print(6 * 7)", JavaScript: "console.log(6 * 7)"}
	for _, language := range languages {
		res, err := r.probe(ctx, Request{Engine: name, Language: language, Script: scripts[language]})
		if err == nil && res.Stdout != "42\n" {
			err = fmt.Errorf("a trial script ended as %s: %s", res.Reason, strings.Join(append(res.Warnings, res.Stderr), "; "))
		}
		if err != nil {
			check.Problem = err.Error()
			return check
		}
		check.Degraded = res.Sandbox.Degraded
	}
	check.Works, check.Enforces = true, strings.Fields(enforces)
	return check
}

func (r *Runner) checkCache(ctx context.Context) FolderCheck {
	if r.config.cacheDir == "" {
		return FolderCheck{Problem: "there is none, so every process prepares anew: set IJFW_WASM_CACHE to a folder of your own"}
	}
	if err := r.wasm.Prepare(ctx, JavaScript); err != nil {
		return FolderCheck{Problem: err.Error()}
	}
	return FolderCheck{Path: r.config.cacheDir}
}

func (r *Runner) checkLogs() FolderCheck {
	log, err := runlog.Open(r.logRoots.For(""), "", nil)
	if err != nil {
		return FolderCheck{Problem: err.Error()}
	}
	defer log.Discard()
	return FolderCheck{Path: log.Root()}
}
