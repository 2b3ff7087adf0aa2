//go:build unix

package machine

import "golang.org/x/sys/unix"

// allocate returns writable memory for code. It is of the kind that the runtime
// frees itself, as it does when a program is dropped without being closed.
func allocate(size int) ([]byte, error) {
	return unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
}

func makeExecutable(code []byte) error { return unix.Mprotect(code, unix.PROT_READ|unix.PROT_EXEC) }

func free(code []byte) { _ = unix.Munmap(code) } // fails only for a wrong range
