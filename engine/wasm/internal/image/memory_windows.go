package image

import (
	"errors"
	"os"
	"unsafe"

	"golang.org/x/sys/windows"
)

// canMap is false because a mapped file cannot be removed on Windows, which
// would let a running host block the cleaning and repair of the cache.
const canMap = false

// reserve claims addresses up front, so that growth never copies the heap.
func reserve(size int) ([]byte, error) {
	addr, err := windows.VirtualAlloc(0, uintptr(size), windows.MEM_RESERVE, windows.PAGE_READWRITE)
	if err != nil {
		return nil, err
	}
	return unsafe.Slice((*byte)(unsafe.Add(nil, addr)), size), nil
}

// commit makes part of a reservation usable.
func commit(part []byte) error {
	if len(part) == 0 {
		return nil
	}
	_, err := windows.VirtualAlloc(uintptr(unsafe.Pointer(&part[0])), uintptr(len(part)), windows.MEM_COMMIT, windows.PAGE_READWRITE)
	return err
}

func overlay([]byte, *os.File) error { return errors.ErrUnsupported }

func view(*os.File) ([]byte, error) { return nil, errors.ErrUnsupported }

func share(*os.File, int) ([]byte, error) { return nil, errors.ErrUnsupported }

// wipe replaces part of a reservation with zeros that take no memory.
func wipe(part []byte) error {
	if err := windows.VirtualFree(uintptr(unsafe.Pointer(&part[0])), uintptr(len(part)), windows.MEM_DECOMMIT); err != nil {
		return err
	}
	return commit(part)
}

func release(space []byte) {
	_ = windows.VirtualFree(uintptr(unsafe.Pointer(&space[0])), 0, windows.MEM_RELEASE) // fails only for a wrong range
}
