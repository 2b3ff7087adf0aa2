package wasi

import (
	"slices"

	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/vfs"
)

const direntSize = 24

var dots = []vfs.Entry{{Name: ".", Kind: vfs.Directory}, {Name: "..", Kind: vfs.Directory}}

// fdReaddir lists the folder once, at cookie 0, and serves later cookies from
// that listing. A full buffer, whose last entry may be cut, means there is more.
func fdReaddir(s *System, d *descriptor, c call) Errno {
	out, ok := c.buffer(1)
	if !ok {
		return vfs.EFAULT
	}
	if d.kind() != vfs.Directory {
		return vfs.ENOTDIR
	}
	cookie := c.args[3]
	if cookie == 0 || d.listing == nil {
		if errno := s.relist(d); errno != vfs.OK {
			return errno
		}
	}
	used := 0
	for ; cookie < uint64(len(d.listing)) && used < len(out); cookie++ {
		s.cfg.Charge(1)
		entry := d.listing[cookie]
		var head [direntSize]byte
		le.PutUint64(head[:], cookie+1)
		le.PutUint64(head[8:], entry.Inode(d.path()))
		le.PutUint32(head[16:], uint32(len(entry.Name)))
		head[20] = byte(entry.Kind)
		used += copy(out[used:], head[:])
		used += copy(out[used:], entry.Name)
	}
	return c.put32(4, uint32(used))
}

// relist admits a listing of any size while the others are within their bound,
// so that one large folder can always be read.
func (s *System) relist(d *descriptor) Errno {
	s.listed -= footprint(d.listing)
	d.listing = nil
	if s.listed > s.cfg.ListingMemory {
		return vfs.ENOMEM
	}
	entries, errno := s.fs.List(d.path())
	if errno != vfs.OK {
		return errno
	}
	d.listing = slices.Insert(entries, 0, dots...)
	s.listed += footprint(d.listing)
	return vfs.OK
}

// footprint estimates the host memory that a listing holds.
func footprint(listing []vfs.Entry) int {
	const entryOverhead = 48
	size := entryOverhead * len(listing)
	for _, e := range listing {
		size += len(e.Name)
	}
	return size
}

// Held returns the host memory of listings and pipes.
func (s *System) Held() int { return s.listed + s.piped }
