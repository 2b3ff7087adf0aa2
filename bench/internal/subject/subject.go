// Package subject runs scripts on what a benchmark compares: our engines and their peers.
//
// Each subject works in a process of its own, a [Worker], which times its own runs.
// So none is slowed or helped by another's heap, and any can be ended.
package subject

import (
	"os"
	"strings"
	"time"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/internal/hostfs"
)

// The subjects' names.
const (
	Wasm       = "wasm"
	Logged     = "wasm-logged"
	Unmetered  = "wasm-unmetered"
	Wazy       = "wasm-wazy"
	WazyLogged = "wasm-wazy-logged"
	Native     = "native"
	Goja       = "goja"
	Python     = "python3"
	Node       = "node"
	Bwrap      = "bwrap"
	CPython    = "cpython"
	QuickJS    = "quickjs"
	Wazero     = "wazero"
	Compile    = "wazero-compile"
	Pyodide    = "pyodide"
	Emscripten = "quickjs-emscripten"
	Monty      = "monty"
)

// Names lists the subjects of a language, ours first.
func Names(lang ijfw.Language) []string {
	if lang == ijfw.Python {
		return []string{Wasm, Logged, Unmetered, Wazy, WazyLogged, Native, Python, Bwrap, CPython, Wazero, Compile, Pyodide, Monty}
	}
	return []string{Wasm, Logged, Unmetered, Wazy, WazyLogged, Native, Goja, Node, Bwrap, QuickJS, Wazero, Compile, Emscripten}
}

// WithLog returns the subject that is the named one with its log. A peer has none, and stays itself.
func WithLog(name string) string {
	if name == Wasm || name == Wazy {
		return name + "-logged"
	}
	return name
}

// Subject is one way to run one language. It is all that a worker is told.
type Subject struct {
	Name     string
	Language ijfw.Language
	Version  string // names no path

	Command     string   // another build of ours, which is then the worker and the command
	Interpreter string   // the executable of a process, or of the native engine, or the node of a driver
	Prefixes    []string // the folders that it needs
	Bwrap       string   // the executable, if it runs under that
	Driver      string   // the script that is its worker, if it comes from npm
	Packages    string   // and the folder that npm installed into

	Cache, Logs string // folders
}

// Job asks a worker for runs.
type Job struct {
	Script string `json:"script"`
	File   string `json:"file"` // where Script came from, if from a file
	Dir    string `json:"dir"`  // the project

	// InProject starts the script in Dir, with time enough for a slow engine.
	// Otherwise our engines have the default policy.
	InProject bool `json:"inProject"`
	// Booted lets a peer that is slow to boot leave that out.
	Booted bool `json:"booted"`

	// Runs follow each other for this long, and there is at least one.
	Duration time.Duration `json:"duration"`
	// Parallel is how many such series there are at once; 0 means 1.
	Parallel int `json:"parallel"`
	// Hold, if set, asks instead for this many more instances, kept alive once they have printed.
	Hold int `json:"hold"`
}

// Batch is the answer to a [Job].
type Batch struct {
	Runs    int           `json:"runs"`
	Elapsed time.Duration `json:"elapsed"`
	Output  string        `json:"output"` // of every run: runs that differ are an error
	Error   string        `json:"error"`
}

// Limit is the longest that a job may take.
const Limit = 3 * time.Minute

// Lacks reports whether a script failed for want of something that the subject does not offer.
func (s Subject) Lacks(failure error) bool {
	var signs []string
	switch s.Name {
	case Goja, QuickJS, Emscripten: // the language alone
		signs = []string{"ReferenceError", "could not load module", "has no modules"}
	case Wazero: // it has no temp folder for SQLite to sort in
		signs = []string{"sqlite3.OperationalError: disk I/O error"}
	case Bwrap:
		signs = []string{"No module named 'numpy'", "No module named 'pandas'"}
	case Monty: // part of the language
		signs = []string{"NotImplementedError", "ModuleNotFoundError", "AttributeError: module", "NameError"}
	}
	for _, sign := range signs {
		if strings.Contains(failure.Error(), sign) {
			return true
		}
	}
	return false
}

// cleanEnv is the environment of an interpreter. An inherited one can double Node's start.
func cleanEnv() []string { return []string{"LANG=C.UTF-8"} }

// env is the environment of a worker or of our command.
func (s Subject) env() []string {
	env := append(cleanEnv(), "IJFW_WASM_CACHE="+s.Cache, "IJFW_COMPUTE_LOG_ROOT="+s.Logs, "IJFW_WASM_PACKAGES="+hostfs.PackagesDir())
	for _, name := range []string{"PATH", "HOME", "TMPDIR", "TEMP", "TMP", "USERPROFILE"} {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}
