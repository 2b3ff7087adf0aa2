package image

import (
	"os"

	"golang.org/x/sys/unix"
)

// anonymousFile returns a file without a name that holds data, or nil.
func anonymousFile(data []byte) *os.File {
	fd, err := unix.MemfdCreate("ijfw-image", unix.MFD_CLOEXEC)
	if err != nil {
		return nil
	}
	f := os.NewFile(uintptr(fd), "ijfw-image")
	if _, err := f.Write(data); err != nil {
		_ = f.Close()
		return nil
	}
	return f
}
