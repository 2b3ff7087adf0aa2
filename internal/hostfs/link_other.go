//go:build !windows

package hostfs

import (
	"io/fs"
	"path/filepath"
)

// Follow resolves the links in a path.
func Follow(path string) (string, error) { return filepath.EvalSymlinks(path) }

// Type returns the type bits of a file.
func Type(info fs.FileInfo) fs.FileMode { return info.Mode().Type() }

// EntryType is [Type] for an entry of a folder.
func EntryType(entry fs.DirEntry) fs.FileMode { return entry.Type() }
