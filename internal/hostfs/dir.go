package hostfs

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// OpenDir opens the folder name, which lies directly in parent. It never
// follows a link, not even one swapped in meanwhile.
func OpenDir(parent *os.Root, name string) (*os.Root, error) {
	seen, err := parent.Lstat(name)
	if err != nil {
		return nil, err
	}
	if !seen.IsDir() {
		return nil, fmt.Errorf("%s is a link or a file, not a folder", filepath.Join(parent.Name(), name))
	}
	dir, err := parent.OpenRoot(name)
	if err != nil {
		return nil, err
	}
	opened, err := dir.Stat(".")
	if err == nil && !os.SameFile(seen, opened) {
		err = fmt.Errorf("%s was replaced while being opened: %w", dir.Name(), fs.ErrNotExist)
	}
	if err != nil {
		return nil, errors.Join(err, dir.Close())
	}
	return dir, nil
}

// MakeDir is like [OpenDir], but first makes a missing folder with mode 0700.
func MakeDir(parent *os.Root, name string) (*os.Root, error) {
	if err := parent.Mkdir(name, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	return OpenDir(parent, name)
}

// MakePrivateDir is like [MakeDir] for a parent that other users can write. It
// refuses a folder that is someone else's, and closes our own to others.
func MakePrivateDir(parent *os.Root, name string) (*os.Root, error) {
	dir, err := MakeDir(parent, name)
	if err != nil {
		return nil, err
	}
	if err := makePrivate(dir); err != nil {
		return nil, errors.Join(err, dir.Close())
	}
	return dir, nil
}
