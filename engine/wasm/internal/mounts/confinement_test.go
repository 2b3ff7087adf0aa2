package mounts

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/vfs"
)

func TestOnlyAllowedPathsChange(t *testing.T) {
	for _, call := range []string{
		"write @/f", "write @/new", "truncate @/f", "chmod @/f", "touch @/f", "chmod @/d", "touch @/d",
		"mkdir @/new", "unlink @/f", "rename @/f @/g", "rename @/d @/e", "rename @/f @/d/f",
	} {
		x := newFixture(t, "project/in/f", "project/in/d/x", "project/out/f", "project/out/d/x").allow("project/out").start()
		x.expect(
			check{strings.ReplaceAll(call, "@", "/project/in"), vfs.EROFS},
			check{strings.ReplaceAll(call, "@", "/project/out/../in"), vfs.EROFS},
			check{strings.ReplaceAll(call, "@", "/project/out"), vfs.OK},
		)
		x.expectText("/project/in/f", "project/in/f")
	}
}

func TestOpenFileOnReadOnlyMountKeepsItsMetadata(t *testing.T) {
	x := newFixture(t, "project/in", "project/out").allow("project/out").start()
	for name, want := range map[string]vfs.Errno{
		"/project/in": vfs.EROFS, "/project": vfs.EROFS, "/lib/test/pkg/mod.py": vfs.EROFS, "/dev/null": vfs.EROFS,
		"/project/out": vfs.OK,
	} {
		file := x.open(name, vfs.Flags{Read: true, Write: want == vfs.OK})
		if mode, times := file.Chmod(0o600), file.SetTimes(vfs.Times{}); mode != want || times != want {
			t.Errorf("%s: errnos %d and %d, want %d", name, mode, times, want)
		}
	}
}

func TestLinksStayInsideGrants(t *testing.T) {
	needAliases(t)
	x := newFixture(t, "project/d/f", "other/f", "data/f",
		"project/rel -> d/f", "project/abs -> $/project/d/f", "project/back -> ../project/d/f", "project/dir -> d",
		"project/data -> ../data", "project/up -> ../other/f", "project/far -> $/other/f", "project/parent -> ..",
		"project/loop -> loop", "project/guest -> /dev/null", "data/in -> ../project/d/f", "data/new -> ../other/new",
	).allow("data").start()
	for _, name := range []string{"rel", "abs", "back", "dir/f", "dir/../d/f", "data/in"} {
		x.expectText("/project/"+name, "project/d/f")
	}
	x.expect(
		check{"read /project/up", vfs.ENOENT},
		check{"read /project/far", vfs.ENOENT},
		check{"read /project/parent/other/f", vfs.ENOENT},
		check{"read /project/../other/f", vfs.ENOENT},
		check{"read $/project/../other/f", vfs.ENOENT},
		check{`read /project/..\other\f`, vfs.ENOENT},
		check{"read /project/guest", vfs.ENOENT},
		check{"read /project/loop", vfs.ELOOP},
		check{"write $/data/in", vfs.EROFS},
		check{"chmod $/data/in", vfs.EROFS},
		check{"write $/data/new", vfs.ENOENT},
		check{"write /project/data/f", vfs.OK},
	)
	if target, _ := x.FS.Readlink("/project", "abs"); target != "/project/d/f" {
		t.Errorf("the link reads as %q", target)
	}
}

func TestFolderSwappedForLink(t *testing.T) {
	for _, target := range []string{"secret", "../other"} {
		x := newFixture(t, "project/a/f", "project/b/f", "project/secret/f", "other/f", "project/link -> "+target)
		x.req.Policy.Hide = []string{"secret"}
		x.start().expect(check{"stat /project/a", vfs.OK}) // known, and not yet open
		must(t, os.Rename(x.host("project/a"), x.host("project/old")))
		must(t, os.Rename(x.host("project/link"), x.host("project/a")))
		if x.do("read /project/a/f") == vfs.OK {
			t.Errorf("read through a link to %s", target)
		}
		x.expectText("/project/old/f", "project/a/f")
	}
}

func TestHiddenFilesStayHidden(t *testing.T) {
	needAliases(t)
	x := newFixture(t, "project/.env", "project/ok", "project/conf/key", "project/conf/ok", "project/docs/ok",
		"project/vault/f", "project/vault/door -> ../ok", "project/link -> .env", "project/abs -> $/project/vault/f",
	).allow(".", "project")
	x.req.Policy.Hide = []string{".env", "/conf/key", "vault/"}
	x.start()
	for _, top := range []string{"/project/", "$/project/"} {
		for _, name := range []string{".env", ".ENV", "conf/key", "vault", "vault/f", "vault/door", "vault/../ok", "link", "abs"} {
			for _, verb := range []string{"read ", "stat ", "truncate ", "chmod ", "touch "} {
				x.expect(check{verb + top + name, vfs.ENOENT}, check{verb + top + "conf/ok", vfs.OK})
			}
		}
	}
	x.expectListing("/project", "abs conf docs link ok")
	x.expect(
		check{"write /project/.env", vfs.EACCES},
		check{"write /project/link", vfs.EACCES},
		check{"write /project/docs/.env", vfs.EACCES},
		check{"unlink /project/.env", vfs.ENOENT},
		check{"rename /project/.env /project/x", vfs.ENOENT},
		check{"rename /project/ok /project/.env", vfs.EACCES},
		check{"rename /project/conf /project/x", vfs.EACCES},
		check{"rename /project/conf $/x", vfs.EACCES},
		check{"rename $/project $/x", vfs.EBUSY},
		check{"rename /project/docs $/x", vfs.OK},
	)
}

func TestProtectedFoldersInsideAGrant(t *testing.T) {
	x := newFixture(t, "project/home/cache/f", "project/home/f", "project/spare/logs/f", "via -> project").allow("project")
	x.req.Protected = []string{x.host("via/home/cache"), x.host("project/later/logs")}
	x.start().expectListing("/project/home", "f")
	x.expect(
		check{"read /project/home/cache/f", vfs.ENOENT},
		check{"write /project/home/cache/g", vfs.ENOENT},
		check{"write /project/home/g", vfs.OK},
		check{"rename /project/home /project/x", vfs.EBUSY},
		check{"rename /project/spare /project/later", vfs.EBUSY},
		check{"rename /project/spare /project/x", vfs.OK},
		check{"mkdir /project/later", vfs.OK},
		check{"mkdir /project/later/LOGS", vfs.EACCES},
		check{"mkdir /project/later/other", vfs.OK},
	)
}

func TestLongestGrantWins(t *testing.T) {
	needAliases(t)
	x := newFixture(t, "data/f", "data/a/ro/f", "files/one", "files/two").allow("data", "files/one")
	x.req.Policy.ReadPaths = []string{x.host("data/a/ro")}
	x.start().expectListing(x.host("files"), "one")
	x.expect(
		check{"write $/data/f", vfs.OK},
		check{"read $/data/a/ro/f", vfs.OK},
		check{"write $/data/a/ro/f", vfs.EROFS},
		check{"rename $/data/a $/data/b", vfs.EBUSY},
		check{"rename $/data/a/ro/f $/data/g", vfs.EROFS},
		check{"rename $/data/f /scratch/f", vfs.EXDEV},
		check{"rename $/data/f $/data/g", vfs.OK},
		check{"truncate $/files/one", vfs.OK},
		check{"unlink $/files/one", vfs.EBUSY},
		check{"read $/files/two", vfs.ENOENT},
		check{"write $/files/three", vfs.EROFS},
		check{"rmdir /scratch", vfs.EBUSY},
	)
}

func TestNames(t *testing.T) {
	x := newFixture(t).start()
	for _, name := range []string{`..\up`, "C:", "a:b", "nul", "end."} {
		x.expect(check{"write /scratch/" + name, vfs.OK})
	}
	x.expectListing("/scratch", `..\up C: a:b end. nul`)
	x.expect(
		check{"write /scratch/" + strings.Repeat("n", 255), vfs.OK},
		check{"write /scratch/" + strings.Repeat("n", 256), vfs.ENAMETOOLONG},
		check{"write /scratch/a\x00b", vfs.EINVAL},
		check{"write /scratch/\xff", vfs.EILSEQ},
		check{"read /scratch/nul/", vfs.ENOTDIR},
	)
}

func TestRefusalsAreKept(t *testing.T) {
	x := newFixture(t, "project/f", "project/.env")
	x.req.Policy.Hide = []string{".env"}
	x.start()
	for _, call := range []string{"write /project/f", "read /project/.env", "read /data/x", "read /data/x", "read /lib/test/x", "read /project/f"} {
		x.do(call)
	}
	want := []vfs.Refusal{{Path: "/project/f", Why: vfs.ReadOnly}, {Path: "/project/.env", Why: vfs.Hidden}, {Path: "/data/x", Why: vfs.NotFound}}
	if got := x.FS.Refusals(); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}
