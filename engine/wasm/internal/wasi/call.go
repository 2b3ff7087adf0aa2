package wasi

import (
	"encoding/binary"

	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/vfs"
)

var le = binary.LittleEndian

// call gives checked access to a call's arguments and the memory they point
// to. Its methods take the index of an argument.
type call struct {
	mem  []byte
	args []uint64
}

func (c call) u32(i int) uint32 { return uint32(c.args[i]) }

func (c call) i64(i int) int64 { return int64(c.args[i]) }

func (c call) span(address uint32, size uint64) ([]byte, bool) {
	end := uint64(address) + size
	if end > uint64(len(c.mem)) {
		return nil, false
	}
	return c.mem[address:end:end], true
}

// at returns the size bytes that argument i points to.
func (c call) at(i int, size uint64) ([]byte, bool) { return c.span(c.u32(i), size) }

// buffer returns the bytes that argument i points to and the next one counts.
func (c call) buffer(i int) ([]byte, bool) { return c.at(i, uint64(c.u32(i+1))) }

func (c call) put32(i int, value uint32) Errno {
	out, ok := c.at(i, 4)
	if !ok {
		return vfs.EFAULT
	}
	le.PutUint32(out, value)
	return vfs.OK
}

func (c call) put64(i int, value int64) Errno {
	out, ok := c.at(i, 8)
	if !ok {
		return vfs.EFAULT
	}
	le.PutUint64(out, uint64(value))
	return vfs.OK
}

// iovecs appends to list the non-empty buffers that argument i points to and
// the next one counts.
func (c call) iovecs(i int, list [][]byte) ([][]byte, Errno) {
	count := c.u32(i + 1)
	if count > maxIovecs {
		return nil, vfs.EINVAL
	}
	table, ok := c.at(i, 8*uint64(count))
	if !ok {
		return nil, vfs.EFAULT
	}
	var total uint64
	for ; len(table) > 0; table = table[8:] {
		size := uint64(le.Uint32(table[4:]))
		if size == 0 {
			continue
		}
		buffer, ok := c.span(le.Uint32(table), size)
		if !ok {
			return nil, vfs.EFAULT
		}
		if total += size; total >= 1<<31 { // the count must fit the guest's ssize_t
			return nil, vfs.EINVAL
		}
		list = append(list, buffer)
	}
	return list, vfs.OK
}

// putStat writes a filestat, with the permission bits in its padding.
func (c call) putStat(i int, st vfs.Stat) Errno {
	out, ok := c.at(i, 64)
	if !ok {
		return vfs.EFAULT
	}
	le.PutUint64(out, st.Device)
	le.PutUint64(out[8:], st.Inode)
	le.PutUint32(out[16:], uint32(st.Kind))
	le.PutUint32(out[20:], st.Mode)
	le.PutUint64(out[24:], st.Links)
	le.PutUint64(out[32:], uint64(st.Size))
	le.PutUint64(out[40:], uint64(max(0, st.Accessed)))
	le.PutUint64(out[48:], uint64(max(0, st.Modified)))
	le.PutUint64(out[56:], uint64(max(0, st.Changed)))
	return vfs.OK
}
