package vfs

import (
	"hash/fnv"
	"io/fs"

	"github.com/ijfw/ijfw-wasm/internal/hostfs"
)

// Kind is a WASI file type.
type Kind uint8

// The kinds. Host devices, FIFOs and sockets are Unknown.
const (
	Unknown   Kind = 0
	Character Kind = 2
	Directory Kind = 3
	Regular   Kind = 4
	Link      Kind = 7
)

// folderSize is the size of a folder whose real one is not shown.
const folderSize = 4096

// Stat describes a file. Times are in nanoseconds since 1970.
type Stat struct {
	Device, Inode               uint64
	Kind                        Kind
	Mode                        uint32 // permission bits
	Links                       uint64
	Size                        int64
	Accessed, Modified, Changed int64
}

// fileID identifies a host file, whatever its name.
type fileID struct{ device, inode uint64 }

// details is what [fs.FileInfo] leaves to each OS.
type details struct {
	id                fileID
	links             uint64
	allocated         int64
	accessed, changed int64
}

// override is metadata that the guest has set. It reads back the same whatever
// the host made of it.
type override struct {
	mode  *uint32
	times Times // deterministic runs, and folders under the overlay
	guise *guise
}

func kindOf(mode fs.FileMode) Kind {
	switch {
	case mode&fs.ModeSymlink != 0:
		return Link
	case mode.IsDir():
		return Directory
	case mode.IsRegular():
		return Regular
	}
	return Unknown
}

// inodeFor makes up an inode number. It is never zero, which libc skips, and
// fits a JavaScript number.
func inodeFor(path string) uint64 {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(path))
	return hash.Sum64()>>12 + 1
}

// Stat describes the file at a path.
func (f *FS) Stat(from, name string, follow bool) (Stat, Errno) {
	n, errno := f.find(from, name, follow)
	if errno != OK {
		return Stat{}, errno
	}
	if n.own != nil {
		return n.own.stat(), OK
	}
	if n.area == virtual || n.unborn {
		return plainStat(n), OK
	}
	if n.top != nil {
		if errno := f.refresh(n); errno != OK {
			return Stat{}, errno
		}
	}
	var id fileID
	if len(f.overrides) > 0 {
		id = f.idOf(n)
	}
	return f.hostStat(n, n.info, id), OK
}

// plainStat describes n without a word from the host.
func plainStat(n *node) Stat {
	st := Stat{
		Device: 1, Inode: inodeFor(n.guest), Kind: n.kind, Mode: 0o644, Links: 1,
		Accessed: Epoch, Modified: Epoch, Changed: Epoch,
	}
	switch {
	case n.kind == Directory && n.area == private && n.top != nil:
		st.Mode, st.Size = 0o700, folderSize
	case n.kind == Directory:
		st.Mode, st.Size = 0o755, folderSize
	case n.kind == Link:
		st.Mode = 0o777
	case n.device != NoDevice:
		st.Mode = 0o666
	case n.entry != nil:
		st.Size = n.entry.size
	}
	return st
}

func (f *FS) hostStat(n *node, info fs.FileInfo, id fileID) Stat {
	st, set := plainStat(n), f.overrides[id]
	if n.kind == Regular || (n.kind == Link && !f.cfg.Deterministic) {
		st.Size = info.Size()
	}
	if !f.cfg.Deterministic {
		d := detailsOf(info)
		st.Links, st.Accessed, st.Modified, st.Changed = d.links, d.accessed, info.ModTime().UnixNano(), d.changed
		switch {
		case onWindows:
			st.Inode = inodeFor(hostfs.Fold(n.host))
		case set.guise != nil:
			st.Device, st.Inode, st.Mode = set.guise.device, set.guise.inode, set.guise.mode
		case n.area == private && n.top != nil: // keeps the identity it had before it existed
		case n.area == private: // on the same device as its top, or it would pass for a mount
			st.Inode, st.Mode = d.id.inode, uint32(info.Mode().Perm())
		default:
			st.Device, st.Inode, st.Mode = d.id.device, d.id.inode, uint32(info.Mode().Perm())
		}
	}
	if set.mode != nil {
		st.Mode = *set.mode
	}
	if set.times.Accessed != nil {
		st.Accessed = *set.times.Accessed
	}
	if set.times.Modified != nil {
		st.Modified = *set.times.Modified
	}
	return st
}
