package vfs

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

// A symbolic link that the guest makes is never put on the host, where something
// else might follow it. It is an entry in a table, and its text is a guest path,
// which the walk checks like any other.

// MaxOwnLinks is the most symbolic links that a guest may have at once.
const MaxOwnLinks = 4096

type ownLink struct {
	text                        string
	inode                       uint64
	accessed, modified, changed int64
}

// ownLinks holds them by their folder's guest path, then by name. No folder is empty.
type ownLinks struct {
	folders     map[string]map[string]ownLink
	count, made int
}

func (l *ownLinks) at(guest string) (ownLink, bool) {
	link, ok := l.folders[path.Dir(guest)][path.Base(guest)]
	return link, ok
}

func (l *ownLinks) put(guest string, link ownLink) {
	dir := path.Dir(guest)
	if _, there := l.at(guest); !there {
		l.count++
	}
	if l.folders == nil {
		l.folders = map[string]map[string]ownLink{}
	}
	if l.folders[dir] == nil {
		l.folders[dir] = map[string]ownLink{}
	}
	l.folders[dir][path.Base(guest)] = link
}

func (l *ownLinks) drop(guest string) {
	if _, there := l.at(guest); !there {
		return
	}
	dir := path.Dir(guest)
	l.count--
	if delete(l.folders[dir], path.Base(guest)); len(l.folders[dir]) == 0 {
		delete(l.folders, dir)
	}
}

// dropFolder forgets the links of a folder that a program has removed.
func (l *ownLinks) dropFolder(guest string) {
	l.count -= len(l.folders[guest])
	delete(l.folders, guest)
}

func (l *ownLinks) moveFolder(from, to string) {
	moved := map[string]map[string]ownLink{}
	for dir, links := range l.folders {
		if rest, ok := Below(dir, from); ok {
			moved[path.Join(to, rest)] = links
			delete(l.folders, dir)
		}
	}
	for dir, links := range moved {
		l.dropFolder(dir)
		l.folders[dir] = links
	}
}

func (l *ownLinks) clone() ownLinks {
	copied := ownLinks{maps.Clone(l.folders), l.count, l.made}
	for dir, links := range l.folders {
		copied.folders[dir] = maps.Clone(links)
	}
	return copied
}

// addTo adds the links of a folder to the host's listing of it.
func (l *ownLinks) addTo(entries []Entry, dir string) []Entry {
	links := maps.Clone(l.folders[dir])
	for i := 0; i < len(entries) && len(links) > 0; i++ {
		delete(links, entries[i].Name)
	}
	for name := range links {
		entries = append(entries, Entry{name, Link})
	}
	return entries
}

// OwnLinkIn returns the first of the guest's symbolic links in or below a folder, or "".
func (f *FS) OwnLinkIn(folder string) (first string) {
	for dir, links := range f.links.folders {
		if within(dir, folder) {
			name := join(dir, slices.Min(slices.Collect(maps.Keys(links))))
			first = min(cmp.Or(first, name), name)
		}
	}
	return first
}

// showOwnLink lets n stand for the link of its name, if the host has nothing there.
// A file that a caller or a program has put in a link's place replaces it.
func (f *FS) showOwnLink(n *node) {
	if link, ok := f.links.at(n.guest); ok && n.missing {
		n.own, n.kind, n.missing = &link, Link, false
	} else if ok {
		f.links.drop(n.guest)
	}
}

// placeLink resolves the name of a new link, of either kind.
func (f *FS) placeLink(from, name string) (*node, Errno) {
	if !f.cfg.Links {
		return nil, EPERM
	}
	n, errno := f.resolve(from, name, false)
	switch {
	case errno != OK:
		return nil, errno
	case !n.missing:
		return nil, EEXIST
	case strings.HasSuffix(name, "/"):
		return nil, ENOENT
	case n.area != private:
		f.refuse(n.guest, NoLinks)
		return nil, EPERM
	case !utf8.ValidString(n.name()):
		return nil, EILSEQ
	}
	return n, OK
}

// Symlink makes a symbolic link in a [Private] folder.
func (f *FS) Symlink(text, from, name string) Errno {
	n, errno := f.placeLink(from, name)
	switch {
	case errno != OK:
		return errno
	case text == "":
		return ENOENT
	case len(text) > MaxPath:
		return ENAMETOOLONG
	case strings.IndexByte(text, 0) >= 0:
		return EINVAL
	case f.links.count == MaxOwnLinks:
		return EMLINK
	}
	if errno := f.touch(n.folder); errno != OK {
		return errno
	}
	now := Epoch
	if !f.cfg.Deterministic {
		now = time.Now().UnixNano()
	}
	f.links.made++
	f.links.put(n.guest, ownLink{text, ownInodes + uint64(f.links.made), now, now, now})
	return OK
}

// ownInodes lies above the numbers of [inodeFor], and within a JavaScript number.
const ownInodes = 1<<52 + 1

// touch gives a folder a new time, by which Python's importer knows to list it again.
func (f *FS) touch(dir *node) Errno {
	root, errno := f.enter(dir)
	if errno != OK {
		return errno
	}
	return errnoOf(root.Chtimes(".", time.Time{}, time.Now()))
}

func (f *FS) removeOwnLink(n *node) Errno {
	f.links.drop(n.guest)
	return f.touch(n.folder)
}

func (f *FS) moveOwnLink(src, dst *node) Errno {
	if !dst.missing {
		if errno := f.remove(dst); errno != OK {
			return errno
		}
	}
	if errno := f.touch(dst.folder); errno != OK {
		return errno
	}
	f.links.put(dst.guest, *src.own)
	return f.removeOwnLink(src)
}

func (l *ownLink) stat() Stat {
	return Stat{
		Device: 1, Inode: l.inode, Kind: Link, Mode: 0o777, Links: 1, Size: int64(len(l.text)),
		Accessed: l.accessed, Modified: l.modified, Changed: l.changed,
	}
}

func (f *FS) setOwnLinkTimes(n *node, times Times) {
	link := *n.own
	link.accessed, link.modified = *cmp.Or(times.Accessed, &link.accessed), *cmp.Or(times.Modified, &link.modified)
	f.links.put(n.guest, link)
}

// Hardlink gives a regular file of a [Private] folder another name in the same one. Each
// name counts against the disk limit, since each becomes a copy when the files are kept.
func (f *FS) Hardlink(oldFrom, oldName string, follow bool, newFrom, newName string) Errno {
	if !f.cfg.Links {
		return EPERM
	}
	src, errno := f.find(oldFrom, oldName, follow)
	if errno != OK {
		return errno
	}
	dst, errno := f.placeLink(newFrom, newName)
	switch {
	case errno != OK:
		return errno
	case src.mount != dst.mount:
		return EXDEV
	case src.kind != Regular:
		return EPERM
	}
	a := f.disk.existing(f.idOf(src), src.info)
	if errno := f.disk.alias(a, 1, src.info.Size()); errno != OK {
		return errno
	}
	if errno = f.linkOnHost(src, dst); errno != OK {
		f.disk.alias(a, -1, src.info.Size())
	}
	return errno
}
