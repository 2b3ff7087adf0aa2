//go:build !linux

package image

// pageMap is always nil: only Linux says which pages have been written.
type pageMap struct{}

func openPageMap() *pageMap { return nil }

func (*pageMap) changed([]byte, *[]byte) (offsets []int, ok bool) { return nil, false }

func (*pageMap) close() {}
