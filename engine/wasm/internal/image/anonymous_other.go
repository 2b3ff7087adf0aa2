//go:build !linux

package image

import "os"

// anonymousFile returns nil: only Linux has files that live in memory alone.
func anonymousFile([]byte) *os.File { return nil }
