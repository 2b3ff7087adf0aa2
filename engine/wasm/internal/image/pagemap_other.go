//go:build !linux

package image

// pageMap is always nil: only Linux says which pages have been written.
type pageMap struct{}

func openPageMap() *pageMap { return nil }

func (*pageMap) find([]byte, *changes) bool { return false }

func (*pageMap) close() {}
