package service

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/ijfw/ijfw-wasm/internal/hostfs"
	"github.com/ijfw/ijfw-wasm/internal/run/engines"
	"github.com/ijfw/ijfw-wasm/internal/run/resolve"
	"github.com/ijfw/ijfw-wasm/policy"
)

// ProjectField is the field that names the project.
const ProjectField = "projectRoot"

// The other fields that name paths.
const (
	allowedField = "allowedPaths"
	readField    = "readPaths"
	pythonField  = "pythonPaths"
)

// grant is a resolved path, and the field that gave it.
type grant struct{ field, path string }

type grants []grant

// eachPath replaces every path in p, without writing to the lists that it had.
func eachPath(p *policy.Policy, replace func(field, path string) (string, error)) (err error) {
	if p.ProjectRoot != "" {
		if p.ProjectRoot, err = replace(ProjectField, p.ProjectRoot); err != nil {
			return err
		}
	}
	for _, list := range []struct {
		field string
		paths *[]string
	}{{allowedField, &p.AllowedPaths}, {readField, &p.ReadPaths}, {pythonField, &p.PythonPaths}} {
		paths := slices.Clone(*list.paths)
		for i, path := range paths {
			if paths[i], err = replace(list.field, path); err != nil {
				return err
			}
		}
		*list.paths = paths
	}
	return nil
}

func grantsOf(resolved *policy.Policy) (all grants) {
	_ = eachPath(resolved, func(field, path string) (string, error) {
		all = append(all, grant{field, path})
		return path, nil
	})
	return all
}

// project returns the project's path, or nothing.
func (all grants) project() string {
	if len(all) > 0 && all[0].field == ProjectField {
		return all[0].path
	}
	return ""
}

// holder returns the longest grant that contains path, or nothing.
func (all grants) holder(path string) (found string) {
	for _, g := range all {
		if len(g.path) > len(found) && hostfs.Within(path, g.path) {
			found = g.path
		}
	}
	return found
}

// writable decides as the engines do: by the longest grant, and for the writable
// one in a tie.
func (all grants) writable(path string, choice engines.Choice) bool {
	writable, longest := false, -1
	for _, g := range all {
		switch length := len(hostfs.Fold(g.path)); {
		case g.field == allowedField:
			if length >= longest && hostfs.Within(path, g.path) {
				writable, longest = true, length
			}
		case g.field != pythonField || choice.Only().SealsPythonPaths:
			if length > longest && hostfs.MayBeWithin(path, g.path) {
				writable, longest = false, length
			}
		}
	}
	return writable
}

// canReplace reports whether a script could put something else at path.
func (all grants) canReplace(path string) bool {
	return slices.ContainsFunc(all, func(g grant) bool {
		return g.field == allowedField && hostfs.MayBeWithin(path, g.path) && hostfs.Fold(path) != hostfs.Fold(g.path)
	})
}

// steadySpelling returns the name under which to grant path. That is spelled,
// which a script can then use too, unless a script could redirect it.
func (all grants) steadySpelling(spelled, path string) string {
	if runtime.GOOS == "windows" || hasDotDot(spelled) {
		return path
	}
	abs, err := filepath.Abs(spelled)
	if err != nil || abs == path {
		return path
	}
	// Past the part that scripts cannot change, it must have no link at all.
	start := abs
	for !all.isSteady(start, maxLinkDepth) {
		start = filepath.Dir(start)
	}
	if dir, err := hostfs.Real(start); err != nil || filepath.Join(dir, abs[len(start):]) != path {
		return path
	}
	return abs
}

const maxLinkDepth = 4

// isSteady reports whether no script can replace anything on the way to path,
// following at most depth links that lead to one another.
func (all grants) isSteady(path string, depth int) bool {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		dir, err := hostfs.Real(filepath.Dir(path))
		if err != nil || all.canReplace(filepath.Join(dir, filepath.Base(path))) {
			return false
		}
		target, err := os.Readlink(path)
		if err != nil {
			continue
		}
		if depth == 0 || hasDotDot(target) {
			return false
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(dir, target)
		}
		if !all.isSteady(filepath.Clean(target), depth-1) {
			return false
		}
	}
	return true
}

func hasDotDot(path string) bool { return slices.Contains(strings.Split(path, "/"), "..") }

func planned(spelled string) (string, error) {
	if err := resolve.Name("path", spelled); err != nil { // which bounds the work on one that does not exist
		return "", err
	}
	path, err := hostfs.Planned(spelled)
	if err != nil {
		return "", badRequest("cannot use the path %.200q: %w", spelled, hostfs.Cause(err))
	}
	return path, nil
}

// claims keeps a run apart from those that could swap one of its paths for a
// link, between our check and the engine's use of it. Runs that conflict take
// turns, in the order in which they came. The zero value is ready.
type claims struct {
	mu   sync.Mutex
	held []*claim
}

type claim struct {
	grants grants
	pinned bool // see [engine.Capabilities.PinsGrants]
	done   chan struct{}
}

// threatens reports whether c's script could replace a path of other's.
func (c *claim) threatens(other *claim) bool {
	return slices.ContainsFunc(other.grants, func(theirs grant) bool {
		return c.grants.canReplace(theirs.path) && !c.pins(theirs.path)
	})
}

func (c *claim) pins(path string) bool {
	return c.pinned && slices.ContainsFunc(c.grants, func(g grant) bool { return g.field != pythonField && g.path == path })
}

// take waits until no other run can replace the granted paths, and checks that
// none did. Call release after the run, whatever the error.
func (cs *claims) take(ctx context.Context, granted grants, pinned bool) (release func(), err error) {
	mine := &claim{granted, pinned, make(chan struct{})}
	cs.mu.Lock()
	earlier := slices.Clone(cs.held)
	cs.held = append(cs.held, mine)
	cs.mu.Unlock()
	release = func() {
		cs.mu.Lock()
		defer cs.mu.Unlock()
		cs.held = slices.DeleteFunc(cs.held, func(c *claim) bool { return c == mine })
		close(mine.done)
	}
	for _, other := range earlier {
		if other.threatens(mine) || mine.threatens(other) {
			select {
			case <-other.done:
			case <-ctx.Done():
				return release, ctx.Err()
			}
		}
	}
	for _, g := range granted {
		if now, err := hostfs.Real(g.path); err != nil || now != g.path {
			return release, badField(g.field, "%q was removed or replaced by a link after it was granted: put it back", g.path)
		}
	}
	return release, nil
}
