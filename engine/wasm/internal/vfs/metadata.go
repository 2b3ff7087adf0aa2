package vfs

import (
	"cmp"
	"io/fs"
	"math"
	"time"
)

// Times holds a file's new times, in nanoseconds since 1970. Nil keeps one.
type Times struct {
	Accessed, Modified *int64
}

// findToChange resolves a path whose metadata the guest may change.
func (f *FS) findToChange(from, name string, follow bool) (*node, Errno) {
	n, errno := f.find(from, name, follow)
	if errno == OK {
		errno = f.mayChange(n)
	}
	if errno == OK && n.top != nil {
		errno = f.refresh(n)
	}
	switch {
	case errno != OK:
		return nil, errno
	case n.kind == Link && n.own == nil:
		return nil, ENOTSUP
	case n.kind == Unknown:
		return nil, EACCES
	}
	return n, OK
}

// Chmod sets permission bits. Set-id and sticky bits are dropped. On the host
// the owner keeps the access that clean-up needs, and the run's own folders
// stay private.
func (f *FS) Chmod(from, name string, mode uint32) Errno {
	n, errno := f.findToChange(from, name, true)
	if errno != OK {
		return errno
	}
	if n.overlaid && n.kind == Regular {
		return f.withFile(n, func(file *File) Errno { return file.Chmod(mode) })
	}
	if !n.overlaid && (n.area != private || n.top == nil) {
		root, name, errno := f.locate(n)
		if errno != OK {
			return errno
		}
		if err := root.Chmod(name, hostMode(mode, n.kind)); err != nil {
			return errnoOf(err)
		}
	}
	f.noteMode(f.idOf(n), mode)
	return OK
}

// Chmod is [FS.Chmod] for an open file.
func (file *File) Chmod(mode uint32) Errno {
	if file.Kind() == Directory {
		return file.fs.Chmod("/", file.path, mode)
	}
	if errno := file.fs.mayChange(file.node); errno != OK {
		return errno
	}
	if errno := file.own(math.MaxInt64); errno != OK {
		return errno
	}
	if err := file.host.Chmod(hostMode(mode, Regular)); err != nil {
		return errnoOf(err)
	}
	file.fs.noteMode(file.id, mode)
	return OK
}

func hostMode(mode uint32, kind Kind) fs.FileMode {
	kept := fs.FileMode(0o400)
	switch {
	case kind == Directory:
		kept = 0o700
	case onWindows: // where a read-only file cannot be removed
		kept = 0o600
	}
	return fs.FileMode(mode).Perm() | kept
}

func (f *FS) noteMode(id fileID, mode uint32) {
	set := f.overrides[id]
	set.mode = new(mode & 0o777)
	f.overrides[id] = set
}

// SetTimes changes the times of a file or folder.
func (f *FS) SetTimes(from, name string, follow bool, times Times) Errno {
	n, errno := f.findToChange(from, name, follow)
	switch {
	case errno != OK:
		return errno
	case n.own != nil:
		f.setOwnLinkTimes(n, times)
		return OK
	case n.overlaid && n.kind == Regular:
		return f.withFile(n, func(file *File) Errno { return file.SetTimes(times) })
	case n.overlaid:
		f.noteOverlaidTimes(n, times)
		return OK
	}
	root, name, errno := f.locate(n)
	if errno != OK {
		return errno
	}
	accessed, modified := times.over(n.info)
	if err := root.Chtimes(name, accessed, modified); err != nil {
		return errnoOf(err)
	}
	f.noteTimes(f.idOf(n), times)
	return OK
}

// SetTimes is [FS.SetTimes] for an open file.
func (file *File) SetTimes(times Times) Errno {
	if file.Kind() == Directory {
		return file.fs.SetTimes("/", file.path, false, times)
	}
	if errno := file.fs.mayChange(file.node); errno != OK {
		return errno
	}
	errno := file.own(math.MaxInt64)
	if errno == OK {
		errno = file.setHostTimes(times)
	}
	if errno == OK {
		file.fs.noteTimes(file.id, times)
	}
	return errno
}

func (file *File) setHostTimes(times Times) Errno {
	info, err := file.host.Stat()
	if err != nil {
		return errnoOf(err)
	}
	accessed, modified := times.over(info)
	return errnoOf(file.host.setTimes(accessed, modified))
}

// over fills in from info the times that are to be kept.
func (t Times) over(info fs.FileInfo) (accessed, modified time.Time) {
	return time.Unix(0, *cmp.Or(t.Accessed, new(detailsOf(info).accessed))),
		time.Unix(0, *cmp.Or(t.Modified, new(info.ModTime().UnixNano())))
}

func (f *FS) noteTimes(id fileID, times Times) {
	if f.cfg.Deterministic {
		f.setTimes(id, times)
	}
}

func (f *FS) setTimes(id fileID, times Times) {
	set := f.overrides[id]
	set.times = Times{cmp.Or(times.Accessed, set.times.Accessed), cmp.Or(times.Modified, set.times.Modified)}
	f.overrides[id] = set
}
