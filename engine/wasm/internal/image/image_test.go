package image_test

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/image"
	bin "github.com/ijfw/ijfw-wasm/engine/wasm/internal/wasmbin"
)

const page = image.PageSize

func images(t *testing.T) map[string]*image.Image {
	t.Helper()
	snapshot := &image.Snapshot{Start: page, Data: bytes.Repeat([]byte{7}, 2*page)}
	name := filepath.Join(t.TempDir(), "memory")
	if err := os.WriteFile(name, snapshot.Data, 0o600); err != nil {
		t.Fatal(err)
	}
	fromFile, err := image.Open(name, snapshot.Start)
	if err != nil {
		t.Fatal(err)
	}
	all := map[string]*image.Image{"file": fromFile, "memory": image.FromSnapshot(snapshot)}
	for _, img := range all {
		t.Cleanup(func() { _ = img.Close() })
	}
	return all
}

func TestMemoriesStartAlikeAndStayApart(t *testing.T) {
	want := append(append(make([]byte, page), bytes.Repeat([]byte{7}, 2*page)...), make([]byte, page)...)
	for kind, img := range images(t) {
		for range 2 {
			m, err := img.NewMemory(4 * page)
			if err != nil {
				t.Fatal(err)
			}
			defer m.Release()
			mem := m.Reallocate(4 * page)
			if !bytes.Equal(mem, want) {
				t.Errorf("%s: a new memory differs from the image", kind)
			}
			for i := range mem {
				mem[i] = 9
			}
		}
	}
}

func TestMemoryGrowsToItsLimitAndNoFurther(t *testing.T) {
	for kind, img := range images(t) {
		if _, err := img.NewMemory(2 * page); err == nil {
			t.Errorf("%s: a limit below the image was accepted", kind)
		}
		m, err := img.NewMemory(5*page + 100)
		if err != nil {
			t.Fatal(err)
		}
		if len(m.Reallocate(5*page)) != 5*page || m.Refused() {
			t.Errorf("%s: growth within the limit was refused", kind)
		}
		if m.Reallocate(6*page) != nil || !m.Refused() || len(m.Bytes()) != 5*page {
			t.Errorf("%s: growth beyond the limit was not refused", kind)
		}
		m.Release()
	}
}

func TestTakeData(t *testing.T) {
	var m bin.Module
	m.Append(bin.DataSection, []byte("\x00\x41\x82\x80\x08\x0b\x02cd")) // at 2*page + 2
	m.Append(bin.DataSection, []byte("\x00\x41\x81\x80\x04\x0b\x02ab")) // at page + 1
	s, err := image.TakeData(&m)
	if err != nil {
		t.Fatal(err)
	}
	if s.Start != page || len(s.Data) != 2*page || string(s.Data[1:3]) != "ab" || string(s.Data[page+2:][:2]) != "cd" {
		t.Errorf("wrong snapshot: start %d, length %d", s.Start, len(s.Data))
	}
	if m[bin.DataSection] != nil {
		t.Error("the module still has its data")
	}
	m.Append(bin.DataSection, []byte("\x01\x02ab"))
	if _, err := image.TakeData(&m); err == nil {
		t.Error("a passive segment was accepted")
	}
}

func TestResetRestoresEveryByte(t *testing.T) {
	const size = 128 * page
	snapshot := &image.Snapshot{Start: size / 2, Data: make([]byte, size/2)}
	random := rand.NewChaCha8([32]byte{})
	_, _ = random.Read(snapshot.Data)
	want := append(make([]byte, snapshot.Start), snapshot.Data...)
	img := image.FromSnapshot(snapshot)
	defer img.Close()

	// A few writes are undone page by page, and many by mapping afresh.
	for _, writes := range []int{1, 100, 100_000} {
		m, err := img.NewMemory(size + page)
		if err != nil {
			t.Fatal(err)
		}
		defer m.Release()
		mem := m.Reallocate(size)
		for range 3 {
			for range writes {
				mem[random.Uint64()%size]++
			}
			mem[0], mem[size-1] = ^want[0], ^want[size-1]
			if !m.Reset() {
				t.Fatalf("%d writes: not reset", writes)
			}
		}
		if !bytes.Equal(mem, want) {
			t.Errorf("%d writes: some survived", writes)
		}
		if m.Reallocate(size + page); m.Reset() {
			t.Error("a memory that has grown was reset")
		}
	}
}
