//go:build !linux && !darwin

package hostfs

import (
	"io"
	"os"
)

// Copy fills an empty file from another.
func Copy(to, from *os.File) error {
	_, err := io.Copy(to, from)
	return err
}
