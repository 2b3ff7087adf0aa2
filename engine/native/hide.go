package native

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/internal/hide"
	"github.com/ijfw/ijfw-wasm/internal/hostfs"
)

// A wrapper takes paths and no patterns, so the project is searched before the start.
const (
	maxSearched = 1_000_000 // entries
	maxMasks    = 500       // each costs a mount or two, and bwrap takes 9,000 arguments

	// Down to this depth, a folder is skipped if no pattern can match in it.
	pruningDepth = 3
)

// hiddenPaths returns the outermost paths that req's patterns match, sorted.
func hiddenPaths(ctx context.Context, req *engine.Request) ([]string, error) {
	p := &req.Policy
	patterns, err := hide.Parse(p.Hide)
	if err != nil {
		return nil, engine.Errorf(engine.CodeBadRequest, "%w", err)
	}
	if patterns.Empty() || p.ProjectRoot == "" {
		return nil, nil
	}
	s := hideSearch{req: req, patterns: patterns}
	if err := s.folder(ctx, ""); err != nil {
		return nil, err
	}
	slices.Sort(s.found)
	var outermost []string
	for _, found := range s.found {
		if longest(outermost, found) == "" {
			outermost = append(outermost, found)
		}
	}
	return outermost, nil
}

type hideSearch struct {
	req      *engine.Request
	patterns hide.Patterns
	searched int
	found    []string
}

func cannotHide(format string, args ...any) error {
	return engine.Errorf(engine.CodeUnsupported, "a wrapper cannot hide these files: "+format, args...)
}

func (s *hideSearch) folder(ctx context.Context, rel string) error {
	dir := filepath.Join(s.req.Policy.ProjectRoot, rel)
	if slices.Contains(s.req.Protected, dir) || strings.Count(rel, "/") < pruningDepth && s.patterns.Inside(rel) == nil {
		return nil
	}
	entries, err := os.ReadDir(dir)
	switch s.searched += len(entries); {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil && rel == "":
		return cannotHide("the project cannot be listed (%w)", hostfs.Cause(err))
	case err != nil: // a file in it may still open by name
		return s.add(dir)
	case s.searched > maxSearched:
		return cannotHide("the project has more than %d entries to search: start patterns with /, or hide its large folders too", maxSearched)
	}
	for _, entry := range entries {
		name := path.Join(rel, entry.Name())
		switch host := filepath.Join(dir, entry.Name()); {
		case ctx.Err() != nil:
			err = cannotHide("the search of the project ended early (%w)", context.Cause(ctx))
		case entry.Type()&fs.ModeSymlink != 0:
			err = s.link(name, host)
		case s.patterns.Matches(name, entry.IsDir()):
			err = s.add(host)
		case entry.IsDir():
			err = s.folder(ctx, name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// link masks what a hidden link leads to, since no wrapper can cover the link itself.
func (s *hideSearch) link(name, host string) error {
	if !s.patterns.Matches(name, false) && !s.patterns.Matches(name, true) {
		return nil
	}
	p := &s.req.Policy
	target, err := filepath.EvalSymlinks(host)
	if err != nil || !s.patterns.Matches(name, isFolder(target)) {
		return nil //nolint:nilerr // a broken link shows nothing
	}
	switch {
	case hostfs.Within(p.ProjectRoot, target):
		return cannotHide("the link %q leads to the whole project", name)
	case longest(slices.Concat([]string{p.ProjectRoot}, p.ReadPaths, p.AllowedPaths, p.PythonPaths), target) == "":
		return nil
	}
	return s.add(target)
}

func (s *hideSearch) add(host string) error {
	if s.found = append(s.found, host); len(s.found) > maxMasks {
		return cannotHide("the patterns match more than %d paths: hide the folders that hold them", maxMasks)
	}
	return nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
