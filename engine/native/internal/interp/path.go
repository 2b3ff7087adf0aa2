package interp

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/ijfw/ijfw-wasm/internal/hostfs"
)

// Untrusted lists folders whose programs must not run outside a sandbox.
type Untrusted []string

// Holds reports whether path, or a link on the way to it, is in one of the folders.
func (u Untrusted) Holds(path string) bool {
	links := map[string]string{}
	resolved, _ := Follow(path, links)
	for _, dir := range u {
		if hostfs.Within(resolved, dir) {
			return true
		}
		for link := range links {
			if hostfs.Within(link, dir) {
				return true
			}
		}
	}
	return false
}

// Program returns the first executable of that name on PATH that is outside the folders.
func (u Untrusted) Program(name string) (string, error) {
	found := onPath(name)
	if i := slices.IndexFunc(found, func(path string) bool { return !u.Holds(path) }); i >= 0 {
		return found[i], nil
	}
	if len(found) > 0 {
		return "", fmt.Errorf("%s is inside the project or a writable path", found[0])
	}
	return "", fmt.Errorf("%s is not on PATH", name)
}

// onPath returns every executable of that name in the absolute entries of PATH.
func onPath(name string) []string {
	if filepath.IsAbs(name) {
		return executables(name)
	}
	var found []string
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if filepath.IsAbs(dir) {
			found = append(found, executables(filepath.Join(dir, name))...)
		}
	}
	return found
}

// executables returns path, with the extension that Windows adds, if it can be run.
func executables(path string) []string {
	if path, err := exec.LookPath(path); err == nil {
		return []string{path}
	}
	return nil
}

// Follow resolves an absolute path, and adds each link that it passes to links,
// with the link's resolved target.
func Follow(path string, links map[string]string) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil || resolved == path {
		return resolved, err
	}
	dir, err := Follow(filepath.Dir(path), links)
	if err != nil {
		return resolved, nil
	}
	link := filepath.Join(dir, filepath.Base(path))
	if target, err := os.Readlink(link); err == nil && links[link] == "" {
		links[link] = resolved
		if !filepath.IsAbs(target) {
			target = filepath.Join(dir, target)
		}
		_, _ = Follow(target, links)
	}
	return resolved, nil
}

// head returns the start of a regular file, or nothing.
func head(path string) string { return prefixOfFile(path, 4096) }

func prefixOfFile(path string, size int64) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(file, size))
	return string(text)
}

func exists(path ...string) bool {
	_, err := os.Stat(filepath.Join(path...))
	return err == nil
}
