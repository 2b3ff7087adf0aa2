package image

import (
	"encoding/binary"
	"os"
	"slices"
	"unsafe"
)

// pageMap tells which pages of a mapping have been written, by the kernel's own
// record: see Documentation/admin-guide/mm/pagemap.rst.
type pageMap struct{ file *os.File }

// Bits of a page's entry.
const (
	entrySize   = 8
	pageOfFile  = 1 << 61
	pageSwapped = 1 << 62
	pagePresent = 1 << 63
)

// openPageMap returns nil unless the record proves right on a trial: emulators
// and sandboxes lack it, or describe other addresses.
func openPageMap() *pageMap {
	file, err := os.Open("/proc/self/pagemap")
	if err != nil {
		return nil
	}
	p := &pageMap{file}
	if !p.passesTrial() {
		p.close()
		return nil
	}
	return p
}

func (p *pageMap) passesTrial() bool {
	size := os.Getpagesize()
	backing := anonymousFile(make([]byte, 4*size))
	if backing == nil {
		return false
	}
	defer func() { _ = backing.Close() }()
	space, err := reserve(8 * size)
	if err != nil {
		return false
	}
	defer release(space)
	if overlay(space[4*size:], backing) != nil {
		return false
	}
	written := []int{size, 2 * size, 5 * size, 7 * size}
	for _, offset := range written {
		space[offset] = 1 + space[4*size]
	}
	changed, ok := p.changed(space, new([]byte))
	return ok && slices.Equal(changed, written)
}

// changed returns the offsets of the pages of mem that are private copies.
// It reuses *scratch between calls.
func (p *pageMap) changed(mem []byte, scratch *[]byte) (offsets []int, ok bool) {
	if p == nil {
		return nil, false
	}
	size := os.Getpagesize()
	*scratch = slices.Grow((*scratch)[:0], len(mem)/size*entrySize)
	entries := (*scratch)[:len(mem)/size*entrySize]
	first := int64(uintptr(unsafe.Pointer(&mem[0])) / uintptr(size))
	if _, err := p.file.ReadAt(entries, first*entrySize); err != nil {
		return nil, false
	}
	for i := range len(entries) / entrySize {
		if e := binary.NativeEndian.Uint64(entries[i*entrySize:]); e&(pagePresent|pageSwapped) != 0 && e&pageOfFile == 0 {
			offsets = append(offsets, i*size)
		}
	}
	return offsets, true
}

func (p *pageMap) close() {
	if p != nil {
		_ = p.file.Close()
	}
}
