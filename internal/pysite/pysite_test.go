package pysite_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/internal/pysite"
	"github.com/ijfw/ijfw-wasm/policy"
)

// found returns the places of a project, as MODULE=PATH. In the files, ROOT stands for the project.
func found(t *testing.T, files map[string]string, hide ...string) (places []string) {
	t.Helper()
	root, tree := filepath.Join(t.TempDir(), "my projé"), fstest.MapFS{}
	for name, text := range files {
		tree[name] = &fstest.MapFile{Data: []byte(strings.ReplaceAll(text, "ROOT", filepath.ToSlash(root)))}
	}
	if err := os.CopyFS(root, tree); err != nil {
		t.Fatal(err)
	}
	job := &engine.Request{Policy: policy.Policy{ProjectRoot: root, Hide: hide}, Aliases: map[string]string{root + " as typed": root}}
	for _, place := range pysite.OnHost(job) {
		rel, _ := filepath.Rel(root, place.Path)
		places = append(places, strings.TrimPrefix(place.Module+"="+filepath.ToSlash(rel), "="))
	}
	return places
}

func TestPlaces(t *testing.T) {
	const site = "venv/Lib/site-packages"
	for name, c := range map[string]struct {
		files map[string]string
		want  []string
	}{
		"nothing": {map[string]string{"a.py": "", ".venv": "a file", "venv/lib/other/a.py": ""}, nil},
		"the newest Python": {
			map[string]string{"src/a.py": "", ".venv/lib/python3.9/site-packages/a.py": "", ".venv/lib/python3.14t/site-packages/a.py": "", ".venv/lib/tcl8/a": ""},
			[]string{"src", ".venv/lib/python3.14t/site-packages"},
		},
		"the Python that is configured": {
			map[string]string{".venv/pyvenv.cfg": "home = /usr\r\nversion_info = 3.9.1\r\n", ".venv/lib/python3.9/site-packages/a.py": "", ".venv/lib/python3.12/site-packages/a.py": ""},
			[]string{".venv/lib/python3.9/site-packages"},
		},
		"a lib64 of its own": {
			map[string]string{"venv/lib/pypy3.10/site-packages/a.py": "", "venv/lib64/pypy3.10/site-packages/b.py": ""},
			[]string{"venv/lib/pypy3.10/site-packages", "venv/lib64/pypy3.10/site-packages"},
		},
		"path lines": {
			map[string]string{site + "/a.pth": "\ufeffROOT/one \r\n# ROOT/comment\r\n\r\nROOT\r\nROOT as typed/two\r\nwin32\\lib\r\nimport os; x = 'ROOT/code'\r\n", site + "/.b.pth": "ROOT/dotted"},
			[]string{site, "one", "two", site + "/win32/lib"},
		},
		"paths that lead out": {
			map[string]string{site + "/a.pth": "ROOT/../next\nROOT-copy/src\n../../../..\n/etc\nZ:\\work\\src\na\x00b"},
			[]string{site},
		},
		"import hooks": {
			map[string]string{
				site + "/a.pth": "import finder; finder.install()\nimport _impl", site + "/unused.py": "MAPPING = {'no': 'ROOT/no'}",
				site + "/finder.py": `MAPPING = {'a': 'ROOT/lib', 'b.c': "ROOT/it's", 'out': '/etc'}`,
				site + "/_impl.py":  "F.install()\nF.map_module('d', 'ROOT/d/__init__.py')\nF.map_module('e', 'ROOT/e.py')",
			},
			[]string{site, "a=lib", "b.c=it's", "d=d", "e=e"},
		},
	} {
		if got := found(t, c.files); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestHiddenFilesAreNotRead(t *testing.T) {
	files := map[string]string{"src/a.py": "", "venv/Lib/site-packages/a.pth": "ROOT/one"}
	for hide, want := range map[string]int{"other": 3, "*.pth": 2, "venv/": 1, "*": 0} {
		if got := found(t, files, hide); len(got) != want {
			t.Errorf("hiding %s: got %q, want %d places", hide, got, want)
		}
	}
}

func TestPlacesAreCapped(t *testing.T) {
	var lines strings.Builder
	for i := range 1500 {
		fmt.Fprintln(&lines, i)
	}
	if got := found(t, map[string]string{"venv/Lib/site-packages/a.pth": lines.String()}); len(got) != 1000 {
		t.Errorf("got %d places", len(got))
	}
}
