package mounts

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"testing"

	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/vfs"
)

func TestOwnLinksGainNothing(t *testing.T) {
	x := newFixture(t, "project/a", "project/.env", "project/out/b", "outside/c").allow("project/out")
	x.req.Policy.Hide = []string{".env"}
	x.start().expect(
		check{"symlink /project /tmp/p", vfs.OK},
		check{"read /tmp/p/a", vfs.OK},
		check{"write /tmp/p/out/b", vfs.OK},
		check{"write /tmp/p/a", vfs.EROFS},
		check{"chmod /tmp/p/a", vfs.EROFS},
		check{"read /tmp/p/.env", vfs.ENOENT},
		check{"read /tmp/p/../outside/c", vfs.ENOENT},
		check{"symlink ../../outside/c /scratch/up", vfs.OK},
		check{"read /scratch/up", vfs.ENOENT},
		check{"symlink ../project/new /scratch/dangling", vfs.OK},
		check{"write /scratch/dangling", vfs.EROFS},
		check{"symlink loop /scratch/loop", vfs.OK},
		check{"read /scratch/loop", vfs.ELOOP},

		check{"symlink a /project/out/link", vfs.EPERM},
		check{"symlink a /tmp/p/out/link", vfs.EPERM},
		check{"rename /tmp/p /project/out/link", vfs.EXDEV},
		check{"mkdir /scratch/d", vfs.OK},
		check{"symlink /project /scratch/d/p", vfs.OK},
		check{"rename /scratch/d /project/out/d", vfs.EXDEV},
		check{"link /project/a /scratch/hard", vfs.EXDEV},
		check{"link /tmp/p/out/b /tmp/hard", vfs.EXDEV},
		check{"link /project/out/b /project/out/hard", vfs.EPERM},
	)
	must(t, filepath.WalkDir(x.base, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type()&fs.ModeSymlink != 0 {
			t.Errorf("%s is a link on the host", name)
		}
		return err
	}))
}

func TestOwnLinksMoveWithTheirFolder(t *testing.T) {
	x := newFixture(t, "project/a").start()
	x.expect(
		check{"mkdir /scratch/d", vfs.OK},
		check{"mkdir /scratch/d/e", vfs.OK},
		check{"symlink /project/a /scratch/d/e/link", vfs.OK},
		check{"symlink other /scratch/d/e/link", vfs.EEXIST},
		check{"mkdir /scratch/d/e/link", vfs.EEXIST},
		check{"rmdir /scratch/d/e", vfs.ENOTEMPTY},
		check{"mkdir /scratch/empty", vfs.OK},
		check{"rename /scratch/empty /scratch/d/e", vfs.ENOTEMPTY},
		check{"rename /scratch/d /scratch/moved", vfs.OK},
		check{"mkdir /scratch/d", vfs.OK},
		check{"mkdir /scratch/d/e", vfs.OK},
		check{"write /scratch/moved/e/file", vfs.OK},
	)
	x.expectListing("/scratch/d/e", "")
	x.expectListing("/scratch/moved/e", "file link")
	x.expect(check{"rename /scratch/moved/e/link /scratch/moved/e/file", vfs.OK})
	x.expectListing("/scratch/moved/e", "file")
	x.expectText("/scratch/moved/e/file", "project/a")
	x.expect(check{"write /scratch/plain", vfs.OK}, check{"rename /scratch/plain /scratch/moved/e/file", vfs.OK})
	x.expectText("/scratch/moved/e/file", "")
	x.expect(check{"unlink /scratch/moved/e/file", vfs.OK}, check{"rmdir /scratch/moved/e", vfs.OK})
}

func TestOwnLinksAreCapped(t *testing.T) {
	x := newFixture(t).start()
	for i := range vfs.MaxOwnLinks {
		x.expect(check{fmt.Sprint("symlink a /tmp/", i), vfs.OK})
	}
	x.expect(check{"symlink a /tmp/more", vfs.EMLINK}, check{"unlink /tmp/0", vfs.OK}, check{"symlink a /tmp/more", vfs.OK})
}

func TestHardLinksCountAsCopies(t *testing.T) {
	x := newFixture(t).start()
	file := x.open("/scratch/a", vfs.Flags{Write: true, Create: true})
	grow := func(size int64, want vfs.Errno) {
		t.Helper()
		if got := file.Truncate(size); got != want {
			t.Errorf("growing to %d: errno %d, want %d", size, got, want)
		}
	}
	grow(400_000, vfs.OK)
	x.expect(check{"link /scratch/a /scratch/b", vfs.OK}, check{"link /scratch/a /scratch/c", vfs.ENOSPC})
	grow(600_000, vfs.ENOSPC)
	x.expect(check{"unlink /scratch/a", vfs.OK})
	grow(600_000, vfs.OK)
	file.Close()
	x.expect(check{"unlink /scratch/b", vfs.OK})
	if _, used := x.FS.DiskUsage(); used != 0 {
		t.Errorf("%d bytes are still counted", used)
	}
}
