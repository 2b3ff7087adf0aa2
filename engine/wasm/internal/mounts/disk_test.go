package mounts

import (
	"fmt"
	"os"
	"testing"

	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/vfs"
	"github.com/ijfw/ijfw-wasm/policy"
)

var creating = vfs.Flags{Write: true, Create: true}

func expectWrite(t *testing.T, file *vfs.File, size int, offset int64, want vfs.Errno) {
	t.Helper()
	if _, _, errno := file.WriteAt(make([]byte, size), offset); errno != want {
		t.Errorf("writing %d bytes at %d: errno %d, want %d", size, offset, errno, want)
	}
}

func TestDiskLimitIsExact(t *testing.T) {
	x := newFixture(t).start()
	file := x.open("/scratch/f", creating)
	expectWrite(t, file, policy.MiB, 0, vfs.OK)
	expectWrite(t, file, policy.MiB, 0, vfs.OK)
	if x.FS.DiskRefused() {
		t.Error("refused within the limit")
	}
	expectWrite(t, file, 1, vfs.AtEnd, vfs.ENOSPC)
	x.expect(check{"write /tmp/f", vfs.ENOSPC}, check{"truncate /scratch/f", vfs.OK}, check{"write /tmp/f", vfs.OK})
	if !x.FS.DiskRefused() {
		t.Error("the refusal was not noted")
	}
}

func TestHolesCount(t *testing.T) {
	x := newFixture(t).start()
	file := x.open("/scratch/f", creating)
	expectWrite(t, file, 1, policy.MiB, vfs.ENOSPC)
	expectWrite(t, file, 1, policy.MiB-1, vfs.OK)
	if errno := file.Truncate(policy.GiB); errno != vfs.ENOSPC {
		t.Errorf("truncate: errno %d", errno)
	}
}

func TestRemovedFileCountsUntilClosed(t *testing.T) {
	for _, remove := range []string{"unlink /scratch/f", "rename /scratch/g /scratch/f"} {
		x := newFixture(t).start()
		x.expect(check{"write /scratch/g", vfs.OK})
		writer := x.open("/scratch/f", creating)
		reader := x.open("/scratch/f", vfs.Flags{Read: true})
		expectWrite(t, writer, policy.MiB-4096, 0, vfs.OK)
		writer.Close()
		x.expect(check{remove, vfs.OK}, check{"mkdir /scratch/d", vfs.ENOSPC})
		reader.Close()
		x.expect(check{"mkdir /scratch/d", vfs.OK})
	}
}

func TestEmptyEntriesCount(t *testing.T) {
	x := newFixture(t).start()
	for i := range policy.MiB / 4096 {
		x.expect(check{fmt.Sprintf("%s /scratch/%d", []string{"mkdir", "write"}[i%2], i), vfs.OK})
	}
	x.expect(check{"write /scratch/f", vfs.ENOSPC}, check{"rmdir /scratch/0", vfs.OK}, check{"write /scratch/f", vfs.OK})
}

func TestExistingFilesCostOnlyTheirGrowth(t *testing.T) {
	x := newFixture(t, "project/a", "project/b").allow("project")
	for _, name := range []string{"project/a", "project/b"} {
		must(t, os.WriteFile(x.host(name), make([]byte, 2*policy.MiB), 0o644))
	}
	x.start().expect(check{"unlink /project/b", vfs.OK})
	file := x.open("/project/a", vfs.Flags{Write: true, Truncate: true})
	expectWrite(t, file, 3*policy.MiB, 0, vfs.OK)
	expectWrite(t, file, 1, vfs.AtEnd, vfs.ENOSPC)
}
