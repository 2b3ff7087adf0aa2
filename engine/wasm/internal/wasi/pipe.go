package wasi

import (
	"bytes"
	"math"

	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/vfs"
)

const (
	// maxPiped bounds the unread bytes in all of a guest's own pipes together.
	maxPiped = 16 << 20

	// linkedCapacity bounds those in a pipe that has had a [Link], so that a full one
	// holds up no other. It is writable while leastRoom is free.
	linkedCapacity = 128 << 10
	leastRoom      = 32 << 10

	// writeOverhead is what each unread write counts for besides its bytes.
	writeOverhead = 64
)

// pipe carries bytes from one of a guest's descriptors to another. Unless a [Link]
// holds an end it never blocks, since only the guest could end the wait: the guest gets EAGAIN.
type pipe struct {
	unread             [][]byte
	size               int // what unread counts for
	noReader, noWriter bool
	linked             bool
	failure            error // of its link
}

func (p *pipe) wouldBlock() bool { return len(p.unread) == 0 && !p.noWriter }

func (s *System) room(p *pipe) int {
	if p.linked {
		return linkedCapacity - p.size - writeOverhead
	}
	return maxPiped - s.piped - writeOverhead
}

// Pipe returns two new descriptors that never block.
func (s *System) Pipe() (reader, writer uint32, errno Errno) { return s.newPipe(flagNonblock) }

// Release closes a descriptor that the host made, as the guest would.
func (s *System) Release(fd uint32) { s.release(fd) }

// Failure returns why the link of the pipe at fd failed, or nil.
func (s *System) Failure(fd uint32) error {
	if d := s.lookup(fd); d != nil && d.pipe != nil {
		return d.pipe.failure
	}
	return nil
}

// Offer writes as much of data as fits to the pipe at fd, without waiting.
func (s *System) Offer(fd uint32, data []byte) (int, Errno) {
	d := s.lookup(fd)
	if d == nil || d.pipe == nil || !d.write {
		return 0, vfs.EBADF
	}
	n, errno := s.writePipe(d.pipe, data[:min(len(data), chunk)])
	s.chargeBytes(n)
	s.Pump()
	return n, errno
}

func (s *System) newPipe(flags uint16) (reader, writer uint32, errno Errno) {
	shared := &pipe{}
	if reader, errno = s.add(&descriptor{pipe: shared, read: true, flags: flags}); errno != vfs.OK {
		return 0, 0, errno
	}
	if writer, errno = s.add(&descriptor{pipe: shared, write: true, flags: flags}); errno != vfs.OK {
		s.release(reader)
	}
	return reader, writer, errno
}

// openPipe stores two new descriptors, for reading and for writing.
func openPipe(s *System, c call) Errno {
	out, ok := c.at(0, 8)
	if !ok {
		return vfs.EFAULT
	}
	reader, writer, errno := s.newPipe(0)
	if errno == vfs.OK {
		le.PutUint32(out, reader)
		le.PutUint32(out[4:], writer)
	}
	return errno
}

// block waits until d can be read or written, if it is meant to and a link could bring that about.
func (s *System) block(d *descriptor) bool {
	if d.pipe == nil || d.flags&flagNonblock != 0 || len(s.links.all) == 0 || s.cfg.Threaded != nil && s.cfg.Threaded() {
		return false
	}
	return s.Await(math.MaxInt64, func() bool { return !s.blocked(d, d.write) || len(s.links.all) == 0 })
}

// blocked reports whether d is a pipe that is not ready. As on Linux, a writer whose
// reader has gone is ready for anything.
func (s *System) blocked(d *descriptor, writing bool) bool {
	switch p := d.pipe; {
	case p == nil, p.noReader:
		return false
	case d.write != writing:
		return true
	case writing:
		return s.room(p) < leastRoom
	default:
		return p.wouldBlock()
	}
}

func (s *System) readPipe(p *pipe, out []byte) (total int, errno Errno) {
	switch {
	case p.wouldBlock():
		return 0, vfs.EAGAIN
	case len(p.unread) == 0 && p.failure != nil:
		return 0, vfs.EIO
	}
	for total < len(out) && len(p.unread) > 0 {
		n := copy(out[total:], p.unread[0])
		total += n
		if p.unread[0] = p.unread[0][n:]; len(p.unread[0]) == 0 {
			p.unread[0], p.unread = nil, p.unread[1:]
			n += writeOverhead
		}
		s.resize(p, -n)
	}
	return total, vfs.OK
}

func (s *System) writePipe(p *pipe, data []byte) (int, Errno) {
	n := min(len(data), s.room(p))
	switch {
	case p.noReader:
		return 0, vfs.EPIPE
	case len(data) == 0:
		return 0, vfs.OK
	case n <= 0:
		return 0, vfs.EAGAIN
	}
	p.unread = append(p.unread, bytes.Clone(data[:n]))
	s.resize(p, n+writeOverhead)
	return n, vfs.OK
}

func (s *System) resize(p *pipe, by int) {
	p.size += by
	s.piped += by
	s.links.stir()
}

func (s *System) closePipe(d *descriptor) {
	if d.write {
		d.pipe.noWriter = true
		s.links.stir()
		return
	}
	s.resize(d.pipe, -d.pipe.size)
	d.pipe.unread, d.pipe.noReader = nil, true
}
