package mounts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/vfs"
	"github.com/ijfw/ijfw-wasm/policy"
)

func (x *fixture) Overlay() (string, error) { return x.folder("runs/overlay") }

func (x *fixture) overlay() *fixture {
	x.req.Policy.Overlay = true
	return x
}

// expectChanges takes paths with "+" before the added, "-" the deleted, and "old>" the moved.
func (x *fixture) expectChanges(want string) vfs.Changes {
	x.t.Helper()
	changes, err := x.FS.Changes(context.Background())
	must(x.t, err)
	var got []string
	for _, c := range changes.Files {
		switch path := cmp.Or(c.New, c.Old).Path; {
		case c.Old == nil:
			got = append(got, "+"+path)
		case c.New == nil:
			got = append(got, "-"+path)
		case c.Old.Path != path:
			got = append(got, c.Old.Path+">"+path)
		default:
			got = append(got, path)
		}
	}
	if strings.Join(got, " ") != want {
		x.t.Errorf("the changes are %q, want %q", got, want)
	}
	return changes
}

func (x *fixture) exists(name string) bool {
	_, err := os.Lstat(x.host(name))
	return err == nil
}

func TestHiddenPathsAreNeitherMadeNorShownUnderAnOverlay(t *testing.T) {
	x := newFixture(t, "project/.env", "project/app/.env", "project/app/main", "project/conf/key", "project/conf/ok", "project/free/key", "project/a")
	x.req.Policy.Hide = []string{".env", "/conf/key", "/next/key", "build/"}
	x.overlay().start().expect(
		check{"read /project/.env", vfs.ENOENT},
		check{"unlink /project/.env", vfs.ENOENT},
		check{"write /project/.env", vfs.EACCES},
		check{"write /project/free/.ENV", vfs.EACCES},
		check{"mkdir /project/build", vfs.EACCES},
		check{"rename /project/a /project/.env", vfs.EACCES},
		check{"rename /project/conf /project/open", vfs.EACCES},
		check{"rename /project/free /project/next", vfs.EACCES},
		check{"mkdir /project/.ijfw", vfs.OK},
		check{"mkdir /project/.ijfw/run", vfs.EACCES},

		check{"write /project/.envrc", vfs.OK},
		check{"unlink /project/conf/ok", vfs.OK},
		check{"rmdir /project/conf", vfs.ENOTEMPTY},
		check{"rename /project/app /project/web", vfs.OK},
		check{"read /project/web/.env", vfs.ENOENT},
		check{"rename /project/free /project/moved", vfs.OK},
	)
	x.expectListing("/project/web", "main")
	x.expectChanges("+.envrc -conf/ok free/key>moved/key app/main>web/main")
}

func TestAHiddenFileThatAppearsInAMovedFolderStaysHidden(t *testing.T) {
	x := newFixture(t, "project/conf/ok")
	x.req.Policy.Hide = []string{"/conf/key"}
	x.overlay().start().expect(check{"rename /project/conf /project/open", vfs.OK})
	for _, name := range []string{"key", "late"} {
		must(t, os.WriteFile(x.host("project/conf/"+name), nil, 0o644))
	}
	x.expect(check{"read /project/open/key", vfs.ENOENT}, check{"read /project/open/late", vfs.OK})
	x.expectListing("/project/open", "late ok")
	x.expectChanges("conf/late>open/late conf/ok>open/ok")
}

func TestNothingUnderGitIsInAPatch(t *testing.T) {
	x := newFixture(t, "project/.git/config", "project/.git/hooks/old", "project/hooks -> .git/hooks", "project/dir/.git/HEAD", "project/dir/f")
	x.overlay().start()
	for _, name := range []string{"hooks/pre-commit", ".git/config", ".GIT.", "git~1", ".g\u200cit", ".git:stream", `a\.git\x`, ".gitignore", "x.git"} {
		x.expect(check{"write /project/" + name, vfs.OK})
	}
	x.expect(
		check{"truncate /project/.git/config", vfs.OK},
		check{"rename /project/.git/hooks/old /project/out", vfs.OK},
		check{"rename /project/dir /project/moved", vfs.OK},
	)
	if !x.expectChanges("+.gitignore dir/f>moved/f +out +x.git").InGit || x.exists("project/.git/hooks/pre-commit") {
		t.Error("the changes under .git were made, or dropped in silence")
	}
}

func TestGrantsInTheProjectKeepTheirAccessUnderAnOverlay(t *testing.T) {
	needAliases(t)
	x := newFixture(t, "project/out/build/old", "project/vendor/lib", "project/a", "other/b")
	x.req.Policy.ReadPaths = []string{x.host("project/vendor"), x.base}
	x.allow("project/out/build", "other").overlay().start().expect(
		check{"write /project/out/build/real", vfs.OK},
		check{"write $/other/real", vfs.OK},
		check{"write $/project/out/private", vfs.OK},
		check{"read /project/out/private", vfs.OK},
		check{"write /project/vendor/lib", vfs.EROFS},
		check{"write $/beside", vfs.EROFS},
		check{"rename /project/a /project/out/build/a", vfs.EXDEV},
		check{"rename /project/out/build/old /project/old", vfs.EXDEV},
		check{"rename $/project/a $/other/a", vfs.EXDEV},
		check{"rename /project/out /project/elsewhere", vfs.EBUSY},
		check{"rmdir $/project", vfs.EBUSY},
	)
	x.expectChanges("+out/private")
	if !x.exists("project/out/build/real") || !x.exists("other/real") || x.exists("project/out/private") {
		t.Error("a write went to the wrong place")
	}
}

func TestAnOverlayCountsAgainstTheDiskLimit(t *testing.T) {
	x := newFixture(t, "project/small")
	must(t, os.WriteFile(x.host("project/large"), make([]byte, 2*policy.MiB), 0o644))
	x.overlay().start()
	large := x.open("/project/large", vfs.Flags{Read: true, Write: true})
	x.expect(check{"rename /project/large /project/moved", vfs.OK})
	if x.exists("runs") {
		t.Error("opening and moving took a folder")
	}
	if _, _, errno := large.WriteAt([]byte("x"), 0); errno != vfs.ENOSPC {
		t.Errorf("a copy beyond the limit gave errno %d", errno)
	}
	x.expectChanges("large>moved")
	large.Close()
	x.expect(check{"truncate /project/moved", vfs.OK}, check{"touch /project/small", vfs.OK})
	if _, used := x.FS.DiskUsage(); used != 2*4096 {
		t.Errorf("two small files count for %d bytes", used)
	}
	x.expect(check{"unlink /project/moved", vfs.OK}, check{"unlink /project/small", vfs.OK})
	if _, used := x.FS.DiskUsage(); used != 0 {
		t.Errorf("no files count for %d bytes", used)
	}
}

func TestAStopDuringACopyLeavesNoHalfFile(t *testing.T) {
	x := newFixture(t)
	must(t, os.WriteFile(x.host("project/a"), make([]byte, policy.MiB), 0o644))
	file := x.overlay().start().open("/project/a", vfs.Flags{Write: true})
	steps := 0
	x.FS.Meter(func(int64) {
		if steps++; steps == 3 {
			panic("stop")
		}
	})
	func() {
		defer func() { _ = recover() }()
		file.WriteAt([]byte("x"), 0)
		t.Error("the copy was not stopped")
	}()
	x.expectChanges("")
	if _, _, errno := file.WriteAt([]byte("x"), 0); errno != vfs.OK {
		t.Errorf("the next write gave errno %d", errno)
	}
	x.expectChanges("a")

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := x.FS.Changes(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("the comparison went on after its deadline: %v", err)
	}
}

func TestAnOverlayCostsTheSameInALargeProject(t *testing.T) {
	cost := func(files int) float64 {
		x := newFixture(t, "project/src/a").overlay()
		for i := range files {
			must(t, os.WriteFile(x.host(fmt.Sprint("project/src/", i)), nil, 0o644))
		}
		return testing.AllocsPerRun(3, func() {
			must(t, os.RemoveAll(x.host("runs")))
			x.start().expect(check{"truncate /project/src/a", vfs.OK})
			x.expectChanges("src/a")
		})
	}
	if runtime.GOOS != "linux" {
		t.Skip("needs Linux: elsewhere a folder is listed to learn its names' letter case")
	}
	if small, large := cost(0), cost(1000); large > small+100 {
		t.Errorf("one change takes %v allocations among no other files, and %v among 1,000", small, large)
	}
}
