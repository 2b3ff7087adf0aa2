//go:build !linux

package image

import "os"

// pageMap is always nil: only Linux says which pages have been written.
type pageMap struct{}

func openPageMap() *pageMap { return nil }

func (*pageMap) find([]byte, *changes) bool { return false }

func (*pageMap) keepSmall([]byte) bool { return false }

func countFaults() int64 { return 0 }

func (*pageMap) close() {}

// anonymousFile returns nil: only Linux has files that live in memory alone.
func anonymousFile([]byte) *os.File { return nil }
