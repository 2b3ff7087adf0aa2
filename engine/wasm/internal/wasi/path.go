package wasi

import "github.com/ijfw/ijfw-wasm/engine/wasm/internal/vfs"

const lookupFollow = 1

// Flags of path_open.
const (
	openCreate = 1 << iota
	openDirectory
	openExclusive
	openTruncate
)

// path decodes the folder descriptor at argument fd, and the path at argument i.
func (s *System) path(c call, fd, i int) (from, name string, errno Errno) {
	d := s.lookup(c.u32(fd))
	text, ok := c.buffer(i)
	switch {
	case d == nil:
		return "", "", vfs.EBADF
	case d.kind() != vfs.Directory:
		return "", "", vfs.ENOTDIR
	case !ok:
		return "", "", vfs.EFAULT
	case len(text) > vfs.MaxPath:
		return "", "", vfs.ENAMETOOLONG
	}
	s.chargeBytes(len(text))
	return d.path(), string(text), vfs.OK
}

// onPath serves a call that takes only a folder and a path.
func onPath(act func(f *vfs.FS, from, name string) Errno) handler {
	return func(s *System, c call) Errno {
		from, name, errno := s.path(c, 0, 1)
		if errno != vfs.OK {
			return errno
		}
		return act(s.fs, from, name)
	}
}

func pathOpen(s *System, c call) Errno {
	from, name, errno := s.path(c, 0, 2)
	if errno != vfs.OK {
		return errno
	}
	if _, ok := c.at(8, 4); !ok {
		return vfs.EFAULT
	}
	fd, errno := s.vacancy()
	if errno != vfs.OK {
		return errno
	}
	how, rights, fdFlags := c.u32(4), c.args[5], uint16(c.u32(7)&allFlags)
	flags := vfs.Flags{
		Read:      rights&(rightRead|rightReaddir) != 0,
		Write:     rights&rightWrite != 0,
		Append:    fdFlags&flagAppend != 0,
		Create:    how&openCreate != 0,
		Exclusive: how&openExclusive != 0,
		Truncate:  how&openTruncate != 0,
		Directory: how&openDirectory != 0,
		Follow:    c.u32(1)&lookupFollow != 0,
	}
	file, errno := s.fs.Open(from, name, flags)
	if errno != vfs.OK {
		return errno
	}
	s.table[fd] = &descriptor{file: file, device: file.Device(), read: flags.Read, write: flags.Write, flags: fdFlags}
	return c.put32(8, fd)
}

func pathFilestatGet(s *System, c call) Errno {
	from, name, errno := s.path(c, 0, 2)
	if errno != vfs.OK {
		return errno
	}
	st, errno := s.fs.Stat(from, name, c.u32(1)&lookupFollow != 0)
	if errno != vfs.OK {
		return errno
	}
	return c.putStat(4, st)
}

func pathFilestatSetTimes(s *System, c call) Errno {
	from, name, errno := s.path(c, 0, 2)
	if errno != vfs.OK {
		return errno
	}
	times, errno := s.times(c, 4)
	if errno != vfs.OK {
		return errno
	}
	return s.fs.SetTimes(from, name, c.u32(1)&lookupFollow != 0, times)
}

func pathReadlink(s *System, c call) Errno {
	from, name, errno := s.path(c, 0, 1)
	if errno != vfs.OK {
		return errno
	}
	out, ok := c.buffer(3)
	if !ok {
		return vfs.EFAULT
	}
	target, errno := s.fs.Readlink(from, name)
	if errno != vfs.OK {
		return errno
	}
	return c.put32(5, uint32(copy(out, target)))
}

func pathLink(s *System, c call) Errno {
	oldFrom, oldName, errno := s.path(c, 0, 2)
	if errno != vfs.OK {
		return errno
	}
	newFrom, newName, errno := s.path(c, 4, 5)
	if errno != vfs.OK {
		return errno
	}
	return s.fs.Hardlink(oldFrom, oldName, c.u32(1)&lookupFollow != 0, newFrom, newName)
}

func pathSymlink(s *System, c call) Errno {
	_, text, errno := s.path(c, 2, 0)
	if errno != vfs.OK {
		return errno
	}
	from, name, errno := s.path(c, 2, 3)
	if errno != vfs.OK {
		return errno
	}
	return s.fs.Symlink(text, from, name)
}

func pathRename(s *System, c call) Errno {
	oldFrom, oldName, errno := s.path(c, 0, 1)
	if errno != vfs.OK {
		return errno
	}
	newFrom, newName, errno := s.path(c, 3, 4)
	if errno != vfs.OK {
		return errno
	}
	return s.fs.Rename(oldFrom, oldName, newFrom, newName)
}

// chmod acts on a path, or on the descriptor itself when the path is empty.
func chmod(s *System, c call) Errno {
	mode := c.u32(3)
	if c.u32(2) != 0 {
		from, name, errno := s.path(c, 0, 1)
		if errno != vfs.OK {
			return errno
		}
		return s.fs.Chmod(from, name, mode)
	}
	switch d := s.lookup(c.u32(0)); {
	case d == nil:
		return vfs.EBADF
	case d.file == nil:
		return vfs.EROFS
	default:
		return d.file.Chmod(mode)
	}
}
