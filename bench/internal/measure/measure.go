// Package measure decides what a benchmark runs, and takes its samples in turn.
package measure

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/bench/internal/report"
	"github.com/ijfw/ijfw-wasm/bench/internal/subject"
	"github.com/ijfw/ijfw-wasm/bench/internal/workload"
)

// Config says what to measure. Its zero value means everything.
type Config struct {
	// These filter by name; an empty one lets all through. docs/reference/bench.md lists the names.
	Measures, Languages, Engines, Workloads []string

	// Rounds is the number of samples of each series. Zero means five, or as many
	// as fit in a time that is longer for the series that a goal needs.
	Rounds int

	// Quick takes only what the goals need, in at most three short rounds.
	Quick bool

	// Script is a file to measure instead of the workloads, with Project as its
	// folder. The peers run it without any sandbox.
	Script, Project string

	// Command is the ijfw-wasm executable, which the measures first and start run.
	Command string

	// Wazy is the same version of that, built with -tags wazy, to measure beside it.
	Wazy string

	// These name the peers' executables, in place of the search.
	Python, Node, CPython, QuickJS string

	// Fixtures is a folder in which to write and leave the tasks' files.
	// Empty means a temporary one.
	Fixtures string

	// Progress, if set, is told of each step as it starts.
	Progress func(done, total int, step string)
}

// cell is a series that is being filled.
type cell struct {
	*report.Series
	subject subject.Subject
	work    workload.Workload
	spent   time.Duration
}

// group is the cells of one measure and language, which take turns.
type group []*cell

// session is one run of the harness.
type session struct {
	Config
	files  fs.FS // the workloads
	finder subject.Finder
	result *report.Result

	languages []ijfw.Language
	subjects  map[report.Engine]*subject.Subject // by name and language; nil if missing
	tools     map[ijfw.Language]subject.Tools
	groups    []group
	empty     string // the project of one-line scripts and kernels

	workers  map[workerKey]*subject.Worker
	preludes map[preludeKey]float64
	wanted   map[string]string // by task
	varies   bool              // the user's script prints something else each time
}

// Run measures what cfg asks for. files has the folders of the workloads, and cache is the wasm engine's.
func Run(ctx context.Context, cfg Config, files fs.FS, cache string) (_ *report.Result, err error) {
	s := &session{
		Config: cfg, files: files, subjects: map[report.Engine]*subject.Subject{}, tools: map[ijfw.Language]subject.Tools{},
		workers: map[workerKey]*subject.Worker{}, preludes: map[preludeKey]float64{}, wanted: map[string]string{},
	}
	if err := s.check(); err != nil {
		return nil, err
	}
	temp, err := os.MkdirTemp("", "ijfw-bench-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(temp)) }()
	s.finder = subject.Finder{Cache: cmp.Or(cache, filepath.Join(temp, "cache")), Temp: temp, Paths: map[string]string{
		subject.Python: s.Python, subject.Node: s.Node, subject.CPython: s.CPython, subject.QuickJS: s.QuickJS, subject.Wazy: s.Wazy,
	}}
	s.empty, s.Fixtures = filepath.Join(temp, "empty"), cmp.Or(s.Fixtures, filepath.Join(temp, "fixtures"))
	s.Project = cmp.Or(s.Project, s.empty)
	for _, dir := range []*string{&s.empty, &s.Fixtures, &s.Project, &s.finder.Cache} {
		if *dir, err = filepath.Abs(*dir); err == nil {
			err = os.MkdirAll(*dir, 0o700)
		}
		if err != nil {
			return nil, err
		}
	}
	s.result = &report.Result{Date: time.Now().UTC().Truncate(time.Second), Machine: report.ThisMachine()}
	if err := s.plan(ctx); err != nil {
		return nil, err
	}
	if err := s.fill(ctx); err != nil {
		return nil, err
	}
	s.result.Summarise()
	return s.result, nil
}
