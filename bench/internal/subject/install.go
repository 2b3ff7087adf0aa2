package subject

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

//go:embed driver.cjs
var driver []byte

// peer is a pinned package.
type peer struct {
	name, pkg, version string
	command, flag      string // of a program
}

var npmPeers = [...]peer{
	{name: Pyodide, pkg: "pyodide", version: "314.0.8"},
	{name: Emscripten, pkg: "quickjs-emscripten", version: "0.32.0"},
	{name: Monty, pkg: "@pydantic/monty", version: "0.0.18"},
}

var condaPeers = [...]peer{
	{CPython, "python", "3.13.5", "python3.13", "cpython"},
	{QuickJS, "quickjs", "2025.09.13", "qjs", "qjs"},
}

func npmPackage(name string) string {
	return npmPeers[slices.IndexFunc(npmPeers[:], func(p peer) bool { return p.name == name })].pkg
}

func condaPeer(name string) (peer, bool) {
	for _, p := range condaPeers {
		if p.name == name {
			return p, true
		}
	}
	return peer{}, false
}

// npmVersion returns the version of a package that npm has installed, or "".
func npmVersion(prefix, pkg string) string {
	var installed struct{ Version string }
	manifest, _ := os.ReadFile(filepath.Join(prefix, "node_modules", pkg, "package.json"))
	_ = json.Unmarshal(manifest, &installed)
	return installed.Version
}

// hasConda reports whether a conda environment has every pin, written as name=version.
func hasConda(prefix string, pins ...string) bool {
	records, _ := os.ReadDir(filepath.Join(prefix, "conda-meta"))
	return !slices.ContainsFunc(pins, func(pin string) bool {
		return !slices.ContainsFunc(records, func(record os.DirEntry) bool {
			return strings.HasPrefix(record.Name(), strings.Replace(pin, "=", "-", 1)+"-")
		})
	})
}

// Install puts the peers and tools that wanted accepts into the cache, with npm and micromamba,
// whose messages go to log. It goes on after a failure.
func Install(ctx context.Context, cache string, wanted func(name string) bool, log io.Writer) (err error) {
	root := filepath.Join(cache, folder)
	if err := os.MkdirAll(root, 0o700); err != nil {
		return err
	}
	install := func(name string, pins []string, tool string, args ...string) {
		if !wanted(name) {
			return
		}
		fmt.Fprintf(log, "installing %s with %s\n", strings.Join(pins, " "), tool)
		cmd := exec.CommandContext(ctx, tool, append(args, pins...)...)
		cmd.Stdout, cmd.Stderr = log, log
		if failure := cmd.Run(); failure != nil {
			err = errors.Join(err, fmt.Errorf("cannot install %s: %w", name, failure))
		}
	}
	npm := func(name, prefix string, pins ...string) {
		install(name, pins, "npm", "install", "--prefix", filepath.Join(root, prefix), "--save-exact", "--ignore-scripts",
			"--no-audit", "--no-fund", "--loglevel=error")
	}
	conda := func(name string, pins ...string) {
		if prefix := filepath.Join(root, name); !hasConda(prefix, pins...) {
			install(name, pins, "micromamba", "create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge")
		}
	}
	for _, p := range npmPeers {
		npm(p.name, "npm", p.pkg+"@"+p.version)
	}
	npm(NodeTools, NodeTools, nodeTools...)
	for _, p := range condaPeers {
		conda(p.name, p.pkg+"="+p.version)
	}
	python, _ := condaPeer(CPython) // which compiles the tools' .pyc files
	conda(PythonTools, append([]string{python.pkg + "=" + python.version}, pythonTools...)...)
	return err
}
