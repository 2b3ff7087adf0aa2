package service

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/internal/advice"
	"github.com/ijfw/ijfw-wasm/internal/hostfs"
	"github.com/ijfw/ijfw-wasm/internal/wire"
	"github.com/ijfw/ijfw-wasm/policy"
	"github.com/ijfw/ijfw-wasm/tests/testtree"
)

// wantFault wants a bad request whose message holds fault, or no error if that is empty.
func wantFault(t *testing.T, subject string, err error, fault string) {
	t.Helper()
	if fault == "" && err != nil || fault != "" && (!errors.Is(err, ijfw.ErrBadRequest) || !strings.Contains(err.Error(), fault)) {
		t.Errorf("%s: got error %v, want %q", subject, err, fault)
	}
}

func mustCeiling(t testing.TB, name ijfw.Engine, p policy.Policy) *ceiling {
	t.Helper()
	c, err := newCeiling(ijfw.Request{Engine: name, Policy: p})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func narrowLine(c *ceiling, text string) (ijfw.Request, grants, error) {
	r, err := wire.Parse([]byte(text))
	if err != nil {
		return ijfw.Request{}, nil, err
	}
	a, err := c.narrow(&r)
	return a.Request, a.grants, advice.JSON.Error(err)
}

var treePolicy = policy.Policy{
	ProjectRoot: "app", AllowedPaths: []string{"app/out"}, ReadPaths: []string{"data", "app/out/kept"}, PythonPaths: []string{"lib"},
	Hide: []string{"/secret/", "/src/key"}, Env: map[string]string{"MODE": "safe"},
	Timeout: time.Second, Fuel: 1000, Disk: 1000,
}

// In each row, the first line is permitted and its twin widens the field.
func TestALineMayOnlyNarrow(t *testing.T) {
	testtree.Enter(t)
	tree := mustCeiling(t, ijfw.EngineWasm, treePolicy)
	fixed := mustCeiling(t, ijfw.EngineWasm, policy.Policy{Deterministic: true})
	goja := mustCeiling(t, ijfw.EngineGoja, policy.Policy{})
	auto := mustCeiling(t, ijfw.EngineAuto, policy.Policy{ProjectRoot: "app", AllowDegraded: true})
	native := mustCeiling(t, ijfw.EngineNative, policy.Policy{
		AllowNet: true, AllowDegraded: true, Sandbox: policy.Bwrap, AllowedPaths: []string{"data"}, PythonPaths: []string{"data/part"},
	})
	around := mustCeiling(t, ijfw.EngineWasm, policy.Policy{ProjectRoot: "app", ReadPaths: []string{"."}, Hide: []string{"*.pem"}})
	writable := mustCeiling(t, ijfw.EngineWasm, policy.Policy{ProjectRoot: "app", AllowedPaths: []string{"."}})
	web := mustCeiling(t, ijfw.EngineWasm, policy.Policy{AllowHosts: []string{"*.example.com", "example.org:443"}})
	programs := mustCeiling(t, ijfw.EngineWasm, policy.Policy{AllowRun: []string{"git", "rg"}})
	for _, c := range []struct {
		under                  *ceiling
		permitted, twin, field string
	}{
		{tree, `"timeoutMs":1000`, `"timeoutMs":1001`, "timeoutMs"},
		{tree, `"timeoutMs":null`, `"timeoutMs":9223372036854775807`, "timeoutMs"},
		{fixed, `"timeoutMs":30000,"fuel":1e15`, `"timeoutMs":30001`, "timeoutMs"},
		{tree, `"fuel":1000`, `"fuel":1001`, "fuel"},
		{tree, `"memoryBytes":536870912`, `"memoryBytes":536870913`, "memoryBytes"},
		{tree, `"diskBytes":1`, `"diskBytes":1001`, "diskBytes"},
		{tree, `"allowNet":false`, `"allowNet":true`, "allowNet"},
		{programs, `"allowRun":["rg"]`, `"allowRun":["rg","sh"]`, "allowRun"},
		{web, `"allowHosts":["A.example.com.:443","*.b.example.com"]`, `"allowHosts":["example.com"]`, "allowHosts"},
		{web, `"allowHosts":["example.org:443"]`, `"allowHosts":["example.org"]`, "allowHosts"},
		{web, `"engine":"goja"`, `"allowHosts":["*.example.org:443"]`, "allowHosts"},
		{tree, `"allowHosts":[]`, `"allowHosts":["example.com"]`, "allowHosts"},
		{tree, `"allowRun":[]`, `"allowRun":["git"]`, "allowRun"},
		{programs, `"engine":"goja"`, `"sandbox":"firejail"`, "sandbox"},
		{tree, `"allowDegraded":false`, `"allowDegraded":true`, "allowDegraded"},
		{auto, `"engine":"native"`, `"engine":"native","allowDegraded":true`, "allowDegraded"},
		{fixed, `"deterministic":true`, `"deterministic":false`, "deterministic"},
		{tree, `"engine":"goja"`, `"engine":"native"`, "engine"},
		{tree, `"vmOnly":false,"cwd":"project","deterministic":true,"sessionId":"s"`, `"engine":"auto"`, "engine"},
		{goja, `"vmOnly":true`, `"vmOnly":false`, "vmOnly"},
		{goja, `"engine":"goja"`, `"engine":"wasm"`, "engine"},
		{native, `"sandbox":"bwrap","allowNet":true,"allowDegraded":true`, `"sandbox":"firejail"`, "sandbox"},
		{auto, `"sandbox":null`, `"sandbox":"firejail"`, "sandbox"},
		{tree, `"env":{"OTHER":"x"}`, `"env":{"MODE":"wild"}`, "env"},
		{tree, `"env":{"TZ":"UTC"}`, `"env":{"mode":"wild"}`, "env"},
		{tree, `"env":{}`, `"env":{"IJFW_PROJECT_ROOT":"/"}`, "env"},
		{tree, `"hide":["main","\\!odd"]`, `"hide":["!key"]`, "hide"},
		{tree, `"hide":["a\nb"]`, `"hide":["a\n!key"]`, "hide"},

		{tree, `"readPaths":["data/part","app/out/kept"]`, `"readPaths":["private"]`, "readPaths"},
		{tree, `"pythonPaths":["data","lib"]`, `"pythonPaths":["app-other"]`, "pythonPaths"},
		{tree, `"pythonPaths":["app/../lib"]`, `"pythonPaths":["app/../private"]`, "pythonPaths"},
		{tree, `"pythonPaths":["app/out/source"]`, `"pythonPaths":["app/out/escape"]`, "pythonPaths"},
		{tree, `"pythonPaths":[]`, `"pythonPaths":["private/absent"]`, "pythonPaths"},
		{tree, `"projectRoot":"data"`, `"projectRoot":"."`, "projectRoot"},
		{fixed, `"readPaths":[]`, `"projectRoot":"app"`, "projectRoot"},

		{tree, `"allowedPaths":["app/out/job"]`, `"allowedPaths":["app/src"]`, "allowedPaths"},
		{tree, `"allowedPaths":["shortcut/out"]`, `"allowedPaths":["app/out/source"]`, "allowedPaths"},
		{tree, `"allowedPaths":["app/out/job/file"]`, `"allowedPaths":["app/out/kept/file"]`, "allowedPaths"},
		{tree, `"allowedPaths":[]`, `"allowedPaths":["lib"]`, "allowedPaths"},
		{tree, `"allowedPaths":["app/out/job"],"readPaths":[]`, `"readPaths":[]`, "readPaths"},
		{tree, `"pythonPaths":["app/out/kept"]`, `"readPaths":[],"pythonPaths":["app/out/kept"]`, "readPaths"},
		{writable, `"projectRoot":"app/src","readPaths":["app"]`, `"projectRoot":"app/src"`, "projectRoot"},
		{native, `"engine":"wasm","readPaths":["data/part"]`, `"engine":"wasm"`, "pythonPaths"},

		{tree, `"projectRoot":"app/src"`, `"projectRoot":"app/secret/inner"`, "projectRoot"},
		{tree, `"projectRoot":"shortcut"`, `"projectRoot":"app/door"`, "projectRoot"},
		{tree, `"pythonPaths":["app/src"]`, `"pythonPaths":["app/secret/absent"]`, "pythonPaths"},
		{tree, `"projectRoot":"data","pythonPaths":["app/src/deep"]`, `"projectRoot":"data","pythonPaths":["app/src"]`, "projectRoot"},
		{tree, `"projectRoot":"app/src/deep","allowedPaths":[],"readPaths":["app/src/main"]`, `"projectRoot":"app/src/deep","allowedPaths":[],"readPaths":["app"]`, "projectRoot"},
		{around, `"projectRoot":"app/src","readPaths":[]`, `"projectRoot":"app/src"`, "projectRoot"},
		{around, `"projectRoot":"data","readPaths":[]`, `"projectRoot":".","readPaths":[]`, "projectRoot"},
		{auto, `"projectRoot":"app/src"`, `"projectRoot":"app/.ijfw"`, "projectRoot"},
	} {
		_, _, err := narrowLine(c.under, "{"+c.permitted+"}")
		wantFault(t, c.permitted, err, "")
		_, _, err = narrowLine(c.under, "{"+c.twin+"}")
		if wantFault(t, c.twin, err, "--trust-requests"); err != nil && !strings.HasPrefix(err.Error(), c.field+" ") {
			t.Errorf("%s: %q does not name %s", c.twin, err, c.field)
		}
	}
	for line, fault := range map[string]string{
		`{"projectRoot":"app/.ijfw/run/session"}`: "within a runner's cache, logs",
		`{"pythonPaths":["app/absent"]}`:          "does not exist",
		`{"pythonPaths":[""]}`:                    "empty path",
		`{"engine":"jvm"}`:                        "unknown engine",
		`{"engine":"wasm","vmOnly":true}`:         "contradicts",
	} {
		_, _, err := narrowLine(tree, line)
		wantFault(t, line, err, fault)
	}
}

func TestAPathKeepsItsSpellingUnlessAScriptCouldRedirectIt(t *testing.T) {
	root := testtree.Enter(t)
	if filepath.Separator != '/' {
		t.Skip("needs host paths, which Windows runs lack")
	}
	req, _, err := narrowLine(mustCeiling(t, ijfw.EngineWasm, treePolicy), `{"pythonPaths":["shortcut/out/job","shortcut/out/source"]}`)
	if want := []string{root + "/shortcut/out/job", root + "/app/src"}; err != nil || !slices.Equal(req.Policy.PythonPaths, want) {
		t.Errorf("got %q, %v, want %q", req.Policy.PythonPaths, err, want)
	}
}

// FuzzLine checks that any line gets one well-formed answer, and that none which
// is accepted has more than the flags gave, by the runner's own resolution.
func FuzzLine(f *testing.F) {
	for _, seed := range []string{
		`{"id":[1e999,"\ud800"],"script":"1","args":["a"],"stdin":"","env":{"A":"b"},"hide":["x"],"fuel":5,"timeoutMs":1e3}`,
		`{"projectRoot":"@/app/src","allowedPaths":["@/app/out/job"],"readPaths":[],"pythonPaths":["@/app/out/source/deep"]}`,
		`{"projectRoot":"@/data","allowedPaths":["@/shortcut/out"],"engine":"goja","vmOnly":true,"deterministic":false}`,
		`{"readPaths":["@/app/out/escape"],"allowNet":"false","sandbox":"bwrap","allowDegraded":true}x`,
	} {
		f.Add(seed)
	}
	home, _ := os.Getwd()
	root := testtree.Enter(f)
	c := mustCeiling(f, ijfw.EngineWasm, treePolicy)
	f.Chdir(home) // where the fuzzer keeps its corpus
	f.Fuzz(func(t *testing.T, text string) {
		r, err := wire.Parse([]byte(strings.ReplaceAll(text, "@", filepath.ToSlash(root))))
		var req admitted
		if err == nil {
			req, err = c.narrow(&r)
		}
		if out := wire.Answer(r.ID, 1, ijfw.Result{}, err); !json.Valid(out) || slices.Index(out, '\n') != len(out)-1 {
			t.Fatalf("answered %q", out)
		}
		if err != nil {
			return
		}
		p, _, err := resolvePolicy(req.Policy)
		if err != nil {
			return
		}
		if !json.Valid([]byte(strings.ReplaceAll(text, "@", "/"))) || req.Engine != ijfw.EngineWasm && req.Engine != ijfw.EngineGoja ||
			p.AllowNet || p.AllowDegraded || p.Sandbox != "" || p.Env["MODE"] != "safe" ||
			p.Timeout > time.Second || p.Fuel < 1 || p.Fuel > 1000 || p.Disk > 1000 || p.Memory > policy.DefaultMemory {
			t.Fatalf("accepted %s, %+v", req.Engine, p)
		}
		under := func(path string, dirs ...string) bool {
			return slices.ContainsFunc(dirs, func(dir string) bool { return hostfs.Within(path, filepath.Join(root, dir)) })
		}
		granted := grantsOf(&p)
		for _, g := range granted {
			if !under(g.path, "app", "data", "lib") || under(g.path, "app/secret", "app/src/key", "app/.ijfw/run") ||
				g.field == allowedField && (!under(g.path, "app/out") || under(g.path, "app/out/kept")) {
				t.Fatalf("granted %+v", g)
			}
		}
		if key := filepath.Join(root, "app/src/key"); granted.holder(key) != "" {
			rel, _ := inside(key, p.ProjectRoot)
			if !slices.Contains(p.Hide, "/"+rel) {
				t.Fatalf("%q do not hide %s in %s", p.Hide, key, p.ProjectRoot)
			}
		}
	})
}
