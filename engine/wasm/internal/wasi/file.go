package wasi

import (
	"io"

	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/vfs"
)

func (s *System) stat(d *descriptor) (vfs.Stat, Errno) {
	switch {
	case d.preopen:
		return s.fs.Stat("/", ".", false)
	case d.file == nil:
		return vfs.Stat{
			Inode: uint64(d.device), Mode: 0o600, Links: 1,
			Accessed: vfs.Epoch, Modified: vfs.Epoch, Changed: vfs.Epoch,
		}, vfs.OK
	}
	return d.file.Stat()
}

func fdFilestatGet(s *System, d *descriptor, c call) Errno {
	st, errno := s.stat(d)
	if errno != vfs.OK {
		return errno
	}
	return c.putStat(1, st)
}

func fdFilestatSetSize(s *System, d *descriptor, c call) Errno {
	if !d.write || d.kind() != vfs.Regular {
		return vfs.EINVAL
	}
	s.noteChange(d)
	return d.file.Truncate(c.i64(1))
}

func fdFilestatSetTimes(s *System, d *descriptor, c call) Errno {
	times, errno := s.times(c, 1)
	if errno != vfs.OK {
		return errno
	}
	if d.file == nil {
		return vfs.EROFS
	}
	return d.file.SetTimes(times)
}

// times decodes the two times at argument i, and the flags that follow them.
func (s *System) times(c call, i int) (vfs.Times, Errno) {
	const given, now = 1, 2
	var chosen [2]*int64
	flags := c.u32(i + 2)
	for k := range chosen {
		switch flags & (given | now) {
		case given:
			if chosen[k] = new(c.i64(i + k)); *chosen[k] < 0 {
				return vfs.Times{}, vfs.EINVAL
			}
		case now:
			chosen[k] = new(s.now(clockRealtime))
		case given | now:
			return vfs.Times{}, vfs.EINVAL
		}
		flags >>= 2
	}
	if flags != 0 {
		return vfs.Times{}, vfs.EINVAL
	}
	return vfs.Times{Accessed: chosen[0], Modified: chosen[1]}, vfs.OK
}

func fdAdvise(_ *System, d *descriptor, c call) Errno {
	const lastAdvice = 5
	switch {
	case d.isStream():
		return vfs.ESPIPE
	case c.u32(3) > lastAdvice:
		return vfs.EINVAL
	}
	return vfs.OK
}

func fdAllocate(_ *System, d *descriptor, c call) Errno {
	offset, length := c.i64(1), c.i64(2)
	switch {
	case !d.write || d.kind() != vfs.Regular:
		return vfs.EBADF
	case offset < 0 || length <= 0:
		return vfs.EINVAL
	case offset+length < 0:
		return vfs.EFBIG
	}
	st, errno := d.file.Stat()
	if errno != vfs.OK || offset+length <= st.Size {
		return errno
	}
	return d.file.Truncate(offset + length)
}

func fdSync(_ *System, d *descriptor, _ call) Errno {
	if !d.write || d.file == nil {
		return vfs.OK
	}
	return d.file.Sync()
}

func fdSeek(s *System, d *descriptor, c call) Errno {
	if d.isStream() {
		return vfs.ESPIPE
	}
	offset := c.i64(1)
	switch c.u32(2) {
	case io.SeekStart:
	case io.SeekCurrent:
		offset += d.offset
	case io.SeekEnd:
		st, errno := s.stat(d)
		if errno != vfs.OK {
			return errno
		}
		offset += st.Size
	default:
		return vfs.EINVAL
	}
	if offset < 0 { // which an overflow also gives
		return vfs.EINVAL
	}
	errno := c.put64(3, offset)
	if errno == vfs.OK {
		d.offset = offset
	}
	return errno
}

func fdTell(_ *System, d *descriptor, c call) Errno {
	if d.isStream() {
		return vfs.ESPIPE
	}
	return c.put64(1, d.offset)
}

// diskUsage stores the disk limit, then the bytes counted against it.
func diskUsage(s *System, c call) Errno {
	out, ok := c.at(0, 16)
	if !ok {
		return vfs.EFAULT
	}
	limit, used := s.fs.DiskUsage()
	le.PutUint64(out, uint64(limit))
	le.PutUint64(out[8:], uint64(used))
	return vfs.OK
}
