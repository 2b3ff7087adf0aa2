package science

import (
	"bytes"
	"fmt"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/policy"
	pack "github.com/ijfw/ijfw-wasm/science"
	"github.com/ijfw/ijfw-wasm/tests/testcache"
)

var runner *ijfw.Runner

func TestMain(m *testing.M) {
	var err error
	if runner, err = ijfw.New(ijfw.WithCacheDir(testcache.Dir()), ijfw.WithPack(pack.Pack(""))); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer runner.Close()
	m.Run()
}

func needPack(t *testing.T) {
	t.Helper()
	if !runner.Pack().Installed() {
		t.Skip("needs the science pack: go run ./cmd/ijfw-wasm packages install science")
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func describe(res ijfw.Result) string {
	return fmt.Sprintf("%s, exit %d, warnings %q\nstdout: %.2000s\nstderr: %.2000s", res.Reason, res.ExitCode, res.Warnings, res.Stdout, res.Stderr)
}

func run(t *testing.T, script string, p policy.Policy) ijfw.Result {
	t.Helper()
	res, err := runner.Run(t.Context(), ijfw.Request{Language: ijfw.Python, Script: script, Policy: p, ReturnFiles: true})
	must(t, err)
	return res
}

func wantOutput(t *testing.T, script string, p policy.Policy, want string) ijfw.Result {
	t.Helper()
	res := run(t, script, p)
	if !res.OK() || res.Stdout != want {
		t.Errorf("got %s\nwant %.2000s", describe(res), want)
	}
	return res
}

// project returns a folder with the given files, which are pairs of name and content.
func project(t *testing.T, files ...string) string {
	dir := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		name := filepath.Join(dir, files[i])
		must(t, os.MkdirAll(filepath.Dir(name), 0o755))
		must(t, os.WriteFile(name, []byte(files[i+1]), 0o644))
	}
	return dir
}

// The expected output is that of native CPython 3.13, with the same versions of the packages.
func TestCases(t *testing.T) {
	needPack(t)
	names, _ := filepath.Glob("testdata/*.py")
	if len(names) == 0 {
		t.Fatal("there are no cases")
	}
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) {
			script, err := os.ReadFile(name)
			must(t, err)
			want, err := os.ReadFile(name + ".out")
			must(t, err)
			wantOutput(t, string(script), policy.Policy{ProjectRoot: "../behaviour/testdata/project"}, string(want))
		})
	}
}

func TestEveryNamedModuleImports(t *testing.T) {
	needPack(t)
	for _, names := range [][]string{runner.Pack().Modules, runner.Pack().Extras} {
		wantOutput(t, "import "+strings.Join(names, ", "), policy.Policy{}, "")
	}
}

func TestThePackIsReachedIndirectlyAndWinsOverAVirtualEnvironment(t *testing.T) {
	needPack(t)
	p := policy.Policy{ProjectRoot: project(t,
		"src/report.py", "def total():\n    import numpy\n    return numpy.arange(5).sum()",
		".venv/lib/python3.12/site-packages/numpy/__init__.py", "raise ImportError('built for the host')",
		".venv/lib/python3.12/site-packages/yaml/__init__.py", "raise ImportError('built for the host')")}
	wantOutput(t, "print('once'); import report; print(report.total())", p, "once\n10\n")
	wantOutput(t, "print('once'); print(__import__('ya' + 'ml').safe_load('a: 1'))", p, "once\n{'a': 1}\n")
}

func TestShowSavesAPNG(t *testing.T) {
	needPack(t)
	res := wantOutput(t, "import matplotlib.pyplot as plt; plt.plot([1, 3, 2]); plt.show()", policy.Policy{}, "")
	if config, err := png.DecodeConfig(bytes.NewReader(res.Files["figure-1.png"])); err != nil || config.Width != 640 || len(res.Files) != 1 {
		t.Errorf("%d files, and an image %d wide: %v", len(res.Files), config.Width, err)
	}
}

func TestShowSavesOnceUnderAggAndKeepsTheFigure(t *testing.T) {
	needPack(t)
	res := wantOutput(t, `import matplotlib; matplotlib.use("Agg")
import matplotlib.pyplot as plt; plt.plot([1, 3, 2]); plt.show(); plt.show(); plt.savefig("after.png")`, policy.Policy{}, "")
	if len(res.Files) != 2 || !bytes.Equal(res.Files["figure-1.png"], res.Files["after.png"]) {
		t.Errorf("%d files, of which the first figure has %d bytes", len(res.Files), len(res.Files["figure-1.png"]))
	}
}

func TestPillowFindsThePacksFont(t *testing.T) {
	needPack(t)
	wantOutput(t, "from PIL import ImageFont; print(*ImageFont.truetype('DejaVuSans.ttf', 12).getname())", policy.Policy{}, "DejaVu Sans Book\n")
}

func TestASessionImportsLateAndRollsBack(t *testing.T) {
	needPack(t)
	session, err := runner.Open(t.Context(), ijfw.SessionConfig{Language: ijfw.Python})
	must(t, err)
	defer session.Close()
	call := func(script string, timeout time.Duration) ijfw.CallResult {
		res, err := session.Run(t.Context(), ijfw.Call{Script: script, Timeout: timeout})
		must(t, err)
		return res
	}
	call("units = [3, 5]", 0)
	if res := call("import pandas as pd; frame = pd.DataFrame({'units': units})", 0); !res.OK() {
		t.Fatal(describe(res.Result))
	}
	if res := call("frame['units'] = 0\nwhile True: frame.sum()", 300*time.Millisecond); !res.RolledBack {
		t.Errorf("not rolled back: %s", describe(res.Result))
	}
	if res := call("frame", 0); res.Value != "   units\n0      3\n1      5" {
		t.Errorf("the value is %q: %s", res.Value, describe(res.Result))
	}
}

func TestLimitsHoldInsideCompiledCode(t *testing.T) {
	needPack(t)
	const long = "import numpy as np; a = np.ones((3000, 3000)); print('begun'); a @ a"
	for want, c := range map[ijfw.Reason]struct {
		script string
		policy policy.Policy
	}{
		ijfw.ReasonTimeout: {long, policy.Policy{Timeout: 3 * time.Second}},
		ijfw.ReasonFuel:    {long, policy.Policy{Fuel: 500_000_000}},
		ijfw.ReasonMemory:  {"import numpy as np; np.ones(1000); print('begun'); np.ones(30_000_000)", policy.Policy{Memory: 200 * policy.MiB}},
		ijfw.ReasonDisk:    {"import numpy as np; np.save('a', np.ones(9)); print('begun'); np.savetxt('b', np.ones(99_999))", policy.Policy{Disk: policy.MiB}},
	} {
		if res := run(t, c.script, c.policy); res.Reason != want || res.Stdout != "begun\n" {
			t.Errorf("want %s: %s", want, describe(res))
		}
	}
}

func TestALowMemoryLimitGetsASmallerImage(t *testing.T) {
	needPack(t)
	wantOutput(t, "def unused(): import pandas\nimport numpy; print(numpy.ones(3).sum())", policy.Policy{Memory: 64 * policy.MiB}, "3.0\n")
}

func TestTheBudgetHoldsSeveralRuns(t *testing.T) {
	needPack(t)
	tight, err := ijfw.New(ijfw.WithCacheDir(testcache.Dir()), ijfw.WithPack(runner.Pack()), ijfw.WithMemoryBudget(200*policy.MiB))
	must(t, err)
	defer tight.Close()
	sizes, results := []int{1, 2, 3, 30}, make(chan string)
	for _, millions := range sizes {
		go func() {
			res, err := tight.Run(t.Context(), ijfw.Request{Language: ijfw.Python, Script: fmt.Sprintf("import numpy; numpy.ones(%d_000_000)", millions)})
			results <- fmt.Sprint(millions < 30, res.OK(), res.Reason == ijfw.ReasonMemory, err)
		}()
	}
	for range sizes {
		if got := <-results; got != "true true false <nil>" && got != "false false true <nil>" {
			t.Errorf("fits, succeeded, ran out, error: %s", got)
		}
	}
}

func TestHideAndTheOverlayHold(t *testing.T) {
	needPack(t)
	p := policy.Policy{ProjectRoot: project(t, "open.csv", "a\n1\n", "secret.csv", "a\n2\n"), Hide: []string{"secret.csv"}, Overlay: true, Cwd: policy.CwdProject}
	res := wantOutput(t, `import numpy as np, pandas as pd
(pd.read_csv('open.csv') + 1).to_csv('open.csv', index=False)
for read in pd.read_csv, np.fromfile:
    try: read('secret.csv')
    except OSError as error: print(type(error).__name__)`, p, "FileNotFoundError\nFileNotFoundError\n")
	if kept, _ := os.ReadFile(filepath.Join(p.ProjectRoot, "open.csv")); string(kept) != "a\n1\n" || !strings.Contains(res.Patch, "-1\n+2\n") {
		t.Errorf("the file has %q, and the patch is %q", kept, res.Patch)
	}
}

func TestRandomNumbersRepeatOnlyIfDeterministic(t *testing.T) {
	needPack(t)
	for _, draw := range []string{"np.random.rand()", "np.random.default_rng().random()"} {
		for _, fixed := range []bool{false, true} {
			script, p := "import numpy as np; print("+draw+")", policy.Policy{Deterministic: fixed}
			a, b := run(t, script, p), run(t, script, p)
			if !a.OK() || (a.Stdout == b.Stdout) != fixed || fixed && a.FuelUsed != b.FuelUsed {
				t.Errorf("%s, deterministic %v: %q for %d, then %q for %d", draw, fixed, a.Stdout, a.FuelUsed, b.Stdout, b.FuelUsed)
			}
		}
	}
}

func TestAPlainRunIsTheSameWithThePack(t *testing.T) {
	needPack(t)
	plain, err := ijfw.New(ijfw.WithCacheDir(testcache.Dir()))
	must(t, err)
	defer plain.Close()
	p := policy.Policy{Deterministic: true}
	without, err := plain.Run(t.Context(), ijfw.Request{Language: ijfw.Python, Script: "import json; print(json.dumps(1))", Policy: p})
	must(t, err)
	if with := run(t, "import json; print(json.dumps(1))", p); with.FuelUsed != without.FuelUsed || with.PeakMemory != without.PeakMemory {
		t.Errorf("fuel %d and memory %d, not %d and %d", with.FuelUsed, with.PeakMemory, without.FuelUsed, without.PeakMemory)
	}
}

func TestAutoPrefersAHostThatHasThePackage(t *testing.T) {
	needPack(t)
	req := ijfw.Request{Language: ijfw.Python, Engine: ijfw.EngineNative, Script: "import openpyxl"}
	want := ijfw.EngineWasm
	if res, err := runner.Run(t.Context(), req); err == nil && res.OK() {
		want = ijfw.EngineNative
	}
	req.Engine = ijfw.EngineAuto
	if res, err := runner.Run(t.Context(), req); err != nil || !res.OK() || res.Engine != want {
		t.Errorf("on %s, not %s: %v, %s", res.Engine, want, err, describe(res))
	}
}

func TestAProjectKeepsItsFirstPydantic(t *testing.T) {
	needPack(t)
	const script, folder = "import pydantic; print(pydantic.VERSION[:4])", ".venv/lib/python3.13/site-packages/pydantic/"
	first := project(t, folder+"__init__.py", "VERSION = '1.10'")
	wantOutput(t, script, policy.Policy{ProjectRoot: first}, "1.10\n")
	second := project(t, folder+"__init__.py", "raise ImportError('needs a core for the host')", folder+"_internal/__init__.py", "")
	wantOutput(t, script, policy.Policy{ProjectRoot: second}, "2.10\n")
}

func TestThreadsLeaveNothingBehind(t *testing.T) {
	needPack(t)
	peak := func(threads int) int64 {
		return wantOutput(t, fmt.Sprintf(`import numpy, threading
for _ in range(%d):
    thread = threading.Thread(target=numpy.zeros, args=[1])
    thread.start()
    thread.join()`, threads), policy.Policy{}, "").PeakMemory
	}
	// A thread's record has a KiB.
	if few, many := peak(10), peak(8000); many > few+2*policy.MiB {
		t.Errorf("%d bytes after 10 threads, and %d after 8,000", few, many)
	}
}
