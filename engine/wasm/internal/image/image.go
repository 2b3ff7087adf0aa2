// Package image gives each run its own linear memory, which starts as a copy of
// a booted interpreter's. Where the OS allows, pages are copied only when written.
package image

import (
	"io"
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
	start int
	file  *os.File // the snapshot's data; nil where it cannot be mapped
	data  []byte   // the data; with a file, a read-only mapping of it
	pages *pageMap // nil where changed pages cannot be told from the rest
}

// FromSnapshot returns an image that is held in memory.
func FromSnapshot(s *Snapshot) *Image {
	if f := anonymousFile(s.Data); f != nil {
		if img, err := fromFile(f, s.Start); err == nil {
			return img
		}
	}
	return &Image{start: s.Start, data: s.Data}
}

// Open returns the image whose snapshot's data is the named file. The file may
// be removed while the image is in use, but not changed.
func Open(name string, start int) (*Image, error) {
	if !canMap {
		data, err := os.ReadFile(name)
		return &Image{start: start, data: data}, err
	}
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	return fromFile(f, start)
}

// fromFile takes ownership of f.
func fromFile(f *os.File, start int) (*Image, error) {
	data, err := view(f)
	if err != nil {
		_ = f.Close()
		return nil, err
	}
	return &Image{start: start, file: f, data: data, pages: openPageMap()}, nil
}

// Copy returns an image that no change to a named file can reach, or img itself
// where the OS has no way to make one. It fails if img's file has been truncated,
// in which case to touch img or a memory made from it would kill the process.
func (img *Image) Copy() (*Image, error) {
	if img.file == nil {
		return img, nil
	}
	size := int64(len(img.data))
	if private := anonymousFile(nil); private != nil {
		if _, err := io.CopyN(private, io.NewSectionReader(img.file, 0, size), size); err == nil {
			return fromFile(private, img.start)
		}
		_ = private.Close()
	}
	if _, err := img.file.ReadAt(make([]byte, 1), size-1); err != nil {
		return nil, err
	}
	return img, nil
}

// Size returns the length of a memory that has just been made from the image.
func (img *Image) Size() int { return img.start + len(img.data) }

// Close frees the image. The memories made from it must have been released.
func (img *Image) Close() error {
	if img.file == nil {
		return nil
	}
	release(img.data)
	img.pages.close()
	return img.file.Close()
}
