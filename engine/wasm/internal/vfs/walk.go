package vfs

import (
	"path"
	"strings"

	"github.com/ijfw/ijfw-wasm/internal/hostfs"
)

const (
	maxLinks = 40

	// lookupCost is the charge for resolving one name.
	lookupCost = 8
)

// find resolves a path at which there must be something.
func (f *FS) find(from, name string, follow bool) (*node, Errno) {
	slashed := strings.HasSuffix(name, "/")
	n, errno := f.resolve(from, name, follow || slashed)
	switch {
	case errno != OK:
		return nil, errno
	case n.missing:
		return nil, f.absent(n, "")
	case slashed && n.kind != Directory:
		return nil, ENOTDIR
	}
	return n, OK
}

// absent records that n, and so the rest of a path below it, is not there.
func (f *FS) absent(n *node, rest string) Errno {
	switch {
	case n.hidden:
		f.refuse(path.Join(n.guest, rest), Hidden)
	case n.mount.entry == nil:
		f.refuse(path.Join(n.guest, rest), NotFound)
	}
	return ENOENT
}

// resolve walks a path, whose last name may be missing. It follows a link in
// that place only on request.
func (f *FS) resolve(from, name string, follow bool) (*node, Errno) {
	switch {
	case name == "":
		return nil, ENOENT
	case len(name) > MaxPath:
		return nil, ENAMETOOLONG
	case strings.IndexByte(name, 0) >= 0:
		return nil, EINVAL
	case name[0] != '/':
		name = join(from, name)
	}
	at, rest := f.start(name)
	fresh := false // at was looked up by this walk's last step
	for links := 0; rest != ""; {
		fresh = false
		if at.kind != Directory {
			return nil, ENOTDIR
		}
		f.charge(lookupCost)
		name, rest, _ = strings.Cut(rest, "/")
		rest = strings.TrimLeft(rest, "/")
		switch name {
		case ".":
			continue
		case "..":
			at, rest = f.start(path.Dir(at.guest) + "/./" + rest)
			continue
		}
		next, errno := f.step(at, name, rest == "")
		switch {
		case errno != OK:
			return nil, errno
		case next.missing && rest != "":
			return nil, f.absent(next, rest)
		case next.missing || next.kind != Link || (rest == "" && !follow):
			at, fresh = next, true
			continue
		}
		if links++; links > maxLinks {
			return nil, ELOOP
		}
		target, reachable, errno := f.target(next)
		switch {
		case errno != OK:
			return nil, errno
		case !reachable:
			return nil, f.absent(next, rest)
		case !path.IsAbs(target):
			target = join(at.guest, target)
		}
		if rest != "" {
			target = join(target, rest)
		}
		at, rest = f.start(target)
	}
	if !fresh && at.folder != nil {
		return f.step(at.folder, at.name(), true)
	}
	return at, OK
}

// start returns the folder from which to walk an absolute path, and the part
// that remains. It skips ahead when it knows the last name's folder.
func (f *FS) start(abs string) (*node, string) {
	dir, rest, dotted := strings.Cut(abs, "/./")
	if !dotted {
		i := strings.LastIndexByte(abs, '/')
		dir, rest = abs[:i], abs[i+1:]
	}
	if n := f.known[dir]; n != nil {
		if dotted || rest == "" {
			rest = "./" + rest
		}
		return n, rest
	}
	return f.fixed["/"], strings.TrimLeft(abs, "/")
}

// step looks up one name. The last name of a path is always looked up afresh.
func (f *FS) step(dir *node, name string, last bool) (*node, Errno) {
	guest := join(dir.guest, name)
	if len(name) > maxName || len(guest) > MaxPath {
		return nil, ENAMETOOLONG
	}
	if n := f.fixed[guest]; n != nil {
		return f.stepOntoMount(n)
	}
	if n := f.known[guest]; n != nil && !last {
		return n, OK
	}
	n := &node{guest: guest, area: dir.area, mount: dir.mount, missing: true}
	switch {
	case dir.area != virtual:
		n.host, n.folder = join(dir.host, name), dir
		if f.covers(n) {
			return f.stepInOverlay(n)
		}
		n, errno := f.stepOnHost(n)
		if errno == OK && n.area == private && f.links.count > 0 {
			f.showOwnLink(n)
		}
		return n, errno
	case dir.entry != nil:
		entry, errno := dir.entry.find(name)
		if entry != nil {
			n.entry, n.kind, n.missing = entry, entry.kind, false
		}
		return n, errno
	}
	return n, OK
}

func (f *FS) stepOntoMount(n *node) (*node, Errno) {
	if n.area != granted {
		return n, OK
	}
	if f.guard().protects(hostfs.Fold(n.host)) {
		return &node{guest: n.guest, mount: n, missing: true, hidden: true}, OK
	}
	if n.top != nil {
		return n, OK
	}
	file := *n
	if errno := f.refresh(&file); errno != OK {
		return nil, errno
	}
	if file.kind == Directory {
		return nil, ENOENT // only a file was granted
	}
	return &file, OK
}

func (f *FS) stepOnHost(n *node) (*node, Errno) {
	if n.folder.unborn {
		return n, OK
	}
	if _, errno := f.enter(n.folder); errno != OK {
		return nil, errno
	}
	errno := f.refresh(n)
	n.hidden = f.hides(n, n.kind == Directory) || (errno == OK && f.isSecondName(n))
	switch {
	case n.hidden || errno == ENOENT:
		n.kind, n.info = Unknown, nil
		return n, OK
	case errno != OK:
		return nil, errno
	}
	n.missing = false
	if n.kind == Directory {
		n = f.remember(n)
	}
	return n, OK
}

func (f *FS) hides(n *node, isDir bool) bool {
	return n.area == granted && f.guard().hides(n.host, isDir)
}
