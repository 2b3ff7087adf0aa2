package wasi

import (
	"slices"

	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/vfs"
)

// Rights. They are reported so that libc can tell how a file was opened; the
// file system decides what is allowed.
const (
	rightRead    = 1 << 1
	rightSeek    = 1 << 2
	rightTell    = 1 << 5
	rightWrite   = 1 << 6
	rightReaddir = 1 << 14
	allRights    = 1<<28 - 1
)

// Descriptor flags.
const (
	flagAppend   = 1 << 0
	flagNonblock = 1 << 2
	allFlags     = 1<<5 - 1
)

// descriptor is an open file. Pipes, and the four that a guest starts with, have
// no file.
type descriptor struct {
	file        *vfs.File
	pipe        *pipe
	copies      int // how many more than one hold it: numbers in the table, and links
	device      vfs.Device
	preopen     bool
	read, write bool
	flags       uint16
	offset      int64
	lock        uint32      // the kind held, or 0
	locked      [2]uint64   // the device and inode that it is held on
	listing     []vfs.Entry // as of the last read from the start
}

func (d *descriptor) kind() vfs.Kind {
	switch {
	case d.preopen:
		return vfs.Directory
	case d.file == nil:
		return d.device.Kind()
	}
	return d.file.Kind()
}

func (d *descriptor) isStream() bool { return d.kind() == vfs.Unknown }

func (d *descriptor) path() string {
	if d.preopen {
		return "/"
	}
	return d.file.Path()
}

func (s *System) lookup(fd uint32) *descriptor {
	if uint64(fd) >= uint64(len(s.table)) {
		return nil
	}
	return s.table[fd]
}

// vacancy returns the lowest free number. Those of the standard streams are
// not reused, since guests send what is written to them straight to the host.
func (s *System) vacancy() (uint32, Errno) {
	const first = 3
	if i := slices.Index(s.table[first:], nil); i >= 0 {
		return uint32(first + i), vfs.OK
	}
	if len(s.table) == maxDescriptors {
		return 0, vfs.EMFILE
	}
	s.table = append(s.table, nil)
	return uint32(len(s.table) - 1), vfs.OK
}

func (s *System) add(d *descriptor) (uint32, Errno) {
	fd, errno := s.vacancy()
	if errno == vfs.OK {
		s.table[fd] = d
	}
	return fd, errno
}

func (s *System) release(fd uint32) Errno {
	d := s.table[fd]
	s.table[fd] = nil
	return s.drop(d)
}

// drop gives up one hold on d, and closes it with the last.
func (s *System) drop(d *descriptor) Errno {
	if d.copies > 0 {
		d.copies--
		return vfs.OK
	}
	s.listed -= footprint(d.listing)
	if d.pipe != nil {
		s.closePipe(d)
	}
	if d.file == nil {
		return vfs.OK
	}
	return s.closeFile(d)
}

// fdClose leaves the preopen in place: libc goes on using it for every path.
func fdClose(s *System, d *descriptor, c call) Errno {
	if d.preopen {
		return vfs.ENOTSUP
	}
	return s.release(c.u32(0))
}

func fdRenumber(s *System, d *descriptor, c call) Errno {
	from, to := c.u32(0), c.u32(1)
	switch old := s.lookup(to); {
	case old == nil:
		return vfs.EBADF
	case d.preopen || old.preopen:
		return vfs.ENOTSUP
	case from != to:
		s.release(to)
		s.table[from], s.table[to] = nil, d
	}
	return vfs.OK
}

// duplicate gives a descriptor another number, which must be free, or the lowest
// free one for -1. The two share their position and flags.
func duplicate(s *System, d *descriptor, c call) Errno {
	fd, errno := c.u32(1), vfs.OK
	switch _, ok := c.at(2, 4); {
	case !ok:
		errno = vfs.EFAULT
	case d.preopen:
		errno = vfs.ENOTSUP
	case int32(fd) == -1:
		fd, errno = s.vacancy()
	case fd >= maxDescriptors:
		errno = vfs.EBADF
	case s.lookup(fd) != nil:
		errno = vfs.EBUSY
	}
	if errno != vfs.OK {
		return errno
	}
	for len(s.table) <= int(fd) {
		s.table = append(s.table, nil)
	}
	s.table[fd] = d
	d.copies++
	return c.put32(2, fd)
}

func fdFdstatGet(_ *System, d *descriptor, c call) Errno {
	out, ok := c.at(1, 24)
	if !ok {
		return vfs.EFAULT
	}
	var rights, inherited uint64 = allRights, 0
	if !d.read {
		rights &^= rightRead | rightReaddir
	}
	if !d.write {
		rights &^= rightWrite
	}
	if d.isStream() {
		rights &^= rightSeek | rightTell
	}
	if d.kind() == vfs.Directory {
		inherited = allRights
	}
	le.PutUint64(out, uint64(d.kind())|uint64(d.flags)<<16)
	le.PutUint64(out[8:], rights)
	le.PutUint64(out[16:], inherited)
	return vfs.OK
}

func fdFdstatSetFlags(_ *System, d *descriptor, c call) Errno {
	flags := c.u32(1)
	if flags > allFlags {
		return vfs.EINVAL
	}
	if d.flags&flagAppend != 0 && flags&flagAppend == 0 && d.kind() == vfs.Regular {
		return vfs.ENOTSUP
	}
	d.flags = uint16(flags)
	return vfs.OK
}

func fdPrestatGet(_ *System, d *descriptor, c call) Errno {
	if !d.preopen {
		return vfs.EBADF
	}
	const folderWithOneByteName = 1 << 32
	return c.put64(1, folderWithOneByteName)
}

func fdPrestatDirName(_ *System, d *descriptor, c call) Errno {
	out, ok := c.buffer(1)
	switch {
	case !d.preopen:
		return vfs.EBADF
	case !ok:
		return vfs.EFAULT
	case len(out) == 0:
		return vfs.ENAMETOOLONG
	}
	out[0] = '/'
	return vfs.OK
}
