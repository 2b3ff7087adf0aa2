package wasi

import (
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/vfs"
)

func fdRead(s *System, d *descriptor, c call) Errno { return s.read(d, c, &d.offset, 3) }

func fdWrite(s *System, d *descriptor, c call) Errno { return s.write(d, c, &d.offset, 3) }

func fdPread(s *System, d *descriptor, c call) Errno {
	if errno := checkOffset(d, c.i64(3)); errno != vfs.OK {
		return errno
	}
	return s.read(d, c, new(c.i64(3)), 4)
}

func fdPwrite(s *System, d *descriptor, c call) Errno {
	if errno := checkOffset(d, c.i64(3)); errno != vfs.OK {
		return errno
	}
	return s.write(d, c, new(c.i64(3)), 4)
}

func checkOffset(d *descriptor, offset int64) Errno {
	switch {
	case d.isStream():
		return vfs.ESPIPE
	case offset < 0:
		return vfs.EINVAL
	}
	return vfs.OK
}

func (s *System) read(d *descriptor, c call, offset *int64, result int) Errno {
	switch {
	case d.kind() == vfs.Directory:
		return vfs.EISDIR
	case !d.read:
		return vfs.EBADF
	}
	s.block(d)
	waited := false
	return s.transfer(c, result, func(p []byte) (int, Errno) {
		if d.device != vfs.Stdin {
			return s.get(d, p, offset)
		}
		if waited { // a second read could block with data in hand
			return 0, vfs.OK
		}
		waited = true
		return s.readStdin(p)
	})
}

// get reads from anything but stdin, without waiting.
func (s *System) get(d *descriptor, p []byte, offset *int64) (int, Errno) {
	switch d.device {
	case vfs.NoDevice:
		if d.pipe != nil {
			return s.readPipe(d.pipe, p)
		}
		n, errno := d.file.ReadAt(p, *offset)
		*offset += int64(n)
		return n, errno
	case vfs.Random:
		s.fillRandom(p)
		return len(p), vfs.OK
	case vfs.Null:
		return 0, vfs.OK
	default:
		return 0, vfs.EBADF
	}
}

func (s *System) write(d *descriptor, c call, offset *int64, result int) Errno {
	if !d.write {
		return vfs.EBADF
	}
	return s.transfer(c, result, func(p []byte) (int, Errno) {
		total, errno := s.put(d, p, offset)
		for total < len(p) && (errno == vfs.OK || errno == vfs.EAGAIN) && s.block(d) {
			var n int
			n, errno = s.put(d, p[total:], offset)
			total += n
		}
		return total, errno
	})
}

// put writes without waiting.
func (s *System) put(d *descriptor, p []byte, offset *int64) (int, Errno) {
	switch d.device {
	case vfs.NoDevice:
		if d.pipe != nil {
			return s.writePipe(d.pipe, p)
		}
		s.noteChange(d)
		return writeFile(d, p, offset)
	case vfs.Stdout:
		s.cfg.Write(1, p)
	case vfs.Stderr:
		s.cfg.Write(2, p)
	case vfs.Stdin:
		return 0, vfs.EBADF
	case vfs.Null, vfs.Random:
	}
	return len(p), vfs.OK
}

func writeFile(d *descriptor, p []byte, offset *int64) (int, Errno) {
	at := *offset
	if d.flags&flagAppend != 0 {
		at = vfs.AtEnd
	}
	n, end, errno := d.file.WriteAt(p, at)
	if n > 0 {
		*offset = end
	}
	return n, errno
}

// transfer passes the call's buffers to move, a chunk at a time, until one
// falls short. It stores the count at the argument result; as in POSIX, an
// error shows only when nothing was moved.
func (s *System) transfer(c call, result int, move func(p []byte) (int, Errno)) Errno {
	var few [4][]byte
	buffers, errno := c.iovecs(1, few[:0])
	if errno == vfs.OK {
		_, ok := c.at(result, 4)
		if !ok {
			errno = vfs.EFAULT
		}
	}
	total := 0
	for errno == vfs.OK && len(buffers) > 0 {
		p := buffers[0][:min(chunk, len(buffers[0]))]
		var n int
		n, errno = move(p)
		total += n
		s.chargeBytes(n)
		if n < len(p) {
			break
		}
		if buffers[0] = buffers[0][n:]; len(buffers[0]) == 0 {
			buffers = buffers[1:]
		}
	}
	if errno != vfs.OK && total == 0 {
		return errno
	}
	return c.put32(result, uint32(total))
}
