package hostfs

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

var errSecondName = errors.New("its folder lists it under another name: use that one")

// listedPath spells an absolute path without links as its folders list it, so
// that /mnt/c/PROGRA~1 becomes "/mnt/c/Program Files".
func listedPath(path string) (string, error) {
	dir, name := filepath.Dir(path), filepath.Base(path)
	if dir == path || !maySecondName(dir) {
		return path, nil
	}
	dir, err := listedPath(dir)
	if err != nil {
		return "", err
	}
	path = filepath.Join(dir, name)
	entries, _ := os.ReadDir(dir)
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == name }) {
		return path, nil
	}
	info, err := os.Lstat(path)
	if err != nil {
		return "", err
	}
	for _, e := range entries {
		if other, err := e.Info(); err == nil && os.SameFile(info, other) {
			return filepath.Join(dir, e.Name()), nil
		}
	}
	// Its folder cannot be read, is made on demand, or numbers each spelling as a file of its own.
	if strings.ContainsAny(name, "~:") || strings.TrimRight(name, ". ") != name {
		return "", &fs.PathError{Op: "resolve", Path: path, Err: errSecondName}
	}
	return path, nil
}
