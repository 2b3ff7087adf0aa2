package runlog

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// fixture puts every candidate root under a new current folder.
func fixture(t *testing.T) (dir string, roots []Root) {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	t.Chdir(dir)
	for _, name := range []string{"home", "project", "temp", "victim"} {
		must(t, os.Mkdir(name, 0o755))
	}
	for name, value := range map[string]string{
		"IJFW_COMPUTE_LOG_ROOT": "chosen", "HOME": "home", "USERPROFILE": "home", "TMPDIR": "temp", "TMP": "temp",
	} {
		t.Setenv(name, filepath.Join(dir, value))
	}
	return dir, FindRoots().For(filepath.Join(dir, "project"))
}

func write(t *testing.T, roots []Root, session string) string {
	t.Helper()
	log, err := Open(roots, session, []string{"a\nb"})
	must(t, err)
	_, err = log.Write([]byte("output"))
	must(t, err)
	must(t, log.Close())
	return log.Path()
}

func TestLayout(t *testing.T) {
	_, roots := fixture(t)
	path := write(t, roots, "")
	if !regexp.MustCompile(`/chosen/[0-9a-f]{16}/compute/[0-9a-z]{8}-[0-9a-f]{8}\.log$`).MatchString(filepath.ToSlash(path)) {
		t.Errorf("path %s", path)
	}
	if text, _ := os.ReadFile(path); string(text) != "[allowlist-warning] a\\nb\noutput" {
		t.Errorf("log %q", text)
	}
	if runtime.GOOS == "windows" {
		return
	}
	for _, want := range []os.FileMode{0o600, 0o700, 0o700, 0o700} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != want {
			t.Errorf("%s: %v, %v", path, info, err)
		}
		path = filepath.Dir(path)
	}
}

func TestFallsBackInOrder(t *testing.T) {
	dir, roots := fixture(t)
	for _, root := range []string{"chosen", "home/.ijfw/run", "project/.ijfw/run", "temp/ijfw-run"} {
		if got, want := filepath.Dir(write(t, roots, "s")), filepath.Join(dir, root, "s", "compute"); got != want {
			t.Fatalf("logged in %s, want %s", got, want)
		}
		must(t, os.RemoveAll(root))
		must(t, os.WriteFile(root, nil, 0o600))
	}
	if _, err := Open(roots, "s", nil); err == nil || !strings.Contains(err.Error(), "IJFW_COMPUTE_LOG_ROOT") {
		t.Errorf("with no root: %v", err)
	}
}

func TestPlantedLinksAreNotFollowed(t *testing.T) {
	for link, root := range map[string]int{
		"project/.ijfw": 2, "project/.ijfw/run": 2, "project/.ijfw/run/s": 2, "project/.ijfw/run/s/compute": 2,
		"temp/ijfw-run": 3, "temp/ijfw-run/s": 3,
	} {
		t.Run(link, func(t *testing.T) {
			_, roots := fixture(t)
			// A relative link that stays inside is one that os.Root would follow.
			victim := filepath.Join(filepath.Dir(link), "victim")
			must(t, os.MkdirAll(victim, 0o700))
			if err := os.Symlink("victim", link); err != nil {
				t.Skipf("no symbolic links: %v", err)
			}
			_, err := Open(roots[root:root+1], "s", nil)
			if entries, _ := os.ReadDir(victim); err == nil || len(entries) > 0 {
				t.Errorf("error %v, and the link's target holds %v", err, entries)
			}
		})
	}
}

func TestSessionIsOneSegment(t *testing.T) {
	if got := sessionFolder("My_session-1.2"); got != "My_session-1.2" {
		t.Errorf("a safe id became %q", got)
	}
	seen := map[string]bool{}
	for _, id := range []string{".", "..", "../x", "/x", `..\x`, "a/b", "a:b", "a\x00b", "é", "x.", strings.Repeat("x", 999)} {
		got := sessionFolder(id)
		if !regexp.MustCompile(`^[\w-]{1,200}$`).MatchString(got) || seen[got] {
			t.Errorf("%q became %q", id, got)
		}
		seen[got] = true
	}
}

func TestIncompleteLogIsReported(t *testing.T) {
	_, roots := fixture(t)
	log, err := Open(roots, "", nil)
	must(t, err)
	must(t, log.file.Close())
	log.file, err = os.Open(log.Path()) // read-only, so that writes fail
	must(t, err)
	_, _ = log.Write([]byte("x"))
	if err := log.Close(); err == nil || !strings.Contains(err.Error(), "incomplete") {
		t.Errorf("got %v", err)
	}
}

func TestCleanDeletesOnlyOldLogs(t *testing.T) {
	_, roots := fixture(t)
	const logName = "my2lex7w-ee4e8f0c.log"
	old := []string{write(t, roots, "gone"), write(t, roots, "mixed"), write(t, roots[2:], "s"), write(t, roots[3:], "s")}
	kept := []string{"chosen/mixed/compute/notes.log", "chosen/mixed/" + logName, "chosen/" + logName, "victim/compute/" + logName}
	must(t, os.Mkdir("victim/compute", 0o700))
	must(t, os.MkdirAll("chosen/empty/compute", 0o700))
	_ = os.Symlink("../victim", "chosen/link") // where there are links
	for _, path := range kept {
		must(t, os.WriteFile(path, nil, 0o600))
	}
	then := time.Now().Add(-2 * time.Hour)
	for _, path := range append(old, kept...) {
		must(t, os.Chtimes(path, then, then))
	}
	kept = append(kept, write(t, roots, "mixed"), "chosen/empty/compute")

	removed, err := Clean(roots, time.Now().Add(-time.Hour))
	if err != nil || removed.Logs != len(old) || removed.Bytes == 0 {
		t.Errorf("removed %+v, %v", removed, err)
	}
	for _, path := range append(old, "chosen/gone") {
		if _, err := os.Stat(path); err == nil {
			t.Errorf("%s is still there", path)
		}
	}
	for _, path := range kept {
		_, err := os.Stat(path)
		must(t, err)
	}
}
