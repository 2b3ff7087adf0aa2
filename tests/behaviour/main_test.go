package behaviour

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/tests/testcache"
)

// runner serves the whole suite, so every test also shows that those before it left nothing behind.
var runner *ijfw.Runner

var cacheDir = testcache.Dir()

func TestMain(m *testing.M) {
	var err error
	if runner, err = ijfw.New(suiteOptions()...); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer runner.Close()
	m.Run()
}

// both is one script in the two languages.
type both struct{ python, js string }

// each runs test once a language on the wasm engine, with a request that holds the script.
func (b both) each(t *testing.T, test func(t *testing.T, req ijfw.Request)) {
	t.Helper()
	for _, req := range []ijfw.Request{python(b.python), js(b.js)} {
		if req.Script != "" {
			t.Run(string(req.Language), func(t *testing.T) { test(t, req) })
		}
	}
}

func python(script string) ijfw.Request { return ijfw.Request{Language: ijfw.Python, Script: script} }

func js(script string) ijfw.Request { return ijfw.Request{Language: ijfw.JavaScript, Script: script} }

func run(t testing.TB, req ijfw.Request) ijfw.Result {
	t.Helper()
	res, err := runner.Run(t.Context(), stretch(req))
	if err != nil {
		t.Fatal(err)
	}
	return res
}

// output runs a script that must succeed, and returns its stdout.
func output(t testing.TB, req ijfw.Request) string {
	t.Helper()
	res := run(t, req)
	if !res.OK() {
		t.Fatalf("the script failed: %s", describe(res))
	}
	return res.Stdout
}

func wantOutput(t testing.TB, req ijfw.Request, want string) {
	t.Helper()
	if got := output(t, req); got != want {
		t.Errorf("stdout is %q, want %q", got, want)
	}
}

// wantFailure runs a script that must exit with 1 and mention text on stderr.
func wantFailure(t *testing.T, req ijfw.Request, text string) ijfw.Result {
	t.Helper()
	res := run(t, req)
	if res.ExitCode != 1 || !strings.Contains(res.Stderr, text) {
		t.Errorf("want a failure with %q, got %s", text, describe(res))
	}
	return res
}

func wantStop(t *testing.T, res ijfw.Result, reason ijfw.Reason, stdout string) {
	t.Helper()
	if res.Reason != reason || res.ExitCode != -1 || res.Stdout != stdout {
		t.Errorf("want a stop for %s after %q, got %s", reason, stdout, describe(res))
	}
}

func describe(res ijfw.Result) string {
	return fmt.Sprintf("%s, exit %d, warnings %q\nstdout: %.2000s\nstderr: %.2000s", res.Reason, res.ExitCode, res.Warnings, res.Stdout, res.Stderr)
}

// folder returns a new folder with the given files, which are pairs of name and content.
func folder(t testing.TB, files ...string) string {
	t.Helper()
	dir := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		name := filepath.Join(dir, files[i])
		must(t, os.MkdirAll(filepath.Dir(name), 0o755))
		must(t, os.WriteFile(name, []byte(files[i+1]), 0o644))
	}
	return dir
}

func read(t testing.TB, name ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(name...))
	must(t, err)
	return string(data)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
