package vfs

import (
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
	contents func() ([]byte, error)
}

// NewLibrary wraps fsys, which must never change. It reads nothing yet.
func NewLibrary(fsys fs.FS) *Library {
	return &Library{top: libraryFolder(fsys, ".", ".")}
}

func libraryFolder(fsys fs.FS, path, name string) *libraryEntry {
	list := func() ([]*libraryEntry, error) { return listLibrary(fsys, path) }
	return &libraryEntry{name: name, kind: Directory, size: folderSize, children: sync.OnceValues(list)}
}

func listLibrary(fsys fs.FS, dir string) ([]*libraryEntry, error) {
	found, err := fs.ReadDir(fsys, dir)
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
		read := sync.OnceValues(func() ([]byte, error) { return fs.ReadFile(fsys, path) })
		entries = append(entries, &libraryEntry{name: entry.Name(), kind: Regular, size: info.Size(), contents: read})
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
