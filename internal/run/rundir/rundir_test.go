package rundir

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fill(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte(text), 0o644))
	}
}

func wantFiles(t *testing.T, dir string, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			text, _ := os.ReadFile(filepath.Join(dir, name))
			got[name] = string(text)
		}
		return err
	}))
	if !maps.Equal(got, want) {
		t.Errorf("%s holds %v, want %v", dir, got, want)
	}
}

func wantEmpty(t *testing.T, dir string) {
	t.Helper()
	if entries, err := os.ReadDir(dir); err != nil || len(entries) > 0 {
		t.Errorf("%s holds %v, %v", dir, entries, err)
	}
}

// newRun returns a run whose scratch folder holds files.
func newRun(t *testing.T, files map[string]string) (run *Folders, scratch string) {
	t.Helper()
	parent, err := NewParent(t.TempDir())
	must(t, err)
	run = parent.NewRun()
	scratch, err = run.Scratch()
	must(t, err)
	fill(t, scratch, files)
	return run, scratch
}

func openOut(t *testing.T, dir string, protected ...string) *Out {
	t.Helper()
	out, err := OpenOut(dir, protected)
	must(t, err)
	t.Cleanup(out.Close)
	return out
}

func TestFoldersAreLazyAndRemoved(t *testing.T) {
	temp := t.TempDir()
	parent, err := NewParent(temp)
	must(t, err)
	parent.NewRun().Finish(nil)
	wantEmpty(t, temp)

	run := parent.NewRun()
	dir, err := run.Temp()
	must(t, err)
	fill(t, dir, map[string]string{"locked/deep/file": "x"})
	must(t, os.Chmod(filepath.Join(dir, "locked"), 0))
	if warnings := run.Finish(nil); warnings != nil {
		t.Errorf("warnings %q", warnings)
	}
	parent.Close()
	wantEmpty(t, temp)
}

func TestRunnersShareTheParent(t *testing.T) {
	temp := t.TempDir()
	var runners sync.WaitGroup
	for range 4 {
		runners.Go(func() {
			for range 100 {
				parent, _ := NewParent(temp)
				run := parent.NewRun()
				if _, err := run.Scratch(); err != nil {
					t.Error(err)
				}
				run.Finish(nil)
				parent.Close()
			}
		})
	}
	runners.Wait()
	wantEmpty(t, temp)
}

func TestOutReplacesNothing(t *testing.T) {
	dir := t.TempDir()
	fill(t, dir, map[string]string{"a.csv": "old", "sub/mine": "old", "clash": "old"})
	run, scratch := newRun(t, map[string]string{"a.csv": "new", "sub/b": "new", "clash/c": "new", "locked/d": "new"})
	must(t, os.Chmod(filepath.Join(scratch, "locked", "d"), 0))
	must(t, os.Chmod(filepath.Join(scratch, "locked"), 0))
	if warnings := run.Finish(openOut(t, dir)); len(warnings) != 2 || !strings.Contains(warnings[0], "a.1.csv") {
		t.Errorf("warnings %q", warnings)
	}
	wantFiles(t, dir, map[string]string{
		"a.csv": "old", "sub/mine": "old", "clash": "old",
		"a.1.csv": "new", "sub/b": "new", "clash.1/c": "new", "locked/d": "new",
	})
	wantEmpty(t, run.parent.Path())
}

func TestOutNumbersTheLongestNames(t *testing.T) {
	dir, long := t.TempDir(), "x"+strings.Repeat("é", 125)+".csv"
	fill(t, dir, map[string]string{long: "old"})
	run, _ := newRun(t, map[string]string{long: "new"})
	run.Finish(openOut(t, dir))
	wantFiles(t, dir, map[string]string{long: "old", "x" + strings.Repeat("é", 124) + ".1.csv": "new"})
	wantEmpty(t, run.parent.Path())
}

func TestOutFollowsNoLink(t *testing.T) {
	dir, victim := t.TempDir(), t.TempDir()
	fill(t, victim, map[string]string{"secret": "old"})
	if err := os.Symlink(victim, filepath.Join(dir, "sub")); err != nil {
		t.Skipf("no symbolic links: %v", err)
	}
	must(t, os.Symlink(filepath.Join(victim, "dangling"), filepath.Join(dir, "file")))
	run, scratch := newRun(t, map[string]string{"sub/a": "new", "file": "new"})
	must(t, os.Symlink(filepath.Join(victim, "secret"), filepath.Join(scratch, "link")))
	if warnings := run.Finish(openOut(t, dir)); len(warnings) != 3 {
		t.Errorf("warnings %q", warnings)
	}
	wantFiles(t, dir, map[string]string{"sub.1/a": "new", "file.1": "new"})
	wantFiles(t, victim, map[string]string{"secret": "old"})
}

func TestOutStaysOutOfProtectedFolders(t *testing.T) {
	dir := t.TempDir()
	fill(t, dir, map[string]string{"x/cache/code": "old"})
	run, _ := newRun(t, map[string]string{"x/cache/planted": "new", "x/other/a": "new", "logs/b": "new"})
	run.Finish(openOut(t, dir, filepath.Join(dir, "x", "cache"), filepath.Join(dir, "logs")))
	wantFiles(t, dir, map[string]string{"x/cache/code": "old", "x/cache.1/planted": "new", "x/other/a": "new", "logs.1/b": "new"})
}

func TestFailedCopyLosesNothing(t *testing.T) {
	files := map[string]string{"result": "precious"}
	run, scratch := newRun(t, files)
	out := openOut(t, t.TempDir())
	out.Close()
	if warnings := run.Finish(out); len(warnings) != 1 || !strings.Contains(warnings[0], scratch) {
		t.Errorf("warnings %q", warnings)
	}
	wantFiles(t, scratch, files)
}

func TestAnUnusableTempFolderIsReported(t *testing.T) {
	parent, err := NewParent(filepath.Join(t.TempDir(), "missing"))
	if err != nil {
		t.Fatal(err)
	}
	if warnings := parent.NewRun().Finish(nil); len(warnings) != 0 {
		t.Errorf("a run that needed no folder: %q", warnings)
	}
	folders := parent.NewRun()
	_, err = folders.Scratch()
	if warnings := folders.Finish(nil); err == nil || len(warnings) != 1 || warnings[0] != err.Error() {
		t.Errorf("%v; warnings %q", err, warnings)
	}
}
