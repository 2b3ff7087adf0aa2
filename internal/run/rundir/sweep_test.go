package rundir

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestSweepTakesOnlyAbandonedFolders(t *testing.T) {
	temp := t.TempDir()
	parent, err := NewParent(temp)
	must(t, err)
	parent.sweepOnce()
	files := map[string]string{"result": "precious"}
	start := func() (*Folders, string) {
		run := parent.NewRun()
		scratch, err := run.Scratch()
		must(t, err)
		fill(t, scratch, files)
		return run, scratch
	}
	live, liveScratch := start()
	defer live.Finish(nil)
	kept, keptScratch := start()
	out := openOut(t, t.TempDir())
	out.Close()
	kept.Finish(out)
	dead, _ := start()
	must(t, dead.claim.Unlock()) // as the kernel does for a killed host
	starting, stillborn := filepath.Join(parent.Path(), "starting"), filepath.Join(parent.Path(), "stillborn")
	must(t, os.Mkdir(starting, 0o700))
	must(t, os.Mkdir(stillborn, 0o700))
	for _, dir := range []string{stillborn, live.dir, kept.dir} {
		must(t, os.Chtimes(dir, time.Time{}, time.Now().Add(-2*startingTime)))
	}

	later, err := NewParent(temp)
	must(t, err)
	later.Close()
	for dir, want := range map[string]bool{dead.dir: true, stillborn: true, starting: false} {
		if absent(dir) != want {
			t.Errorf("%s: want it removed: %t", dir, want)
		}
	}
	wantFiles(t, liveScratch, files)
	wantFiles(t, keptScratch, files)
}

func TestSweepFollowsNoLink(t *testing.T) {
	victim, files := t.TempDir(), map[string]string{"run/claim": "", "run/scratch/file": "precious"}
	fill(t, victim, files)
	parent, err := NewParent(t.TempDir())
	must(t, err)
	if err := os.Symlink(victim, parent.Path()); err != nil {
		t.Skipf("no symbolic links: %v", err)
	}
	sweep := func(want int) {
		t.Helper()
		if removed, err := parent.Sweep(); removed != want || err != nil {
			t.Errorf("removed %d, want %d: %v", removed, want, err)
		}
		wantFiles(t, victim, files)
	}
	sweep(0)
	must(t, os.Remove(parent.Path()))
	fill(t, parent.Path(), files)
	must(t, os.Symlink(filepath.Join(victim, "run"), filepath.Join(parent.Path(), "link")))
	sweep(1)
}

func TestOutStaysOutOfOtherRunnersFolders(t *testing.T) {
	dir := t.TempDir()
	run, _ := newRun(t, map[string]string{"a/.ijfw/run/log": "new", "a/.ijfw/notes": "new", "ijfw-wasm-entries/code": "new"})
	run.Finish(openOut(t, dir))
	wantFiles(t, dir, map[string]string{"a/.ijfw/run.1/log": "new", "a/.ijfw/notes": "new", "ijfw-wasm-entries.1/code": "new"})
}

func BenchmarkRunFolder(b *testing.B) {
	parent, err := NewParent(b.TempDir())
	if err != nil {
		b.Fatal(err)
	}
	defer parent.Close()
	for b.Loop() {
		run := parent.NewRun()
		if _, err := run.Scratch(); err != nil {
			b.Fatal(err)
		}
		run.Finish(nil)
	}
}
