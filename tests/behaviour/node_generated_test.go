package behaviour

import (
	"flag"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

var javaScriptSeeds = flag.Int("js-seeds", 1, "how many seeds TestFastPathsAgreeWithNode tries")

// The script makes programs for each of QuickJS's and the Node layer's fast paths, and for the cases just beside them.
func TestFastPathsAgreeWithNode(t *testing.T) {
	if version, err := exec.Command("node", "--version").Output(); err != nil || !strings.HasPrefix(string(version), "v20.") {
		t.Skip("needs Node 20 as node on PATH")
	}
	script, err := filepath.Abs("testdata/generated/fast_paths.cjs")
	must(t, err)
	for _, topic := range strings.Fields("instructions closures objects texts patterns promises paths console files lines") {
		t.Run(topic, func(t *testing.T) {
			t.Parallel()
			for seed := 1; seed <= *javaScriptSeeds; seed++ {
				req := js(read(t, script))
				req.Args = []string{topic, strconv.Itoa(seed)}
				node := exec.Command("node", append([]string{script}, req.Args...)...)
				node.Dir = t.TempDir()
				want, err := node.Output()
				must(t, err)
				var got strings.Builder
				req.FileName, req.Stdout = script, &got
				if res := run(t, req); res.ExitCode != 0 || len(want) == 0 {
					t.Fatalf("seed %d: Node printed %d bytes, and we gave %s", seed, len(want), describe(res))
				}
				compareLines(t, seed, strings.Split(got.String(), "\n"), strings.Split(string(want), "\n"))
			}
		})
	}
}

func compareLines(t *testing.T, seed int, got, want []string) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("seed %d: got %d lines, Node printed %d", seed, len(got), len(want))
	}
	for i := range want {
		if got[i] != want[i] {
			t.Errorf("seed %d, line %d:\n got %s\nNode %s", seed, i+1, got[i], want[i])
		}
	}
}
