// Package wasm runs scripts on WebAssembly builds of CPython and QuickJS, inside
// wazero. It is plumbing: programs use package ijfw.
package wasm

import (
	"context"
	"errors"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/cache"
)

// Config configures an [Engine].
type Config struct {
	// CacheDir keeps compiled code and memory images between processes.
	// Empty means that nothing is kept.
	CacheDir string

	// Preparing, if set, is called when the slow, one-time preparation of a
	// language starts.
	Preparing func(engine.Language)
}

// Engine implements [engine.Engine].
type Engine struct {
	slots map[engine.Language]*slot
}

// New returns an engine. It prepares each language on first use.
func New(cfg Config) *Engine {
	e := &Engine{slots: map[engine.Language]*slot{}}
	for _, lang := range languages {
		e.slots[lang.id] = &slot{lang: lang, cfg: cfg}
	}
	return e
}

// Prepare does the one-time work for a language now. Unlike Run, it fails when it
// cannot use the cache, because filling that is what its callers want.
func (e *Engine) Prepare(ctx context.Context, lang engine.Language) error {
	in, err := e.interpreter(ctx, lang)
	if err == nil && in.cacheErr != nil {
		return engine.Errorf(engine.CodeStartFailed, "%w", in.cacheErr)
	}
	if err == nil {
		_, err = e.interpreter(ctx, lang) // a second use detaches it from the cache; see slot
	}
	return err
}

// Run implements [engine.Engine].
func (e *Engine) Run(ctx context.Context, req *engine.Request) (engine.Result, error) {
	if err := refuse(req); err != nil {
		return engine.Result{}, err
	}
	in, err := e.interpreter(ctx, req.Language)
	if ctx.Err() != nil {
		return engine.Result{Reason: engine.ReasonCanceled, ExitCode: engine.Stopped, Sandbox: sandbox}, nil
	}
	if err != nil {
		return engine.Result{}, err
	}
	return in.run(ctx, req)
}

// refuse names what req asks for that this engine cannot give.
func refuse(req *engine.Request) error {
	if req.Policy.AllowNet {
		return engine.Errorf(engine.CodeUnsupported,
			"the wasm engine has no network, so it cannot grant allowNet (--allow-net): use --engine native or auto")
	}
	if kind := req.Policy.Sandbox; kind != "" {
		return engine.Errorf(engine.CodeUnsupported,
			"the wasm engine runs under no OS wrapper, so it cannot use the sandbox %q: use --engine native or auto", kind)
	}
	return nil
}

func (e *Engine) interpreter(ctx context.Context, lang engine.Language) (*interpreter, error) {
	s, ok := e.slots[lang]
	if !ok {
		return nil, engine.Errorf(engine.CodeBadLanguage, "unknown language %q; use python or js", lang)
	}
	in, err := s.get(ctx)
	if err != nil {
		return nil, engine.Errorf(engine.CodeStartFailed, "preparing %s: %w", s.lang.title, err)
	}
	return in, nil
}

// Close implements [engine.Engine].
func (e *Engine) Close() (err error) {
	for _, s := range e.slots {
		err = errors.Join(err, s.close())
	}
	return err
}

// Clean removes what engines have stored in cacheDir, and returns its size.
func Clean(cacheDir string) (freed int64, err error) { return cache.Clean(cacheDir) }
