// Package cache keeps the results of one-time preparation on disk.
//
// An entry is a folder that appears whole, by a rename, and is never changed
// afterwards. It lists the checksum of each of its files, and is built again
// when they do not match. Whoever can write the cache can run code in the host,
// so it is used only when it belongs to this user alone.
package cache

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const (
	// folder holds the entries. The caller's own folder may hold anything.
	folder = "ijfw-wasm-entries"

	lockSuffix    = ".lock"
	partialSuffix = ".partial"

	// lockPatience is how long to wait for another process that is building the
	// same entry. Beyond it, that process is taken to be stuck.
	lockPatience = 2 * time.Minute
)

// Cache is a private folder of entries. It is safe for concurrent use, also by
// several processes.
type Cache struct{ dir string }

// Open returns the cache in root, which it creates if need be.
func Open(root string) (*Cache, error) {
	dir := filepath.Join(root, folder)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	if err := checkPrivate(root, dir); err != nil {
		return nil, err
	}
	return &Cache{dir}, nil
}

// Name returns an entry name that depends on every part.
func Name(kind string, parts ...any) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%#v", parts))
	return fmt.Sprintf("%s-%x", kind, sum[:12])
}

// Use calls load with the folder of the named entry. If the entry is missing or
// damaged, or load fails, it has build fill a new folder and calls load again.
func (c *Cache) Use(ctx context.Context, name string, build, load func(dir string) error) error {
	dir := filepath.Join(c.dir, name)
	try := func() error {
		if err := verify(dir); err != nil {
			return err
		}
		return load(dir)
	}
	if try() == nil {
		return nil
	}

	lock := flock.New(dir + lockSuffix)
	waiting, cancel := context.WithTimeout(ctx, lockPatience)
	defer cancel()
	if _, err := lock.TryLockContext(waiting, 20*time.Millisecond); err != nil {
		return fmt.Errorf("locking %s: %w", lock.Path(), err)
	}
	defer func() { _ = lock.Unlock() }()
	if try() == nil { // built by whoever held the lock
		return nil
	}
	if err := rebuild(dir, build); err != nil {
		return err
	}
	return load(dir)
}

// rebuild replaces the entry in dir. The caller holds its lock.
func rebuild(dir string, build func(dir string) error) error {
	partial := dir + partialSuffix
	if err := errors.Join(os.RemoveAll(dir), os.RemoveAll(partial)); err != nil {
		return err
	}
	if err := os.Mkdir(partial, 0o700); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(partial) }()
	if err := build(partial); err != nil {
		return err
	}
	if err := seal(partial); err != nil {
		return err
	}
	return os.Rename(partial, dir)
}

// Clean removes the entries in root, but for those being built, and returns
// their size. Processes that have loaded an entry carry on.
func Clean(root string) (freed int64, err error) {
	dir := filepath.Join(root, folder)
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	if err := checkPrivate(root, dir); err != nil {
		return 0, err
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		lock := flock.New(strings.TrimSuffix(strings.TrimSuffix(path, lockSuffix), partialSuffix) + lockSuffix)
		if locked, lockErr := lock.TryLock(); !locked {
			err = errors.Join(err, lockErr)
			continue
		}
		if path != lock.Path() {
			size := sizeOf(path)
			removeErr := os.RemoveAll(path)
			freed += size - sizeOf(path)
			err = errors.Join(err, removeErr)
		}
		_ = lock.Unlock()
		_ = os.Remove(lock.Path())
	}
	_ = os.Remove(dir) // stays while an entry is being built
	return freed, err
}

func sizeOf(dir string) (size int64) {
	_ = filepath.WalkDir(dir, func(_ string, d fs.DirEntry, err error) error {
		if err == nil && d.Type().IsRegular() {
			if info, err := d.Info(); err == nil {
				size += info.Size()
			}
		}
		return nil
	})
	return size
}
