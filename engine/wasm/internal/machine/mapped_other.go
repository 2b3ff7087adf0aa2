//go:build !linux

package machine

import "os"

// mapCode declines: only Linux can swap a mapping for a copy while code runs in it.
func mapCode(*os.File, int, uint32) (code []byte, detach func() error) { return nil, nil }
