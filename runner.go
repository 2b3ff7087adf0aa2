package ijfw

import (
	"context"
	"errors"
	"os"
	"slices"
	"sync"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/engine/goja"
	"github.com/ijfw/ijfw-wasm/engine/native"
	"github.com/ijfw/ijfw-wasm/engine/wasm"
	"github.com/ijfw/ijfw-wasm/internal/hostfs"
	"github.com/ijfw/ijfw-wasm/internal/run/budget"
	"github.com/ijfw/ijfw-wasm/internal/run/resolve"
	"github.com/ijfw/ijfw-wasm/internal/run/rundir"
	"github.com/ijfw/ijfw-wasm/internal/run/runlog"
)

// Runner runs scripts. Make one with [New]. It is safe for concurrent use, and
// nothing passes from one run to another.
type Runner struct {
	config   config
	host     resolve.Host
	logRoots runlog.Roots
	logs     *runlog.Keeper
	folders  *rundir.Parent
	wasm     *wasm.Engine
	native   *native.Engine
	engines  map[Engine]engine.Engine // those two, and goja
	budget   *budget.Budget
	sessions chan struct{} // holds a token for each open session

	mu      sync.Mutex // orders calls.Add against cancel
	closing context.Context
	cancel  context.CancelFunc
	calls   sync.WaitGroup
	close   func() error
}

// New returns a Runner. It is cheap: an interpreter is prepared on first use,
// or by [Runner.Warm]. It reads the environment once, now.
func New(options ...Option) (*Runner, error) {
	c, err := newConfig(options)
	if err != nil {
		return nil, err
	}
	folders, err := rundir.NewParent(os.TempDir())
	if err != nil {
		return nil, engine.Errorf(ErrStartFailed, "cannot find the temp folder %q: %w", os.TempDir(), err)
	}
	r := &Runner{
		config:   c,
		host:     resolve.Host{MaxTimeout: c.maxTimeout, MaxOutput: c.maxOutput},
		logRoots: runlog.FindRoots(),
		folders:  folders,
		budget:   budget.New(c.memoryBudget, c.maxRuns),
		sessions: make(chan struct{}, c.maxSessions),
		wasm:     wasm.New(wasm.Config{CacheDir: c.cacheDir, Preparing: c.preparing, Pack: c.pack}),
		native:   native.New(native.Config{Python: c.python, Node: c.node, CacheDir: c.cacheDir, PackDir: c.packDir()}),
	}
	r.engines = map[Engine]engine.Engine{
		EngineWasm:   r.wasm,
		EngineNative: r.native,
		EngineGoja:   goja.New(goja.Config{InProcess: c.gojaInProcess}),
	}
	if c.hostEnv {
		r.host.Env = resolve.HostEnv(os.Environ())
	}
	r.logs = runlog.NewKeeper(c.logKeep, c.logMax)
	r.host.Protected = r.ownFolders()
	r.closing, r.cancel = context.WithCancel(context.Background())
	r.close = sync.OnceValue(r.shutDown)
	return r, nil
}

// ownFolders lists what no script may reach. The log roots, the default cache
// and the default packs count even if this runner does not use them, since others do.
func (r *Runner) ownFolders() []string {
	dirs := []string{r.folders.Path()}
	for _, root := range r.logRoots.For("") {
		dirs = append(dirs, root.Path())
	}
	for _, store := range []string{r.config.cacheDir, hostfs.CacheDir(), r.config.packDir(), hostfs.PackagesDir()} {
		if store == "" {
			continue
		}
		if dir, err := hostfs.Planned(store); err == nil && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return slices.Clip(dirs)
}

// Warm prepares the given languages now, or Python and JavaScript if none is given,
// so that no run has to wait for it.
func (r *Runner) Warm(ctx context.Context, languages ...Language) error {
	if len(languages) == 0 {
		languages = []Language{Python, JavaScript}
	}
	parsed := make([]Language, len(languages))
	for i, name := range languages {
		var err error
		if parsed[i], err = ParseLanguage(string(name)); err != nil {
			return err
		}
	}
	ctx, leave, err := r.enter(ctx)
	if err != nil {
		return err
	}
	defer leave()
	for _, language := range parsed {
		if err := r.wasm.Prepare(ctx, language); err != nil {
			return err
		}
	}
	return nil
}

// Pack returns what [WithPack] gave the runner, or nil.
func (r *Runner) Pack() *Pack { return r.config.pack }

// WarmPack prepares the images of the pack that [WithPack] gave, which must be installed. It
// calls progress, unless that is nil, as it starts on each.
func (r *Runner) WarmPack(ctx context.Context, progress func(done, total int)) error {
	if r.config.pack == nil {
		return engine.Errorf(ErrBadRequest, "the runner has no pack: give it one with WithPack")
	}
	ctx, leave, err := r.enter(ctx)
	if err != nil {
		return err
	}
	defer leave()
	return r.wasm.PreparePack(ctx, progress)
}

// Close cancels the runs in progress, waits for them, closes the sessions and frees
// the runner. Later runs fail with [ErrStartFailed]. It may be called more than once.
func (r *Runner) Close() error { return r.close() }

func (r *Runner) shutDown() error {
	r.mu.Lock()
	r.cancel()
	r.mu.Unlock()
	r.calls.Wait()
	r.folders.Close()
	r.logs.Close()
	var err error
	for _, e := range r.engines {
		err = errors.Join(err, e.Close())
	}
	return err
}

// enter registers a call, and returns a context that Close also ends.
func (r *Runner) enter(ctx context.Context) (_ context.Context, leave func(), err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closing.Err() != nil {
		return nil, nil, engine.Errorf(ErrStartFailed, "the runner is closed: make another with New")
	}
	r.calls.Add(1)
	ctx, cancel := context.WithCancel(ctx)
	stop := context.AfterFunc(r.closing, cancel)
	return ctx, func() {
		stop()
		cancel()
		r.calls.Done()
	}, nil
}
