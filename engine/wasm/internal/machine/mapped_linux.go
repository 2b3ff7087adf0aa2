package machine

import (
	"cmp"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/cache"
)

// mapCode maps a file as code. It reports false where that is refused, as on a noexec mount.
func mapCode(f *os.File, size int) ([]byte, bool) {
	code, err := unix.Mmap(int(f.Fd()), 0, size, unix.PROT_READ|unix.PROT_EXEC, unix.MAP_PRIVATE)
	return code, err == nil
}

// makePrivate swaps a mapping for a copy at the same address.
func (c *code) makePrivate() error {
	if !c.mapped {
		return nil
	}
	size := uintptr(len(c.bytes))
	address, err := unix.MmapPtr(-1, 0, nil, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		return err
	}
	private := unsafe.Slice((*byte)(address), size)
	_ = unix.Madvise(private, unix.MADV_HUGEPAGE) // all of it is about to be written
	if err = cmp.Or(cache.Touch(func() { copy(private, c.bytes) }), c.check(private), makeExecutable(private)); err == nil {
		// In one step, so a thread that is running there sees the same bytes throughout.
		_, err = unix.MremapPtr(address, size, unsafe.Pointer(&c.bytes[0]), size, unix.MREMAP_MAYMOVE|unix.MREMAP_FIXED)
	}
	if err != nil {
		_ = unix.MunmapPtr(address, size)
	}
	return err
}
