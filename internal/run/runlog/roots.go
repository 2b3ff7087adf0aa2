package runlog

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/ijfw/ijfw-wasm/internal/hostfs"
)

// Root is a folder that may hold logs.
type Root struct {
	base   string   // trusted, with links resolved
	below  []string // the way from base, where others may have planted links
	shared bool     // other users can write base
}

// Path returns the root's absolute path.
func (r Root) Path() string {
	return filepath.Join(r.base, filepath.Join(r.below...))
}

// Roots holds the candidates that are the same for every project.
type Roots struct {
	own  []Root // the operator's choice and the home folder
	temp []Root // empty if the temp folder cannot be found
}

// FindRoots reads the candidates from the environment.
func FindRoots() Roots {
	var roots Roots
	chosen := []string{os.Getenv("IJFW_COMPUTE_LOG_ROOT")}
	if home, err := os.UserHomeDir(); err == nil && filepath.IsAbs(home) {
		chosen = append(chosen, filepath.Join(home, hostfs.StateDir, hostfs.LogDir))
	}
	for _, dir := range chosen {
		if dir == "" {
			continue
		}
		if base, err := hostfs.Planned(dir); err == nil {
			roots.own = append(roots.own, Root{base: base})
		}
	}
	if base, err := hostfs.Planned(os.TempDir()); err == nil {
		roots.temp = []Root{{base: base, below: []string{"ijfw-run"}, shared: true}}
	}
	return roots
}

// For lists the candidates, best first, for a resolved project or for none.
func (r Roots) For(project string) []Root {
	roots := append(make([]Root, 0, len(r.own)+2), r.own...)
	if project != "" {
		roots = append(roots, Root{base: project, below: []string{hostfs.StateDir, hostfs.LogDir}})
	}
	return append(roots, r.temp...)
}

// Outside returns the roots that lie in none of the given paths.
func Outside(roots []Root, paths []string) []Root {
	return slices.DeleteFunc(slices.Clone(roots), func(root Root) bool {
		return slices.ContainsFunc(paths, func(path string) bool { return path != "" && hostfs.Within(root.Path(), path) })
	})
}

// ProjectPath returns the path of the root that lies in a project.
func ProjectPath(project string) string {
	return filepath.Join(project, hostfs.StateDir, hostfs.LogDir)
}

// make opens a folder under the root, and makes whatever is missing.
func (r Root) make(names ...string) (*os.Root, error) {
	if len(r.below) == 0 {
		if err := os.MkdirAll(r.base, 0o700); err != nil {
			return nil, err
		}
	}
	if r.shared {
		return r.descend(hostfs.MakePrivateDir, names)
	}
	return r.descend(hostfs.MakeDir, names)
}

func (r Root) descend(step func(*os.Root, string) (*os.Root, error), names []string) (*os.Root, error) {
	dir, err := os.OpenRoot(r.base)
	if err != nil {
		return nil, err
	}
	for _, name := range append(r.below[:len(r.below):len(r.below)], names...) {
		parent := dir
		dir, err = step(parent, name)
		_ = parent.Close()
		if err != nil {
			return nil, err
		}
	}
	return dir, nil
}
