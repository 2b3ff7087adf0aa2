package vfs

import (
	"path"
	"strings"
)

// Mkdir creates a folder.
func (f *FS) Mkdir(from, name string) Errno {
	n, errno := f.resolve(from, name, false)
	if errno != OK {
		return errno
	}
	if !n.missing {
		return EEXIST
	}
	if errno := f.mayPlace(n, true); errno != OK {
		return errno
	}
	if n.overlaid {
		return f.mkdirInOverlay(n)
	}
	return f.mkdir(n)
}

func (f *FS) mkdir(n *node) Errno {
	root, name, errno := f.locate(n)
	if errno == OK {
		errno = f.disk.take(f.disk.entry())
	}
	if errno != OK {
		return errno
	}
	if err := root.Mkdir(name, 0o777); err != nil {
		f.disk.used -= f.disk.entry()
		return errnoOf(err)
	}
	f.listed.add(n)
	f.links.dropFolder(n.guest)
	if f.refresh(n) == OK {
		id := f.idOf(n)
		delete(f.overrides, id)
		f.disk.created(id)
	}
	return OK
}

// Unlink removes anything but a folder.
func (f *FS) Unlink(from, name string) Errno {
	n, errno := f.findEntry(from, name)
	if errno != OK {
		return errno
	}
	if n.kind == Directory {
		return EISDIR
	}
	return f.remove(n)
}

// Rmdir removes an empty folder.
func (f *FS) Rmdir(from, name string) Errno {
	n, errno := f.findEntry(from, name)
	switch {
	case errno != OK:
		return errno
	case n.kind != Directory:
		return ENOTDIR
	case path.Base(name) == ".":
		return EINVAL
	case path.Base(name) == "..":
		return ENOTEMPTY
	}
	return f.remove(n)
}

// findEntry is find for calls that act on a name. They follow no link in the
// last place, not even one that is spelled with a slash.
func (f *FS) findEntry(from, name string) (*node, Errno) {
	n, errno := f.resolve(from, name, false)
	switch {
	case errno != OK:
		return nil, errno
	case n.missing:
		return nil, f.absent(n, "")
	case strings.HasSuffix(name, "/") && n.kind != Directory:
		return nil, ENOTDIR
	}
	return n, OK
}

func (n *node) isMount() bool { return n.guest == n.mount.guest }

func (f *FS) remove(n *node) Errno {
	if errno := f.mayChange(n); errno != OK {
		return errno
	}
	if n.isMount() || (n.area == granted && f.guard().isGrant(n.host)) {
		return EBUSY
	}
	switch {
	case n.overlaid:
		return f.removeInOverlay(n)
	case n.own != nil:
		return f.removeOwnLink(n)
	case n.kind == Directory && f.links.folders[n.guest] != nil:
		return ENOTEMPTY
	}
	id := f.idOf(n)
	if n.kind == Directory {
		f.forgetFolder(n)
	}
	root, name, errno := f.locate(n)
	if errno != OK {
		return errno
	}
	switch errno := errnoOf(root.remove(name, n.kind)); errno {
	case OK:
		f.gone(n, id)
		f.listed.remove(n)
		return OK
	case EEXIST:
		return ENOTEMPTY
	default:
		return errno
	}
}

// gone settles the books for a file that has lost the name n.
func (f *FS) gone(n *node, id fileID) {
	if a := f.disk.accounts[id]; a != nil && a.aliases > 0 {
		f.disk.alias(a, -1, n.info.Size())
	} else if n.kind == Directory || detailsOf(n.info).links <= 1 {
		if a := f.disk.accounts[id]; a == nil || a.opens == 0 {
			delete(f.overrides, id)
		}
		f.disk.removed(id)
	}
}
