//go:build unix

package machine

import "golang.org/x/sys/unix"

// tryExecutable does what wazero does with its code: it makes a written page executable.
func tryExecutable() error {
	page, err := unix.Mmap(-1, 0, 1, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		return nil // a lack of memory is no denial, and whatever needs some reports it
	}
	defer func() { _ = unix.Munmap(page) }()
	return unix.Mprotect(page, unix.PROT_READ|unix.PROT_EXEC)
}
