//go:build unix

package image

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	canMap    = true
	readWrite = unix.PROT_READ | unix.PROT_WRITE
	anonymous = unix.MAP_PRIVATE | unix.MAP_ANON | unix.MAP_NORESERVE
)

// reserve claims addresses up front, so that growth never copies the heap.
// Pages take memory only once touched, and wazero's bounds checks keep the guest
// from those beyond its size, so growth needs no system call either.
func reserve(size int) ([]byte, error) {
	p, err := unix.MmapPtr(-1, 0, nil, uintptr(size), readWrite, anonymous)
	if err != nil {
		return nil, err
	}
	return unsafe.Slice((*byte)(p), size), nil
}

func commit([]byte) error { return nil }

// overlay maps f over part of a reservation, copy-on-write.
func overlay(part []byte, f *os.File) error {
	_, err := unix.MmapPtr(int(f.Fd()), 0, unsafe.Pointer(&part[0]), uintptr(len(part)), readWrite, unix.MAP_PRIVATE|unix.MAP_FIXED)
	return err
}

// view maps the whole of f for reading.
func view(f *os.File) ([]byte, error) {
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	p, err := unix.MmapPtr(int(f.Fd()), 0, nil, uintptr(info.Size()), unix.PROT_READ, unix.MAP_PRIVATE)
	if err != nil {
		return nil, err
	}
	return unsafe.Slice((*byte)(p), info.Size()), nil
}

// share maps size bytes of f, which may be shorter, so that writes reach it.
func share(f *os.File, size int) ([]byte, error) {
	p, err := unix.MmapPtr(int(f.Fd()), 0, nil, uintptr(size), readWrite, unix.MAP_SHARED)
	if err != nil {
		return nil, err
	}
	return unsafe.Slice((*byte)(p), size), nil
}

// wipe replaces part of a reservation with zeros that take no memory.
func wipe(part []byte) error {
	_, err := unix.MmapPtr(-1, 0, unsafe.Pointer(&part[0]), uintptr(len(part)), readWrite, anonymous|unix.MAP_FIXED)
	return err
}

func release(space []byte) {
	_ = unix.MunmapPtr(unsafe.Pointer(&space[0]), uintptr(len(space))) // fails only for a wrong range
}
