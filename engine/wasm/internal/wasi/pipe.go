package wasi

import (
	"bytes"

	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/vfs"
)

const (
	// maxPiped bounds the unread bytes in all of a guest's pipes together.
	maxPiped = 16 << 20

	// writeOverhead is what each unread write counts for besides its bytes.
	writeOverhead = 64
)

// pipe carries bytes from one of a guest's descriptors to another. It never
// blocks, since only the guest could end the wait: the guest gets EAGAIN.
type pipe struct {
	unread             [][]byte
	noReader, noWriter bool
}

func (p *pipe) wouldBlock() bool { return len(p.unread) == 0 && !p.noWriter }

// openPipe stores two new descriptors, for reading and for writing.
func openPipe(s *System, c call) Errno {
	out, ok := c.at(0, 8)
	if !ok {
		return vfs.EFAULT
	}
	shared := &pipe{}
	reader, errno := s.add(&descriptor{pipe: shared, read: true})
	if errno != vfs.OK {
		return errno
	}
	writer, errno := s.add(&descriptor{pipe: shared, write: true})
	if errno != vfs.OK {
		s.release(reader)
		return errno
	}
	le.PutUint32(out, reader)
	le.PutUint32(out[4:], writer)
	return vfs.OK
}

func (s *System) readPipe(p *pipe, out []byte) (total int, errno Errno) {
	if p.wouldBlock() {
		return 0, vfs.EAGAIN
	}
	for total < len(out) && len(p.unread) > 0 {
		n := copy(out[total:], p.unread[0])
		total += n
		s.piped -= n
		if p.unread[0] = p.unread[0][n:]; len(p.unread[0]) == 0 {
			p.unread[0], p.unread = nil, p.unread[1:]
			s.piped -= writeOverhead
		}
	}
	return total, vfs.OK
}

func (s *System) writePipe(p *pipe, data []byte) (int, Errno) {
	n := min(len(data), maxPiped-s.piped-writeOverhead)
	switch {
	case p.noReader:
		return 0, vfs.EPIPE
	case n <= 0:
		return 0, vfs.EAGAIN
	}
	p.unread = append(p.unread, bytes.Clone(data[:n]))
	s.piped += n + writeOverhead
	return n, vfs.OK
}

func (s *System) closePipe(d *descriptor) {
	if d.write {
		d.pipe.noWriter = true
		return
	}
	for _, data := range d.pipe.unread {
		s.piped -= len(data) + writeOverhead
	}
	d.pipe.unread, d.pipe.noReader = nil, true
}
