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
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/ijfw/ijfw-wasm/internal/hostfs"
)

const (
	// folder holds the entries. The caller's own folder may hold anything.
	folder = hostfs.EntriesDir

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

// Load calls load with the folder of the named entry, if that is there and whole.
func (c *Cache) Load(name string, load func(dir string) error) error {
	dir := filepath.Join(c.dir, name)
	err := verify(dir)
	if err == nil {
		err = load(dir)
	}
	if err == nil {
		noteUse(dir)
	}
	return err
}

// Use is Load, but if that fails it has build fill a new folder and calls load again.
func (c *Cache) Use(ctx context.Context, name string, build, load func(dir string) error) error {
	if c.Load(name, load) == nil {
		return nil
	}
	dir := filepath.Join(c.dir, name)
	lock, err := c.lock(ctx, dir)
	if err != nil {
		return err
	}
	defer func() { _ = lock.Unlock() }()
	if c.Load(name, load) == nil { // built by whoever held the lock
		return nil
	}
	c.prune()
	if err := rebuild(dir, build); err != nil {
		return err
	}
	return load(dir)
}

// lock waits for the right to change the entry in dir.
func (c *Cache) lock(ctx context.Context, dir string) (*flock.Flock, error) {
	ctx, cancel := context.WithTimeout(ctx, lockPatience)
	defer cancel()
	for {
		var lock *flock.Flock
		_, err := Open(filepath.Dir(c.dir)) // Clean can remove it, until a lock is in it
		if err == nil {
			lock, err = tryLock(dir)
		}
		if lock != nil || (err != nil && !errors.Is(err, os.ErrNotExist) && !errors.Is(err, os.ErrExist)) {
			return lock, err
		}
		select {
		case <-ctx.Done():
			return nil, fmt.Errorf("locking %s: %w", dir, ctx.Err())
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// tryLock returns the lock of the entry in dir, or nil if another has it.
func tryLock(dir string) (*flock.Flock, error) {
	lock := flock.New(dir + lockSuffix)
	if locked, err := lock.TryLock(); !locked {
		return nil, err
	}
	// A lock on a file that was removed meanwhile keeps nobody out.
	held, err := lock.Stat()
	if named, gone := os.Stat(lock.Path()); err != nil || gone != nil || !os.SameFile(held, named) {
		return nil, errors.Join(err, lock.Unlock())
	}
	return lock, nil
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
