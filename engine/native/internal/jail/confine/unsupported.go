//go:build !linux || !(amd64 || arm64)

package confine

import "errors"

var errPlatform = errors.New("system calls can be filtered only on Linux, on amd64 and arm64")

// ABI fails on this platform.
func ABI() (int, error) { return 0, errPlatform }

// Harden fails on this platform.
func Harden(int) error { return errPlatform }
