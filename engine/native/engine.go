// Package native runs the host's Python or Node under an OS wrapper. It is
// plumbing: programs use package ijfw.
package native

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/engine/native/internal/interp"
	"github.com/ijfw/ijfw-wasm/engine/native/internal/jail"
	"github.com/ijfw/ijfw-wasm/internal/hostfs"
	"github.com/ijfw/ijfw-wasm/internal/reexec"
)

// Config configures an [Engine].
type Config struct {
	// Python and Node override the search for each, with a path or a command name.
	Python, Node string

	// CacheDir is the runner's cache folder, and PackDir that of its pack. Either may be empty.
	CacheDir, PackDir string
}

// Engine implements [engine.Engine].
type Engine struct {
	cacheDir string
	packDir  string
	finder   interp.Finder
	wrappers []jail.Wrapper // best first
	proven   sync.Map       // the kinds that have passed a trial
	broken   sync.Map       // from a wrapper's kind to the error of its trial
}

// New returns an engine. It looks for nothing until first used.
func New(cfg Config) *Engine {
	return &Engine{cacheDir: cfg.CacheDir, packDir: cfg.PackDir, finder: interp.Finder{Python: cfg.Python, Node: cfg.Node}, wrappers: osWrappers()}
}

var capabilities = engine.Capabilities{
	Name:             "native",
	Languages:        []engine.Language{engine.Python, engine.JavaScript},
	Reach:            engine.ReachHost,
	Settings:         []engine.Setting{engine.Files, engine.AllowNet, engine.AllowedPaths, engine.ReadPaths, engine.Hide, engine.AllowRun, engine.Wrapper},
	SealsPythonPaths: true,
}

// Capabilities implements [engine.Declarer].
func (*Engine) Capabilities() engine.Capabilities { return capabilities }

// Run implements [engine.Engine].
func (e *Engine) Run(ctx context.Context, req *engine.Request) (engine.Result, error) {
	if err := e.refuse(req); err != nil {
		return engine.Result{}, err
	}
	res, err := e.start(ctx, req)
	if err != nil && ctx.Err() != nil {
		return engine.Result{Reason: engine.ReasonCanceled, ExitCode: engine.Stopped, FuelUsed: engine.Unknown, PeakMemory: engine.Unknown}, nil
	}
	if _, coded := errors.AsType[*engine.Error](err); err != nil && !coded {
		err = &engine.Error{Code: engine.CodeStartFailed, Err: err}
	}
	return res, err
}

// refuse names the first rule of req that this engine cannot enforce.
func (e *Engine) refuse(req *engine.Request) error {
	if err := capabilities.Refuse(req); err != nil {
		return err
	}
	return e.checkGrants(req)
}

// checkGrants refuses what no wrapper could confine.
func (e *Engine) checkGrants(req *engine.Request) error {
	if _, err := reexec.Self(); errors.Is(err, reexec.ErrNoProc) {
		return engine.Errorf(engine.CodeSandboxUnavailable, "no wrapper can be used here: %w", err)
	}
	// The request may have waited its turn, and a wrapper would follow a link put in meanwhile.
	for _, path := range slices.Concat([]string{req.Policy.ProjectRoot}, req.Policy.AllowedPaths, req.Policy.ReadPaths, req.Policy.PythonPaths) {
		if now, err := hostfs.Real(path); path != "" && (err != nil || now != path) {
			return engine.Errorf(engine.CodeBadRequest, "%q was moved or replaced by a link after it was granted: run again", path)
		}
	}
	if len(req.Policy.AllowedPaths) == 0 {
		return nil
	}
	// Whoever can write a cache, ours or the default one, runs code in a host.
	for _, dir := range slices.DeleteFunc([]string{e.cacheDir, hostfs.CacheDir()}, func(dir string) bool { return dir == "" }) {
		cache, _ := hostfs.Planned(dir)
		for _, grant := range req.Policy.AllowedPaths {
			if hostfs.Within(cache, grant) || hostfs.Within(dir, grant) {
				return engine.Errorf(engine.CodeUnsupported,
					"the allowed path %s contains the cache, %s, which a wrapper cannot protect: allow a narrower path", grant, dir)
			}
		}
	}
	// A pack proves its own files, so one that is absent cannot be planted, but one that is there could be spoiled.
	for _, dir := range []string{e.packDir, hostfs.PackagesDir()} {
		packs, err := hostfs.Real(dir)
		for _, grant := range req.Policy.AllowedPaths {
			if dir != "" && err == nil && (hostfs.Within(packs, grant) || hostfs.Within(dir, grant)) {
				return engine.Errorf(engine.CodeUnsupported,
					"the allowed path %s contains the installed packs, %s, which a wrapper cannot protect: allow a narrower path", grant, dir)
			}
		}
	}
	return nil
}

// Close implements [engine.Engine].
func (e *Engine) Close() error { return nil }
