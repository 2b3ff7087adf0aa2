package vfs

import (
	"cmp"
	"maps"
	"slices"
	"unicode/utf8"

	"github.com/ijfw/ijfw-wasm/internal/hostfs"
)

// Some file systems find a file under a name that they do not list, and that no
// rule would recognise: ENV~1 or ".env." for .env, or .env:stream. On those, a
// name counts only if its folder lists it.

// listedNames remembers what has been learnt to that end.
type listedNames struct {
	devices map[uint64]bool                // whether each may give second names
	folders map[string]map[string][]string // by host path: the names, by their folded form
	count   int
}

// maxListed is the number of names above which only those of the folders in use are kept.
const maxListed = 1 << 16

func (l *listedNames) add(n *node) {
	if names := l.folders[n.folder.host]; names != nil {
		folded := hostfs.Fold(n.name())
		names[folded] = append(names[folded], n.name())
		l.count++
	}
}

func (l *listedNames) remove(n *node) {
	if names := l.folders[n.folder.host]; names != nil {
		folded := hostfs.Fold(n.name())
		names[folded] = slices.DeleteFunc(names[folded], func(name string) bool { return name == n.name() })
		if len(names[folded]) == 0 {
			delete(names, folded)
		}
		delete(l.folders, n.host)
	}
}

// isSecondName reports whether the host found n under such a name.
func (f *FS) isSecondName(n *node) bool {
	if onWindows && !utf8.ValidString(n.name()) {
		return true
	}
	if n.area != granted {
		return false
	}
	gives, errno := f.givesSecondNames(n.folder)
	return errno != OK || gives && f.listedName(n) == ""
}

// listedName returns the name under which n's folder lists it, or "".
func (f *FS) listedName(n *node) string {
	if name := f.recall(n); name != "" {
		return name
	}
	// Someone else may have made it since the folder was last read.
	names, count := map[string][]string{}, 0
	_ = f.scan(cmp.Or(n.folder.backing, n.folder), 0, func(e Entry) Errno { // for no fuel, which must not depend on the file system
		if count++; count > MaxEntries {
			return ENOMEM
		}
		folded := hostfs.Fold(e.Name)
		names[folded] = append(names[folded], e.Name)
		return OK
	})
	if f.listed.folders == nil {
		f.listed.folders = map[string]map[string][]string{}
	} else if f.listed.count > maxListed {
		maps.DeleteFunc(f.listed.folders, func(dir string, _ map[string][]string) bool { return !within(n.host, dir) })
		f.listed.count = 0
	}
	f.listed.folders[n.folder.host] = names
	f.listed.count += count
	return f.recall(n)
}

// recall allows another letter case or normal form of a listed name, if that is the same file.
func (f *FS) recall(n *node) string {
	names := f.listed.folders[n.folder.host][hostfs.Fold(n.name())]
	if slices.Contains(names, n.name()) {
		return n.name()
	}
	for _, name := range names {
		listed := node{area: n.area, folder: n.folder, host: join(n.folder.host, name)}
		if f.refresh(&listed) == OK && sameFile(listed.info, n.info) && !f.hides(&listed, n.kind == Directory) {
			return name
		}
	}
	return ""
}

func (f *FS) givesSecondNames(dir *node) (bool, Errno) {
	root, errno := f.enter(dir)
	if errno != OK {
		return false, errno
	}
	device := detailsOf(cmp.Or(dir.backing, dir).info).id.device
	gives, known := f.listed.devices[device]
	if !known {
		if f.listed.devices == nil {
			f.listed.devices = map[uint64]bool{}
		}
		gives = root.givesSecondNames()
		f.listed.devices[device] = gives
	}
	return gives, OK
}
