package behaviour

import (
	"os"
	"path/filepath"
	"testing"
)

func TestPythonPaths(t *testing.T) {
	req := python("import greet; print(greet.WORD)")
	wantFailure(t, req, "No module named 'greet'")

	packages := folder(t, "greet/__init__.py", "WORD = 'hello'")
	req.Policy.PythonPaths = []string{packages}
	for _, req.Policy.Deterministic = range []bool{false, true} {
		wantOutput(t, req, "hello\n")
	}
	req.Script = "import greet; open(greet.__file__, 'w')"
	wantFailure(t, req, "Read-only")
	if entries, _ := os.ReadDir(filepath.Join(packages, "greet")); len(entries) != 1 {
		t.Errorf("the package now holds %v", entries)
	}
}

func TestProjectModulesComeAfterTheStandardLibrary(t *testing.T) {
	req := python("import colorsys, mine, util; print(hasattr(colorsys, 'rgb_to_hsv'), mine.NAME, util.NAME)")
	req.Policy.ProjectRoot = folder(t, "colorsys.py", "", "mine/__init__.py", "NAME = 'mine'", "util.py", "NAME = 'project'", "src/util.py", "NAME = 'src'")
	for _, req.FileName = range []string{"", "-", "outside.py"} {
		wantOutput(t, req, "True mine project\n")
	}
	req.Policy.PythonPaths = []string{filepath.Join(req.Policy.ProjectRoot, "src")}
	wantOutput(t, req, "True mine src\n")
}

// Debian's PyYAML comes with a compiled accelerator, which it must do without.
func TestRealPythonPackages(t *testing.T) {
	const debian = "/usr/lib/python3/dist-packages"
	for _, name := range []string{"dateutil", "yaml"} {
		if _, err := os.Stat(filepath.Join(debian, name)); err != nil {
			t.Skipf("needs Debian's python3-%s", name)
		}
	}
	req := python(`
import yaml
from dateutil import parser, relativedelta, tz
release = yaml.safe_load("name: depot\ndue: 31 Jan 2024 5pm UTC\ntags: [a, b]")
due = parser.parse(release["due"]) + relativedelta.relativedelta(months=1)
print(yaml.safe_dump({**release, "due": due.astimezone(tz.tzstr("CET-1CEST")).isoformat()}), end="")
`)
	req.Policy.PythonPaths = []string{debian}
	wantOutput(t, req, "due: '2024-02-29T18:00:00+01:00'\nname: depot\ntags:\n- a\n- b\n")
}

func TestAnOlderPythonsPackagesAreSparedNewerDeprecations(t *testing.T) {
	req := python("import warnings; warnings.simplefilter('error'); import rewriter; print(rewriter.NODE.value)")
	in := func(version string) string {
		return folder(t, ".venv/pyvenv.cfg", "", ".venv/lib/python"+version+"/site-packages/rewriter.py", "import ast; NODE = ast.Str('text')")
	}
	req.Policy.ProjectRoot = in("3.11")
	wantOutput(t, req, "text\n")
	req.Script += "; import ast; ast.Num"
	wantFailure(t, req, "ast.Num is deprecated and will be removed in Python 3.14")
	req.Policy.ProjectRoot = in("3.12")
	wantFailure(t, req, "ast.Str is deprecated")
}
