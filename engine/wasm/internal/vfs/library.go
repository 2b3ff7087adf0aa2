package vfs

import (
	"bytes"
	"io"
	"io/fs"
	"slices"
	"strings"
	"sync"
)

// Library is a read-only tree that keeps what has been listed or read. It is
// safe for concurrent use, and meant to be shared between runs.
type Library struct {
	top *libraryEntry
}

type libraryEntry struct {
	name     string
	kind     Kind
	size     int64
	children func() ([]*libraryEntry, error) // sorted by name
	contents func() (io.ReaderAt, error)
	large    bool // it is a file of a large library
}

// NewLibrary wraps fsys, which must never change. It reads nothing yet.
func NewLibrary(fsys fs.FS) *Library {
	return &Library{top: libraryFolder(libraryTree{FS: fsys}, ".", ".")}
}

// NewLargeLibrary is [NewLibrary] for a tree that is not to be kept in memory. Each
// of its files must be an [io.ReaderAt] that needs no closing.
func NewLargeLibrary(fsys fs.FS) *Library {
	return &Library{top: libraryFolder(libraryTree{FS: fsys, large: true}, ".", ".")}
}

type libraryTree struct {
	fs.FS
	large bool
}

func (t libraryTree) contents(path string) (io.ReaderAt, error) {
	if !t.large {
		data, err := fs.ReadFile(t.FS, path)
		return bytes.NewReader(data), err
	}
	file, err := t.Open(path)
	if data, ok := file.(io.ReaderAt); ok || err != nil {
		return data, err
	}
	return nil, fs.ErrInvalid
}

func libraryFolder(fsys libraryTree, path, name string) *libraryEntry {
	list := func() ([]*libraryEntry, error) { return listLibrary(fsys, path) }
	return &libraryEntry{name: name, kind: Directory, size: folderSize, children: sync.OnceValues(list)}
}

func listLibrary(fsys libraryTree, dir string) ([]*libraryEntry, error) {
	found, err := fs.ReadDir(fsys.FS, dir)
	if err != nil {
		return nil, err
	}
	entries := make([]*libraryEntry, 0, len(found))
	for _, entry := range found {
		path := strings.TrimPrefix(dir+"/"+entry.Name(), "./")
		if entry.IsDir() {
			entries = append(entries, libraryFolder(fsys, path, entry.Name()))
			continue
		}
		info, err := entry.Info()
		if err != nil {
			return nil, err
		}
		read := sync.OnceValues(func() (io.ReaderAt, error) { return fsys.contents(path) })
		entries = append(entries, &libraryEntry{name: entry.Name(), kind: Regular, size: info.Size(), contents: read, large: fsys.large})
	}
	return entries, nil
}

// find returns the named child, or nil.
func (e *libraryEntry) find(name string) (*libraryEntry, Errno) {
	children, err := e.children()
	if err != nil {
		return nil, EIO
	}
	i, found := slices.BinarySearchFunc(children, name, func(child *libraryEntry, name string) int {
		return strings.Compare(child.name, name)
	})
	if !found {
		return nil, OK
	}
	return children[i], OK
}
