// Package goja runs plain JavaScript on the goja interpreter. It is plumbing:
// programs use package ijfw.
package goja

import (
	"context"

	"github.com/ijfw/ijfw-wasm/engine"
)

// Config configures an [Engine].
type Config struct {
	// InProcess runs scripts in this process, not in a child.
	InProcess bool
}

// Engine implements [engine.Engine].
type Engine struct{ cfg Config }

// New returns an engine. It starts nothing.
func New(cfg Config) *Engine { return &Engine{cfg} }

// Run implements [engine.Engine].
func (e *Engine) Run(context.Context, *engine.Request) (engine.Result, error) {
	return engine.Result{}, engine.Errorf(engine.CodeUnsupported, "the goja engine is not in this build")
}

// Close implements [engine.Engine].
func (e *Engine) Close() error { return nil }
