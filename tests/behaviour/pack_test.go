package behaviour

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/assets"
	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/policy"
)

// whichImage prints the image that a script is on.
const whichImage = "import os\nprint('preloaded' if os.path.isdir('/lib/big') else 'bare' if os.path.isdir('/lib/python3.13/uni' 'ts') else 'plain')\n"

// standInPack has the pure-Python packages tables, which has an image of its own, and
// units. Its interpreter is the usual one.
type standInPack struct {
	*ijfw.Runner
	dir       string
	installed atomic.Bool
	opened    atomic.Int64
}

func newStandInPack(t *testing.T) *standInPack {
	source := func(text string) fs.FS {
		return fstest.MapFS{"__init__.py": {Data: []byte(text + strings.Repeat("# long enough to be compiled by the host\n", 20))}}
	}
	contents := &engine.PackContents{
		Wasm: assets.Python().Wasm, SHA256: assets.Python().SHA256, Digest: "stand-in 1",
		Trees:    map[string]fs.FS{"/lib/python3.13/tables": source("origin = 'pack'\n"), "/lib/python3.13/units": source("")},
		Preloads: []engine.Preload{{Name: "big", For: []string{"tables"}, Trees: map[string]fs.FS{"/lib/big": source("")}}},
	}
	p := &standInPack{dir: filepath.Join(folder(t, "packs/standin/file", "kept"), "packs", "standin")}
	p.installed.Store(true)
	var err error
	p.Runner, err = ijfw.New(append(suiteOptions(), ijfw.WithPack(&ijfw.Pack{
		Name: "standin", Modules: []string{"tables", "units"}, Dir: p.dir,
		Open: func() (*engine.PackContents, error) {
			if p.opened.Add(1); !p.installed.Load() {
				return nil, fs.ErrNotExist
			}
			return contents, nil
		},
	}))...)
	must(t, err)
	t.Cleanup(func() { must(t, p.Close()) })
	return p
}

func (p *standInPack) run(t *testing.T, req ijfw.Request) ijfw.Result {
	t.Helper()
	res, err := p.Run(t.Context(), stretch(req))
	must(t, err)
	return res
}

func TestARunGetsThePackOnlyIfItsImportsMayLeadThere(t *testing.T) {
	pack := newStandInPack(t)
	project := folder(t,
		"pure.py", "import json\nfrom shop import prices",
		"report.py", "def make():\n    from shop.stock import table",
		"plugins.py", "import importlib\nload = importlib.import_module",
		"src/shop/__init__.py", "", "src/shop/prices.py", "from . import tax", "src/shop/tax.py", "",
		"src/shop/stock.py", "from .deep.er import table", "src/shop/deep/er.py", "import tables as table",
		"secret.py", "import tables", "lib/far.py", "import units")
	for script, want := range map[string]string{
		"import json # import tables\n'import units'": "plain",
		"import pure":                                "plain",
		"from shop import prices":                    "plain",
		"import units":                               "bare",
		"import units, tables":                       "preloaded",
		"import report; report.make()":               "preloaded",
		"import given":                               "preloaded",
		"__import__('tables')":                       "preloaded",
		"exec('import ta' + 'bles')":                 "bare",
		"import plugins; plugins.load('un' + 'its')": "bare",
		"import sys; sys.path.append('/project/lib'); import far": "bare",
		"try: import secret\nexcept ImportError: pass":            "bare",
	} {
		req := python(whichImage + script)
		req.Policy = policy.Policy{ProjectRoot: project, Hide: []string{"secret.py"}}
		req.Files = fstest.MapFS{"given.py": {Data: []byte("import tables")}}
		if res := pack.run(t, req); !res.OK() || res.Stdout != want+"\n" {
			t.Errorf("%q should be %s: %s", script, want, describe(res))
		}
	}
}

func TestAPlainRunNeverLooksForThePack(t *testing.T) {
	pack, req := newStandInPack(t), python("import json; print(json.dumps([1]))")
	req.Policy.Deterministic = true
	with, without := pack.run(t, req), run(t, req)
	if pack.opened.Load() > 0 || with.FuelUsed != without.FuelUsed || with.Stdout != "[1]\n" {
		t.Errorf("the pack was opened %d times, and the fuel is %d and not %d", pack.opened.Load(), with.FuelUsed, without.FuelUsed)
	}
}

func TestThePackWinsOverAVirtualEnvironmentAndRepeatsItsFuel(t *testing.T) {
	pack, req := newStandInPack(t), python("import tables; print(tables.origin)")
	req.Policy = policy.Policy{Deterministic: true, ProjectRoot: folder(t, ".venv/lib/python3.13/site-packages/tables/__init__.py", "origin = 'venv'")}
	first, second := pack.run(t, req), pack.run(t, req)
	if first.Stdout != "pack\n" || first.FuelUsed != second.FuelUsed {
		t.Errorf("fuel %d, then %d: %s", first.FuelUsed, second.FuelUsed, describe(first))
	}
}

func TestAMissingPackIsNamedAndFoundOnceInstalled(t *testing.T) {
	pack, req := newStandInPack(t), python("print('once'); import units")
	wantHint := func(req ijfw.Request, hint string) {
		t.Helper()
		if res := pack.run(t, req); res.ExitCode != 1 || res.Stdout != "once\n" || len(res.Warnings) != 1 || !strings.Contains(res.Warnings[0], hint) {
			t.Errorf("want the hint %q: %s", hint, describe(res))
		}
	}
	pack.installed.Store(false)
	wantHint(req, "units comes with the standin pack, which is not installed: install it with 'ijfw-wasm packages install standin'")
	wantHint(python("print('once'); import other"), "other is not in the standard library")
	pack.installed.Store(true)
	if res := pack.run(t, req); !res.OK() {
		t.Errorf("once installed: %s", describe(res))
	}
	wantHint(python("print('once'); getattr(__builtins__, '__imp' + 'ort__')('units')"), "name it in an import statement")
}

func TestASessionCanImportFromThePackInAnyCall(t *testing.T) {
	pack := newStandInPack(t)
	t.Run("itself", func(t *testing.T) { importInAnyCall(t, pack, false) })
	t.Run("its forks", func(t *testing.T) { importInAnyCall(t, pack, true) })
}

func importInAnyCall(t *testing.T, pack *standInPack, forks bool) {
	for first, want := range map[string]string{"x = 1": "bare", "import tables; x = 1": "preloaded"} {
		session, err := pack.Open(t.Context(), ijfw.SessionConfig{Language: ijfw.Python})
		must(t, err)
		var res ijfw.CallResult
		for i, script := range []string{first, "x += given", "import os; x = 0; os._exit(1)", whichImage + "import tables, units; x"} {
			if forks && i%2 == 0 {
				session, err = session.Fork(t.Context())
				must(t, err)
			}
			res, err = session.Run(t.Context(), ijfw.Call{Script: script, Data: &ijfw.CallData{Inputs: map[string]any{"given": 2}}})
			must(t, err)
		}
		if res.Stdout != want+"\n" || res.Value != "3" {
			t.Errorf("after %q the value is %q: %s", first, res.Value, describe(res.Result))
		}
	}
}

func TestAutoUsesThePackForWhatTheHostLacks(t *testing.T) {
	pack, req := newStandInPack(t), python("import units; print(units.__file__)")
	needNative(t, req)
	req.Engine = ijfw.EngineAuto
	if res := pack.run(t, req); res.Engine != ijfw.EngineWasm || !res.OK() || !strings.Contains(res.Warnings[0], "the host's Python lacks") {
		t.Errorf("on %s: %s", res.Engine, describe(res))
	}
	req.Script = "import units, subprocess"
	if res := pack.run(t, req); res.Engine != ijfw.EngineNative {
		t.Errorf("with a need that the pack does not meet, on %s: %s", res.Engine, describe(res))
	}
}

func TestNoGrantWritesThePack(t *testing.T) {
	pack := newStandInPack(t)
	home := filepath.Dir(filepath.Dir(pack.dir))
	req := python("open('/project/beside', 'w').close(); open('/project/packs/standin/file', 'w')")
	req.Policy = policy.Policy{ProjectRoot: home, AllowedPaths: []string{home}}
	res := pack.run(t, req)
	if _, err := os.Stat(filepath.Join(home, "beside")); err != nil || res.OK() || read(t, pack.dir, "file") != "kept" {
		t.Errorf("%v: %s", err, describe(res))
	}
	req.Engine = ijfw.EngineNative
	if _, err := pack.Run(t.Context(), req); !errors.Is(err, ijfw.ErrUnsupported) || !strings.Contains(err.Error(), "installed packs") {
		t.Errorf("on the native engine: %v", err)
	}
}
