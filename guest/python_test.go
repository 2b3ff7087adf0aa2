package guest_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/tests/testcache"
)

var pythonRunner *ijfw.Runner

func TestMain(m *testing.M) {
	var err error
	if pythonRunner, err = ijfw.New(ijfw.WithCacheDir(testcache.Dir())); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer pythonRunner.Close()
	m.Run()
}

func runPython(t *testing.T, request ijfw.Request) ijfw.Result {
	t.Helper()
	request.Language = ijfw.Python
	res, err := pythonRunner.Run(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	return res
}

func expectPython(t *testing.T, request ijfw.Request, stdout string) {
	t.Helper()
	if res := runPython(t, request); !res.OK() || res.Stdout != stdout || res.Stderr != "" {
		t.Errorf("exit %d, stdout %q, want %q\n%s", res.ExitCode, res.Stdout, stdout, res.Stderr)
	}
}

// Each script in testdata/python checks itself, and prints "ok" last.
func TestPythonScripts(t *testing.T) {
	names, err := filepath.Glob("testdata/python/*.py")
	if err != nil || len(names) == 0 {
		t.Fatalf("no scripts: %v", err)
	}
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) {
			script, err := os.ReadFile(name)
			if err != nil {
				t.Fatal(err)
			}
			expectPython(t, ijfw.Request{Script: string(script)}, "ok\n")
		})
	}
}

func TestPythonExit(t *testing.T) {
	const header = "Traceback (most recent call last):\n  File \"<string>\", line 1, in <module>\n"
	for _, c := range []struct {
		script, stdout, stderr string
		code                   int
	}{
		{script: "exit()"},
		{script: "exit(259)", code: 3},
		{script: "exit('why')", stderr: "why\n", code: 1},
		{script: "import os; print(1); os._exit(4)", stdout: "1\n", code: 4},
		{script: "1/0", stderr: header + "    1/0\n    ~^~\nZeroDivisionError: division by zero\n", code: 1},
		{script: "raise KeyboardInterrupt", stderr: header + "    raise KeyboardInterrupt\nKeyboardInterrupt\n", code: 130},
		{script: "(", stderr: "  File \"<string>\", line 1\n    (\n    ^\nSyntaxError: '(' was never closed\n", code: 1},
		{script: "import sys; sys.excepthook = lambda *a: print(a[0].__name__); x", stdout: "NameError\n", code: 1},
		{script: "import atexit; atexit.register(print, 'last'); exit(2)", stdout: "last\n", code: 2},
		{script: "class A:\n def __del__(self): print(word)\nword = 'gone'\na = A()", stdout: "gone\n"},
		{script: "import sys; sys.stdout = open(1, 'w'); print('buffered')", stdout: "buffered\n"},
		{script: "import sys; print(1); sys.stdout.close()", stdout: "1\n"},
	} {
		res := runPython(t, ijfw.Request{Script: c.script})
		if res.ExitCode != c.code || res.Stdout != c.stdout || res.Stderr != c.stderr {
			t.Errorf("%s\ngot  %d %q %q\nwant %d %q %q",
				c.script, res.ExitCode, res.Stdout, res.Stderr, c.code, c.stdout, c.stderr)
		}
	}
}

func TestPythonClosesFilesLeftOpen(t *testing.T) {
	out := t.TempDir()
	expectPython(t, ijfw.Request{OutDir: out, Script: `
import gzip, zipfile
plain = open("plain.txt", "w"); plain.write("one")
packed = gzip.open("packed.gz", "wt"); packed.write("two")
archive = zipfile.ZipFile("archive.zip", "w"); archive.writestr("name", "three")
`}, "")
	read := ijfw.Request{Script: `
import gzip, os, zipfile
os.chdir("/project")
print(open("plain.txt").read(), gzip.open("packed.gz").read(), zipfile.ZipFile("archive.zip").read("name"))
`}
	read.Policy.ProjectRoot = out
	expectPython(t, read, "one b'two' b'three'\n")
}

func TestPythonClosesFilesAfterMemoryError(t *testing.T) {
	request := ijfw.Request{OutDir: t.TempDir(), Script: `
log = open("log.txt", "w"); log.write("kept")
rows = []
while True: rows.append([1])
`}
	request.Policy.Memory = 32 << 20
	res := runPython(t, request)
	text, err := os.ReadFile(filepath.Join(request.OutDir, "log.txt"))
	if !strings.HasSuffix(res.Stderr, "MemoryError\n") || string(text) != "kept" {
		t.Errorf("the file holds %q (%v)\n%s", text, err, res.Stderr)
	}
}

func TestPythonReadsDatabaseInProject(t *testing.T) {
	out := t.TempDir()
	expectPython(t, ijfw.Request{OutDir: out, Script: `
import sqlite3
sqlite3.connect("a.db").executescript("create table t(x); insert into t values (7)")
`}, "")
	read := ijfw.Request{Script: `
import sqlite3
db = sqlite3.connect("/project/a.db")
print(db.execute("select x from t").fetchone())
try: db.execute("delete from t")
except sqlite3.OperationalError as error: print(error)
`}
	read.Policy.ProjectRoot = out
	expectPython(t, read, "(7,)\nattempt to write a readonly database\n")
}

func TestPythonNeighbourWinsOverPreloadedModule(t *testing.T) {
	project := t.TempDir()
	request := ijfw.Request{
		FileName: filepath.Join(project, "main.py"),
		Script:   "import statistics, sys; print(statistics.__file__, __file__, sys.argv, sys.path[0])",
		Args:     []string{"é", ""},
	}
	request.Policy.ProjectRoot = project
	const rest = "/statistics.py /project/main.py ['/project/main.py', 'é', ''] /project\n"
	for _, step := range []struct{ add, folder string }{{"main.py", "/lib/python3.13"}, {"statistics.py", "/project"}} {
		if err := os.WriteFile(filepath.Join(project, step.add), nil, 0o600); err != nil {
			t.Fatal(err)
		}
		expectPython(t, request, step.folder+rest)
	}
}

func TestPythonReseeds(t *testing.T) {
	request := ijfw.Request{Script: "import random, tempfile; print(random.random(), tempfile.mktemp())"}
	first := strings.Fields(runPython(t, request).Stdout)
	second := strings.Fields(runPython(t, request).Stdout)
	if len(first) != 2 || len(second) != 2 || first[0] == second[0] || first[1] == second[1] {
		t.Errorf("two runs printed %q and %q", first, second)
	}
}
