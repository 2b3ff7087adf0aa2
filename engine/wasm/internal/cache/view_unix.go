//go:build unix

package cache

import (
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// leastMapped is the size from which to map a file is faster than to read it.
const leastMapped = 256 << 10

// pour writes all of f to w.
func pour(w io.Writer, f *os.File) (int64, error) {
	if info, err := f.Stat(); err == nil && info.Size() >= leastMapped {
		if data, err := unix.Mmap(int(f.Fd()), 0, int(info.Size()), unix.PROT_READ, unix.MAP_SHARED); err == nil {
			defer func() { _ = unix.Munmap(data) }()
			return info.Size(), Touch(func() { _, _ = w.Write(data) })
		}
	}
	return io.Copy(w, f)
}
