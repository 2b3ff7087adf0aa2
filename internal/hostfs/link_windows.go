package hostfs

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/windows"
)

// To Go a junction is neither a link nor a folder, but irregular. So
// filepath.EvalSymlinks leaves one at the end of a path, and fails on one elsewhere.

// Follow resolves the links and junctions in a path.
func Follow(path string) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if err == nil {
		if info, err := os.Lstat(resolved); err != nil || Type(info) != fs.ModeSymlink {
			return resolved, err
		}
	} else if !errors.Is(err, syscall.ENOTDIR) {
		return "", err
	}
	return finalPath(path)
}

// finalPath asks Windows where a path leads. That is not done for every path,
// because it also replaces mapped drives, and some drivers cannot answer.
func finalPath(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	buffer := make([]uint16, windows.MAX_LONG_PATH)
	n, err := windows.GetFinalPathNameByHandle(windows.Handle(file.Fd()), &buffer[0], uint32(len(buffer)), 0)
	if err != nil {
		return "", &fs.PathError{Op: "resolve", Path: path, Err: err}
	}
	final := windows.UTF16ToString(buffer[:min(int(n), len(buffer))])
	if share, ok := strings.CutPrefix(final, `\\?\UNC\`); ok {
		return filepath.Clean(`\\` + share), nil
	}
	return filepath.Clean(strings.TrimPrefix(final, `\\?\`)), nil
}

// Type returns the type bits of a file. A junction is a link.
func Type(info fs.FileInfo) fs.FileMode {
	data, ok := info.Sys().(*syscall.Win32FileAttributeData)
	if ok && info.Mode().Type() == fs.ModeIrregular && data.FileAttributes&syscall.FILE_ATTRIBUTE_DIRECTORY != 0 {
		return fs.ModeSymlink
	}
	return info.Mode().Type()
}

// EntryType is [Type] for an entry of a folder.
func EntryType(entry fs.DirEntry) fs.FileMode {
	if entry.Type() == fs.ModeIrregular {
		if info, err := entry.Info(); err == nil {
			return Type(info)
		}
	}
	return entry.Type()
}
