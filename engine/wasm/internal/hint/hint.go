// Package hint tells the author of a failed script what to do instead, when the
// cause is something that the sandbox lacks or refuses.
package hint

import (
	"fmt"
	"path"
	"slices"

	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/vfs"
)

// Kind is a class of trouble that a guest can report.
type Kind string

// The kinds, with what each takes as its detail.
const (
	Process  Kind = "process"
	Network  Kind = "network"
	Memory   Kind = "memory"   // an allocation failed, perhaps one too large to reach the host
	Disk     Kind = "disk"     // a write found no room
	Compiled Kind = "compiled" // the package's name
	Package  Kind = "package"  // the name of a Python module that was not found
	Module   Kind = "module"   // the same, in JavaScript
	Database Kind = "database" // SQLite would not write to a read-only database
	File     Kind = "file"     // an absolute guest path
)

// Trouble is a guest's report. Its text is the script's to choose.
type Trouble struct {
	Kind   Kind
	Detail string
}

const maxHints = 3

// Explain returns hints for a run that has failed. failure is the error that
// ended it, if the guest knew its kind. Otherwise the script may have caught an
// error and given up later, so what it lacked or was refused is explained.
func Explain(files *vfs.FS, failure *Trouble, lacked []Trouble) (hints []string) {
	files.Meter(func(int64) {}) // the run is over, and its fuel counted
	refusals := files.Refusals()
	slices.Reverse(refusals)
	add := func(hint string) {
		if hint != "" && len(hints) < maxHints && !slices.Contains(hints, hint) {
			hints = append(hints, hint)
		}
	}
	switch {
	case failure == nil:
		for _, trouble := range lacked {
			add(forLack(trouble))
		}
		for _, refusal := range refusals {
			_, probed := probedDatabase(files, refusal)
			if !probed && !isLoaderProbe(refusal.Path) && !leadsToAnother(files, refusal, refusals) {
				add(forRefusal(files, refusal))
			}
		}
	case failure.Kind == Database:
		add(forDatabase(files, refusals))
	case failure.Kind == File:
		add(forFile(files, refusals, path.Clean(failure.Detail)))
	default:
		add(forLack(*failure))
	}
	return hints
}

func forLack(t Trouble) string {
	switch t.Kind {
	case Process:
		return "the wasm engine cannot start processes: do the work in the script itself, or run with --engine native"
	case Network:
		return "the wasm engine has no network: pass the data in as a file or on stdin, or run with --engine native --allow-net"
	case Compiled:
		return fmt.Sprintf("%s needs compiled code, which the wasm engine cannot load: use the standard library, or run with --engine native", t.Detail)
	case Package:
		return fmt.Sprintf("%s is not in the standard library or the project: "+
			"pass the folder of a pure-Python package with --python-path, or run a compiled one with --engine native", t.Detail)
	case Module:
		if t.Detail != "" && t.Detail[0] != '.' && t.Detail[0] != '/' {
			return fmt.Sprintf("%s is not a builtin module or in the project's node_modules: install it there, as the script cannot", t.Detail)
		}
	}
	return ""
}

// isLoaderProbe reports whether an interpreter looks for a path of its own accord.
func isLoaderProbe(name string) bool {
	for ; name != "/" && name != "."; name = path.Dir(name) {
		if base := path.Base(name); base == "node_modules" || base == "package.json" || base == "__pycache__" {
			return true
		}
	}
	return false
}

// leadsToAnother reports whether a missing folder is only a step towards a path with a hint of its own.
func leadsToAnother(files *vfs.FS, r vfs.Refusal, all []vfs.Refusal) bool {
	return r.Why == vfs.NotFound && slices.ContainsFunc(all, func(other vfs.Refusal) bool {
		rest, below := vfs.Below(other.Path, r.Path)
		return below && rest != "" && forRefusal(files, other) != ""
	})
}

// forFile explains the error on one path.
func forFile(files *vfs.FS, refusals []vfs.Refusal, name string) string {
	// A refused mkdir is often followed by a look at whether the folder is there anyway.
	i := slices.Index(refusals, vfs.Refusal{Path: name, Why: vfs.ReadOnly})
	if i < 0 {
		i = slices.IndexFunc(refusals, func(r vfs.Refusal) bool { return r.Path == name })
	}
	if i < 0 { // a link, or the second path of a rename or copy
		if len(refusals) == 0 || refusals[0].Why == vfs.NotFound {
			return ""
		}
		i = 0
	}
	if hint := forRefusal(files, refusals[i]); hint != "" {
		return hint
	}
	if top := topFolder(name); !exists(files, top) {
		return fmt.Sprintf("%q is outside the sandbox: the project is at IJFW_PROJECT_ROOT, and --read-path grants more", name)
	}
	return ""
}

func forRefusal(files *vfs.FS, r vfs.Refusal) string {
	switch r.Why {
	case vfs.ReadOnly:
		return fmt.Sprintf("%q is read-only, as the whole project is: write to /scratch (which run --out DIR keeps), "+
			"or grant a folder with --allow-path", r.Path)
	case vfs.Hidden:
		return fmt.Sprintf("%q is hidden from this run (--hide): work without it", r.Path)
	}
	if rel, ok := vfs.Below(r.Path, "/scratch"); ok && rel != "" && !exists(files, r.Path) && inProject(files, rel) {
		return fmt.Sprintf("%q is in the project, but the script starts in an empty folder: "+
			"run with --cwd project, or build the path from the IJFW_PROJECT_ROOT variable", rel)
	}
	return ""
}

func inProject(files *vfs.FS, rel string) bool { return exists(files, path.Join("/project", rel)) }

func exists(files *vfs.FS, name string) bool {
	_, errno := files.Stat("/", name, true)
	return errno == vfs.OK
}

func topFolder(name string) string {
	for parent := path.Dir(name); parent != "/" && parent != "."; parent = path.Dir(name) {
		name = parent
	}
	return name
}
