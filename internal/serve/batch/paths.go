package batch

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/engine/wasm"
	"github.com/ijfw/ijfw-wasm/internal/hostfs"
	"github.com/ijfw/ijfw-wasm/internal/run/runlog"
	"github.com/ijfw/ijfw-wasm/policy"
)

// maxPaths bounds the paths of one line, since each is compared with every other.
const maxPaths = 256

// narrowPaths checks the paths of req against the ceiling, and respells them so
// that they keep their meaning.
func (c *ceiling) narrowPaths(r *request, req *ijfw.Request) (granted grants, err error) {
	named := len(r.allowedPaths) + len(r.readPaths) + len(r.pythonPaths)
	if named > maxPaths {
		return nil, badRequest("the line names %d paths, and %d is the most: name the folders that hold them", named, maxPaths)
	}
	p := &req.Policy
	err = eachPath(p, func(field, spelled string) (_ string, err error) {
		path, known := c.real[spelled]
		if !known {
			if path, err = c.admit(field, spelled); err != nil {
				return "", err
			}
			spelled = c.grants.steadySpelling(spelled, path)
		}
		granted = append(granted, grant{field, path})
		return spelled, nil
	})
	if err != nil {
		return nil, err
	}
	if req.Engine == c.base.Engine && slices.Equal(granted, c.grants) {
		return granted, nil
	}
	if err := c.checkWrites(granted, req.Engine); err != nil {
		return nil, err
	}
	if granted.project() != c.grants.project() {
		if err := c.checkLogs(granted, req.Engine); err != nil {
			return nil, err
		}
		if p.Hide, err = c.moveHide(granted); err != nil {
			return nil, err
		}
		p.Hide = append(p.Hide, r.hide...)
	}
	return granted, nil
}

// admit resolves a path that a line names, which the flags must let a script
// read. It tells whether a path exists only where a script could.
func (c *ceiling) admit(field, spelled string) (string, error) {
	if spelled == "" {
		return "", badRequest("%s holds an empty path: name a file or folder", field)
	}
	path, err := planned(spelled)
	if err != nil {
		return "", err
	}
	holder := c.grants.holder(path)
	if holder == "" {
		return "", widens(field, "%.200q is outside what the command grants", spelled)
	}
	if rel, ok := inside(path, c.grants.project()); ok && c.hide.Covers(rel, !isFile(path)) {
		return "", widens(field, "%.200q is hidden by --hide", spelled)
	}
	for step := path; step != holder; step = filepath.Dir(step) {
		if hostfs.Reserved(fold(filepath.ToSlash(step))) {
			return "", badRequest("%s %.200q is within a runner's cache, logs or run folders: name a path outside them", field, spelled)
		}
	}
	for step := path; step != holder; step = filepath.Dir(step) {
		switch info, err := os.Lstat(step); {
		case errors.Is(err, fs.ErrNotExist):
			return "", badRequest("%s %.200q does not exist: check the spelling, or create it first", field, spelled)
		case err != nil:
			return "", badRequest("cannot use %s %.200q: %w", field, spelled, hostfs.Cause(err))
		case !info.IsDir() && !info.Mode().IsRegular(): // a Windows junction too, which is not resolved
			return "", badRequest("%s %.200q is or leads through a broken link, junction or device: name a regular file or a folder", field, spelled)
		}
	}
	return path, nil
}

// checkWrites compares write access at each path where it can change. So it also
// catches a line that leaves out a read-only grant within a writable one.
func (c *ceiling) checkWrites(granted grants, name ijfw.Engine) error {
	gains := func(path string) bool {
		return granted.writable(path, name == ijfw.EngineNative) && !c.grants.writable(path, c.base.Engine == ijfw.EngineNative)
	}
	for _, g := range granted {
		if g.field == allowedField && gains(g.path) {
			return widens(allowedField, "%q is read-only for the command", g.path)
		}
	}
	for _, g := range c.grants {
		if gains(g.path) {
			return widens(g.field, "no longer keeps %q read-only within an allowed path", g.path)
		}
	}
	return nil
}

// checkLogs is for a line with another project. The native engine masks only the
// logs in that one, where the wasm engine knows them anywhere by name.
func (c *ceiling) checkLogs(granted grants, name ijfw.Engine) error {
	project := c.grants.project()
	if project == "" || reach[name] < reach[ijfw.EngineNative] {
		return nil
	}
	logs := runlog.ProjectPath(project)
	for _, g := range granted {
		if mayBeWithin(logs, g.path) && exists(logs) {
			return widens(projectField, "leaves the logs in %q open through %s", logs, g.field)
		}
	}
	return nil
}

// moveHide returns the flags' hide patterns as they read from a line's own
// project. Patterns apply only there, so no other grant may reach what they hide.
func (c *ceiling) moveHide(granted grants) ([]string, error) {
	if len(c.base.Policy.Hide) == 0 {
		return nil, nil
	}
	// A comment hides nothing, but still rules out the engine that cannot hide.
	moved := []string{"#"}
	project := c.grants.project()
	if project == "" {
		return moved, nil
	}
	// Again, since a pattern may name a link that is newer than the batch.
	resolved, err := resolvePolicy(policy.Policy{ProjectRoot: project, Hide: c.base.Policy.Hide})
	if err != nil {
		return nil, err
	}
	hide, err := wasm.ParseHide(resolved.Hide)
	if err != nil {
		return nil, badRequest("%w", err)
	}
	for _, g := range granted {
		rel, inProject := inside(g.path, project)
		file := isFile(g.path)
		switch {
		case !inProject && !mayBeWithin(project, g.path):
		case inProject && g.field == projectField && !hide.Covers(rel, true):
			moved = append(moved, hide.Inside(rel)...)
		case g.field == projectField:
			return nil, widens(projectField, "%q would show what --hide hides", g.path)
		case hostfs.Within(g.path, granted.project()):
		case !inProject, hide.Covers(rel, !file), !file && len(hide.Inside(rel)) > 0:
			return nil, widens(projectField, "leaves %q of %s beyond the reach of --hide", g.path, g.field)
		}
	}
	return moved, nil
}

// inside returns the slash-separated way from dir to path, if path may lie in it.
func inside(path, dir string) (rel string, ok bool) {
	if dir == "" || !mayBeWithin(path, dir) {
		return "", false
	}
	depth := strings.Count(strings.TrimSuffix(filepath.ToSlash(dir), "/"), "/") + 1
	return strings.Join(strings.Split(filepath.ToSlash(path), "/")[depth:], "/"), true
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
