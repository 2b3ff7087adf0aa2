package rundir

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/ijfw/ijfw-wasm/internal/hostfs"
)

// maxOpenDepth is how many folders a removal holds open. os.RemoveAll holds one
// for each level, and a script can make thousands.
const maxOpenDepth = 16

// remove deletes a tree, even if the script took away permissions in it. Its work
// grows only with the number of entries, however deep they lie.
func remove(path string) error {
	if err := os.Remove(path); err == nil || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err := removeTree(path); err != nil && !absent(path) { // a sweep may be at it too
		return err
	}
	return nil
}

func removeTree(path string) error {
	parent, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer parent.Close()
	top, err := enter(parent, filepath.Base(path))
	if err != nil {
		return err
	}
	r := remover{top: top}
	err = r.empty(top, ".", 0)
	for len(r.lifted) > 0 && err == nil {
		name := r.lifted[0]
		r.lifted = r.lifted[1:]
		err = r.entry(top, ".", name, 0)
	}
	return cmp.Or(err, top.Close(), parent.Remove(filepath.Base(path)))
}

type remover struct {
	top    *os.Root
	lifted []string // folders that lay too deep, and were moved to the top
}

// empty removes all that it can from dir, which is at rel, and returns the first failure.
func (r *remover) empty(dir *os.Root, rel string, depth int) error {
	names, failure := names(dir)
	for _, name := range names {
		failure = cmp.Or(failure, r.entry(dir, rel, name, depth))
	}
	return failure
}

func (r *remover) entry(dir *os.Root, rel, name string, depth int) error {
	err := dir.Remove(name)
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	inner, notFolder := enter(dir, name)
	if notFolder != nil {
		return err
	}
	if rel = filepath.Join(rel, name); depth == maxOpenDepth {
		lifted := fmt.Sprintf("%016x", rand.Uint64())
		r.lifted = append(r.lifted, lifted)
		return cmp.Or(inner.Close(), r.top.Rename(rel, lifted))
	}
	return cmp.Or(r.empty(inner, rel, depth+1), inner.Close(), dir.Remove(name))
}

// enter opens a folder of the run, whatever mode the script left it with.
func enter(parent *os.Root, name string) (*os.Root, error) {
	if info, err := parent.Lstat(name); err == nil && info.IsDir() && info.Mode()&0o700 != 0o700 {
		_ = parent.Chmod(name, 0o700)
	}
	return hostfs.OpenDir(parent, name)
}

func names(dir *os.Root) ([]string, error) {
	file, err := dir.Open(".")
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return file.Readdirnames(-1)
}
