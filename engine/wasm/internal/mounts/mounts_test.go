package mounts

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/vfs"
	"github.com/ijfw/ijfw-wasm/policy"
)

func TestLayout(t *testing.T) {
	x := newFixture(t, "project/b", "project/a/f", "project/C")
	x.req.Policy.Deterministic = true
	x.req.Policy.Cwd = policy.CwdProject
	x.req.Policy.Env = map[string]string{"TMP": "/mine", "A": "1"}
	x.start()
	x.expectListing("/", "dev lib project scratch tmp")
	x.expectListing("/dev", "null stderr stdin stdout urandom")
	x.expectListing("/project", "C a b")
	x.expectListing("/lib/test", "pkg")
	x.expectText("/lib/test/pkg/mod.py", "module")
	x.expect(check{"read $/project/b", vfs.ENOENT}, check{"write /dev/null", vfs.OK})
	want := "A=1 HOME=/scratch IJFW_PROJECT_ROOT=/project TEMP=/tmp TMP=/mine TMPDIR=/tmp"
	if got := strings.Join(x.Env, " "); got != want || x.Cwd != "/project" {
		t.Errorf("environment %q in %s", got, x.Cwd)
	}
}

func TestBootSeesOnlyLibraries(t *testing.T) {
	x := &fixture{t: t, View: &View{FS: ForBoot([]Library{testLibrary})}}
	x.expectListing("/", "lib")
	x.expectText("/lib/test/pkg/mod.py", "module")
}

func TestPrivateFoldersAreMadeOnFirstUse(t *testing.T) {
	x := newFixture(t).start()
	x.expect(check{"stat /scratch", vfs.OK}, check{"read /scratch/.", vfs.OK}, check{"read /scratch/f", vfs.ENOENT})
	x.expectListing("/scratch", "")
	if _, err := os.Stat(x.host("runs")); err == nil {
		t.Error("looking created the folder")
	}
	x.expect(check{"write /scratch/f", vfs.OK})
	_, err := os.Stat(x.host("runs/scratch/f"))
	must(t, err)
}

func TestScriptPath(t *testing.T) {
	for _, tc := range []struct{ file, guest, text string }{
		{"project/dir/a.py", "/project/dir/a.py", "project/dir/a.py"},
		{"project/private/a.py", "/script/a.py", "source"},
		{"other/a.py", "/script/a.py", "source"},
	} {
		x := newFixture(t, tc.file, "other/b.py")
		x.req.File, x.req.Source, x.req.Policy.Hide = x.host(tc.file), []byte("source"), []string{"private"}
		if x.start(); x.File != tc.guest {
			t.Errorf("%s is at %s, want %s", tc.file, x.File, tc.guest)
		}
		x.expectText(tc.guest, tc.text)
		x.expect(check{"write " + tc.guest, vfs.EROFS}, check{"read /script/b.py", vfs.ENOENT})
	}
}

func TestAliases(t *testing.T) {
	needAliases(t)
	x := newFixture(t, "project/f", "other/f", "project/link -> /tmp/spelled/here/f")
	x.req.Aliases = map[string]string{
		"/tmp/spelled/here": x.host("project"), "/project/x": x.host("project"), "/tmp": x.host("project"),
	}
	x.start()
	for _, name := range []string{x.host("project/f"), "/tmp/spelled/here/f", "/project/link"} {
		x.expectText(name, "project/f")
	}
	x.expectListing(x.base, "project")
	x.expectListing("/tmp/spelled", "here")
	x.expect(check{"write /tmp/f", vfs.OK}, check{"write /tmp/spelled/f", vfs.EROFS}, check{"read /project/x", vfs.ENOENT})
	if entries, _ := x.FS.List("/tmp"); !slices.Contains(entries, vfs.Entry{Name: "spelled", Kind: vfs.Directory}) {
		t.Errorf("/tmp lists %v", entries)
	}
	if len(x.Warnings) != 2 {
		t.Errorf("warnings %q, want one for each dropped alias", x.Warnings)
	}
}

func TestUnreachableGrantIsReported(t *testing.T) {
	for name, warnings := range map[string]int{"project/secret": 1, "project/out": 0} {
		x := newFixture(t, name+"/f").allow(name)
		x.req.Policy.Deterministic, x.req.Policy.Hide = true, []string{"secret"}
		if x.start(); len(x.Warnings) != warnings {
			t.Errorf("%s: warnings %q", name, x.Warnings)
		}
	}
	x := newFixture(t, "other/f").allow("other")
	x.req.Policy.Deterministic = true
	if _, err := ForRun(&x.req, nil); !errors.Is(err, engine.CodeUnsupported) {
		t.Errorf("a grant with no guest path: %v", err)
	}
}

func TestBadRequests(t *testing.T) {
	for culprit, spoil := range map[string]func(*fixture){
		"k[a":     func(x *fixture) { x.req.Policy.Hide = []string{"k[a"} },
		"missing": func(x *fixture) { x.allow("missing") },
		"other":   func(x *fixture) { x.allow("runs/other") },
		"cwd":     func(x *fixture) { x.req.Policy = policy.Policy{Cwd: policy.CwdProject} },
	} {
		x := newFixture(t, "runs/other/f")
		spoil(x)
		if _, err := ForRun(&x.req, nil); !errors.Is(err, engine.CodeBadRequest) || !strings.Contains(err.Error(), culprit) {
			t.Errorf("%s: got %v", culprit, err)
		}
	}
}

func TestDeterministicMetadata(t *testing.T) {
	var seen [2]string
	for i := range seen {
		x := newFixture(t, "project/d/f")
		x.req.Policy.Deterministic = true
		must(t, os.Chmod(x.host("project/d/f"), []os.FileMode{0o600, 0o664}[i]))
		x.start().expect(check{"write /scratch/f", vfs.OK})
		for _, name := range []string{"/project", "/project/d", "/project/d/f", "/scratch", "/scratch/f"} {
			seen[i] += fmt.Sprintln(x.FS.Stat("/", name, true))
		}
		x.FS.SetTimes("/", "/scratch/f", true, vfs.Times{Modified: new(int64(5e9))})
		if st, _ := x.FS.Stat("/", "/scratch/f", true); st.Modified != 5e9 {
			t.Errorf("a time that was set reads back as %d", st.Modified)
		}
	}
	if seen[0] != seen[1] {
		t.Errorf("two runs saw\n%s\n%s", seen[0], seen[1])
	}
}

func TestDeepTreesOutlastTheFolderCache(t *testing.T) {
	x := newFixture(t).start()
	dir := "/scratch"
	for range 80 {
		dir += "/d"
		x.expect(check{"mkdir " + dir, vfs.OK})
	}
	for ; dir != "/scratch"; dir = strings.TrimSuffix(dir, "/d") {
		x.expect(check{"rmdir " + dir, vfs.OK})
	}
	x.expectListing("/scratch", "")
}

func BenchmarkSetUp(b *testing.B) {
	x := newFixture(b)
	for b.Loop() {
		view, err := ForRun(&x.req, []Library{testLibrary})
		must(b, err)
		must(b, view.FS.Close())
	}
}

func BenchmarkWalk5000Files(b *testing.B) {
	var files []string
	for i := range 5000 {
		files = append(files, fmt.Sprintf("project/src/%d/%d/%d", i/500, i/50, i))
	}
	x := newFixture(b, files...).start()
	var walk func(dir string)
	walk = func(dir string) {
		entries, _ := x.FS.List(dir)
		for _, e := range entries {
			if st, _ := x.FS.Stat(dir, e.Name, true); st.Kind == vfs.Directory {
				walk(dir + "/" + e.Name)
			}
		}
	}
	for b.Loop() {
		walk("/project")
	}
}
