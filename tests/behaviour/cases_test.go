package behaviour

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/policy"
)

var caseLanguages = map[string]ijfw.Language{
	".py": ijfw.Python, ".js": ijfw.JavaScript, ".mjs": ijfw.JavaScript, ".cjs": ijfw.JavaScript, ".ts": ijfw.TypeScript, ".mts": ijfw.TypeScript,
}

func TestCases(t *testing.T) {
	runCases(t, wasmTarget, "testdata/scripts/*")
	runCases(t, wasmTarget, "testdata/modules/*")
	runCases(t, wasmTarget, "testdata/platforms/*")
}

func TestNativeCases(t *testing.T) {
	for _, target := range nativeTargets() {
		t.Run(target.name, func(t *testing.T) { runCases(t, target, "testdata/scripts/*") })
	}
}

func runCases(t *testing.T, target target, pattern string) {
	project := caseProject(t)
	for _, name := range caseNames(t, pattern) {
		t.Run(filepath.Base(name), func(t *testing.T) {
			t.Parallel()
			exit, _ := os.ReadFile(name + ".exit")
			wantExit, _ := strconv.Atoi(strings.TrimSpace(string(exit)))
			res := run(t, target.aim(t, caseRequest(t, name, project)))
			if want := read(t, name+".out"); res.ExitCode != wantExit || res.Stdout != want {
				t.Errorf("got %s\nwant exit %d, stdout: %.2000s", describe(res), wantExit, want)
			}
		})
	}
}

// caseNames returns the slash-separated paths of the scripts that match the patterns.
func caseNames(t *testing.T, patterns ...string) (scripts []string) {
	t.Helper()
	for _, pattern := range patterns {
		names, _ := filepath.Glob(pattern)
		if len(names) == 0 {
			t.Fatal("no cases in", pattern)
		}
		for _, name := range names {
			if _, ok := caseLanguages[filepath.Ext(name)]; ok {
				scripts = append(scripts, filepath.ToSlash(name))
			}
		}
	}
	return scripts
}

// caseProject returns a copy of the project that the cases read.
func caseProject(t *testing.T) string {
	t.Helper()
	project := filepath.Join(t.TempDir(), "my projé")
	must(t, os.CopyFS(project, os.DirFS("testdata/project")))
	return project
}

func caseRequest(t *testing.T, name, project string) ijfw.Request {
	t.Helper()
	stdin, _ := os.ReadFile(name + ".stdin")
	return ijfw.Request{
		Language: caseLanguages[filepath.Ext(name)],
		Script:   read(t, name),
		FileName: name,
		Stdin:    strings.NewReader(string(stdin)),
		Policy:   policy.Policy{ProjectRoot: project, Env: map[string]string{"TZ": "UTC", "LANG": "C.UTF-8"}},
	}
}

func TestExamples(t *testing.T) {
	project := folder(t, "a.go", "one\n// TODO two\n", "sub/b.go", "three\n", "c.bin", "TODO\x00")
	for name, want := range map[string]string{
		"summary.py": "type        files     lines\n.go             2         3\n\nlongest files\n       2  a.go\n       1  sub/b.go\n",
		"todos.js":   "a.go:2: // TODO two\n1 found\n",
	} {
		wantOutput(t, ijfw.Request{
			Language: caseLanguages[filepath.Ext(name)],
			Script:   read(t, "../../examples", name),
			FileName: name,
			Policy:   policy.Policy{ProjectRoot: project},
		}, want)
	}
}
