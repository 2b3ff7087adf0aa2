// Package native runs the host's Python or Node under an OS wrapper. It is
// plumbing: programs use package ijfw.
package native

import (
	"context"

	"github.com/ijfw/ijfw-wasm/engine"
)

// Config configures an [Engine].
type Config struct {
	// Python and Node override the search for each, with a path or a command name.
	Python, Node string

	// CacheDir is the runner's cache folder, or empty.
	CacheDir string
}

// Engine implements [engine.Engine].
type Engine struct{ cfg Config }

// New returns an engine. It looks for nothing until first used.
func New(cfg Config) *Engine { return &Engine{cfg} }

// Run implements [engine.Engine].
func (e *Engine) Run(context.Context, *engine.Request) (engine.Result, error) {
	return engine.Result{}, engine.Errorf(engine.CodeUnsupported, "the native engine is not in this build")
}

// Wrappers tries each wrapper of this OS afresh, and returns them best first.
func (e *Engine) Wrappers(context.Context) []engine.Check { return nil }

// Interpreters describes the Python and the Node that a run would use.
func (e *Engine) Interpreters(context.Context) []engine.Interpreter { return nil }

// Close implements [engine.Engine].
func (e *Engine) Close() error { return nil }
