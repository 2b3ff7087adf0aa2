package vfs

import (
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"unicode/utf8"

	"github.com/ijfw/ijfw-wasm/internal/patch"
)

var samples = []string{"", "one\ntwo\n", "no end", "dos\r\nlines\r\n", "\x00\x01binary", "latin \xe9\n", strings.Repeat("a\nb\nc\nd\n", 5) + "e\n"}

// plant makes the same random tree for the same seed.
func plant(t *testing.T, seed uint64) string {
	dir, random := t.TempDir(), rand.New(rand.NewPCG(seed, 1))
	var fill func(dir string, depth int)
	fill = func(dir string, depth int) {
		for _, name := range []string{"/a", "/b"} {
			switch choice := random.IntN(6); {
			case choice < 3 && depth < 2:
				must(t, os.Mkdir(dir+name, 0o755))
				fill(dir+name, depth+1)
				must(t, os.WriteFile(dir+name+"/"+[]string{"a.txt", "b.txt"}[random.IntN(2)], []byte(name), 0o644))
			case choice < 5:
				must(t, os.WriteFile(dir+name, []byte(samples[random.IntN(len(samples))]), []fs.FileMode{0o644, 0o755}[random.IntN(2)]))
			}
		}
	}
	fill(dir, 0)
	must(t, os.Symlink("a", dir+"/l"))
	return dir
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// snapshot describes a tree as git sees it, or with all that could tell that it was touched.
func snapshot(t *testing.T, dir string, everything bool) map[string]string {
	files := map[string]string{}
	must(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		must(t, err)
		rel := path[len(dir):]
		if target, err := os.Readlink(path); err == nil {
			files[rel] = "-> " + target
		} else if data, err := os.ReadFile(path); err == nil {
			files[rel] = fmt.Sprintf("%o %q", info.Mode()&0o100, data)
		}
		if everything {
			files[rel] += fmt.Sprint(info.Mode(), info.ModTime(), info.Sys().(*syscall.Stat_t).Ctim.Nano())
		}
		return nil
	}))
	return files
}

// pair is one file, opened under the overlay and on the host.
type pair struct {
	ours   *File
	theirs *os.File
}

// use makes the same call on both, and returns what each then holds.
func (p pair) use(random *rand.Rand) (got, want string) {
	switch data, at := []byte(samples[1+random.IntN(len(samples)-1)]), random.Int64N(12); random.IntN(6) {
	case 0:
		p.ours.WriteAt(data, at)
		_, _ = p.theirs.WriteAt(data, at)
	case 1:
		p.ours.Truncate(at)
		_ = p.theirs.Truncate(at)
	case 2:
		p.ours.Chmod(0o755)
		_ = p.theirs.Chmod(0o755)
	}
	a, b := make([]byte, 4096), make([]byte, 4096)
	n, _ := p.ours.ReadAt(a, 0)
	m, _ := p.theirs.ReadAt(b, 0)
	st, _ := p.ours.Stat()
	info, _ := p.theirs.Stat()
	return fmt.Sprintf("%o %q", st.Mode, a[:n]), fmt.Sprintf("%o %q", info.Mode().Perm(), b[:m])
}

// TestOverlayBehavesLikeLinux makes the same random calls under an overlay and on
// a real copy, and compares every answer. The project must stay as it was, and the
// patch must turn another copy into the first.
func TestOverlayBehavesLikeLinux(t *testing.T) {
	_, noGit := exec.LookPath("git")
	for seed := range uint64(60) {
		project, theirs, store := plant(t, seed), plant(t, seed), t.TempDir()
		before := snapshot(t, project, true)
		f := New(Config{
			Mounts:  []Mount{HostFolder("/m", project), HostFolder("/up", filepath.Dir(project))},
			Rules:   Rules{Project: project, Grants: []Grant{{Path: project}}},
			Overlay: constant(store), Disk: 1 << 30,
		})
		random := rand.New(rand.NewPCG(seed, 0))
		var open []pair
		for step := range 10 + random.IntN(200) {
			op, a, b := random.IntN(17), randomPath(random), randomPath(random)
			if random.IntN(8) == 0 {
				a += ".txt"
			}
			via := []string{"", "../up/" + filepath.Base(project) + "/"}[random.IntN(2)]
			var got, want string
			switch {
			case op < 10:
				got, want = callOurs(f, op, via+a, b), callLinux(op, theirs+"/"+a, theirs+"/"+b, b)
			case op < 12:
				got, want = callOurs(f, 4, via+a, b), callLinux(4, theirs+"/"+a, theirs+"/"+b, b)
			case op == 12:
				mode := []uint32{0o644, 0o755}[random.IntN(2)]
				if info, err := os.Stat(theirs + "/" + a); err == nil && info.IsDir() {
					mode = 0o750 // which the test can still enter
				}
				got, want = fmt.Sprint(f.Chmod("/m", a, mode)), fmt.Sprint(errnoOf(syscall.Chmod(theirs+"/"+a, mode)))
			case op == 13:
				ours, errno := f.Open("/m", via+a, Flags{Read: true, Write: true, Follow: true})
				file, err := os.OpenFile(theirs+"/"+a, os.O_RDWR, 0)
				if got, want = fmt.Sprint(errno), fmt.Sprint(errnoOf(err)); errno == OK && err == nil {
					open = append(open, pair{ours, file})
				}
			case op == 14:
				f.Rest()
			case len(open) > 0:
				got, want = open[random.IntN(len(open))].use(random)
			}
			if got != want {
				t.Fatalf("seed %d, step %d: call %d on %q, %q gave %s, want %s", seed, step, op, a, b, got, want)
			}
		}
		for _, p := range open {
			p.ours.Close()
			must(t, p.theirs.Close())
		}
		changes, err := f.Changes(t.Context())
		must(t, err)
		text, err := patch.Make(t.Context(), changes.Files)
		must(t, err)
		must(t, f.Close())
		if after := snapshot(t, project, true); !maps.Equal(before, after) {
			t.Fatalf("seed %d: the project was %v, and is %v", seed, before, after)
		}
		if stored, _ := os.ReadDir(store); f.disk.used != int64(len(stored))*entryCost || !utf8.ValidString(text) {
			t.Fatalf("seed %d: %d files count for %d bytes, and the patch is %q", seed, len(stored), f.disk.used, text)
		}
		if noGit != nil {
			continue
		}
		if text != "" {
			apply := exec.Command("git", "apply", "-")
			apply.Dir, apply.Stdin, apply.Env = project, strings.NewReader(text), []string{"GIT_CEILING_DIRECTORIES=" + filepath.Dir(project)}
			if out, err := apply.CombinedOutput(); err != nil {
				t.Fatalf("seed %d: git apply: %s\n%s", seed, out, text)
			}
		}
		if got, want := snapshot(t, project, false), snapshot(t, theirs, false); !maps.Equal(got, want) {
			t.Fatalf("seed %d: the patch gives %v, want %v\n%s", seed, got, want, text)
		}
	}
	if noGit != nil {
		t.Skip("needs git to apply the patches")
	}
}
