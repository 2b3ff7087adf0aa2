//go:build linux

package native

import (
	"bytes"
	"strings"
	"testing"

	"github.com/ijfw/ijfw-wasm/engine"
)

func TestScriptsFindWhatTheyImport(t *testing.T) {
	project := folder(t, "tools/near.py", "", "top.py", "", "tools/near.cjs", "", "top.cjs", "", "node_modules/pkg/index.js", "",
		"tools/job.py", "stale", "tools/job.js", "stale", "tools/job.mjs", "stale", "tools/same.mjs", `import "./near.cjs"; console.log("ok")`)
	for _, c := range []struct {
		job  *job
		file string
	}{
		{python(`import near, top; assert __file__.endswith("tools/job.py"); print("ok")`), project + "/tools/job.py"},
		{python(`import os, top; assert os.listdir(os.path.dirname(__file__)) == ["job.py"]; print("ok")`), "/elsewhere/job.py"},
		{python(`import sys, top; assert sys.argv == ["-c"] and "__file__" not in globals(); print("ok")`), ""},
		{python(`assert __file__ == "<stdin>" and __name__ == "__main__"; print("ok")`), "-"},
		{node(`require("./near.cjs"); require("pkg"); if (require.main === module) console.log("ok")`), project + "/tools/job.js"},
		{node(`import "./near.cjs"; import "pkg"; console.log("ok")`), project + "/tools/job.js"},
		{node(`import "./near.cjs"; if (import.meta.url.endsWith("/tools/job.mjs")) console.log("ok")`), project + "/tools/job.mjs"},
		{node(`import "./near.cjs"; console.log("ok")`), project + "/tools/same.mjs"},
		{node(`import "./near.cjs"; console.log("ok")`), project + "/tools/unsaved.mjs"},
		{node(`require("./top.cjs"); require("pkg"); console.log("ok")`), "job.js"},
		{node(`import "./top.cjs"; import "pkg"; console.log("ok")`), "job.mjs"},
		{node(`require("./top.cjs"); import("pkg").then(() => console.log(path.basename("/ok")))`), ""},
		{node(`import "pkg"; console.log(await "ok")`), ""},
		{node(`console.log(await "ok")`), "-"},
	} {
		c.job.File, c.job.Policy.ProjectRoot = c.file, project
		if res := c.job.run(t); res.stdout != "ok\n" || res.ExitCode != 0 {
			t.Errorf("%q, %s: got %+v", c.file, c.job.Source, res)
		}
	}
}

func TestErrorsShowTheScriptAlone(t *testing.T) {
	project := folder(t, "job", "stale\nstale\n")
	for _, j := range []*job{python("\nraise ValueError('quoted')"), python("\nquoted ("), node("\nthrow new Error('quoted')"), node("\nrequire('quoted')")} {
		for _, file := range []string{"", project + "/job"} {
			j.File, j.Policy.ProjectRoot = file, project
			stderr := j.ends(t, engine.ReasonExited, 1, "").stderr
			if !strings.Contains(stderr, "quoted") || !strings.Contains(stderr, file) || strings.Contains(stderr, "/start.") || strings.Contains(stderr, "stale") {
				t.Errorf("got %s", stderr)
			}
		}
	}
	node("await new Promise(() => {})").ends(t, engine.ReasonExited, 13, "")
}

func TestArgumentsAndEnvironment(t *testing.T) {
	t.Setenv("HOST_ONLY", "1")
	j := python(`
import os, sys
env = os.environ
assert env["HOME"] == os.getcwd() and os.listdir(".") == os.listdir(env["TMPDIR"]) == [] and "HOST_ONLY" not in env
assert env["PATH"].split(":")[0] == os.path.dirname(sys.executable) and os.path.isdir(env["IJFW_PROJECT_ROOT"])
print([os.fsencode(arg) for arg in sys.argv[1:]], env["GIVEN"], input())`)
	j.Args, j.Stdin = []string{"", "-x", "\xff"}, strings.NewReader("✓")
	j.Policy.ProjectRoot, j.Policy.Env = folder(t), map[string]string{"GIVEN": "a=é"}
	j.prints(t, `[b'', b'-x', b'\xff'] a=é ✓`+"\n")
}

func TestUnreadStdinHoldsNothingUp(t *testing.T) {
	j := python("print(1)")
	j.Stdin = silence(t)
	j.prints(t, "1\n")
	j.Stdin = bytes.NewReader(make([]byte, 4<<20))
	j.prints(t, "1\n")
}

func TestManyThreadsFitTheDefaultLimit(t *testing.T) {
	python(`
import threading
barrier = threading.Barrier(101)
for _ in range(100):
    threading.Thread(target=barrier.wait, daemon=True).start()
barrier.wait()
print("met")`).prints(t, "met\n")
}
