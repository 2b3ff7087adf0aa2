package mounts

import (
	"os"
	"os/exec"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/vfs"
	"github.com/ijfw/ijfw-wasm/internal/hostfs"
)

// mountNTFS puts an empty NTFS image in the project's place.
func mountNTFS(x *fixture, driver, options string) {
	image := x.host("ntfs.img")
	must(x.t, os.WriteFile(image, nil, 0o600))
	must(x.t, os.Truncate(image, 4<<20))
	for _, args := range [][]string{{"mkntfs", "-FQq", image}, {driver, image, x.host("project"), "-o", options}} {
		if out, err := exec.Command(args[0], args[1:]...).CombinedOutput(); err != nil {
			x.t.Skipf("needs ntfs-3g and the right to mount: %v: %s", err, out)
		}
	}
	x.t.Cleanup(func() { must(x.t, exec.Command("umount", x.host("project")).Run()) })
}

func TestSecondNamesOnNTFS(t *testing.T) {
	x := newFixture(t)
	mountNTFS(x, "ntfs-3g", "streams_interface=windows")
	for _, dir := range []string{"secrets folder", "read only", ".ijfw/run"} {
		must(t, os.MkdirAll(x.host("project/"+dir), 0o755))
	}
	for _, name := range []string{".env", ".env:stream", "private.pem1", "secrets folder/key", "read only/file", "notes~1"} {
		must(t, os.WriteFile(x.host("project/"+name), []byte(name), 0o644))
	}
	for name, short := range map[string]string{
		".env": "ENV~1", "private.pem1": "KEY", "secrets folder": "SECRET~1", "read only": "READON~1", ".ijfw": "IJFW~1",
	} {
		must(t, unix.Setxattr(x.host("project/"+name), "system.ntfs_dos_name", []byte(short), 0))
		if resolved, err := hostfs.Real(x.host("project/" + short)); resolved != x.host("project/"+name) {
			t.Errorf("a grant of %s is taken for %q: %v", short, resolved, err)
		}
	}
	x.req.Policy.Hide = []string{".env", "*.pem1", "secrets*"}
	x.req.Policy.ReadPaths = []string{x.host("project/read only")}
	x.allow("project").start().expect(
		check{"read /project/ENV~1", vfs.ENOENT},
		check{"read /project/.env:stream", vfs.ENOENT},
		check{"read /project/KEY", vfs.ENOENT},
		check{"read /project/SECRET~1/key", vfs.ENOENT},
		check{"stat /project/IJFW~1/run", vfs.ENOENT},
		check{"write /project/READON~1/file", vfs.ENOENT},
		check{"write /project/ENV~1", vfs.EACCES},
		check{"rename /project/notes~1 /project/ENV~1", vfs.EACCES},
		// A name that only folds alike vouches for nothing.
		check{"write /project/ENV~1\u200c", vfs.OK},
		check{"read /project/ENV~1", vfs.ENOENT},

		check{"read /project/notes~1", vfs.OK},
		check{"mkdir /project/new~1", vfs.OK},
		check{"rename /project/notes~1 /project/new~1/moved", vfs.OK},
		check{"read /project/new~1/moved", vfs.OK},
	)
	must(t, os.WriteFile(x.host("project/later"), []byte("by another program"), 0o644))
	x.expectText("/project/later", "by another program")
}

func TestOtherLetterCaseIsNoSecondName(t *testing.T) {
	x := newFixture(t)
	mountNTFS(x, "lowntfs-3g", "ignore_case")
	must(t, os.WriteFile(x.host("project/readme"), []byte("text"), 0o644))
	x.start().expectText("/project/README", "text")
}

func TestAnOverlayWhereLetterCaseIsIgnored(t *testing.T) {
	x := newFixture(t)
	mountNTFS(x, "lowntfs-3g", "ignore_case")
	must(t, os.Mkdir(x.host("project/dir"), 0o755))
	for _, name := range []string{"dir/edited", "removed", "renamed"} {
		must(t, os.WriteFile(x.host("project/"+name), []byte("text"), 0o644))
	}
	x.overlay().start().expect(
		check{"truncate /project/DIR/Edited", vfs.OK},
		check{"unlink /project/REMOVED", vfs.OK},
		check{"read /project/Removed", vfs.ENOENT},
		check{"rename /project/renamed /project/Renamed", vfs.OK},
	)
	x.expectText("/project/Dir/EDITED", "")
	x.expectListing("/project", "Renamed dir")
	x.expectChanges("renamed>Renamed dir/edited -removed")
}
