package machine

import (
	"errors"
	"hash/crc32"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/cache"
)

// mapCode maps a file as code, so that only what runs is ever touched. It returns
// nil where that is refused, as on a noexec mount. detach swaps it for a copy.
func mapCode(f *os.File, size int, sum uint32) (code []byte, detach func() error) {
	code, err := unix.Mmap(int(f.Fd()), 0, size, unix.PROT_READ|unix.PROT_EXEC, unix.MAP_PRIVATE)
	if err != nil {
		return nil, nil
	}
	return code, func() error { return makePrivate(code, sum) }
}

func makePrivate(code []byte, sum uint32) error {
	size := uintptr(len(code))
	address, err := unix.MmapPtr(-1, 0, nil, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		return err
	}
	private := unsafe.Slice((*byte)(address), size)
	_ = unix.Madvise(private, unix.MADV_HUGEPAGE) // all of it is about to be written
	if cache.Touch(func() { copy(private, code) }) != nil || crc32.ChecksumIEEE(private) != sum {
		err = errors.New("the stored code has changed")
	} else if err = makeExecutable(private); err == nil {
		// In one step, so a thread that is running there sees the same bytes throughout.
		_, err = unix.MremapPtr(address, size, unsafe.Pointer(&code[0]), size, unix.MREMAP_MAYMOVE|unix.MREMAP_FIXED)
	}
	if err != nil {
		_ = unix.MunmapPtr(address, size)
	}
	return err
}
