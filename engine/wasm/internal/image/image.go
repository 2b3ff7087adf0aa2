// Package image gives each run its own linear memory, which starts as a copy of
// a booted interpreter's. Where the OS allows, pages are copied only when written.
package image

import (
	"fmt"
	"os"
)

// PageSize is WebAssembly's, a multiple of every host's.
const PageSize = 1 << 16

// Snapshot is the content of a linear memory. What lies below Start is the C
// stack, which holds nothing between calls and so is left out. Start and the
// length of Data are multiples of PageSize.
type Snapshot struct {
	Start int
	Data  []byte
}

// Image is a snapshot from which memories are made. It is safe for concurrent use.
type Image struct {
	start, size int
	file        *os.File // the snapshot's data, to be mapped; or else
	data        []byte   // the data, to be copied
}

// FromSnapshot returns an image that is held in memory.
func FromSnapshot(s *Snapshot) *Image {
	img := &Image{start: s.Start, size: len(s.Data)}
	if img.file = anonymousFile(s.Data); img.file == nil {
		img.data = s.Data
	}
	return img
}

// Open returns the image whose snapshot's data is the named file. The file may
// be removed while the image is in use, but not changed.
func Open(name string, start int) (*Image, error) {
	if !canMap {
		data, err := os.ReadFile(name)
		return &Image{start: start, size: len(data), data: data}, err
	}
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	info, err := f.Stat()
	if err != nil {
		_ = f.Close()
		return nil, err
	}
	return &Image{start: start, size: int(info.Size()), file: f}, nil
}

// Size returns the length of a memory that has just been made from the image.
func (img *Image) Size() int { return img.start + img.size }

// Close frees the image. Memories made from it stay usable.
func (img *Image) Close() error {
	if img.file == nil {
		return nil
	}
	return img.file.Close()
}

// Memory is one instance's linear memory. It implements wazero's
// experimental.LinearMemory, and never moves.
type Memory struct {
	space     []byte // all that is reserved
	size      int    // what the guest can address
	committed int
	refused   bool
}

// NewMemory returns a copy of the image that can grow to limit bytes.
func (img *Image) NewMemory(limit int) (*Memory, error) {
	limit -= limit % PageSize
	if limit < img.Size() {
		return nil, fmt.Errorf("%d bytes cannot hold an image of %d", limit, img.Size())
	}
	space, err := reserve(limit)
	if err != nil {
		return nil, fmt.Errorf("reserving %d MiB of address space: %w", limit>>20, err)
	}
	m := &Memory{space: space, committed: img.Size()}
	if err = commit(space[:img.Size()]); err == nil {
		if img.file != nil {
			err = overlay(space[img.start:img.Size()], img.file)
		} else {
			copy(space[img.start:], img.data)
		}
	}
	if err != nil {
		m.Release()
		return nil, fmt.Errorf("loading the memory image: %w", err)
	}
	return m, nil
}

// Reallocate grows the memory, or returns nil if that would pass its limit.
func (m *Memory) Reallocate(size uint64) []byte {
	if size > uint64(len(m.space)) || (int(size) > m.committed && commit(m.space[m.committed:size]) != nil) {
		m.refused = true
		return nil
	}
	m.size, m.committed = int(size), max(m.committed, int(size))
	return m.Bytes()
}

// Free does nothing: wazero may call it while guest code still runs, and
// unmapping then would kill the process. See [Memory.Release].
func (*Memory) Free() {}

// Bytes returns what the guest can address. It is valid until Release.
func (m *Memory) Bytes() []byte { return m.space[:m.size:m.size] }

// Refused reports whether the guest has asked for more than the limit.
func (m *Memory) Refused() bool { return m.refused }

// Release returns the memory to the OS. No guest code may be running on it.
func (m *Memory) Release() {
	if m.space != nil {
		release(m.space)
		m.space, m.size = nil, 0
	}
}
