package vfs

import (
	"io"
)

// copyStep is the most that is copied between two charges.
const copyStep = 256 << 10

// original is a file of the project that is open under the overlay. It is read in
// place, whatever it was opened for, until its first change copies it to the store.
// So opening a large database to query it takes no space.
type original struct {
	host   string // where the guest has it, or "" if that has removed it
	origin string
}

// guise is how a file in the store appears: on the project's device, and with the
// identity and mode of the file that it is a copy of.
type guise struct {
	device, inode uint64
	mode          uint32
}

func (f *FS) createInOverlay(n *node, flags Flags) (*File, Errno) {
	backing := f.vacancy()
	file, errno := f.create(backing, flags)
	if errno == OK {
		f.adopt(n, backing)
		file.node, file.path = n, n.guest
	}
	return file, errno
}

func (f *FS) openInOverlay(n *node, flags Flags) (file *File, errno Errno) {
	if n.backing.area == private {
		file, errno = f.openExisting(n.backing, flags)
	} else {
		file, errno = f.openHost(n.backing, Flags{Read: true}, 0)
	}
	if errno != OK {
		return nil, errno
	}
	file.node, file.path = n, n.guest
	if n.backing.area == private {
		return file, OK
	}
	shared := &original{n.host, f.overlay.rel(n.backing.host)}
	for other := range f.files {
		if other.original != nil && other.original.host == n.host {
			shared = other.original
		}
	}
	file.original, file.appends = shared, flags.Append
	if flags.Truncate {
		if errno := file.Truncate(0); errno != OK {
			file.Close()
			return nil, errno
		}
	}
	return file, OK
}

// withFile changes a file's metadata under the overlay, which takes a copy as any change does.
func (f *FS) withFile(n *node, change func(*File) Errno) Errno {
	file, errno := f.openInOverlay(n, Flags{Read: true})
	if errno != OK {
		return errno
	}
	defer file.Close()
	return change(file)
}

// own readies a file for a change, if it is an original. It copies at most the first
// keep bytes to the store, and turns all who have the file open to that copy.
func (file *File) own(keep int64) Errno {
	f, was := file.fs, file.original
	if was == nil {
		return OK
	}
	info, err := file.host.Stat()
	if err != nil {
		return errnoOf(err)
	}
	backing := f.vacancy()
	copied, errno := f.create(backing, Flags{Write: true})
	if errno != OK {
		return errno
	}
	kept := false
	defer func() { // also when a stop lands
		if copied.Close(); !kept {
			f.remove(backing)
		}
	}()
	if errno := copied.fill(file.host, min(keep, info.Size())); errno != OK {
		return errno
	}
	d := detailsOf(info)
	if errno := copied.setHostTimes(Times{Accessed: &d.accessed, Modified: new(info.ModTime().UnixNano())}); errno != OK {
		return errno
	}

	reopened := map[*File]*File{}
	for other := range f.files {
		if other.original == was {
			reopened[other] = nil
		}
	}
	for other := range reopened {
		if reopened[other], errno = f.openHost(backing, Flags{Read: true, Write: true}, 0); errno != OK {
			return errno
		}
		defer reopened[other].Close() // by then with the original's descriptor
	}
	for other, fresh := range reopened {
		other.host, fresh.host = fresh.host, other.host
		other.id, other.account, other.original = copied.id, copied.account, nil
		other.account.opens++
	}
	f.overrides[copied.id] = override{guise: &guise{d.id.device, d.id.inode, uint32(info.Mode().Perm())}}
	if kept = was.host != ""; kept {
		f.overlay.record(was.host, &edit{stored: backing.name(), kind: Regular, origin: was.origin})
	}
	return OK
}

// fill copies the start of another file into a new one.
func (file *File) fill(from *fileHandle, size int64) Errno {
	if errno := file.fs.disk.resize(file.account, size, 0); errno != OK {
		return errno
	}
	buffer := make([]byte, max(1, min(size, copyStep)))
	for done := int64(0); done < size; done += copyStep {
		step := min(size-done, copyStep)
		file.fs.charge(step / 64)
		if _, err := io.CopyBuffer(io.NewOffsetWriter(file.host, done), io.NewSectionReader(from, done, step), buffer); err != nil {
			return errnoOf(err)
		}
	}
	return OK
}
