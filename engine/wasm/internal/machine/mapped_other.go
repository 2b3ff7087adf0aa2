//go:build !linux

package machine

import "os"

// mapCode declines: only Linux can swap a mapping for a copy while code runs in it.
func mapCode(*os.File, int) ([]byte, bool) { return nil, false }

func (*code) makePrivate() error { return nil }
