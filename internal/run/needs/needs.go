// Package needs tells from a script's imports whether it wants a real interpreter.
// It reads the text and runs nothing, so it misses a name that is computed.
package needs

import (
	"context"

	"github.com/ijfw/ijfw-wasm/engine"
)

// maxImports bounds the names that are looked up on disk for one script.
const maxImports = 1000

// Native returns why a job needs the native engine, or nothing if wasm will do. If the top-level
// Python modules that are offered would do instead, it also returns the ones that the script imports.
// The answer means nothing if ctx has ended.
func Native(ctx context.Context, job *engine.Request, offered []string) (why string, instead []string) {
	if job.Policy.AllowNet {
		return "the run is granted the network", nil
	}
	if len(job.Policy.AllowHosts) > 0 { // which the native engine cannot enforce
		return "", nil
	}
	if job.Language == engine.Python {
		return python(ctx, job, offered)
	}
	return javaScript(ctx, job), nil
}
