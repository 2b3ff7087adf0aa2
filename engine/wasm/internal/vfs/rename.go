package vfs

import (
	"path"
	"strings"

	"github.com/ijfw/ijfw-wasm/internal/hostfs"
)

// Rename moves a file or folder within one mounted tree or between private ones,
// replacing what is at the new path. It refuses to take anything out from under
// a rule.
func (f *FS) Rename(oldFrom, oldName, newFrom, newName string) Errno {
	src, errno := f.findEntry(oldFrom, oldName)
	if errno != OK {
		return errno
	}
	dst, errno := f.resolve(newFrom, newName, false)
	switch {
	case errno != OK:
		return errno
	case isDots(oldName) || isDots(newName):
		return EBUSY
	case src.kind != Directory && strings.HasSuffix(newName, "/"):
		return ENOTDIR
	}
	if name := path.Base(newName); src.host == dst.host && src.overlaid && name != src.name() { // to another letter case
		dir := src.folder
		dst = &node{guest: join(dir.guest, name), host: join(dir.host, name), area: granted, mount: src.mount, folder: dir, overlaid: true, missing: true}
	}
	if errno := f.mayRename(src, dst); errno != OK {
		return errno
	}
	if src.host == dst.host {
		return OK
	}
	if errno := f.checkShapes(src, dst); errno != OK {
		return errno
	}
	if errno := f.move(src, dst); errno != OK {
		return errno
	}
	for file := range f.files {
		if rest, ok := Below(file.path, src.guest); ok {
			file.path = path.Join(dst.guest, rest)
		}
	}
	return OK
}

func isDots(name string) bool {
	base := path.Base(name)
	return base == "." || base == ".."
}

func (f *FS) mayRename(src, dst *node) Errno {
	if errno := f.mayChange(src); errno != OK {
		return errno
	}
	if errno := f.mayPlace(dst, src.kind == Directory); errno != OK {
		return errno
	}
	bothPrivate := src.area == private && dst.area == private
	if (commonMount(src, dst) == nil || src.overlaid != dst.overlaid) && !bothPrivate && !src.isMount() {
		return EXDEV // which tells the caller to copy
	}
	for _, n := range []*node{src, dst} {
		if n.isMount() || (n.area == granted && f.guard().pins(n.host)) {
			return EBUSY
		}
	}
	return OK
}

// commonMount returns a mounted folder that holds both nodes, or nil.
func commonMount(a, b *node) *node {
	for _, mount := range []*node{a.mount, b.mount} {
		if a.area == b.area && mount.top != nil && within(a.host, mount.host) && within(b.host, mount.host) {
			return mount
		}
	}
	return nil
}

// checkShapes gives the errors on which hosts differ, and vets what a folder
// would take along.
func (f *FS) checkShapes(src, dst *node) Errno {
	switch {
	case within(dst.host, src.host):
		return EINVAL
	case within(src.host, dst.host):
		return ENOTEMPTY
	case src.kind != Directory && dst.kind == Directory:
		return EISDIR
	case src.kind != Directory:
		return OK
	case !dst.missing && dst.kind != Directory:
		return ENOTDIR
	}
	filtered := src.area == granted && f.guard().filters(hostfs.Fold(src.host))
	if filtered || strings.Count(dst.host, "/") > strings.Count(src.host, "/") {
		return f.checkContents(src, dst.host)
	}
	return OK
}

// checkContents refuses to move dir to the host path dest if that would reveal
// a hidden file, or build a tree too deep for any path to reach.
func (f *FS) checkContents(dir *node, dest string) Errno {
	if len(dest) > MaxPath {
		return ENAMETOOLONG
	}
	var folders []string
	errno := f.scan(dir, 1, func(e Entry) Errno {
		isDir := e.Kind == Directory
		hidden := func(in string) bool { return dir.area == granted && f.guard().hides(join(in, e.Name), isDir) }
		switch was := hidden(dir.host); {
		case was && !hidden(dest), !was && dir.overlaid && hidden(dest): // the patch would only delete that one
			f.refuse(dir.guest, Hidden)
			return EACCES
		case !was && isDir:
			folders = append(folders, e.Name)
		}
		return OK
	})
	for i := 0; errno == OK && i < len(folders); i++ {
		var child *node
		if child, errno = f.step(dir, folders[i], true); errno == OK && child.kind == Directory {
			errno = f.checkContents(child, join(dest, folders[i]))
		}
	}
	return errno
}

func (f *FS) move(src, dst *node) Errno {
	switch {
	case src.overlaid:
		return f.moveInOverlay(src, dst)
	case src.own != nil:
		return f.moveOwnLink(src, dst)
	}
	replaces := !dst.missing && dst.own == nil && !sameFile(src.info, dst.info)
	if replaces && dst.kind == Directory { // which not every host can do in one step
		if errno := f.remove(dst); errno != OK {
			return errno
		}
		replaces = false
	}
	var replaced fileID
	if replaces {
		replaced = f.idOf(dst)
	}
	if src.kind == Directory {
		f.Forget()
	}
	if errno := f.renameOnHost(src, dst); errno != OK {
		return errno
	}
	if replaces {
		f.gone(dst, replaced)
	}
	if f.links.drop(dst.guest); src.kind == Directory && f.links.count > 0 {
		f.charge(int64(len(f.links.folders)))
		f.links.moveFolder(src.guest, dst.guest)
	}
	f.listed.remove(src)
	if dst.missing {
		f.listed.add(dst)
	}
	return OK
}
