package subject

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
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

// Install puts the peers that wanted accepts into the cache, with npm and micromamba,
// whose messages go to log. It goes on after a failure.
func Install(ctx context.Context, cache string, wanted func(name string) bool, log io.Writer) error {
	root := filepath.Join(cache, folder)
	err := os.MkdirAll(filepath.Join(root, "npm"), 0o700)
	if err != nil {
		return err
	}
	install := func(p peer, tool string, args ...string) {
		if !wanted(p.name) {
			return
		}
		fmt.Fprintf(log, "installing %s %s with %s\n", p.pkg, p.version, tool)
		cmd := exec.CommandContext(ctx, tool, args...)
		cmd.Stdout, cmd.Stderr = log, log
		if failure := cmd.Run(); failure != nil {
			err = errors.Join(err, fmt.Errorf("cannot install %s: %w", p.name, failure))
		}
	}
	for _, p := range npmPeers {
		install(p, "npm", "install", "--prefix", filepath.Join(root, "npm"), "--save-exact", "--ignore-scripts",
			"--no-audit", "--no-fund", "--loglevel=error", p.pkg+"@"+p.version)
	}
	for _, p := range condaPeers {
		prefix := filepath.Join(root, p.name)
		if records, _ := filepath.Glob(filepath.Join(prefix, "conda-meta", p.pkg+"-"+p.version+"-*.json")); records == nil {
			install(p, "micromamba", "create", "--yes", "--quiet", "--prefix", prefix,
				"--override-channels", "--channel", "conda-forge", p.pkg+"="+p.version)
		}
	}
	return err
}
