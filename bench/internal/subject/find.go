package subject

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/assets"
	"github.com/ijfw/ijfw-wasm/bench/internal/workload"
	"github.com/ijfw/ijfw-wasm/engine/wasm"
)

// folder is the part of the cache that belongs to benchmarks.
const folder = "bench"

// Finder looks for subjects.
type Finder struct {
	// Cache is the wasm engine's, and holds the installed peers. Temp is an empty folder.
	Cache, Temp string

	// Paths names interpreters by subject, in place of the search.
	Paths map[string]string

	found map[string]Subject // interpreters
}

// Find returns a subject, or says why it is missing and how to get it.
func (f *Finder) Find(ctx context.Context, name string, lang ijfw.Language) (s Subject, err error) {
	host, module := Python, assets.Python()
	if lang == ijfw.JavaScript {
		host, module = Node, assets.QuickJS()
	}
	switch name {
	case Wasm, Logged, Unmetered:
		runtime, version := wasm.Runtime()
		s.Version = fmt.Sprintf("%s %s on %s %s", module.Name, module.Version, runtime, version)
	case Wazy, WazyLogged:
		var runtime string
		s.Command, runtime, err = f.wazyBuild(ctx)
		s.Version = fmt.Sprintf("%s %s on %s", module.Name, module.Version, runtime)
		name = map[string]string{Wazy: Wasm, WazyLogged: Logged}[name] // as that build knows it
	case Goja:
		s.Version = moduleVersion("github.com/dop251/goja")
	case Wazero, Compile:
		s.Version = moduleVersion("github.com/tetratelabs/wazero")
	case Python, Node, CPython, QuickJS:
		s, err = f.interpreter(ctx, name)
	case Native, Bwrap:
		if s, err = f.interpreter(ctx, host); err == nil && name == Bwrap {
			err = s.findBwrap(ctx)
		}
	default:
		s, err = f.npmPeer(ctx, name)
	}
	s.Name, s.Language, s.Cache, s.Logs = name, lang, f.Cache, filepath.Join(f.Temp, "logs")
	if err == nil && (name == Native || name == Bwrap) {
		err = s.probe(ctx)
	}
	return s, err
}

// wazyBuild returns the executable that was built on wazy, and what it says of its runtime.
func (f *Finder) wazyBuild(ctx context.Context) (path, runtime string, err error) {
	const advice = "build ijfw-wasm with -tags wazy, and name that with --wazy"
	if f.Paths[Wazy] == "" {
		return "", "", errors.New(advice)
	}
	if path, err = exec.LookPath(f.Paths[Wazy]); err != nil {
		return "", "", fmt.Errorf("found no %s: %s", filepath.Base(f.Paths[Wazy]), advice)
	}
	answer, _ := output(exec.CommandContext(ctx, path, "version"))
	for line := range strings.Lines(answer) {
		if version, ok := strings.CutPrefix(line, "runtime wazy "); ok {
			path, err = filepath.Abs(path)
			return path, "wazy " + strings.TrimSpace(version), err
		}
	}
	return "", "", fmt.Errorf("%s does not run on wazy: %s", filepath.Base(path), advice)
}

func moduleVersion(path string) string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, dep := range info.Deps {
			if dep.Path == path {
				return dep.Version
			}
		}
	}
	return "unknown"
}

// probe finds out whether an OS wrapper works: one is often installed but blocked.
func (s Subject) probe(ctx context.Context) error {
	w, err := s.Start(false)
	if err != nil {
		return err
	}
	defer w.Close()
	if _, err := w.Do(ctx, Job{Script: workload.OneLine(s.Language).Script}); err != nil {
		return fmt.Errorf("it does not work here, and 'ijfw-wasm doctor' may say why: %w", err)
	}
	return nil
}

func (s *Subject) findBwrap(ctx context.Context) (err error) {
	if s.Bwrap, err = exec.LookPath("bwrap"); err != nil {
		return errors.New("bwrap is not on PATH: install bubblewrap, which needs Linux")
	}
	version, err := output(exec.CommandContext(ctx, s.Bwrap, "--version"))
	s.Version = strings.TrimSpace(version) + ", " + s.Version
	return err
}

// interpreter returns the executable itself, and not a version manager's shim.
func (f *Finder) interpreter(ctx context.Context, name string) (s Subject, err error) {
	if s, ok := f.found[name]; ok {
		return s, nil
	}
	command, advice := name, "install it, or name it with --"+strings.TrimSuffix(name, "3")
	if peer, ok := condaPeer(name); ok {
		command, advice = peer.command, "run 'ijfw-wasm bench --install', or name it with --"+peer.flag
		if installed, err := exec.LookPath(filepath.Join(f.Cache, folder, name, "bin", command)); err == nil {
			command = installed
		}
	}
	command = cmp.Or(f.Paths[name], command)
	path, err := exec.LookPath(command)
	if err != nil {
		return s, fmt.Errorf("found no %s: %s", filepath.Base(command), advice)
	}
	if s, err = describe(ctx, name, path); err != nil {
		return s, fmt.Errorf("%s does not work: %s", filepath.Base(command), advice)
	}
	if name == CPython && !strings.HasPrefix(s.Version, "CPython 3.13.") {
		return s, fmt.Errorf("found %s, not CPython 3.13: %s", s.Version, advice)
	}
	if f.found == nil {
		f.found = map[string]Subject{}
	}
	f.found[name] = s
	return s, nil
}

// describe asks an interpreter for its version, its executable and its folders.
func describe(ctx context.Context, name, path string) (s Subject, err error) {
	args := []string{"-I", "-c", `import platform as p, sys
print(p.python_implementation() + " " + p.python_version(), sys.executable, sys.prefix, sys.base_prefix, sep="\n")`}
	switch name {
	case Node:
		args = []string{"-p", `['Node ' + process.versions.node, process.execPath, path.resolve(process.execPath, '../..')].join('\n')`}
	case QuickJS:
		usage, _ := exec.CommandContext(ctx, path, "-h").Output() // its status is 1
		if s.Version, _, _ = strings.Cut(string(usage), "\n"); !strings.HasPrefix(s.Version, "QuickJS") {
			return s, errors.New("it is not QuickJS")
		}
		s.Interpreter, err = filepath.Abs(path)
		return s, err
	}
	answer, err := output(exec.CommandContext(ctx, path, args...))
	lines := strings.FieldsFunc(answer, func(r rune) bool { return r == '\n' || r == '\r' })
	if err != nil || len(lines) < 3 {
		return s, errors.Join(errors.New("it did not describe itself"), err)
	}
	s.Version, s.Prefixes = lines[0], slices.DeleteFunc(slices.Compact(lines[2:]), func(dir string) bool { return dir == "/usr" || dir == "/" })
	s.Interpreter, err = filepath.EvalSymlinks(lines[1])
	return s, err
}

func (f *Finder) npmPeer(ctx context.Context, name string) (Subject, error) {
	s, err := f.interpreter(ctx, Node)
	if err != nil {
		return s, err
	}
	s.Packages = filepath.Join(f.Cache, folder, "npm")
	version := npmVersion(s.Packages, npmPackage(name))
	if version == "" {
		return s, errors.New("it is not installed: run 'ijfw-wasm bench --install'")
	}
	s.Version, s.Driver = version+" on "+s.Version, filepath.Join(f.Temp, "driver.cjs")
	return s, os.WriteFile(s.Driver, driver, 0o600)
}
