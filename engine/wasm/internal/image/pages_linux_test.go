package image

import (
	"bytes"
	"os"
	"runtime"
	"slices"
	"sync"
	"testing"
)

func withoutScan(p *pageMap) *pageMap { return &pageMap{file: p.file} }

// A scan takes several system calls once there are more regions than scanRoom.
func TestScatteredWritesAreAllFound(t *testing.T) {
	pages := openPageMap()
	if pages == nil {
		t.Skip("needs Linux's page map")
	}
	defer pages.close()
	size := os.Getpagesize()
	for _, count := range []int{1, scanRoom - 1, scanRoom, scanRoom + 1, 5 * scanRoom} {
		file := anonymousFile(make([]byte, 2*count*size))
		defer file.Close()
		mem, err := reserve(2 * count * size)
		if err != nil || overlay(mem, file) != nil {
			t.Fatal("cannot map the file")
		}
		defer release(mem)
		var want []span
		for at := 0; at < len(mem); at += 2 * size {
			mem[at] = 1 + mem[at+size]
			want = append(want, span{at, at + size})
		}
		for _, p := range []*pageMap{pages, withoutScan(pages)} {
			var c changes
			if !p.find(mem, &c) || !slices.Equal(c.spans, want) || c.written != count*size || c.mapped != len(mem) {
				t.Errorf("scan %t: found %d of %d pages, in %d mapped bytes", p.canScan, len(c.spans), count, c.mapped)
			}
		}
	}
}

// Between the writes to new pages come resets that need no scan.
func TestResetNoticesEachNewPage(t *testing.T) {
	const size = 8 * PageSize
	img := FromSnapshot(&Snapshot{Start: size / 2, Data: bytes.Repeat([]byte{7}, size/2)})
	defer img.Close()
	want := append(make([]byte, size/2), img.data...)
	source := anonymousFile([]byte{9})
	if source == nil {
		t.Skip("needs memfd_create")
	}
	defer source.Close()
	for name, write := range map[string]func(p []byte){
		"this thread":   func(p []byte) { p[0] = 9 },
		"a system call": func(p []byte) { _, _ = source.ReadAt(p[:1], 0) },
		"a thread that has ended": func(p []byte) {
			var done sync.WaitGroup
			done.Go(func() {
				runtime.LockOSThread()
				p[0] = 9
			})
			done.Wait()
		},
	} {
		m, err := img.NewMemory(size)
		if err != nil {
			t.Fatal(err)
		}
		defer m.Release()
		mem := m.Reallocate(size)
		for at := 0; at < size; at += os.Getpagesize() {
			for round := range 4 {
				if (at/os.Getpagesize()+round)%2 == 0 {
					m.Untouched()
				}
				if write(mem[at:]); mem[at] != 9 {
					t.Fatalf("%s did not write", name)
				}
				if !m.Reset() || mem[at] != want[at] {
					t.Fatalf("what %s wrote at %d survived", name, at)
				}
			}
		}
		if !bytes.Equal(mem, want) {
			t.Errorf("after %s, the memory differs from the image", name)
		}
	}
}
