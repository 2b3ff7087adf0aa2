package wasi

import "github.com/ijfw/ijfw-wasm/engine/wasm/internal/vfs"

// The operations of flock.
const (
	lockShared    = 1
	lockExclusive = 2
	unlock        = 8
)

// flock takes or drops a lock that holds against the guest's other open files,
// until the descriptor is closed. It never waits, and never locks the host's
// file, which would let a guest hold up other programs.
func flock(s *System, d *descriptor, c call) Errno {
	kind := c.u32(1)
	if kind != lockShared && kind != lockExclusive && kind != unlock {
		return vfs.EINVAL
	}
	d.lock = 0
	if kind == unlock {
		return vfs.OK
	}
	st, errno := s.stat(d)
	if errno != vfs.OK {
		return errno
	}
	d.locked = [2]uint64{st.Device, st.Inode}
	for _, other := range s.table {
		if other != nil && other.lock != 0 && other.locked == d.locked && max(kind, other.lock) == lockExclusive {
			return vfs.EAGAIN
		}
	}
	d.lock = kind
	return vfs.OK
}
