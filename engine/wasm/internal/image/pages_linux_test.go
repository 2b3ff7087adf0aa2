package image

import (
	"os"
	"slices"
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
