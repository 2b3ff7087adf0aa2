// Package interp finds the host's Python and Node, and the files that each needs.
// It goes by the layout on disk, and never starts an interpreter.
package interp

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"github.com/ijfw/ijfw-wasm/engine"
)

// Interpreter is an installed Python or Node.
type Interpreter struct {
	// Path is what to execute. It may be a link, which is how a venv is chosen.
	Path string

	// Needs lists the files and folders that it reads, beyond the system's.
	Needs []string
}

// Finder looks for interpreters. It is safe for concurrent use.
type Finder struct {
	// Python and Node override the search, with a path or a command name.
	Python, Node string

	answers sync.Map // from a shim's path to what its version manager said
}

// Search describes the run that an interpreter is for.
type Search struct {
	Language  engine.Language
	Project   string
	Untrusted Untrusted

	// Confined says that the interpreter will run in a full sandbox, and so may
	// come from an untrusted folder.
	Confined bool
}

// Find returns the interpreter for s, or an [*engine.Error].
func (f *Finder) Find(ctx context.Context, s Search) (Interpreter, error) {
	names, override, code := []string{"node"}, f.Node, engine.CodeNodeNotOnPath
	if s.Language == engine.Python {
		names, override, code = []string{"python3", "python"}, f.Python, engine.CodePythonNotOnPath
	}
	switch {
	case override != "" && filepath.Base(override) != override:
		found, err := f.at(ctx, s, override)
		if err != nil {
			return found, Unusable(code, s.Language, "cannot use the interpreter %q (%w)", override, err)
		}
		return found, nil
	case override != "":
		names = []string{override}
	case s.Language == engine.Python && os.Getenv("IJFW_HOST") == "wayland":
		return f.bundled(ctx, s)
	}

	var skipped strings.Builder
	for _, name := range names {
		for _, path := range onPath(name) {
			found, err := f.at(ctx, s, path)
			if err == nil && s.Untrusted.Holds(found.Path) && isScript(found.Path) {
				err = errors.New("it is a script inside the project or a writable path")
			}
			if err == nil {
				return found, nil
			}
			fmt.Fprintf(&skipped, " (skipped %s: %v)", path, err)
		}
	}
	return Interpreter{}, Unusable(code, s.Language, "found no %s on PATH%s", strings.Join(names, " or "), skipped.String())
}

// Unusable returns the error for an interpreter that is missing or does not work.
func Unusable(code engine.Code, language engine.Language, format string, args ...any) error {
	kind := engine.NoNode
	if language == engine.Python {
		kind = engine.NoPython
	}
	cause := fmt.Errorf(format, args...)
	return engine.Errorf(code, "%w%.0w", engine.Notice{Kind: kind, Fact: cause.Error()}, cause)
}

// bundled returns the Python that comes with the Wayland host.
func (f *Finder) bundled(ctx context.Context, s Search) (Interpreter, error) {
	base := os.Getenv("WAYLAND_HOME")
	if base == "" {
		home, _ := os.UserHomeDir()
		base = filepath.Join(home, ".wayland")
	}
	if !filepath.IsAbs(base) {
		return Interpreter{}, engine.Errorf(engine.CodePythonHostPath, "Wayland's folder %q is not absolute: set WAYLAND_HOME to its full path", base)
	}
	path := filepath.Join(base, "runtime", "python", "bin", "python3")
	if runtime.GOOS == "windows" {
		path = filepath.Join(base, "runtime", "python", "python.exe")
	}
	found, err := f.at(ctx, s, path)
	if err != nil {
		return found, Unusable(engine.CodePythonBundledMissing, engine.Python, "cannot use Wayland's Python, %s (%w)", path, err)
	}
	return found, nil
}

// at describes the interpreter that path is, or stands for.
func (f *Finder) at(ctx context.Context, s Search, path string) (Interpreter, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return Interpreter{}, err
	}
	runnable := executables(path)
	if runnable == nil {
		return Interpreter{}, errors.New("it is missing, or not executable")
	}
	if path, err = f.behindShim(ctx, s, runnable[0]); err != nil {
		return Interpreter{}, err
	}
	if !s.Confined && s.Untrusted.Holds(path) {
		return Interpreter{}, errors.New("it is inside the project or a writable path, and this run has no full sandbox")
	}
	binary, err := filepath.EvalSymlinks(path)
	if err != nil {
		return Interpreter{}, err
	}
	if s.Language == engine.Python {
		return python(path, binary)
	}
	return node(path, binary), nil
}

func isScript(path string) bool { return strings.HasPrefix(head(path), "#!") }
