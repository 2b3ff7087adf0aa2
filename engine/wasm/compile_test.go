package wasm

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/cache"
	"github.com/ijfw/ijfw-wasm/policy"
	"github.com/ijfw/ijfw-wasm/tests/testcache"
)

// importer runs scripts on a project, with the suite's images and results of its own.
type importer struct {
	*testing.T
	engine                  *Engine
	project, results, spare string
	policy                  policy.Policy
}

func newImporter(t *testing.T, e *Engine, files map[string]string) *importer {
	project, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	im := &importer{T: t, engine: e, project: project, spare: t.TempDir()}
	im.policy = policy.Policy{ProjectRoot: project, Timeout: time.Minute, Memory: policy.DefaultMemory, Disk: policy.DefaultDisk, Deterministic: true}
	for name, text := range files {
		im.write(name, text)
	}
	im.forget()
	return im
}

func (im *importer) write(name, text string) {
	if err := os.WriteFile(filepath.Join(im.project, name), []byte(text), 0o600); err != nil {
		im.Fatal(err)
	}
}

// forget starts an empty cache.
func (im *importer) forget() {
	im.results = im.TempDir()
	im.engine.results = cache.NewResults(im.results)
}

func (im *importer) Scratch() (string, error) { return im.spare, nil }
func (im *importer) Overlay() (string, error) { return im.TempDir(), nil }
func (im *importer) Temp() (string, error)    { return im.spare, nil }

// seen is all that a script, or whoever ran it, can tell of a deterministic run.
type seen struct {
	Output     string
	Reason     engine.Reason
	Exit       int
	Fuel, Peak int64
}

func (s *seen) Write(_ context.Context, _ engine.Stream, p []byte) error {
	s.Output += string(p)
	return nil
}

func (im *importer) run(language engine.Language, script string) (s seen) {
	im.Helper()
	res, err := im.engine.Run(im.Context(), &engine.Request{Language: language, Source: []byte(script), Output: &s, Policy: im.policy, Folders: im})
	if err != nil {
		im.Fatal(err)
	}
	s.Reason, s.Exit, s.Fuel, s.Peak = res.Reason, res.ExitCode, res.FuelUsed, res.PeakMemory
	return s
}

// entries returns the cache's files. They are first made to look old, so that a later hit or rewrite shows in their times.
func (im *importer) entries() map[string]os.FileInfo {
	names, _ := filepath.Glob(filepath.Join(im.results, "*", "*", strings.Repeat("?", 64)))
	found := map[string]os.FileInfo{}
	for _, name := range names {
		_ = os.Chtimes(name, time.Time{}, time.Now().Add(-48*time.Hour))
		f, err := os.Open(name) // on Windows, only this reads the file's identity at once
		if err != nil {
			im.Fatal(err)
		}
		found[name], _ = f.Stat()
		_ = f.Close()
	}
	return found
}

// hits runs a script, and counts the entries that it used without writing them again.
func (im *importer) hits(language engine.Language, script string) (s seen, count int) {
	im.Helper()
	before := im.entries()
	s = im.run(language, script)
	for name, old := range before {
		if now, err := os.Stat(name); err == nil && os.SameFile(old, now) && now.ModTime().After(old.ModTime()) {
			count++
		}
	}
	return s, count
}

// importKind is one way of importing a file that is long enough to be cached.
type importKind struct {
	language     engine.Language
	file, script string
	comment      string
	prints       string // a module that prints its %s
}

func (k importKind) module(code string) string {
	return code + "\n" + strings.Repeat(k.comment+" é, to make the file long enough\n", 80)
}

func (k importKind) printing(word string) string { return k.module(fmt.Sprintf(k.prints, word)) }

var importKinds = []importKind{
	{engine.Python, "lib.py", "import lib", "#", "print(%q)"},
	{engine.JavaScript, "lib.cjs", "require('/project/lib.cjs')", "//", "console.log(%q)"},
	{engine.JavaScript, "lib.mjs", "import '/project/lib.mjs'", "//", "export default console.log(%q)"},
	{engine.JavaScript, "lib.ts", "require('/project/lib.ts')", "//", "console.log(%q as string)"},
}

func TestImportCache(t *testing.T) {
	e := New(Config{CacheDir: testcache.Dir()})
	defer e.Close()
	for name, test := range map[string]func(*importer, importKind){
		"a hit changes nothing that can be seen":      hitChangesNothing,
		"a changed or damaged file is compiled again": changeIsNoticed,
		"limits hold alike on a hit":                  limitsHoldOnAHit,
		"an overlay's edits stay private":             editsStayPrivate,
		"a guess at a hidden file is no hit":          guessIsNoHit,
	} {
		for _, kind := range importKinds {
			t.Run(name+"/"+kind.file, func(t *testing.T) {
				test(newImporter(t, e, map[string]string{kind.file: kind.printing("first")}), kind)
			})
		}
	}
	t.Run("errors and warnings", func(t *testing.T) { troublesAreShownAlike(t, e) })
	t.Run("Python's loaders", func(t *testing.T) { loadersKeepTheirSay(t, e) })
	t.Run("a script cannot store code", func(t *testing.T) { scriptCannotStore(t, e) })
}

func hitChangesNothing(im *importer, k importKind) {
	im.write(k.file, "\ufeff"+strings.ReplaceAll(k.printing("first"), "\n", "\r\n"))
	cold := im.run(k.language, k.script)
	im.engine.results = cache.NewResults(im.results) // as in another process
	warm, hits := im.hits(k.language, k.script)
	if cold.Output != "first\n" || warm != cold || hits != 1 {
		im.Errorf("cold %+v, then %+v with %d hits", cold, warm, hits)
	}
	im.engine.results = cache.NewResults("")
	for range 2 {
		if got := im.run(k.language, k.script); got != cold {
			im.Errorf("without a cache folder: %+v, want %+v", got, cold)
		}
	}
}

func changeIsNoticed(im *importer, k importKind) {
	want := im.run(k.language, k.script)
	for name := range im.entries() {
		data, _ := os.ReadFile(name)
		if err := os.WriteFile(name, []byte(strings.ReplaceAll(string(data), "first", "wrong")), 0o600); err != nil {
			im.Fatal(err)
		}
	}
	if got, hits := im.hits(k.language, k.script); got != want || hits != 0 {
		im.Errorf("after damage: %+v with %d hits, want %+v", got, hits, want)
	}
	im.write(k.file, k.printing("other")) // of the same size, and perhaps the same time
	if got := im.run(k.language, k.script); got.Output != "other\n" {
		im.Errorf("after a change: %+v", got)
	}
}

func limitsHoldOnAHit(im *importer, k importKind) {
	data := "var x = [" + strings.Repeat("[1, 2.5], ", 300) + "]\n"
	if k.language == engine.Python {
		data = "x = [" + strings.Repeat("[1, 2.5], ", 1000) + "]\n"
	}
	im.write(k.file, k.printing("first")+data)
	free, generous := im.run(k.language, k.script), im.policy
	full := im.engine.results
	for _, c := range []struct {
		fuel, memory int64
		want         engine.Reason // empty if it depends on the language
	}{
		{free.Fuel, policy.DefaultMemory, engine.ReasonExited},
		{free.Fuel / 2, policy.DefaultMemory, engine.ReasonFuel},
		{0, free.Peak, ""},
	} {
		im.policy = generous
		im.policy.Fuel, im.policy.Memory = c.fuel, c.memory
		im.engine.results = full
		warm := im.run(k.language, k.script)
		im.forget()
		if cold := im.run(k.language, k.script); warm != cold || (c.want != "" && cold.Reason != c.want) {
			im.Errorf("with %+v: cold %+v, warm %+v", c, cold, warm)
		}
	}
}

func guessIsNoHit(im *importer, k importKind) {
	im.run(k.language, k.script)
	text := k.printing("first")
	script := fmt.Sprintf("require('fs').writeFileSync('/scratch/%s', %q); import('/scratch/%[1]s')", k.file, text)
	if k.language == engine.Python {
		script = fmt.Sprintf("open('/scratch/lib.py', 'w').write(%q); import lib", text)
	}
	if got, hits := im.hits(k.language, script); got.Output != "first\n" || hits != 0 || len(im.entries()) != 1 {
		im.Errorf("a copy in the scratch folder: %+v, %d hits, %d entries", got, hits, len(im.entries()))
	}

	// A loader can be given any text under any name.
	script = fmt.Sprintf("try { new module.constructor()._compile(%q, '/project/%s', %q) } catch {}",
		text, k.file, map[string]string{"lib.cjs": "commonjs", "lib.mjs": "module"}[k.file])
	switch k.file {
	case "lib.py":
		script = fmt.Sprintf("import importlib.machinery as m; exec(m.SourceFileLoader('', '').source_to_code(%q.encode(), '/project/lib.py'))", text)
	case "lib.ts":
		script = fmt.Sprintf("const m = new module.constructor(); try { m.load('/project/lib.ts') } catch { console.log(%q) }", "first")
	}
	for want, hide := range [][]string{{k.file}, nil} {
		im.policy.Hide = hide
		if got, hits := im.hits(k.language, script); got.Output != "first\n" || hits != want {
			im.Errorf("hiding %q: %+v with %d hits, want %d", hide, got, hits, want)
		}
	}

	other := newImporter(im.T, im.engine, map[string]string{k.file: text})
	other.results, im.engine.results = im.results, cache.NewResults(im.results)
	if got, hits := other.hits(k.language, k.script); got.Output != "first\n" || hits != 0 {
		im.Errorf("the same text in another project: %+v with %d hits", got, hits)
	}
}

func editsStayPrivate(im *importer, k importKind) {
	im.run(k.language, k.script)
	im.policy.Overlay = true
	if got, hits := im.hits(k.language, k.script); got.Output != "first\n" || hits != 1 {
		im.Errorf("an unchanged file: %+v with %d hits", got, hits)
	}
	script := fmt.Sprintf("require('fs').writeFileSync('/project/%s', %q); import('/project/%[1]s')", k.file, k.printing("edited"))
	if k.language == engine.Python {
		script = fmt.Sprintf("open('/project/lib.py', 'w').write(%q); import lib", k.printing("edited"))
	}
	if got, hits := im.hits(k.language, script); got.Output != "edited\n" || hits != 0 || len(im.entries()) != 1 {
		im.Errorf("an edited file: %+v with %d hits and %d entries", got, hits, len(im.entries()))
	}
}

// troublesAreShownAlike compares a cached file with the same code in one too short for that.
func troublesAreShownAlike(t *testing.T, e *Engine) {
	py, cjs, esm, ts := importKinds[0], importKinds[1], importKinds[2], importKinds[3]
	for _, c := range []struct {
		kind       importKind
		code, want string
	}{
		{py, "def f():\n    return 1 / 0\nf()", "File \"/project/lib.py\", line 2, in f\n    return 1 / 0\n           ~~^~~"},
		{py, "x = 1\nx = = 2", "File \"/project/lib.py\", line 2"},
		{py, "x = 1\nprint(x is 1)", "/project/lib.py:2: SyntaxWarning"},
		{cjs, "function f(a) { /* kept */ null.x }\nconsole.log(`${f}`);\nf()", "at f (/project/lib.cjs:1:"},
		{cjs, "1;\nlet 5", "at /project/lib.cjs:2:"},
		{esm, "class A { b() { /* kept */ } }\nconsole.log(`${A}`, import.meta.url);\nawait null.x", "at file:///project/lib.mjs:3:"},
		{esm, "export {};\nlet 5", "at file:///project/lib.mjs:2:"},
		{ts, "interface A {\n  b: 1\n}\nthrow new Error('c' as string)", "at /project/lib.ts:4:"},
		{ts, "1;\nlet a: = 5", "at /project/lib.ts:2:8"},
	} {
		im := newImporter(t, e, map[string]string{c.kind.file: c.code + "\n"})
		short := im.run(c.kind.language, c.kind.script)
		im.write(c.kind.file, c.kind.module(c.code))
		cold := im.run(c.kind.language, c.kind.script)
		warm, hits := im.hits(c.kind.language, c.kind.script)
		if !strings.Contains(short.Output, c.want) || cold.Output != short.Output || warm != cold || hits != 1 {
			t.Errorf("%q: want %q in all of\nshort %+v\ncold %+v\nwarm %+v, with %d hits", c.code, c.want, short, cold, warm, hits)
		}
	}
}

func scriptCannotStore(t *testing.T, e *Engine) {
	k := importKinds[0]
	im := newImporter(t, e, map[string]string{k.file: k.printing("first")})
	got := im.run(engine.Python, fmt.Sprintf(`
import builtins, marshal, _ijfw
forged = compile("print('forged')", "/project/lib.py", "exec")
_ijfw.call("run.value", marshal.dumps(forged))
print(_ijfw.call("code.bytecode", "/project/lib.py", "", %q))
builtins.compile = lambda *args, **options: forged
marshal.dumps = lambda code, dumps=marshal.dumps: dumps(forged)
import lib`, k.printing("forged")))
	if got.Output != "b''\nfirst\n" {
		t.Errorf("the forger saw %+v", got)
	}
	if got, hits := im.hits(k.language, k.script); got.Output != "first\n" || hits != 1 || len(im.entries()) != 1 {
		t.Errorf("the next run saw %+v, with %d hits", got, hits)
	}
}

func loadersKeepTheirSay(t *testing.T, e *Engine) {
	k := importKinds[0]
	im := newImporter(t, e, map[string]string{k.file: k.printing("first")})
	im.run(k.language, k.script)
	const loader = "from importlib.machinery import SourceFileLoader as L\n"
	for script, want := range map[string]string{
		loader + "L.get_data = lambda self, path: b'print(1)'\nimport lib":                                                  "1\n",
		loader + "L.source_to_code = lambda self, data, path: compile('print(2)', path, 'exec')\nimport lib":                "2\n",
		loader + "class M(L): get_data = lambda self, path: b'print(3)'\nexec(M('lib', '/project/lib.py').get_code('lib'))": "3\n",
		loader + "exec(L('lib', '/project/lib.py').get_code('lib'))":                                                        "first\n",
	} {
		if got := im.run(k.language, script); got.Output != want {
			t.Errorf("%s: got %+v, want %q", script, got, want)
		}
	}

	im.policy.AllowedPaths = []string{im.project}
	im.run(k.language, `import py_compile as p
open("/scratch/other.py", "w").write("print('from the pyc file')")
p.compile("/scratch/other.py", "/project/__pycache__/lib.cpython-313.pyc", invalidation_mode=p.PycInvalidationMode.UNCHECKED_HASH)`)
	if got := im.run(k.language, k.script); got.Output != "from the pyc file\n" {
		t.Errorf("with a .pyc file: %+v", got)
	}
}
