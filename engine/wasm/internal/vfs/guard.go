package vfs

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/ijfw/ijfw-wasm/internal/hide"
	"github.com/ijfw/ijfw-wasm/internal/hostfs"
)

// Rules say what a guest may do with host files. They speak of absolute host
// paths, so they hold through every mount that leads to a file.
type Rules struct {
	// Grants give access; the longest that contains a path decides, and a
	// writable one wins a tie.
	Grants []Grant

	// Hide applies to the paths below Project.
	Project string
	Hide    hide.Patterns

	// Protected folders are hidden. They need not exist, and may have links
	// in their paths. So are those that [hostfs.Reserved] knows by name.
	Protected []string

	// Aliases maps other spellings of granted paths to their resolved forms,
	// for links that use those spellings.
	Aliases map[string]string
}

// Grant is a host file or folder, with links resolved.
type Grant struct {
	Path     string
	Writable bool
}

// guard applies Rules. Its paths have forward slashes. What denies is compared
// folded and what permits exactly, so no spelling gains anything.
type guard struct {
	grants    []guardedGrant
	project   string // folded
	hide      hide.Patterns
	protected []string // folded
}

type guardedGrant struct {
	path, folded string
	access       access
}

// access is what a grant allows.
type access uint8

const (
	readOnly access = iota
	writable
	overlaid
)

// guard compiles the rules on first use, since that takes system calls.
func (f *FS) guard() *guard {
	if f.compiled != nil {
		return f.compiled
	}
	rules := f.cfg.Rules
	g := &guard{project: hostfs.Fold(filepath.ToSlash(rules.Project)), hide: rules.Hide.Metered(func(units int64) { f.charge(units) })}
	for _, grant := range rules.Grants {
		path := filepath.ToSlash(grant.Path)
		guarded := guardedGrant{path, hostfs.Fold(path), readOnly}
		if f.overlay != nil && grant.Path == rules.Project {
			guarded.access = overlaid
		} else if grant.Writable {
			guarded.access = writable
		}
		g.grants = append(g.grants, guarded)
	}
	for _, dir := range rules.Protected {
		for _, path := range spellings(dir) {
			g.protected = append(g.protected, hostfs.Fold(filepath.ToSlash(path)))
		}
	}
	f.compiled = g
	return g
}

// spellings returns path as given, and as it reads with the links in each of
// its prefixes resolved.
func spellings(path string) []string {
	found := []string{path}
	for dir, rest := path, ""; dir != filepath.Dir(dir); {
		resolved, err := hostfs.Follow(dir)
		if err == nil && resolved == dir {
			break
		}
		if err == nil {
			found = append(found, filepath.Join(resolved, rest))
		}
		dir, rest = filepath.Dir(dir), filepath.Join(filepath.Base(dir), rest)
	}
	return slices.Compact(found)
}

// hides reports whether a path is out of reach, given that its folder is not.
func (g *guard) hides(path string, isDir bool) bool {
	folded := hostfs.Fold(path)
	if g.protects(folded) || hostfs.Reserved(folded) {
		return true
	}
	if !g.filters(folded) || folded == g.project {
		return false
	}
	depth := strings.Count(strings.TrimSuffix(g.project, "/"), "/") + 1
	return g.hide.Matches(strings.SplitN(path, "/", depth+1)[depth], isDir)
}

func (g *guard) protects(folded string) bool {
	return slices.ContainsFunc(g.protected, func(dir string) bool { return within(folded, dir) })
}

// filters reports whether hide patterns apply at a path.
func (g *guard) filters(folded string) bool {
	return g.project != "" && !g.hide.Empty() && within(folded, g.project)
}

func (g *guard) access(path string) access {
	folded := hostfs.Fold(path)
	found, longest := readOnly, -1
	for _, grant := range g.grants {
		length := len(grant.folded)
		switch {
		case grant.access != readOnly && length >= longest && within(path, grant.path):
			found, longest = grant.access, length
		case grant.access == readOnly && length > longest && within(folded, grant.folded):
			found, longest = readOnly, length
		}
	}
	return found
}

func (g *guard) isGrant(path string) bool {
	folded := hostfs.Fold(path)
	return slices.ContainsFunc(g.grants, func(grant guardedGrant) bool { return grant.folded == folded })
}

// pins reports whether a rule names the path or something in it. To rename
// such a path would carry files out from under the rule, or in under it.
func (g *guard) pins(path string) bool {
	folded := hostfs.Fold(path)
	return strings.HasSuffix(folded, "/"+hostfs.StateDir) ||
		slices.ContainsFunc(g.grants, func(grant guardedGrant) bool { return within(grant.folded, folded) }) ||
		slices.ContainsFunc(g.protected, func(dir string) bool { return within(dir, folded) })
}
