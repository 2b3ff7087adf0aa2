// Package mounts lays out the files that a guest sees, from a request.
package mounts

import (
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/vfs"
	"github.com/ijfw/ijfw-wasm/internal/hide"
	"github.com/ijfw/ijfw-wasm/policy"
)

// The guest's own folders.
const (
	projectDir = "/project"
	scratchDir = "/scratch"
	scriptDir  = "/script"
	tempDir    = "/tmp"

	// packagesDir holds the Python paths outside the project, numbered from 1.
	packagesDir = "/lib/packages"
)

var devices = [...]struct {
	guest  string
	device vfs.Device
}{
	{"/dev/null", vfs.Null},
	{"/dev/stderr", vfs.Stderr},
	{"/dev/stdin", vfs.Stdin},
	{"/dev/stdout", vfs.Stdout},
	{"/dev/urandom", vfs.Random},
}

// Library is a read-only tree to mount at the path Guest.
type Library struct {
	Guest string
	FS    fs.FS

	shared *vfs.Library
}

// NewLibrary returns a library that keeps what runs read from it. Call it once
// a process; the result is safe for concurrent runs.
func NewLibrary(guest string, fsys fs.FS) Library {
	return Library{Guest: guest, FS: fsys, shared: vfs.NewLibrary(fsys)}
}

// NewLargeLibrary returns a library that keeps no file's contents: see [vfs.NewLargeLibrary].
func NewLargeLibrary(guest string, fsys fs.FS) Library {
	return Library{Guest: guest, FS: fsys, shared: vfs.NewLargeLibrary(fsys)}
}

// View is what a run sees.
type View struct {
	FS       *vfs.FS
	File     string   // the script's guest path, "-" for stdin, or empty for inline code
	Cwd      string   // the guest folder to start in
	Env      []string // sorted NAME=value entries
	Imports  []string // the guest folders that follow the standard library on Python's path
	Warnings []string
}

// ForBoot returns the file system in which an image is made: only libraries.
func ForBoot(libs []Library) *vfs.FS {
	return vfs.New(vfs.Config{Mounts: libraryMounts(libs), Deterministic: true})
}

// ForRun returns the view for a request, or an [*engine.Error]. It opens and
// creates nothing; the caller closes the view's FS.
func ForRun(req *engine.Request, libs []Library) (*View, error) {
	pol := &req.Policy
	hidden, err := hide.Parse(pol.Hide)
	if err != nil {
		return nil, engine.Errorf(engine.CodeBadRequest, "%w", err)
	}
	l := &layout{req: req, libs: libs, hide: hidden, mounts: libraryMounts(libs)}
	l.mounts = append(l.mounts,
		vfs.Private(scratchDir, func() (string, error) { return req.Folders.Scratch() }),
		vfs.Private(tempDir, func() (string, error) { return req.Folders.Temp() }),
	)
	for _, d := range devices {
		l.mounts = append(l.mounts, vfs.Special(d.guest, d.device))
	}
	view := &View{File: l.placeScript(), Cwd: scratchDir, Env: environment(pol)}
	if pol.Cwd == policy.CwdProject {
		if pol.ProjectRoot == "" {
			return nil, engine.Errorf(engine.CodeBadRequest, "cwd is %q but the run has no project: name one, or start in %q", pol.Cwd, policy.CwdScratch)
		}
		view.Cwd = projectDir
	}
	rules, err := l.placeGrants()
	if err != nil {
		return nil, err
	}
	view.Imports = l.placeImports(&rules)
	if slices.ContainsFunc(rules.Grants, func(g vfs.Grant) bool { return g.Path == "/" }) {
		rules.Protected = slices.Concat(rules.Protected, []string{"/proc"}) // which would lay open this very process
	}
	if l.hideWork > maxHideWork {
		return nil, engine.Errorf(engine.CodeBadRequest, "trying the hide patterns on the granted paths takes too long: give fewer or simpler ones")
	}
	view.Warnings = l.warnings
	cfg := vfs.Config{Mounts: l.mounts, Rules: rules, Disk: pol.Disk, Links: true, Deterministic: pol.Deterministic}
	if pol.Overlay {
		folders, ok := req.Folders.(engine.OverlayFolders)
		if !ok || pol.ProjectRoot == "" {
			return nil, engine.Errorf(engine.CodeBadRequest, "an overlay needs a project, and a folder for what is written")
		}
		cfg.Overlay = folders.Overlay
	}
	view.FS = vfs.New(cfg)
	return view, nil
}

// layout is a mount table in the making.
type layout struct {
	req      *engine.Request
	libs     []Library
	hide     hide.Patterns
	hideWork int64
	mounts   []vfs.Mount
	script   string // where the script is mounted alone, if it is
	warnings []string
}

// maxHideWork bounds the matching that is done before the run, where no deadline
// stops it. It takes about a quarter of a second.
const maxHideWork = 50_000_000

// hides is [hide.Patterns.Covers] until that bound is passed, which fails the run.
func (l *layout) hides(rel string, isDir bool) (hidden bool) {
	defer func() {
		if l.hideWork > maxHideWork {
			_ = recover()
		}
	}()
	return l.hide.Metered(func(units int64) {
		if l.hideWork += units; l.hideWork > maxHideWork {
			panic("too much work")
		}
	}).Covers(rel, isDir)
}

func libraryMounts(libs []Library) []vfs.Mount {
	const usual = 5 // two private folders, the script, and the project at two paths
	mounts := make([]vfs.Mount, 0, len(libs)+len(devices)+usual)
	for _, lib := range libs {
		if lib.shared == nil {
			lib.shared = vfs.NewLibrary(lib.FS)
		}
		mounts = append(mounts, vfs.Shared(lib.Guest, lib.shared))
	}
	return mounts
}

// placeScript returns the script's guest path. A file that does not show in the
// project gets a mount of its own.
func (l *layout) placeScript() string {
	file := l.req.File
	if file == "" || file == engine.StdinFile {
		return file
	}
	if rel, ok := l.inProject(file); ok && !l.hides(rel, false) && l.protector(file) == "" {
		return path.Join(projectDir, rel)
	}
	name := filepath.Base(file)
	if name == "." || name == ".." || name == string(filepath.Separator) {
		name = "script"
	}
	l.script = path.Join(scriptDir, name)
	l.mounts = append(l.mounts, vfs.Bytes(l.script, l.req.Source))
	return l.script
}

// placeImports mounts the Python paths, and returns them followed by the project.
func (l *layout) placeImports(rules *vfs.Rules) (imports []string) {
	if l.req.Language != engine.Python {
		return nil
	}
	for i, host := range l.req.Policy.PythonPaths {
		guest := path.Join(packagesDir, strconv.Itoa(i+1))
		if rel, ok := l.inProject(host); ok {
			guest = path.Join(projectDir, rel)
			if l.hides(rel, true) {
				l.warn("the Python path %q is also hidden, so the script cannot import from it", host)
			}
		} else {
			l.mounts = append(l.mounts, vfs.HostFolder(guest, host))
			rules.Grants = append(rules.Grants, vfs.Grant{Path: host})
		}
		imports = append(imports, guest)
	}
	if l.req.Policy.ProjectRoot != "" {
		imports = append(imports, projectDir)
	}
	return imports
}

func (l *layout) inProject(host string) (rel string, ok bool) {
	if l.req.Policy.ProjectRoot == "" {
		return "", false
	}
	return below(host, l.req.Policy.ProjectRoot)
}

// protector returns the protected folder in which a host path lies, if any.
func (l *layout) protector(host string) string {
	for _, dir := range l.req.Protected {
		if _, ok := below(host, dir); ok {
			return dir
		}
	}
	return ""
}

func below(host, dir string) (rel string, ok bool) {
	return vfs.Below(filepath.ToSlash(host), filepath.ToSlash(dir))
}

func environment(pol *policy.Policy) []string {
	vars := map[string]string{"HOME": scratchDir, "TMPDIR": tempDir, "TEMP": tempDir, "TMP": tempDir}
	if pol.ProjectRoot != "" {
		vars["IJFW_PROJECT_ROOT"] = projectDir
	}
	maps.Copy(vars, pol.Env)
	env := make([]string, 0, len(vars))
	for _, name := range slices.Sorted(maps.Keys(vars)) {
		env = append(env, name+"="+vars[name])
	}
	return env
}
