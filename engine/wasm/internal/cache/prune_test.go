package cache

import (
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func useEntry(t *testing.T, c *Cache, name string) error {
	return c.Use(t.Context(), name, func(dir string) error {
		file, err := os.OpenFile(filepath.Join(dir, "file"), os.O_CREATE|os.O_EXCL, 0o600) // fails beside a second builder
		if err != nil {
			return err
		}
		return file.Close()
	}, func(dir string) error {
		_, err := os.Stat(filepath.Join(dir, "file"))
		return err
	})
}

func TestABuildPrunesOldEntries(t *testing.T) {
	c, err := Open(t.TempDir())
	must(t, err)
	for _, name := range []string{"old", "revived", "recent"} {
		must(t, useEntry(t, c, name))
	}
	for name, age := range map[string]time.Duration{"old": 2 * maxIdle, "revived": 2 * maxIdle, "recent": maxIdle / 2} {
		must(t, os.Chtimes(filepath.Join(c.dir, name), time.Time{}, time.Now().Add(-age)))
	}
	must(t, os.Mkdir(filepath.Join(c.dir, "killed.partial"), 0o700))
	must(t, os.Mkdir(filepath.Join(c.dir, "building.partial"), 0o700))
	lock, err := c.lock(t.Context(), filepath.Join(c.dir, "building"))
	must(t, err)
	defer func() { _ = lock.Unlock() }()

	must(t, useEntry(t, c, "revived"))
	must(t, useEntry(t, c, "new"))
	for name, want := range map[string]bool{
		"old": false, "old.lock": false, "killed.partial": false,
		"revived": true, "recent": true, "new": true, "building.partial": true,
	} {
		if _, err := os.Stat(filepath.Join(c.dir, name)); (err == nil) != want {
			t.Errorf("%s: %v, want it kept: %t", name, err, want)
		}
	}

	for i := range 2 * maxEntries {
		must(t, useEntry(t, c, Name("many", i)))
	}
	if left, _ := entriesIn(c.dir); len(left) > maxEntries+2 { // and the two that were being built
		t.Errorf("%d entries are left", len(left))
	}
}

func TestCleaningDisturbsNoBuild(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs open files that can be removed")
	}
	root := t.TempDir()
	c, err := Open(root)
	must(t, err)
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			for range 50 {
				if err := useEntry(t, c, "entry"); err != nil {
					t.Error(err)
				}
				_, _ = Clean(root)
			}
		})
	}
	wg.Wait()
}
