//go:build unix

package mounts

import (
	"os"
	"syscall"
	"testing"

	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/vfs"
)

func TestFIFONeverHangs(t *testing.T) {
	x := newFixture(t, "project/f", "project/d/f").allow("project").start()
	must(t, syscall.Mkfifo(x.host("project/pipe"), 0o600))
	x.expect(
		check{"read /project/pipe", vfs.EACCES},
		check{"write /project/pipe", vfs.EACCES},
		check{"read /project/pipe/f", vfs.ENOTDIR},
		check{"stat /project/pipe", vfs.OK},
		check{"read /project/f", vfs.OK},
		check{"stat /project/d", vfs.OK},
	)
	must(t, os.RemoveAll(x.host("project/d")))
	must(t, syscall.Mkfifo(x.host("project/d"), 0o600))
	x.expect(check{"read /project/d/f", vfs.ENOTDIR})
}

func TestChmodOnTheHost(t *testing.T) {
	x := newFixture(t).start()
	x.expect(check{"write /scratch/f", vfs.OK}, check{"mkdir /scratch/d", vfs.OK})
	for _, tc := range []struct {
		name      string
		set, seen uint32
		host      os.FileMode
	}{
		{"scratch/f", 0o6755, 0o755, 0o755},
		{"scratch/f", 0, 0, 0o400},
		{"scratch/d", 0o1050, 0o050, os.ModeDir | 0o750},
		{"scratch", 0o777, 0o777, os.ModeDir | 0o700},
	} {
		errno := x.FS.Chmod("/", tc.name, tc.set)
		st, _ := x.FS.Stat("/", tc.name, true)
		info, err := os.Stat(x.host("runs/" + tc.name))
		must(t, err)
		if errno != vfs.OK || st.Mode != tc.seen || info.Mode() != tc.host {
			t.Errorf("chmod %o %s: errno %d, guest sees %o, host has %v", tc.set, tc.name, errno, st.Mode, info.Mode())
		}
	}
	x.expect(check{"write /scratch/f", vfs.EACCES}, check{"chmod /scratch/f", vfs.OK}, check{"write /scratch/f", vfs.OK})
}
