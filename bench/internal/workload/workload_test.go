package workload

import (
	"os"
	"path/filepath"
	"testing"

	ijfw "github.com/ijfw/ijfw-wasm"
)

func TestCheck(t *testing.T) {
	w := Workload{Want: "a\nb\n"}
	if err := w.Check("a\nb\n"); err != nil {
		t.Error(err)
	}
	for got, want := range map[string]string{
		"":          `wrong output: line 1 is "", not "a\n"`,
		"a\nb":      `wrong output: line 2 is "b", not "b\n"`,
		"a\nc\n":    `wrong output: line 2 is "c\n", not "b\n"`,
		"a\nb\nc\n": `wrong output: line 3 is "c\n", not ""`,
	} {
		if err := w.Check(got); err == nil || err.Error() != want {
			t.Errorf("Check(%q) = %v, want %s", got, err, want)
		}
	}
}

func TestPreludeKeepsOnlyImports(t *testing.T) {
	w := Workload{Script: "# note\nimport re\nfrom os import path\nwork()\n"}
	if got := w.Prelude(ijfw.Python).Script; got != "import re\nfrom os import path\nprint(6 * 7)" {
		t.Errorf("got %q", got)
	}
}

func TestFixturesRepeat(t *testing.T) {
	var files, wants [2]string
	for i := range files {
		dir := t.TempDir()
		want, err := WriteFixtures(dir, "csv-join")
		data, readErr := os.ReadFile(filepath.Join(dir, "orders.csv"))
		if err != nil || readErr != nil || want == "" {
			t.Fatal(want, err, readErr)
		}
		files[i], wants[i] = string(data), want
	}
	if files[0] != files[1] || wants[0] != wants[1] {
		t.Error("two sets of fixtures differ")
	}
}
