package vfs

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/ijfw/ijfw-wasm/internal/hostfs"
)

const (
	// MaxEntries is the length of the longest listing.
	MaxEntries = 1 << 20

	listBatch = 1024
)

// Entry is a name in a folder.
type Entry struct {
	Name string
	Kind Kind
}

// Inode returns a number for the entry in the folder dir. It is not zero, but
// it need not be the one that [FS.Stat] gives.
func (e Entry) Inode(dir string) uint64 { return inodeFor(join(dir, e.Name)) }

// List returns what the guest may see in a folder, sorted by name.
func (f *FS) List(dir string) ([]Entry, Errno) {
	n, errno := f.find("/", dir+"/.", true)
	if errno != OK {
		return nil, errno
	}
	var entries []Entry
	switch {
	case n.entry != nil:
		children, err := n.entry.children()
		if err != nil {
			return nil, EIO
		}
		for _, child := range children {
			entries = append(entries, Entry{child.name, child.kind})
		}
		f.charge(int64(len(entries)))
	case n.area != virtual && !n.unborn:
		if entries, errno = f.listHost(n); errno != OK {
			return nil, errno
		}
		f.charge(int64(len(f.links.folders[n.guest])))
		entries = f.links.addTo(entries, n.guest)
	}
	inner := f.mountedIn(n)
	entries = slices.DeleteFunc(entries, func(e Entry) bool { return slices.Contains(inner, e.Name) })
	for _, name := range inner {
		entries = append(entries, Entry{name, f.fixed[join(n.guest, name)].kind})
	}
	compared := 0
	slices.SortFunc(entries, func(a, b Entry) int {
		if compared++; compared%listBatch == 0 {
			f.charge(0) // the count depends on the host's order, so it only lets a stop land
		}
		return strings.Compare(a.Name, b.Name)
	})
	return entries, OK
}

// listHost returns the visible entries of a host folder, in no order.
func (f *FS) listHost(n *node) ([]Entry, Errno) {
	var entries []Entry
	errno := f.scan(n, 1, func(e Entry) Errno {
		if n.area == granted && f.guard().hides(join(n.host, e.Name), e.Kind == Directory) {
			return OK
		}
		if len(entries) == MaxEntries {
			return ENOMEM
		}
		entries = append(entries, e)
		return OK
	})
	return entries, errno
}

// scan visits every entry of a host folder, hidden or not, until visit fails.
// It charges cost for each.
func (f *FS) scan(n *node, cost int64, visit func(Entry) Errno) Errno {
	if n.overlaid {
		return f.scanOverlay(n, cost, visit)
	}
	root, errno := f.enter(n)
	if errno != OK {
		return errno
	}
	dir, err := root.openListing()
	if err != nil {
		return errnoOf(err)
	}
	defer func() { _ = dir.Close() }()
	for {
		batch, err := dir.ReadDir(listBatch)
		for _, e := range batch {
			f.charge(cost)
			if errno := visit(Entry{guestName(e.Name()), kindOf(hostfs.EntryType(e))}); errno != OK {
				return errno
			}
		}
		if errors.Is(err, io.EOF) {
			return OK
		}
		if err != nil {
			return errnoOf(err)
		}
	}
}
