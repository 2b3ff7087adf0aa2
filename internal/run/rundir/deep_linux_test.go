package rundir

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestADeepTreeIsCopiedAndRemovedWithFewDescriptors(t *testing.T) {
	kept := strings.Repeat("d/", maxDepth) + "kept"
	run, scratch := newRun(t, map[string]string{kept: "text", strings.Repeat("d/", 1000) + "lost": ""})
	must(t, os.Chmod(filepath.Join(scratch, strings.Repeat("d/", 100)), 0))
	dir := t.TempDir()
	out := openOut(t, dir)

	var limit syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit))
	must(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: 200, Max: limit.Max}))
	warnings := run.Finish(out)
	must(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &limit))

	if len(warnings) != 1 || !strings.Contains(warnings[0], "more than 64 folders deep") || !out.Incomplete {
		t.Errorf("warnings: %.300q", warnings)
	}
	wantFiles(t, dir, map[string]string{kept: "text"})
	wantEmpty(t, run.parent.Path())
}

func TestOutWritesNoHoles(t *testing.T) {
	const size = 64 << 20
	run, scratch := newRun(t, nil)
	file, err := os.Create(filepath.Join(scratch, "sparse"))
	must(t, err)
	_, err = file.WriteAt([]byte("middle"), size/2)
	must(t, err)
	must(t, file.Truncate(size))
	must(t, file.Close())
	dir := t.TempDir()
	run.Finish(openOut(t, dir))

	data, err := os.ReadFile(filepath.Join(dir, "sparse"))
	must(t, err)
	var stat syscall.Stat_t
	must(t, syscall.Stat(filepath.Join(dir, "sparse"), &stat))
	if len(data) != size || string(data[size/2:][:6]) != "middle" || stat.Blocks*512 > size/16 {
		t.Errorf("the copy has %d bytes in %d blocks", len(data), stat.Blocks)
	}
}

func TestOutTriesEachNumberOnce(t *testing.T) {
	c := copier{top: openOut(t, t.TempDir()).root, numbers: map[string]int{}}
	taken, tries := map[string]bool{}, 0
	for i := range 500 {
		want := fmt.Sprintf("%s%03d", strings.Repeat("a", 252), i)
		taken[want] = true
		_, err := c.claim(level{to: c.top}, want, func(name string) error {
			if tries++; taken[name] {
				return os.ErrExist
			}
			taken[name] = true
			return nil
		})
		must(t, err)
	}
	if len(taken) != 1000 || tries != 1000 {
		t.Errorf("%d names took %d tries", len(taken), tries)
	}
}
