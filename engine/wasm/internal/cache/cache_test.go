package cache_test

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/cache"
)

// fixture is a cache with one entry, whose builds it counts.
type fixture struct {
	root   string
	builds atomic.Int32
}

// use returns the entry's file, having checked its content.
func (f *fixture) use(t *testing.T) (file string) {
	t.Helper()
	c, err := cache.Open(f.root)
	if err == nil {
		err = c.Use(t.Context(), cache.Name("kind", 1), func(dir string) error {
			f.builds.Add(1)
			return os.WriteFile(filepath.Join(dir, "file"), []byte("content"), 0o600)
		}, func(dir string) error {
			file = filepath.Join(dir, "file")
			data, err := os.ReadFile(file)
			if string(data) != "content" {
				t.Errorf("loaded %q", data)
			}
			return err
		})
	}
	if err != nil {
		t.Error(err)
	}
	return file
}

func TestAnEntryIsBuiltOnce(t *testing.T) {
	f := &fixture{root: t.TempDir()}
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() { f.use(t) })
	}
	wg.Wait()
	if n := f.builds.Load(); n != 1 {
		t.Errorf("built %d times", n)
	}
}

func TestDamageIsRepaired(t *testing.T) {
	for name, damage := range map[string]func(file string) error{
		"changed":   func(file string) error { return os.WriteFile(file, []byte("cOntent"), 0o600) },
		"truncated": func(file string) error { return os.Truncate(file, 3) },
		"missing":   os.Remove,
		"extra":     func(file string) error { return os.WriteFile(file+"2", nil, 0o600) },
		"no sums":   func(file string) error { return os.Remove(filepath.Join(filepath.Dir(file), "sums")) },
		"unfinished": func(file string) error {
			return os.Rename(filepath.Dir(file), filepath.Dir(file)+".partial")
		},
	} {
		f := &fixture{root: t.TempDir()}
		if err := damage(f.use(t)); err != nil {
			t.Fatal(err)
		}
		f.use(t)
		f.use(t)
		if n := f.builds.Load(); n != 2 {
			t.Errorf("%s: built %d times, want 2", name, n)
		}
	}
}

func TestAFailedBuildLeavesNoEntry(t *testing.T) {
	f := &fixture{root: t.TempDir()}
	c, err := cache.Open(f.root)
	if err != nil {
		t.Fatal(err)
	}
	failure := errors.New("disk full")
	err = c.Use(t.Context(), cache.Name("kind", 1), func(string) error { return failure }, func(string) error { return nil })
	if !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
	if f.use(t); f.builds.Load() != 1 {
		t.Error("the next use did not build")
	}
}

func TestASharedFolderIsRefused(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs POSIX permissions")
	}
	f := &fixture{root: t.TempDir()}
	entries := filepath.Dir(filepath.Dir(f.use(t)))
	for _, dir := range []string{f.root, entries} {
		if err := os.Chmod(dir, 0o777); err != nil {
			t.Fatal(err)
		}
		if _, err := cache.Open(f.root); err == nil || !strings.Contains(err.Error(), dir) {
			t.Errorf("with %s writable by all: %v", dir, err)
		}
		if err := os.Chmod(dir, 0o700); err != nil {
			t.Fatal(err)
		}
		f.use(t)
	}
	if err := os.Chown(entries, os.Geteuid()+1, -1); err != nil {
		t.Skip("the rest needs the right to give a folder away")
	}
	if _, err := cache.Open(f.root); err == nil || !strings.Contains(err.Error(), "another user") {
		t.Errorf("with another owner: %v", err)
	}
	if err := errors.Join(os.Chown(entries, os.Geteuid(), -1), os.Chmod(f.root, 0o770)); err != nil {
		t.Fatal(err)
	}
	f.use(t)
	if err := os.Chown(f.root, -1, os.Getegid()+1); err != nil {
		t.Fatal(err)
	}
	if _, err := cache.Open(f.root); err == nil || !strings.Contains(err.Error(), "other users") {
		t.Errorf("writable by another group: %v", err)
	}
}

func TestCleanRemovesOnlyEntries(t *testing.T) {
	f := &fixture{root: t.TempDir()}
	f.use(t)
	if err := os.WriteFile(filepath.Join(f.root, "notes"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if freed, err := cache.Clean(f.root); err != nil || freed < int64(len("content")) {
		t.Errorf("freed %d, %v", freed, err)
	}
	if left, _ := os.ReadDir(f.root); len(left) != 1 || left[0].Name() != "notes" {
		t.Errorf("left %v", left)
	}
	if freed, err := cache.Clean(f.root); err != nil || freed != 0 {
		t.Errorf("a second clean freed %d, %v", freed, err)
	}
}
