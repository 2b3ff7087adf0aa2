package behaviour

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/policy"
)

const site = ".venv/lib/python3.11/site-packages/"

func inProject(script, project string) ijfw.Request {
	req := python(script)
	req.Policy.ProjectRoot = project
	return req
}

// addFile writes a file whose text had to wait for the project's own path.
func addFile(t *testing.T, project, name, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(filepath.Join(project, name)), 0o700))
	must(t, os.WriteFile(filepath.Join(project, name), []byte(text), 0o600))
}

func TestPythonFindsTheProjectsPackages(t *testing.T) {
	for _, dir := range []string{"src/", site, "venv/lib/python3.9/site-packages/", ".venv/Lib/site-packages/"} {
		req := inProject("import greet; print(greet.__file__)", folder(t, dir+"greet/__init__.py", ""))
		for _, req.Policy.Deterministic = range []bool{false, true} {
			wantOutput(t, req, "/project/"+dir+"greet/__init__.py\n")
		}
	}
}

func TestTheOrderOfAProjectsPackages(t *testing.T) {
	project := folder(t, "a.py", "", "src/a.py", "", "src/b.py", "", site+"b.py", "", site+"colorsys.py", "", site+"readline.py", "",
		"redis/redis.conf", "", site+"redis/__init__.py", "", "space/one.py", "", site+"space/two.py", "")
	wantOutput(t, inProject(`
import redis, a, b, colorsys, readline, space.one, space.two
print(redis.__file__, a.__file__, b.__file__, colorsys.__file__, readline.backend)`, project),
		"/project/"+site+"redis/__init__.py /project/a.py /project/src/b.py /lib/python3.13/colorsys.py readline\n")
}

func TestOnlyAMissStartsTheSearchOfTheProject(t *testing.T) {
	wantOutput(t, inProject(`
import sys, mine, smtplib
saved = sys.path.copy()
print(sys.path[-1])
import first
sys.path[:] = saved
import second
print(sys.path[-2:])`, folder(t, "mine.py", "", "src/first.py", "", "src/second.py", "")), "/project\n['/project', '/project/src']\n")
}

func TestEditableInstalls(t *testing.T) {
	project := folder(t, "libs/one/by_path.py", "", "code/__init__.py", "", "code/part.py", "", "single.d/alone.py", "", "plugins/x/__init__.py", "",
		site+"__editable__.app.pth", "import __editable___app_finder; __editable___app_finder.install()",
		site+"app-1.2.dist-info/METADATA", "Name: app\nVersion: 1.2\n", site+"app-1.2.dist-info/entry_points.txt", "[tools]\nrun = renamed.part\n")
	outside := folder(t, "stranger.py", "")
	addFile(t, project, site+"paths.pth", filepath.Join(project, "libs", "one")+"\r\n"+outside+"\r\n")
	addFile(t, project, site+"__editable___app_finder.py", fmt.Sprintf(
		"raise SystemExit\nMAPPING: dict[str, str] = {'renamed': %q, 'alone': %q, 'space.x': %q, 'stranger': %q}\n",
		filepath.Join(project, "code"), filepath.Join(project, "single.d", "alone"), filepath.Join(project, "plugins", "x"), filepath.Join(outside, "stranger")))
	wantOutput(t, inProject("import by_path, renamed.part, alone, space.x; print(renamed.part.__file__, space.x.__file__)", project),
		"/project/code/part.py /project/plugins/x/__init__.py\n")
	wantOutput(t, inProject("import importlib.metadata as m; print(m.version('app'), m.entry_points(group='tools')['run'].load().__name__)", project),
		"1.2 renamed.part\n")
	wantFailure(t, inProject("import stranger", project), "No module named 'stranger'")
}

func TestWhatIsHiddenIsNotImported(t *testing.T) {
	project := folder(t, "extra/mine.py", "", site+"extra.pth", "../../../../extra")
	wantOutput(t, inProject("import mine", project), "")
	for _, pattern := range []string{".venv", "*.pth", "extra/"} {
		req := inProject("import mine", project)
		req.Policy.Hide = []string{pattern}
		wantFailure(t, req, "No module named 'mine'")
	}
}

func TestAnEnvironmentOutsideTheProjectIsNotFollowed(t *testing.T) {
	const rel = "lib/python3.13/site-packages/greet.py"
	project := folder(t, "envs/own/"+rel, "")
	if err := os.Symlink(filepath.Join("envs", "own"), filepath.Join(project, ".venv")); err != nil {
		t.Skip("needs symbolic links:", err)
	}
	wantOutput(t, inProject("import greet", project), "")
	project = t.TempDir()
	must(t, os.Symlink(folder(t, rel, ""), filepath.Join(project, ".venv")))
	wantFailure(t, inProject("import greet", project), "No module named 'greet'")
}

func TestHintsKnowWhatTheProjectHas(t *testing.T) {
	project := folder(t, "tools/shared/helper.py", "", "env/lib/python3.12/site-packages/attr/__init__.py", "", "src/secret.py", "",
		site+"fast.cpython-311-x86_64-linux-gnu.so", "", site+"stable.abi3.so", "",
		site+"fallback.abi3.so", "", site+"fallback.py", "try: import fast\nexcept ImportError: print('plain')")
	wantOutput(t, inProject("import fallback", project), "plain\n")
	for name, want := range map[string]string{
		"helper": `helper is in "/project/tools/shared"`,
		"attr":   `attr is in "/project/env/lib/python3.12/site-packages"`,
		"fast":   "fast needs compiled code",
		"stable": "stable needs compiled code",
		"secret": "this run may not see it",
		"absent": "absent is not in the standard library or the project",
	} {
		req := inProject("import "+name, project)
		req.Policy.Hide = []string{"secret.py"}
		if res := run(t, req); res.OK() || len(res.Warnings) != 1 || !strings.Contains(res.Warnings[0], want) {
			t.Errorf("want the hint %q, got %s", want, describe(res))
		}
	}
}

func TestNativePythonFindsTheProjectsPackages(t *testing.T) {
	for _, target := range nativeTargets() {
		t.Run(target.name, func(t *testing.T) {
			req := inProject("import own_code, installed_here", folder(t, "src/own_code.py", "", site+"installed_here.py", ""))
			wantOutput(t, target.aim(t, req), "")
		})
	}
}

func TestASessionFindsWhatIsInstalledBetweenCalls(t *testing.T) {
	project := folder(t, "src/early.py", "WORD = 1")
	s := sit(t, runner, ijfw.Python, policy.Policy{ProjectRoot: project})
	s.want(same("import early; early.WORD"), "1")
	if res := s.try(same("import late")); res.OK() {
		t.Error("imported before it was installed")
	}
	addFile(t, project, site+"late.py", "WORD = 2")
	s.want(same("import late; late.WORD"), "2")
}

func TestPytestDoesWithoutCompiledPlugins(t *testing.T) {
	project := folder(t, site+"_pytest/__init__.py", "", site+"_pytest/config.py", `
from importlib.metadata import entry_points
class PytestPluginManager:
    blocked, plugins = set(), {}
    is_blocked, set_blocked, get_plugin = blocked.__contains__, blocked.add, plugins.get
    def load_setuptools_entrypoints(self, group, name=None):
        self.plugins.update((e.name, e.load()) for e in entry_points(group=group) if e.name not in self.blocked)`,
		site+"plugins-1.dist-info/METADATA", "Name: plugins\n",
		site+"plugins-1.dist-info/entry_points.txt", "[pytest11]\nfast = fast\nhypothesispytest = _hypothesis_pytestplugin\n",
		site+"_hypothesis_pytestplugin.py", "def pytest_terminal_summary(terminalreporter): print('summary')",
		site+"fast/__init__.py", "import fast.core", site+"fast/core.so", "")
	req := inProject(`
import sys
from _pytest.config import PytestPluginManager as Manager
Manager().load_setuptools_entrypoints("pytest11")
for name, plugin in Manager.plugins.items():
    plugin.pytest_terminal_summary(None)
    print(name)
    sys.modules["hypothesis"] = sys
    plugin.pytest_terminal_summary(None)`, project)
	if res := run(t, req); res.Stdout != "hypothesispytest\nsummary\n" || !strings.Contains(res.Stderr, "without the plugin fast: it needs fast.core") {
		t.Error(describe(res))
	}
	wantFailure(t, inProject("import fast", project), "ImportError: fast.core is compiled code")
	addFile(t, project, site+"fast/__init__.py", "import absent")
	wantFailure(t, req, "No module named 'absent'")
}

func TestInlineModuleCanCallRequire(t *testing.T) {
	req := js("const { word } = require('./word'); console.log(await word, require.resolve('./word'))")
	req.Policy.ProjectRoot = folder(t, "word.js", "exports.word = 'here'")
	wantOutput(t, req, "here /project/word.js\n")
	wantOutput(t, js("import { createRequire } from 'module'; const require = createRequire(import.meta.url); console.log(require('path').sep)"), "/\n")
	wantOutput(t, js("console.log(await typeof require)"), "undefined\n")
}

// The real pytest is among the jobs of tests/packages.
func TestPytestsCacheLeavesAReadOnlyProject(t *testing.T) {
	req := inProject("from _pytest.cacheprovider import Cache; print(Cache.cache_dir_from_config('/project'))", folder(t,
		site+"_pytest/__init__.py", "", site+"_pytest/cacheprovider.py", `
import pathlib
class Cache:
    @staticmethod
    def cache_dir_from_config(root): return pathlib.Path(root, ".pytest_cache")`))
	wantOutput(t, req, "/tmp/.pytest_cache\n")
	req.Policy.AllowedPaths = []string{req.Policy.ProjectRoot}
	wantOutput(t, req, "/project/.pytest_cache\n")
}
