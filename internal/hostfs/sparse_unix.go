//go:build linux || darwin

package hostfs

import (
	"errors"
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// Copy fills an empty file from another, and leaves its holes as holes. They cost
// a script nothing to make, and would take any time and space to write out.
func Copy(to, from *os.File) error {
	for end := int64(0); ; {
		start, err := from.Seek(end, unix.SEEK_DATA)
		if errors.Is(err, unix.ENXIO) { // there is no more data
			if end, err = from.Seek(0, io.SeekEnd); err != nil {
				return err
			}
			return to.Truncate(end)
		}
		if err != nil && end == 0 { // the file system cannot tell
			_, err = io.Copy(to, from)
			return err
		}
		if err == nil {
			end, err = from.Seek(start, unix.SEEK_HOLE)
		}
		for _, file := range []*os.File{from, to} {
			if err == nil {
				_, err = file.Seek(start, io.SeekStart)
			}
		}
		if err == nil {
			_, err = io.CopyN(to, from, end-start)
		}
		if err != nil {
			return err
		}
	}
}
