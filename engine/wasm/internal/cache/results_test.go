package cache

import (
	"bytes"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"
)

func TestResultsAreSharedAndChecked(t *testing.T) {
	root := t.TempDir()
	writer, reader := NewResults(root), NewResults(root)
	writer.Put(Key{1}, []byte("one"))
	if got := reader.Get(Key{1}, maxStored); string(got) != "one" || reader.Get(Key{2}, maxStored) != nil {
		t.Fatalf("got %q", got)
	}
	if got := reader.Get(Key{1}, 2); got != nil {
		t.Errorf("with room for two bytes, got %q", got)
	}
	whole, _ := os.ReadFile(writer.path(Key{1}))
	for key, data := range map[Key][]byte{{2}: whole, {1}: whole[1:], {3}: {}} {
		if err := os.WriteFile(writer.path(key), data, 0o600); err != nil {
			t.Fatal(err)
		}
		if got := reader.Get(key, maxStored); got != nil {
			t.Errorf("a file that holds %q gave %q", data, got)
		}
	}
}

func TestCleanRemovesResults(t *testing.T) {
	root := t.TempDir()
	r := NewResults(root)
	r.Put(Key{1}, []byte("one"))
	if freed, err := Clean(root); freed == 0 || err != nil || r.Get(Key{1}, maxStored) != nil {
		t.Fatalf("freed %d, %v, and left %q", freed, err, r.Get(Key{1}, maxStored))
	}
	r.Put(Key{1}, []byte("again"))
	if got := NewResults(root).Get(Key{1}, maxStored); string(got) != "again" {
		t.Errorf("after Clean, got %q", got)
	}
}

func TestResultsStayWithinTheirRoom(t *testing.T) {
	const limit = 64 * blockSize
	root, data := t.TempDir(), bytes.Repeat([]byte("x"), blockSize)
	open := func() *Results { // as each process does
		r := NewResults(root)
		r.limit = limit
		return r
	}
	favourite := Key{255}
	open().Put(favourite, data)
	for i := range 100 {
		r := open()
		r.Put(Key{byte(i)}, data)
		old := time.Now().Add(-48 * time.Hour).Add(time.Duration(i) * time.Second)
		_ = os.Chtimes(r.path(Key{byte(i)}), time.Time{}, old)
		if size := sizeOf(root); size > limit {
			t.Fatalf("%d bytes after %d results", size, i+1)
		}
	}
	r := open()
	if r.Get(Key{0}, maxStored) != nil || r.Get(Key{99}, maxStored) == nil || r.Get(favourite, maxStored) == nil {
		t.Error("the results used last were not the ones kept")
	}
	if r.Put(Key{200}, make([]byte, limit)); r.Get(Key{200}, maxStored) != nil {
		t.Error("a result that would fill the room was kept")
	}
}

func TestResultsWithoutAFolderAreBounded(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, root := range []string{"", file} {
		r, data := NewResults(root), make([]byte, maxKept/8)
		for i := range 20 {
			if r.Put(Key{byte(i)}, data); r.Get(Key{byte(i)}, maxStored) == nil || len(r.kept) > 8 {
				t.Fatalf("in %q: %d kept after %d", root, len(r.kept), i+1)
			}
		}
	}
}

func TestResultsAreWholeOrMissing(t *testing.T) {
	root, data := t.TempDir(), bytes.Repeat([]byte("whole"), 10_000)
	var group sync.WaitGroup
	for worker := range 4 {
		group.Go(func() {
			r := NewResults(root)
			for range 30 {
				if r.Put(Key{1}, data); worker == 0 {
					_, _ = Clean(root)
				}
				if got := r.Get(Key{1}, maxStored); got != nil && !bytes.Equal(got, data) {
					t.Errorf("got %d bytes", len(got))
				}
			}
		})
	}
	group.Wait()
}
