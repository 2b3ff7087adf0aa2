// Package needs tells from a script's imports whether it wants a real interpreter.
// It reads the text and runs nothing, so it misses a name that is computed.
package needs

import (
	"context"

	"github.com/ijfw/ijfw-wasm/engine"
)

// maxImports bounds the names that are looked up on disk for one script.
const maxImports = 1000

// Native returns why a job needs the native engine, or nothing if wasm will do.
// The answer means nothing if ctx has ended.
func Native(ctx context.Context, job *engine.Request) (why string) {
	return NativeBesides(ctx, job, func(string) bool { return false })
}

// NativeBesides is [Native] where wasm also has the top-level Python modules that are provided.
func NativeBesides(ctx context.Context, job *engine.Request, provided func(module string) bool) (why string) {
	if job.Policy.AllowNet {
		return "the run is granted the network"
	}
	if len(job.Policy.AllowHosts) > 0 { // which the native engine cannot enforce
		return ""
	}
	if job.Language == engine.Python {
		return python(ctx, job, provided)
	}
	return javaScript(ctx, job)
}
