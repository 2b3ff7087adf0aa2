package patch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func file(path, text string) *File {
	open := func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(text)), nil }
	return &File{Path: path, Mode: Regular, Size: int64(len(text)), Open: open}
}

// holds checks that dir has one side of the changes, or else makes it so.
func holds(t *testing.T, dir string, files []*File, create bool) {
	t.Helper()
	files = slices.DeleteFunc(files, func(f *File) bool { return f == nil })
	for _, f := range files {
		r, _ := f.Open()
		want, _ := io.ReadAll(r)
		if create {
			_ = os.WriteFile(filepath.Join(dir, f.Path), want, 0o644)
		}
		if got, err := os.ReadFile(filepath.Join(dir, f.Path)); err != nil || string(got) != string(want) {
			t.Fatalf("%q holds %.200q, want %.200q: %v", f.Path, got, want, err)
		}
	}
	if entries, _ := os.ReadDir(dir); len(entries) != len(files) {
		t.Fatalf("there are %d files, want %d", len(entries), len(files))
	}
}

// roundTrip has git apply the changes, and take them back.
func roundTrip(t *testing.T, changes []Change) string {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	text, err := Make(t.Context(), changes)
	if err != nil || !utf8.ValidString(text) {
		t.Fatalf("%v: %q", err, text)
	}
	var before, after []*File
	for _, c := range changes {
		before, after = append(before, c.Old), append(after, c.New)
	}
	dir := t.TempDir()
	holds(t, dir, slices.Clone(before), true)
	for i, want := range [][]*File{after, before} {
		apply := exec.Command("git", "-c", "core.autocrlf=false", "apply", "--whitespace=nowarn", []string{"-p1", "--reverse"}[i], "-")
		apply.Dir, apply.Stdin, apply.Env = dir, strings.NewReader(text), append(os.Environ(), "GIT_CEILING_DIRECTORIES="+filepath.Dir(dir))
		if out, err := apply.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", apply.Args, out)
		}
		holds(t, dir, want, false)
	}
	return text
}

func TestGitAppliesAnyContents(t *testing.T) {
	random := rand.New(rand.NewPCG(13, 0))
	noise := make([]byte, 3*pieceSize+1)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	texts := []string{"", "\n", "a", "a\n", "a\r\n", "a\r", "\ufeffé\n", "\xe9\n", "\x00", "-- a\n++ b\n@@ -1 +1 @@\n\\ No newline at end of file\n", string(noise)}
	var changes []Change
	add := func(old, next string) {
		if name := fmt.Sprint(len(changes)); old != next {
			changes = append(changes, Change{Old: file(name, old), New: file(name, next)})
		}
	}
	for i, old := range texts {
		changes = append(changes, Change{Old: file(fmt.Sprint("deleted", i), old)}, Change{New: file(fmt.Sprint("added", i), old)})
		for _, next := range texts[:len(texts)-1] {
			add(old, next)
		}
	}
	for range 200 {
		var old, next strings.Builder
		for range random.IntN(60) {
			line := fmt.Sprint(random.IntN(1+random.IntN(40)), []string{"\n", "\n", "\r\n", ""}[random.IntN(4)])
			for _, side := range []*strings.Builder{&old, &next} {
				if random.IntN(20) > 0 {
					side.WriteString(line)
				}
			}
		}
		add(old.String(), next.String())
	}
	roundTrip(t, changes)
}

func TestGitAppliesAnyName(t *testing.T) {
	names := []string{"a b", " a", "é", "-a", "a'b", "x b", "#", "\u202ea", "a\u00a0"}
	if runtime.GOOS == "linux" {
		names = append(names, "a ", "a\tb", "a\nb", "a\nnew mode 100755", `a"b`, `"a"`, `a\b`, "\xff", "a\r", "a 2020-01-01 00:00:00")
	}
	var changes []Change
	for _, name := range names {
		changes = append(changes,
			Change{Old: file(name, "1\n"), New: file(name, "2\n")},
			Change{New: file("empty "+name, "")},
			Change{Old: file("gone "+name, "\x00")},
			Change{Old: file("from "+name, "1\n"), New: file("to "+name, "1\n"), SameContents: true},
			Change{Old: file("was "+name, "1\n"), New: file("is "+name, "2\n")},
			Change{Old: file("data "+name, "\x001"), New: file("moved "+name, "\x002")},
		)
	}
	roundTrip(t, changes)
}

func TestManySmallEditsGiveASmallPatch(t *testing.T) {
	var old strings.Builder
	for i := range 20_000 {
		fmt.Fprintf(&old, "line %d\n", i)
	}
	text := roundTrip(t, []Change{{Old: file("a", old.String()), New: file("a", strings.ReplaceAll(old.String(), "00\n", "00!\n"))}})
	if removed := strings.Count(text, "\n-line"); removed != 199 {
		t.Errorf("%d lines are removed, want 199", removed)
	}
}

func TestAFileOfTooManyLinesGoesAsData(t *testing.T) {
	if text := roundTrip(t, []Change{{New: file("a", strings.Repeat("\n", maxTextLines+1))}}); !strings.Contains(text, "GIT binary patch") {
		t.Errorf("got %.200q", text)
	}
}

func TestMakeGivesUpAtItsDeadline(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if text, err := Make(ctx, []Change{{New: file("a", "1")}}); text != "" || !errors.Is(err, context.Canceled) {
		t.Errorf("got %q, %v", text, err)
	}
}
