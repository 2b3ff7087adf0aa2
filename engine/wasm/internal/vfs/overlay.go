package vfs

import (
	"cmp"
	"maps"
	"path"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
)

// overlay lets the guest change the project without touching it. A tree of edits
// in memory says what each changed name stands for, and what the guest writes goes
// to numbered files in a private folder, the store.
//
// A node under the overlay has the path that the guest and the rules see, and a
// backing node, in the project or the store, through which it is read. A backing
// node in the project is never written.
type overlay struct {
	project *node // as it is on the host
	store   *node
	edits   edit
	count   int // of edits, at most
	stored  int // the last number given out
}

// edit is what has become of a name. With only children, it is a folder of the
// project on the way to other edits.
type edit struct {
	gone     bool
	origin   string // the path in the project from which it was moved or copied
	stored   string // its name in the store
	kind     Kind   // of what is stored
	children map[string]*edit
}

func (e *edit) replaces() bool { return e != nil && (e.gone || e.origin != "" || e.stored != "") }

func (e *edit) child(name string) *edit {
	if e == nil {
		return nil
	}
	return e.children[name]
}

// mountOverlay puts the overlay over every mount of the project.
func (f *FS) mountOverlay() {
	// With a NUL, their guest paths are ones that no guest can ask for.
	project, store := HostFolder("", f.cfg.Rules.Project).node, Private("\x00s", f.cfg.Overlay).node
	project.guest, project.mount, store.guest, store.mount = "\x00p", &project, "\x00s", &store
	f.overlay = &overlay{project: &project, store: &store}
	for _, n := range f.tops {
		if n.host == project.host {
			n.overlaid, n.backing = true, &project
		}
	}
}

// HasOverlay reports whether the guest may change a private copy of the project.
func (f *FS) HasOverlay() bool { return f.overlay != nil }

// Changed reports whether the guest may see a project that differs from the host's.
func (f *FS) Changed() bool { return f.overlay != nil && len(f.overlay.edits.children) > 0 }

// covers reports whether the overlay lies over a node that has yet to be looked up.
func (f *FS) covers(n *node) bool {
	return f.overlay != nil && n.area == granted && n.mount != f.overlay.project && f.guard().access(n.host) == overlaid
}

// rel returns the way to a host path from the project's root.
func (o *overlay) rel(host string) string {
	rel, _ := Below(host, o.project.host)
	return rel
}

func (o *overlay) editAt(host string) *edit {
	e := &o.edits
	for rest := o.rel(host); rest != "" && e != nil; {
		var name string
		name, rest, _ = strings.Cut(rest, "/")
		e = e.children[name]
	}
	return e
}

// record keeps the edit of a path, or drops it if e is nil.
func (o *overlay) record(host string, e *edit) {
	dir := &o.edits
	names := strings.Split(o.rel(host), "/")
	for _, name := range names[:len(names)-1] {
		if dir.children[name] == nil {
			o.set(dir, name, &edit{})
		}
		dir = dir.children[name]
	}
	o.set(dir, path.Base(host), e)
}

// put changes what a folder holds.
func (f *FS) put(n *node, e *edit) {
	f.overlay.record(n.host, e)
	if !f.cfg.Deterministic { // Python looks for a new module only in a folder whose time has changed
		f.noteOverlaidTimes(n.folder, Times{Modified: new(time.Now().UnixNano())})
	}
}

func (o *overlay) set(e *edit, name string, child *edit) {
	o.count -= len(e.children)
	switch {
	case child == nil:
		delete(e.children, name)
	case e.children == nil:
		e.children = map[string]*edit{strings.Clone(name): child}
	default:
		e.children[strings.Clone(name)] = child // and not the long path that it was cut from
	}
	o.count += len(e.children)
}

func (f *FS) noteOverlaidTimes(dir *node, times Times) {
	if f.describe(dir.backing) {
		f.setTimes(f.idOf(dir.backing), times)
	}
}

// describe makes sure that a backing node has its info, which the project's own may lack.
func (f *FS) describe(n *node) bool { return n.info != nil || f.refresh(n) == OK }

// stepInOverlay is [FS.stepOnHost] under the overlay.
func (f *FS) stepInOverlay(n *node) (*node, Errno) {
	n.overlaid = true
	backing, errno := f.backingOf(n)
	if errno != OK {
		return nil, errno
	}
	if backing != nil && backing.host == n.host && backing.top == nil { // the rules have just been asked
		n.hidden = backing.hidden
	} else {
		n.hidden = f.hides(n, backing != nil && backing.kind == Directory)
	}
	if backing == nil || backing.missing || n.hidden {
		return n, OK
	}
	n.backing, n.info, n.kind, n.missing = backing, backing.info, backing.kind, false
	if n.kind == Directory {
		n = f.remember(n)
		n.backing = backing
	}
	return n, OK
}

// backingOf looks up what n stands for, and gives n the name that is listed for it.
func (f *FS) backingOf(n *node) (*node, Errno) {
	o := f.overlay
	if n.host == o.project.host {
		return o.project, f.refresh(o.project)
	}
	switch e := o.editAt(n.host); {
	case e == nil:
	case e.gone:
		return nil, OK
	case e.stored != "":
		return f.step(o.store, e.stored, true)
	case e.origin != "":
		// If it has left that place on the host, that is most likely because the patch was applied.
		if moved, errno := f.inProject(e.origin); errno != OK || moved != nil {
			return moved, errno
		}
	}
	beneath, listed, errno := f.beneath(n.folder.backing, n.name())
	if errno != OK || listed == n.name() {
		return beneath, errno
	}
	// The host ignores letter case. A file has only one edit, whichever way it is spelled.
	other := join(n.folder.host, listed)
	if e := o.editAt(other); e != nil && e.gone {
		return nil, OK
	}
	n.host, n.guest = other, join(n.folder.guest, listed)
	if !o.editAt(other).replaces() {
		return f.step(n.folder.backing, listed, true)
	}
	return f.backingOf(n)
}

// beneath looks up a name in a backing folder, and says how that lists it.
func (f *FS) beneath(dir *node, name string) (n *node, listed string, errno Errno) {
	if n, errno = f.step(dir, name, true); errno != OK || n.missing {
		return n, name, errno
	}
	if gives, _ := f.givesSecondNames(dir); gives || runtime.GOOS != "linux" {
		name = cmp.Or(f.listedName(n), name)
	}
	return n, name, OK
}

// inProject returns what is at a path of the project on the host, or nil.
func (f *FS) inProject(rel string) (n *node, errno Errno) {
	n = f.overlay.project
	if dir := f.known[join(n.guest, path.Dir(rel))]; dir != nil {
		n, rel = dir, path.Base(rel)
	}
	for rel != "" {
		if f.charge(lookupCost); n.kind != Directory {
			return nil, OK
		}
		var name string
		name, rel, _ = strings.Cut(rel, "/")
		if n, errno = f.step(n, name, rel == ""); errno != OK || n.missing {
			return nil, errno
		}
	}
	return n, OK
}

// scanOverlay is [FS.scan] under the overlay.
func (f *FS) scanOverlay(n *node, cost int64, visit func(Entry) Errno) Errno {
	e, backing := f.overlay.editAt(n.host), n.backing
	errno := f.scan(backing, cost, func(entry Entry) Errno {
		// Hidden files stay behind when their folder is moved.
		if e.child(entry.Name).replaces() ||
			backing.host != n.host && f.guard().hides(join(backing.host, entry.Name), entry.Kind == Directory) {
			return OK
		}
		return visit(entry)
	})
	if e == nil || errno != OK {
		return errno
	}
	for _, name := range slices.Sorted(maps.Keys(e.children)) {
		f.charge(cost)
		switch child := e.children[name]; {
		case child.stored != "":
			errno = visit(Entry{name, child.kind})
		case child.origin != "":
			if moved, failed := f.step(n, name, true); failed == OK && !moved.missing {
				errno = visit(Entry{name, moved.kind})
			}
		}
		if errno != OK {
			break
		}
	}
	return errno
}

// vacancy returns an unused place in the store.
func (f *FS) vacancy() *node {
	store := f.overlay.store
	f.overlay.stored++
	name := strconv.Itoa(f.overlay.stored)
	return &node{guest: join(store.guest, name), host: join(store.host, name), area: private, mount: store, folder: store, missing: true}
}

// adopt makes something that is new in the store stand at n.
func (f *FS) adopt(n, backing *node) {
	n.backing, n.info, n.kind, n.missing = backing, backing.info, backing.kind, false
	f.put(n, &edit{stored: backing.name(), kind: backing.kind})
	seen := &guise{inode: inodeFor(backing.guest), mode: uint32(backing.info.Mode().Perm())}
	if project := f.overlay.project; f.describe(project) {
		seen.device = detailsOf(project.info).id.device
	}
	f.overrides[f.idOf(backing)] = override{guise: seen}
}

func (f *FS) mkdirInOverlay(n *node) Errno {
	backing := f.vacancy()
	if errno := f.mkdir(backing); errno != OK || backing.info == nil {
		return cmp.Or(errno, EIO)
	}
	f.adopt(n, backing)
	return OK
}

// vacate returns the edit that leaves nothing at n.
func (f *FS) vacate(n *node) (*edit, Errno) {
	beneath, listed, errno := f.beneath(n.folder.backing, n.name())
	if errno != OK || beneath.missing || listed != n.name() {
		return nil, errno
	}
	return &edit{gone: true}, OK
}

// discard frees what stands at n, whose edit the caller then replaces.
func (f *FS) discard(n *node) Errno {
	if n.kind == Directory {
		if errno := f.scan(n, 0, func(Entry) Errno { return ENOTEMPTY }); errno != OK {
			return errno
		}
		f.forgetFolder(n)
	}
	if n.backing.area == private {
		if errno := f.remove(n.backing); errno != OK {
			return errno
		}
	}
	for file := range f.files {
		if file.original != nil && file.original.host == n.host {
			file.original.host = ""
		}
	}
	return OK
}

func (f *FS) removeInOverlay(n *node) Errno {
	nothing, errno := f.vacate(n)
	if errno == OK {
		errno = f.discard(n)
	}
	if errno == OK {
		f.put(n, nothing)
	}
	return errno
}

// moveInOverlay copies nothing, however large the file or folder.
func (f *FS) moveInOverlay(src, dst *node) Errno {
	nothing, errno := f.vacate(src)
	if errno == OK && !dst.missing {
		errno = f.discard(dst)
	}
	if errno != OK {
		return errno
	}
	moved := cmp.Or(f.overlay.editAt(src.host), &edit{})
	if src.backing.area == granted {
		moved.origin = f.overlay.rel(src.backing.host)
	}
	f.put(src, nothing)
	f.put(dst, moved)
	if src.kind == Directory {
		f.Forget()
	}
	for file := range f.files {
		if o := file.original; o != nil && within(o.host, src.host) {
			o.host = dst.host + o.host[len(src.host):]
		}
	}
	return OK
}
