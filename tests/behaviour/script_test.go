package behaviour

import (
	"path/filepath"
	"strings"
	"testing"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/policy"
)

func TestArgumentsStdinAndEnvironment(t *testing.T) {
	both{
		`import os, sys; print(*sys.argv[1:], sys.stdin.read(), os.environ["COLOUR"], os.environ["IJFW_COMPUTE_SANDBOXED"], sep="|")`,
		`const {argv, env} = process; console.log([...argv.slice(2), require("fs").readFileSync(0, "utf8"), env.COLOUR, env.IJFW_COMPUTE_SANDBOXED].join("|"))`,
	}.withFiles(t, func(t *testing.T, req ijfw.Request) {
		req.FileName, req.Args, req.Stdin = "job", []string{"a b", "", "é"}, strings.NewReader("input ✓")
		req.Policy.Env = map[string]string{"COLOUR": "x=y"}
		wantOutput(t, req, "a b||é|input ✓|x=y|1\n")
	})
}

func TestExitCodeAndStreams(t *testing.T) {
	both{
		`import sys; print("out", end=""); print("err", end="", file=sys.stderr); sys.stdout.buffer.write(b"\xff"); sys.exit(3)`,
		`process.stdout.write("out"); process.stderr.write("err"); process.stdout.write(Buffer.from([255])); process.exit(3)`,
	}.withFiles(t, func(t *testing.T, req ijfw.Request) {
		var live strings.Builder
		req.Stdout, req.Stderr = &live, &live
		res := run(t, req)
		// A real process has two pipes, which keep no order between them.
		arrived := live.String() == "outerr\xff" || (req.Engine == ijfw.EngineNative && strings.Replace(live.String(), "err", "", 1) == "out\xff")
		if res.Reason != ijfw.ReasonExited || res.ExitCode != 3 || res.Stdout != "out\xff" || res.Stderr != "err" || !arrived {
			t.Errorf("got %s\nlive: %q", describe(res), live.String())
		}
	})
}

func TestErrorsShowTheScriptAlone(t *testing.T) {
	both{
		"def fail():\n    raise ValueError('no good')\nfail()\n",
		"function fail() {\n  throw new RangeError('no good');\n}\nfail();\n",
	}.everywhere(t, func(t *testing.T, req ijfw.Request) {
		req.Policy.ProjectRoot = folder(t, "tools/job", req.Script)
		req.FileName = filepath.Join(req.Policy.ProjectRoot, "tools/job")
		place := map[ijfw.Language]string{ijfw.Python: `tools/job", line 2`, ijfw.JavaScript: "tools/job:2"}[req.Language]
		if req.Engine == ijfw.EngineGoja { // which has no project
			place = "job:2"
		}
		res := wantFailure(t, req, "Error: no good")
		if !strings.Contains(res.Stderr, place) || strings.Contains(res.Stderr, "/lib/") || strings.Contains(res.Stderr, "ijfw") {
			t.Errorf("want %q and none of our frames in:\n%s", place, res.Stderr)
		}
	})
}

func TestNothingCarriesOver(t *testing.T) {
	both{`
import builtins, json, os, sys
print(hasattr(builtins, "mark"), hasattr(json, "mark"), "colorsys" in sys.modules, "MARK" in os.environ, os.listdir("."), os.listdir(os.environ["TMPDIR"]))
import colorsys
builtins.mark = json.mark = os.environ["MARK"] = "1"
open("mark", "w").close(); open(os.environ["TMPDIR"] + "/mark", "w").close()
`, `
const fs = require("fs");
console.log("mark" in globalThis, "mark" in fs, "mark" in {}, "MARK" in process.env, fs.readdirSync("."), fs.readdirSync(process.env.TMPDIR));
fs.writeFileSync("mark", ""); fs.writeFileSync(process.env.TMPDIR + "/mark", "");
globalThis.mark = fs.mark = process.env.MARK = Object.prototype.mark = "1";
`}.withFiles(t, func(t *testing.T, req ijfw.Request) {
		for range 3 {
			if got := strings.ToLower(output(t, req)); got != "false false false false [] []\n" {
				t.Errorf("got %q", got)
			}
		}
	})
}

var randomness = both{
	`import os, random, tempfile, time, uuid; print(random.random(), os.urandom(8).hex(), uuid.uuid4(), tempfile.mktemp(), time.time_ns())`,
	`console.log(Math.random(), Math.random())`,
}

func TestEachRunHasItsOwnRandomness(t *testing.T) {
	randomness.everywhere(t, func(t *testing.T, req ijfw.Request) {
		first, second := strings.Fields(output(t, req)), strings.Fields(output(t, req))
		for i := range first {
			if first[i] == second[i] {
				t.Errorf("value %d is %s in both runs", i, first[i])
			}
		}
	})
}

func TestDeterministicRunsRepeat(t *testing.T) {
	both{
		randomness.python + "\nt = time.time(); time.sleep(900); assert time.time() - t >= 900; print(os.stat('/project/a'), {'x', 'y', 'z'}, id(t))",
		randomness.js + "; const t = Date.now(); setTimeout(() => { if (Date.now() - t < 9e5) throw t; console.log(t, require('fs').statSync('/project/a')) }, 9e5)",
	}.each(t, func(t *testing.T, req ijfw.Request) {
		req.Policy.Deterministic = true
		var results [2]ijfw.Result
		for i := range results {
			req.Policy.ProjectRoot = folder(t, "a", "text")
			results[i] = run(t, req)
		}
		if a, b := results[0], results[1]; !a.OK() || a.Stdout != b.Stdout || a.FuelUsed != b.FuelUsed || a.FuelUsed <= 0 {
			t.Errorf("fuel %d and %d:\n%s\n%s", a.FuelUsed, b.FuelUsed, describe(a), describe(b))
		}
	})
}

func TestProcessorTimeLeavesOutSleeps(t *testing.T) {
	res := run(t, under(policy.Policy{Deterministic: true}, python(`
import os, time
clocks = time.monotonic, time.process_time, time.thread_time, lambda: os.times().user
before = [clock() for clock in clocks]
time.sleep(900)
print([round(clock() - then) for clock, then in zip(clocks, before)])`)))
	if res.Stdout != "[900, 0, 0, 0]\n" {
		t.Error(describe(res))
	}
}
