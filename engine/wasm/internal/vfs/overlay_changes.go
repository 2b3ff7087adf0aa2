package vfs

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"math"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ijfw/ijfw-wasm/internal/patch"
)

// MaxChanges is the most files that [FS.Changes] reports.
const MaxChanges = 100_000

// caches are the folders that tools fill of their own accord.
var caches = []string{"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", "node_modules/.cache"}

func isCache(rel string) bool {
	return slices.ContainsFunc(caches, func(dir string) bool { return strings.HasSuffix("/"+rel, "/"+dir) })
}

// ChangedBeyondCaches is [FS.Changed], but for what tools leave behind as they run.
func (f *FS) ChangedBeyondCaches() bool {
	var matters func(e *edit, rel string) bool
	matters = func(e *edit, rel string) bool {
		if isCache(rel) {
			return false
		}
		for name, child := range e.children {
			if f.charge(1); matters(child, path.Join(rel, name)) {
				return true
			}
		}
		return e.replaces()
	}
	return f.Changed() && matters(&f.overlay.edits, "")
}

// Changes is how the project under the overlay differs from the one on the host.
type Changes struct {
	// Files is sorted by path. A file that was moved is in it once, with both its paths.
	Files []patch.Change

	// InGit reports whether changes in a .git folder were left out, as those in caches are.
	InGit bool
}

// Changes compares the two, at a cost that depends only on what was changed. It
// charges nothing, and gives up soon after ctx ends. The files can be opened until
// the guest goes on.
func (f *FS) Changes(ctx context.Context) (Changes, error) {
	if !f.Changed() {
		return Changes{}, nil
	}
	f.Forget()
	defer f.Forget()

	project := f.overlay.project
	seen := &node{guest: "\x00v", kind: Directory, area: granted, host: project.host, overlaid: true, backing: project}
	seen.mount = seen
	c := comparison{FS: f, ctx: ctx, origins: map[*patch.File]source{}}
	if err := f.Unmetered(ctx, func() error { return c.folders("", project, seen) }); err != nil {
		return Changes{}, err
	}
	c.joinMoves()
	return c.found, nil
}

type comparison struct {
	*FS
	ctx     context.Context
	found   Changes
	origins map[*patch.File]source // of added files
}

type source struct {
	origin    string
	untouched bool
}

// folders compares what two folders hold. Either may be nil.
func (c *comparison) folders(rel string, before, after *node) error {
	names := map[string]bool{}
	if before != nil && after != nil && after.backing.host == before.host {
		for name := range cmp.Or(c.overlay.editAt(after.host), &edit{}).children {
			names[name] = true
		}
	} else {
		for _, dir := range []*node{before, after} {
			if dir == nil {
				continue
			}
			entries, errno := c.listHost(dir)
			if errno != OK {
				return unreadable(rel, errno)
			}
			for _, entry := range entries {
				names[entry.Name] = true
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if err := c.entry(path.Join(rel, name), before, after); err != nil {
			return err
		}
	}
	return nil
}

// entry compares what two folders have under one name.
func (c *comparison) entry(rel string, parents ...*node) error {
	c.charge(0)
	name := path.Base(rel)
	if patch.InGitFolder(name) {
		c.found.InGit = true
		return nil
	}
	if c.guard().access(join(c.overlay.project.host, rel)) != overlaid {
		return nil
	}
	var folders, leaves [2]*node
	for i, parent := range parents {
		if parent == nil {
			continue
		}
		switch n, errno := c.exactly(parent, name); {
		case errno != OK:
			return unreadable(rel, errno)
		case n == nil || n.kind == Unknown: // git has no place for a pipe or a device
		case n.kind == Directory:
			folders[i] = n
		default:
			leaves[i] = n
		}
	}
	if err := c.leaves(rel, leaves[0], leaves[1]); err != nil {
		return err
	}
	if folders == [2]*node{} || isCache(rel) {
		return nil
	}
	return c.folders(rel, folders[0], folders[1])
}

// exactly returns what a folder lists under a name, or nil.
func (c *comparison) exactly(dir *node, name string) (n *node, errno Errno) {
	var listed string
	if !dir.overlaid {
		n, listed, errno = c.beneath(dir, name)
	} else if n, errno = c.step(dir, name, true); errno == OK {
		listed = n.name()
	}
	if errno != OK || n.missing || listed != name {
		return nil, errno
	}
	return n, OK
}

// leaves compares two files or links. Either may be nil.
func (c *comparison) leaves(rel string, before, after *node) (err error) {
	if before == nil && after == nil || before != nil && after != nil && after.backing.host == before.host {
		return nil
	}
	var change patch.Change
	if change.Old, err = c.file(rel, before); err != nil {
		return err
	}
	if change.New, err = c.file(rel, after); err != nil {
		return err
	}
	switch {
	case before == nil && after.backing.area == granted:
		c.origins[change.New] = source{c.overlay.rel(after.backing.host), true}
	case before == nil:
		c.origins[change.New] = source{c.overlay.editAt(after.host).origin, false}
	case after != nil && before.kind == after.kind:
		if change.SameContents, err = patch.SameContents(c.ctx, change.Old, change.New); err != nil {
			return err
		} else if change.SameContents && change.Old.Mode == change.New.Mode {
			return nil
		}
	}
	if len(c.found.Files) == MaxChanges {
		return fmt.Errorf("more than %d files were changed", MaxChanges)
	}
	c.found.Files = append(c.found.Files, change)
	return nil
}

func (c *comparison) file(rel string, n *node) (*patch.File, error) {
	if n == nil {
		return nil, nil
	}
	n = cmp.Or(n.backing, n)
	if n.kind == Link {
		text, errno := c.linkText(n)
		if errno != OK {
			return nil, unreadable(rel, errno)
		}
		open := func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(filepath.ToSlash(text))), nil }
		return &patch.File{Path: rel, Mode: patch.Link, Size: int64(len(text)), Open: open}, nil
	}
	file := &patch.File{Path: rel, Mode: patch.Regular, Size: n.info.Size()}
	mode := uint32(n.info.Mode())
	if n.area == private {
		set := c.overrides[c.idOf(n)]
		mode = *cmp.Or(set.mode, &cmp.Or(set.guise, &guise{}).mode)
	}
	if mode&0o100 != 0 {
		file.Mode = patch.Executable
	}
	f := c.FS
	file.Open = func() (io.ReadCloser, error) {
		opened, errno := f.openHost(n, Flags{Read: true}, 0)
		if errno != OK {
			return nil, unreadable(rel, errno)
		}
		delete(f.files, opened)
		return struct {
			io.Reader
			io.Closer
		}{io.NewSectionReader(opened.host, 0, math.MaxInt64), opened.host}, nil
	}
	return file, nil
}

// joinMoves makes one change of a deleted file and the added one that came from it.
func (c *comparison) joinMoves() {
	files := c.found.Files
	deleted := map[string]*patch.Change{}
	for i, change := range files {
		if change.New == nil && change.Old.Mode != patch.Link {
			deleted[change.Old.Path] = &files[i]
		}
	}
	for i, change := range files {
		from := c.origins[change.New]
		if old := deleted[from.origin]; old != nil && change.New.Mode != patch.Link {
			files[i].Old, files[i].SameContents, old.Old = old.Old, from.untouched, nil
			delete(deleted, from.origin)
		}
	}
	c.found.Files = slices.DeleteFunc(files, func(change patch.Change) bool { return change == patch.Change{} })
	slices.SortFunc(c.found.Files, func(a, b patch.Change) int {
		return strings.Compare(cmp.Or(a.New, a.Old).Path, cmp.Or(b.New, b.Old).Path)
	})
}

func unreadable(rel string, errno Errno) error {
	why := "cannot be read"
	switch errno {
	case EACCES, EPERM:
		why = "may not be read"
	case ENOENT:
		why = "has just been changed on the host"
	}
	return fmt.Errorf("%.200q %s", cmp.Or(rel, "."), why)
}
