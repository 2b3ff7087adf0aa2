package machine

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

// allocate returns writable memory for code. It is of the kind that the runtime
// frees itself, as it does when a program is dropped without being closed.
func allocate(size int) ([]byte, error) {
	address, err := windows.VirtualAlloc(0, uintptr(size), windows.MEM_COMMIT, windows.PAGE_READWRITE)
	if err != nil {
		return nil, err
	}
	return unsafe.Slice((*byte)(unsafe.Add(nil, address)), size), nil
}

func makeExecutable(code []byte) error {
	var old uint32
	return windows.VirtualProtect(uintptr(unsafe.Pointer(&code[0])), uintptr(len(code)), windows.PAGE_EXECUTE_READ, &old)
}

func free(code []byte) {
	_ = windows.VirtualFree(uintptr(unsafe.Pointer(&code[0])), 0, windows.MEM_RELEASE) // fails only for a wrong address
}
