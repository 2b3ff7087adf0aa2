package subject

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	ijfw "github.com/ijfw/ijfw-wasm"
)

func TestToolsAreCopiedWithTheirTimes(t *testing.T) {
	const site = "bench/python-tools/lib/python3.13/site-packages/"
	files := fstest.MapFS{site + "sympy/core/add.py": {}, site + "gmpy2/__init__.py": {}}
	f, project := Finder{Cache: t.TempDir()}, t.TempDir()
	if _, err := f.FindTools(ijfw.Python); err == nil {
		t.Error("an empty cache has tools")
	}
	for _, pin := range pythonTools {
		files["bench/python-tools/conda-meta/"+strings.Replace(pin, "=", "-", 1)+"-0.json"] = &fstest.MapFile{}
	}
	made := time.Unix(1e9, 0)
	if err := cmp.Or(os.CopyFS(f.Cache, files), os.Chtimes(filepath.Join(f.Cache, site, "sympy/core/add.py"), made, made)); err != nil {
		t.Fatal(err)
	}
	tools, err := f.FindTools(ijfw.Python)
	if err != nil {
		t.Fatal(err)
	}
	if err := tools.CopyTo(project); err != nil {
		t.Fatal(err)
	}
	if info, err := os.Stat(filepath.Join(project, "packages/sympy/core/add.py")); err != nil || !info.ModTime().Equal(made) {
		t.Errorf("the copy: %v, %v", info, err)
	}
	if _, err := os.Stat(filepath.Join(project, "packages/gmpy2")); err == nil {
		t.Error("a compiled package was copied")
	}
}
