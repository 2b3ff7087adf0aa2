package cache

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
)

const (
	// An entry is pruned when it has gone unused for maxIdle, or when maxEntries
	// others were used more recently. One release has up to ten for each runtime.
	maxIdle    = 30 * 24 * time.Hour
	maxEntries = 48

	// useInterval is how exactly an entry's time tells its last use.
	useInterval = time.Hour
)

// noteUse keeps an entry from being pruned. A read-only cache does without.
func noteUse(dir string) {
	if info, err := os.Stat(dir); err == nil && time.Since(info.ModTime()) > useInterval {
		_ = os.Chtimes(dir, time.Time{}, time.Now())
	}
}

// prune removes old entries and what killed builds have left. The cache grows
// only by a build, so only a build pays for this.
func (c *Cache) prune() {
	entries, _ := entriesIn(c.dir)
	used := map[string]time.Time{} // zero for an entry that was never finished
	for _, dir := range entries {
		if info, err := os.Lstat(dir); err == nil {
			used[dir] = info.ModTime()
		}
	}
	slices.SortFunc(entries, func(a, b string) int { return used[b].Compare(used[a]) })
	for i, dir := range entries {
		if i >= maxEntries || time.Since(used[dir]) > maxIdle {
			_, _ = discard(dir, used[dir].IsZero())
		}
	}
}

// Clean removes the entries in root, but for those being built, and returns
// their size. Processes that have loaded an entry carry on.
func Clean(root string) (freed int64, err error) {
	dir := filepath.Join(root, folder)
	entries, err := entriesIn(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	if err := checkPrivate(root, dir); err != nil {
		return 0, err
	}
	for _, entry := range entries {
		size, failure := discard(entry, false)
		freed, err = freed+size, errors.Join(err, failure)
	}
	_ = os.Remove(dir) // stays while an entry is being built
	return freed, err
}

// entriesIn returns the path of each entry of which dir has any trace.
func entriesIn(dir string) (paths []string, err error) {
	files, err := os.ReadDir(dir)
	for _, file := range files {
		name := strings.TrimSuffix(strings.TrimSuffix(file.Name(), lockSuffix), partialSuffix)
		if name != "" {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths), err
}

// discard removes an entry, or only its unfinished form, unless it is being built.
func discard(dir string, onlyPartial bool) (freed int64, err error) {
	lock, err := tryLock(dir)
	if lock == nil {
		return 0, err
	}
	doomed := []string{dir + partialSuffix}
	if !onlyPartial {
		doomed = append(doomed, dir)
	}
	for _, path := range doomed {
		size := sizeOf(path)
		err = errors.Join(err, os.RemoveAll(path))
		freed += size - sizeOf(path)
	}
	if runtime.GOOS == "windows" { // which removes no file that anyone has open
		_ = lock.Unlock()
	}
	_ = os.Remove(lock.Path())
	_ = lock.Unlock()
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
