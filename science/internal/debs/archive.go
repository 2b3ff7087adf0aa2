package debs

import (
	"archive/zip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// An archive is a zip file without compression, whose comment on each file is that file's
// SHA-256. Its name has the version of this layout and the start of its digest, so
// that releases with different pins can share a folder.
const (
	archiveName    = "v1-%.16s.zip"
	archivePattern = "v*-*.zip"
)

func (s Set) path(dir string) string { return filepath.Join(dir, fmt.Sprintf(archiveName, s.Digest)) }

func digestOf(index []*zip.FileHeader) string {
	slices.SortFunc(index, func(a, b *zip.FileHeader) int { return strings.Compare(a.Name, b.Name) })
	sum := sha256.New()
	var line []byte
	for _, file := range index {
		line = fmt.Appendf(line[:0], "%d %s %d %d %s\n", len(file.Name), file.Name, file.UncompressedSize64, len(file.Comment), file.Comment)
		sum.Write(line)
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// Archive is the files of an installed set. It gives out no file that differs from what the
// pinned packages hold, whoever wrote it. It is safe for concurrent use.
type Archive struct {
	file  *os.File
	size  int64
	zip   *zip.Reader
	files map[string]*zip.File
}

// Open returns the set's archive in dir, or an error that wraps [fs.ErrNotExist] if there is none.
func (s Set) Open(dir string) (*Archive, error) {
	info, err := os.Stat(s.path(dir))
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() { // opening a FIFO would wait
		return nil, fmt.Errorf("%s is damaged: it is not a file", s.path(dir))
	}
	file, err := os.Open(s.path(dir))
	if err != nil {
		return nil, err
	}
	a := &Archive{file: file, size: info.Size()}
	if err := a.readIndex(s.Digest); err != nil {
		return nil, errors.Join(fmt.Errorf("%s is damaged: %w", file.Name(), err), file.Close())
	}
	return a, nil
}

func (a *Archive) readIndex(digest string) (err error) {
	if a.zip, err = zip.NewReader(a.file, a.size); err != nil {
		return err
	}
	a.files = make(map[string]*zip.File, len(a.zip.File))
	index := make([]*zip.FileHeader, len(a.zip.File))
	for i, file := range a.zip.File {
		a.files[file.Name], index[i] = file, &file.FileHeader
	}
	if digestOf(index) != digest {
		return errors.New("its index is not the pinned one")
	}
	return nil
}

// Size returns the archive's size on disk.
func (a *Archive) Size() int64 { return a.size }

// Close frees the archive. Its files cannot be read afterwards.
func (a *Archive) Close() error { return a.file.Close() }

// Open implements [fs.FS]. It checks a file's sum, and returns an [io.ReaderAt] that holds none of it.
func (a *Archive) Open(name string) (fs.File, error) {
	stored := a.files[name]
	if stored == nil {
		return a.zip.Open(name)
	}
	offset, err := stored.DataOffset()
	size, sum := int64(stored.UncompressedSize64), sha256.New()
	if err == nil {
		_, err = io.Copy(sum, io.NewSectionReader(a.file, offset, size))
	}
	if err != nil || fmt.Sprintf("%x", sum.Sum(nil)) != stored.Comment {
		return nil, fmt.Errorf("%s is damaged: %s has changed", a.file.Name(), name)
	}
	return archivedFile{io.NewSectionReader(a.file, offset, size), stored}, nil
}

// Verify checks every file.
func (a *Archive) Verify() error {
	for _, file := range a.zip.File {
		if _, err := a.Open(file.Name); err != nil {
			return err
		}
	}
	return nil
}

type archivedFile struct {
	*io.SectionReader
	stored *zip.File
}

func (f archivedFile) Stat() (fs.FileInfo, error) { return f.stored.FileInfo(), nil }
func (archivedFile) Close() error                 { return nil }
