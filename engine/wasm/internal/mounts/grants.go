package mounts

import (
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/vfs"
)

// alias shows the host file or folder host at the path guest.
type alias struct {
	guest, host string
	isDir       bool
}

// placeGrants mounts the project and the granted paths, and returns the rules
// that govern them.
func (l *layout) placeGrants() (vfs.Rules, error) {
	pol := &l.req.Policy
	rules := vfs.Rules{Project: pol.ProjectRoot, Hide: l.hide, Protected: l.req.Protected, Aliases: l.req.Aliases}
	if pol.ProjectRoot != "" {
		rules.Grants = append(rules.Grants, vfs.Grant{Path: pol.ProjectRoot})
		l.mounts = append(l.mounts, vfs.HostFolder(projectDir, pol.ProjectRoot))
	}
	for _, host := range pol.ReadPaths {
		rules.Grants = append(rules.Grants, vfs.Grant{Path: host})
	}
	for _, host := range pol.AllowedPaths {
		rules.Grants = append(rules.Grants, vfs.Grant{Path: host, Writable: true})
	}
	var aliases []alias
	for _, grant := range rules.Grants {
		found, err := l.aliasesOf(grant.Path)
		if err != nil {
			return vfs.Rules{}, err
		}
		aliases = append(aliases, found...)
	}
	l.placeAliases(aliases)
	return rules, nil
}

// aliasesOf returns the host paths at which a grant is to appear.
func (l *layout) aliasesOf(host string) ([]alias, error) {
	pol := &l.req.Policy
	if dir := l.protector(host); dir != "" {
		return nil, engine.Errorf(engine.CodeBadRequest,
			"cannot grant %q: %q holds the cache, logs or run folders; grant another path, or move those", host, dir)
	}
	isDir := true
	if host != pol.ProjectRoot {
		info, err := os.Stat(host)
		if err != nil {
			return nil, engine.Errorf(engine.CodeBadRequest, "cannot grant %q: %w", host, err)
		}
		isDir = info.IsDir()
	}
	rel, inProject := l.inProject(host)
	if inProject && l.hides(rel, isDir) {
		l.warn("%q is granted but also hidden, so the script cannot reach it", host)
		return nil, nil
	}
	if pol.Deterministic || runtime.GOOS == "windows" {
		if !inProject {
			return nil, engine.Errorf(engine.CodeUnsupported,
				"cannot grant %q: on Windows and in deterministic runs host paths do not appear, so a grant must lie in the project", host)
		}
		return nil, nil
	}
	found := []alias{{host, host, isDir}}
	for _, spelled := range slices.Sorted(maps.Keys(l.req.Aliases)) {
		if l.req.Aliases[spelled] == host {
			found = append(found, alias{spelled, host, isDir})
		}
	}
	return found, nil
}

// placeAliases mounts the outermost aliases. Those within them show through
// them, with the access that the rules give.
func (l *layout) placeAliases(aliases []alias) {
	slices.SortStableFunc(aliases, func(a, b alias) int { return len(a.guest) - len(b.guest) })
	var placed []alias
	for _, a := range aliases {
		if l.reserved(a.guest) {
			l.warn("%q does not appear at its host path, which the sandbox uses itself", a.guest)
			continue
		}
		if slices.ContainsFunc(placed, func(outer alias) bool { return l.showsThrough(a, outer) }) {
			continue
		}
		placed = append(placed, a)
		if a.isDir {
			l.mounts = append(l.mounts, vfs.HostFolder(a.guest, a.host))
		} else {
			l.mounts = append(l.mounts, vfs.HostFile(a.guest, a.host))
		}
	}
}

func (l *layout) showsThrough(inner, outer alias) bool {
	if outer.guest != "/" {
		return within(inner.guest, outer.guest)
	}
	// The guest's own folders cover parts of the host's root.
	covered := []string{scratchDir, scriptDir, tempDir, "/dev", "/lib"}
	return !slices.ContainsFunc(covered, func(dir string) bool { return within(inner.guest, dir) })
}

// reserved reports whether an alias would cover or enter a built-in mount.
// Aliases may lie within the two private folders.
func (l *layout) reserved(guest string) bool {
	clashes := func(builtin string) bool {
		return within(guest, builtin) || (guest != "/" && within(builtin, guest))
	}
	for _, d := range devices {
		if clashes(d.guest) {
			return true
		}
	}
	return guest == scratchDir || guest == tempDir || clashes(projectDir) || clashes(packagesDir) ||
		(l.script != "" && clashes(l.script)) ||
		slices.ContainsFunc(l.libs, func(lib Library) bool { return clashes(lib.Guest) })
}

func within(path, dir string) bool {
	_, ok := vfs.Below(path, dir)
	return ok
}

func (l *layout) warn(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(l.warnings, text) {
		l.warnings = append(l.warnings, text)
	}
}
