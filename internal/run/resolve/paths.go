package resolve

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/ijfw/ijfw-wasm/internal/hostfs"
)

func (r *Resolved) paths(h *Host) (err error) {
	p := &r.Policy
	if p.ProjectRoot != "" {
		if p.ProjectRoot, err = r.folder(h, "project", p.ProjectRoot); err != nil {
			return err
		}
	}
	p.PythonPaths = slices.Clone(p.PythonPaths)
	for i, spelled := range p.PythonPaths {
		if p.PythonPaths[i], err = r.folder(h, "Python path", spelled); err != nil {
			return err
		}
	}
	if p.AllowedPaths, err = r.grants(h, "allowed path", p.AllowedPaths); err != nil {
		return err
	}
	if p.ReadPaths, err = r.grants(h, "read path", p.ReadPaths); err != nil {
		return err
	}
	return r.hide()
}

func (r *Resolved) folder(h *Host, role, spelled string) (string, error) {
	path, isDir, err := r.path(h, role, spelled)
	if err == nil && !isDir {
		err = badRequest("the %s %q is a file: name a folder", role, spelled)
	}
	return path, err
}

func (r *Resolved) grants(h *Host, role string, given []string) ([]string, error) {
	var paths []string
	for _, spelled := range given {
		path, _, err := r.path(h, role, spelled)
		if err != nil {
			return nil, err
		}
		if slices.Contains(paths, path) {
			continue
		}
		paths = append(paths, path)
		if project := r.Policy.ProjectRoot; project == "" || !hostfs.Within(path, project) {
			r.GrantWarnings = append(r.GrantWarnings, fmt.Sprintf("the %s %s is outside the project", role, path))
		}
	}
	return paths, nil
}

// path resolves one granted path and records its alias.
func (r *Resolved) path(h *Host, role, spelled string) (path string, isDir bool, err error) {
	if spelled == "" {
		return "", false, badRequest("the %s is empty: name a file or folder", role)
	}
	if err := Name(role, spelled); err != nil {
		return "", false, err
	}
	var info fs.FileInfo
	if path, err = hostfs.Real(spelled); err == nil {
		info, err = os.Stat(path)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", false, badRequest("the %s %q does not exist: check the spelling, or create it first", role, spelled)
	case err != nil:
		return "", false, badRequest("cannot use the %s %q: %w", role, spelled, hostfs.Cause(err))
	case !info.IsDir() && !info.Mode().IsRegular():
		return "", false, badRequest("the %s %q is a device, pipe or socket: name a regular file or a folder", role, spelled)
	}
	if err := h.checkUnprotected(role, spelled, path); err != nil {
		return "", false, err
	}
	r.addAlias(spelled, path, info)
	return path, info.IsDir(), nil
}

func (r *Resolved) addAlias(spelled, path string, info fs.FileInfo) {
	alias, err := filepath.Abs(spelled)
	if err != nil || alias == path {
		return
	}
	// Abs cancels "link/..", which can give the name of some other file.
	if other, err := os.Stat(alias); err != nil || !os.SameFile(info, other) {
		return
	}
	if r.Aliases == nil {
		r.Aliases = map[string]string{}
	}
	r.Aliases[alias] = path
}

func (h *Host) checkUnprotected(role, spelled, path string) error {
	for _, dir := range h.Protected {
		if hostfs.Within(path, dir) {
			return badRequest("the %s %q is within %s, which holds the runner's cache, logs or run folders: "+
				"name a path outside it", role, spelled, dir)
		}
	}
	return nil
}

// OutDir resolves the folder that keeps a run's files. It need not exist yet.
func (h *Host) OutDir(spelled string) (string, error) {
	path, err := hostfs.Planned(spelled)
	if err != nil {
		return "", badRequest("cannot use the out folder %q: %w", spelled, hostfs.Cause(err))
	}
	return path, h.checkUnprotected("out folder", spelled, path)
}
