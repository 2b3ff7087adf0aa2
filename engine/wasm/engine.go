// Package wasm runs scripts on WebAssembly builds of CPython and QuickJS, inside
// wazero or, under the build tag of that name, wazy. It is plumbing: programs use package ijfw.
package wasm

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/cache"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/machine"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/prepare"
)

// Config configures an [Engine].
type Config struct {
	// CacheDir keeps compiled code and memory images between processes.
	// Empty means that nothing is kept.
	CacheDir string

	// Preparing, if set, is called when the slow, one-time preparation of a
	// language starts.
	Preparing func(engine.Language)

	// Pack, if set and installed, runs the Python that may need it.
	Pack *engine.Pack
}

// Engine implements [engine.Engine].
type Engine struct {
	pools   map[string]*pool // by the name of their image
	results *cache.Results   // what clean instances have compiled
	pack    *pack            // or nil
}

// New returns an engine. It prepares each language on first use.
func New(cfg Config) *Engine { return newEngine(cfg, false) }

// NewUnmetered returns an engine whose guests count no fuel, so that a benchmark
// can tell what metering costs.
//
// # Not enforced
//
// Nothing stops a script that computes, and it stalls Go's collector.
func NewUnmetered(cfg Config) *Engine {
	if cfg.CacheDir != "" { // so that no metered engine ever loads this code
		cfg.CacheDir = filepath.Join(cfg.CacheDir, "unmetered")
	}
	return newEngine(cfg, true)
}

func newEngine(cfg Config, unmetered bool) *Engine {
	e := &Engine{pools: map[string]*pool{}, results: cache.NewResults(cfg.CacheDir)}
	configFor := func(id engine.Language) prepare.Config {
		return prepare.Config{CacheDir: cfg.CacheDir, Imports: imports, Boot: boot, Preparing: func() {
			if cfg.Preparing != nil {
				cfg.Preparing(id)
			}
		}}
	}
	add := func(id engine.Language, lang language) {
		lang.image.Unmetered = unmetered
		e.pools[lang.image.Name] = newPool(lang.image, configFor(id))
	}
	if cfg.Pack != nil {
		e.pack = &pack{Pack: cfg.Pack, engine: e, config: configFor(engine.Python)}
	}
	add(engine.Python, languages[engine.Python])
	add(engine.JavaScript, languages[engine.JavaScript])
	add(engine.TypeScript, typeScriptCompiler)
	return e
}

// Prepare does the one-time work for a language now. Unlike Run, it fails when it
// cannot use the cache, because filling that is what its callers want.
func (e *Engine) Prepare(ctx context.Context, lang engine.Language) error {
	in, err := e.interpreter(ctx, lang)
	if err == nil && in.CacheErr != nil {
		return engine.Errorf(engine.CodeStartFailed, "%w", in.CacheErr)
	}
	if err == nil {
		_, err = e.interpreter(ctx, lang) // a second use detaches it from the cache; see prepare.Slot
	}
	return err
}

// Run implements [engine.Engine].
func (e *Engine) Run(ctx context.Context, req *engine.Request) (engine.Result, error) {
	if err := capabilities.Refuse(req); err != nil {
		return engine.Result{}, err
	}
	in, err := e.choose(ctx, req, false)
	if ctx.Err() != nil {
		return engine.Result{Reason: engine.ReasonCanceled, ExitCode: engine.Stopped, Sandbox: sandbox}, nil
	}
	if err != nil {
		return engine.Result{}, err
	}
	return in.run(ctx, req)
}

var capabilities = engine.Capabilities{
	Name:      "wasm",
	Languages: []engine.Language{engine.Python, engine.JavaScript, engine.TypeScript},
	Reach:     engine.ReachFiles,
	Settings: []engine.Setting{
		engine.Files, engine.Inputs, engine.ReturnValue, engine.Overlay,
		engine.Functions, engine.Tools, engine.AllowedPaths, engine.ReadPaths, engine.Fuel, engine.Deterministic, engine.Hide, engine.AllowRun,
		engine.AllowHosts,
	},
	Mounts:     true,
	PinsGrants: true,
}

// Capabilities implements [engine.Declarer].
func (*Engine) Capabilities() engine.Capabilities { return capabilities }

// interpreter is a language that is ready to run.
type interpreter struct {
	*prepare.Prepared
	language
	engine *Engine
	pool   *pool

	typeScript *interpreter // the compiler, once a run or session has needed it

	bare     *packImage   // of the pack that this interpreter belongs to, if any
	clean    *interpreter // of that image, once it has had to compile
	packless error        // why a script that may want the engine's pack does not have it
}

func (e *Engine) interpreter(ctx context.Context, id engine.Language) (*interpreter, error) {
	lang, ok := languages[id]
	if !ok {
		return nil, engine.Errorf(engine.CodeBadLanguage, "unknown language %q; use python, js or ts", id)
	}
	in, err := e.load(ctx, lang)
	if err == nil && id == engine.TypeScript { // now, so that the timeout does not pay for it
		err = in.loadTypeScript(ctx)
	}
	return in, err
}

// load returns an interpreter for one run or session.
func (e *Engine) load(ctx context.Context, lang language) (*interpreter, error) {
	return e.loadFrom(ctx, e.pools[lang.image.Name], lang, (*prepare.Slot).Get)
}

func (e *Engine) loadFrom(ctx context.Context, pool *pool, lang language, get func(*prepare.Slot, context.Context) (*prepare.Prepared, error)) (*interpreter, error) {
	prepared, err := get(pool.slot, ctx)
	if err != nil {
		return nil, engine.Errorf(engine.CodeStartFailed, "preparing %s: %w", lang.title, err)
	}
	pool.imageSize.Store(int64(prepared.Image.Size()))
	return &interpreter{Prepared: prepared, language: lang, engine: e, pool: pool}, nil
}

func (in *interpreter) loadTypeScript(ctx context.Context) (err error) {
	if in.typeScript == nil {
		in.typeScript, err = in.engine.load(ctx, typeScriptCompiler)
	}
	return err
}

// Close implements [engine.Engine].
func (e *Engine) Close() (err error) {
	if e.pack != nil {
		err = e.pack.close()
	}
	for _, p := range e.pools {
		err = errors.Join(err, p.close())
	}
	return err
}

// Clean removes what engines have stored in cacheDir, and returns its size.
func Clean(cacheDir string) (freed int64, err error) { return cache.Clean(cacheDir) }

// Slowness explains why scripts run slowly here. It is empty where the runtime compiles to machine code.
func Slowness() string { return machine.Slowness() }

// Runtime returns the name of the WebAssembly runtime in this build, wazero or wazy, and its version.
func Runtime() (name, version string) { return machine.Name, machine.Version() }
