// Package bench measures our engines beside their alternatives, interleaved in one
// run, and checks every output. It is what "ijfw-wasm bench" runs; docs/reference/bench.md
// gives the method of each measure.
//
// It starts the running executable again for its workers, which take over while
// packages are being initialised.
package bench

import (
	"context"
	"embed"
	"errors"
	"io"
	"io/fs"
	"slices"

	"github.com/ijfw/ijfw-wasm/bench/internal/measure"
	"github.com/ijfw/ijfw-wasm/bench/internal/report"
	"github.com/ijfw/ijfw-wasm/bench/internal/subject"
	"github.com/ijfw/ijfw-wasm/internal/hostfs"
)

//go:embed workloads/*/*.py workloads/*/*.js workloads/*/*.out
var files embed.FS

// Config says what to measure. Its zero value means everything.
type Config = measure.Config

// Result is one run of the harness. Its methods WriteTable, WriteJSON,
// WriteBenchstat and WriteChart print it.
type Result = report.Result

// Run measures. A missing peer, a failed run and a wrong output are part of the
// result; an error means a bad Config, a fault of the host, or the end of ctx.
func Run(ctx context.Context, cfg Config) (*Result, error) {
	workloads, err := fs.Sub(files, "workloads")
	if err != nil {
		return nil, err
	}
	return measure.Run(ctx, cfg, workloads, hostfs.CacheDir())
}

// Install downloads pinned versions of the peers that cfg.Engines admits and cfg does not
// name a path for, and of the tools that it measures, into the cache.
// The messages of npm and micromamba go to log.
func Install(ctx context.Context, cfg Config, log io.Writer) error {
	if err := measure.CheckEngines(cfg.Engines); err != nil {
		return err
	}
	if hostfs.CacheDir() == "" {
		return errors.New("there is no cache folder to install into: set IJFW_WASM_CACHE")
	}
	return subject.Install(ctx, hostfs.CacheDir(), func(name string) bool {
		if name == subject.PythonTools || name == subject.NodeTools {
			return measure.NeedsTools(cfg, name)
		}
		named := (name == subject.CPython && cfg.CPython != "") || (name == subject.QuickJS && cfg.QuickJS != "")
		return !named && (len(cfg.Engines) == 0 || slices.Contains(cfg.Engines, name))
	}, log)
}

// Load reads a file that a result's WriteJSON wrote.
func Load(path string) (*Result, error) { return report.Load(path) }

// Compare writes a table of how the measurements and the goals have changed.
func Compare(w io.Writer, before, after *Result) error { return report.Compare(w, before, after) }
