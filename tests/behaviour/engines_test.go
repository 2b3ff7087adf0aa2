package behaviour

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/policy"
)

// The tests in this file hold the three engines to one behaviour.

var (
	hello = both{"import sys; print('é', 42); print('err', file=sys.stderr)", "console.log('é', 42); console.error('err')"}
	spin  = both{"print('before')\nwhile True: pass", "console.log('before'); for (;;);"}
)

func TestResultsHaveOneShape(t *testing.T) {
	hello.everywhere(t, func(t *testing.T, req ijfw.Request) {
		res := run(t, req)
		want := ijfw.Sandbox{Kind: cmp.Or(string(req.Policy.Sandbox), string(req.Engine)), Available: true}
		if !res.OK() || res.Stdout != "é 42\n" || res.Stderr != "err\n" || res.Signal != "" || res.Truncated || len(res.Warnings) != 0 {
			t.Error(describe(res))
		}
		if res.Sandbox != want || res.Engine != req.Engine || res.Duration <= 0 || (res.FuelUsed >= 0) != (req.Engine == ijfw.EngineWasm) {
			t.Errorf("got %+v", res)
		}
	})
}

func TestEveryEngineLogs(t *testing.T) {
	t.Setenv("IJFW_COMPUTE_LOG_ROOT", t.TempDir())
	run := newRunner(t, ijfw.WithLog(), ijfw.WithMaxCapture(1))
	hello.everywhere(t, func(t *testing.T, req ijfw.Request) {
		res, err := run(req)
		must(t, err)
		// Two pipes keep no order between them.
		log := read(t, res.LogPath)
		if strings.Replace(log, "err\n", "", 1) != "é 42\n" || res.Stdout != "" || res.Stderr != "e" || !res.Truncated {
			t.Errorf("log %q, %s", log, describe(res))
		}
	})
}

func TestSyntaxErrorsAreTheScriptsOwn(t *testing.T) {
	both{"print(1)\nif\n", "console.log(1)\nif }\n"}.everywhere(t, func(t *testing.T, req ijfw.Request) {
		req.FileName = "job"
		if res := wantFailure(t, req, "SyntaxError"); res.Stdout != "" || !strings.Contains(res.Stderr, "job") {
			t.Error(describe(res))
		}
	})
}

func TestAsynchronousWorkFinishes(t *testing.T) {
	both{
		"import asyncio\nasync def main():\n    print(1); await asyncio.sleep(0.01); print(await asyncio.to_thread(int, '2')); print(3)\nasyncio.run(main())",
		"setTimeout(() => console.log(3), 10); Promise.resolve(2).then(console.log); console.log(1)",
	}.everywhere(t, func(t *testing.T, req ijfw.Request) { wantOutput(t, req, "1\n2\n3\n") })
}

func TestEveryEngineTimesOut(t *testing.T) {
	for name, script := range map[string]both{
		"loop":  spin,
		"sleep": {"import time; print('before'); time.sleep(900)", "console.log('before'); setTimeout(() => {}, 9e5)"},
	} {
		t.Run(name, func(t *testing.T) {
			script.everywhere(t, func(t *testing.T, req ijfw.Request) {
				req.Policy.Timeout = time.Second
				res := run(t, req)
				if wantStop(t, res, ijfw.ReasonTimeout, "before\n"); !res.TimedOut || res.Signal != "SIGKILL" {
					t.Errorf("got %+v", res)
				}
			})
		})
	}
}

func TestEveryEngineCancels(t *testing.T) {
	spin.everywhere(t, func(t *testing.T, req ijfw.Request) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		req.Stdout = writerFunc(func(p []byte) {
			if p[len(p)-1] == '\n' {
				cancel()
			}
		})
		res, err := runner.Run(ctx, req)
		must(t, err)
		wantStop(t, res, ijfw.ReasonCanceled, "before\n")
	})
}

func TestEveryEngineLimitsMemory(t *testing.T) {
	hoard := func(mib string) both {
		return both{
			"x = [b'x' * (1 << 20) for _ in range(" + mib + ")]",
			"const x = []; while (x.length < " + mib + ") x.push(new Uint8Array(1 << 20).fill(1))",
		}
	}
	hoard("20").everywhere(t, func(t *testing.T, req ijfw.Request) {
		req.Policy.Memory = 200 * policy.MiB
		output(t, req)
	})
	hoard("2000").everywhere(t, func(t *testing.T, req ijfw.Request) {
		req.Policy.Memory = 200 * policy.MiB
		if res := run(t, req); res.Reason != ijfw.ReasonMemory {
			t.Error(describe(res))
		}
	})
}

func TestEveryEngineLimitsAFile(t *testing.T) {
	both{
		"with open('a', 'wb') as f: f.write(bytes(2 << 20))", "require('fs').writeFileSync('a', Buffer.alloc(2 << 20))",
	}.withFiles(t, func(t *testing.T, req ijfw.Request) {
		req.Policy.Disk, req.OutDir = 3*policy.MiB, t.TempDir()
		if output(t, req); len(read(t, req.OutDir, "a")) != 2<<20 {
			t.Error("the file was not kept whole")
		}
		req.Policy.Disk, req.OutDir = policy.MiB, ""
		if res := run(t, req); res.Reason != ijfw.ReasonDisk {
			t.Error(describe(res))
		}
	})
}

func TestEveryEngineConfinesFiles(t *testing.T) {
	dir := folder(t, "project/a", "inside", "project/mine.py", "N = 1", "project/mine.js", "exports.N = 1", "b", "outside")
	both{
		`
import mine, os, sys
def allowed(path, mode):
    try: open(path, mode).close()
    except OSError: return "no"
    return "yes"
print(*(allowed(p, m) for p in (os.environ["IJFW_PROJECT_ROOT"] + "/a", sys.argv[1]) for m in ("r", "r+")), mine.N)`, `
const fs = require("fs");
const allowed = (path, mode) => { try { fs.openSync(path, mode); return "yes" } catch { return "no" } };
const root = process.env.IJFW_PROJECT_ROOT;
console.log(...[root + "/a", process.argv.at(-1)].flatMap((p) => ["r", "r+"].map((m) => allowed(p, m))), require(root + "/mine").N)`,
	}.withFiles(t, func(t *testing.T, req ijfw.Request) {
		outside := []string{filepath.Join(dir, "b")}
		req.Policy.ProjectRoot, req.Args = filepath.Join(dir, "project"), outside
		wantOutput(t, req, "yes no no no 1\n")
		if os.PathSeparator == '/' {
			req.Policy.ReadPaths = outside
			wantOutput(t, req, "yes no yes no 1\n")
			req.Policy.ReadPaths, req.Policy.AllowedPaths = nil, outside
			wantOutput(t, req, "yes no yes yes 1\n")
		}
	})
}

func TestEnginesRefuseWhatTheyCannotEnforce(t *testing.T) {
	project := t.TempDir()
	for rule, c := range map[string]struct {
		policy policy.Policy
		able   string
	}{
		"fuel":          {policy.Policy{Fuel: 1e9}, "wasm"},
		"deterministic": {policy.Policy{Deterministic: true}, "wasm"},
		"hide":          {policy.Policy{ProjectRoot: project, Hide: []string{".env"}}, "wasm goja native"},
		"net":           {policy.Policy{AllowNet: true}, "native"},
	} {
		t.Run(rule, func(t *testing.T) {
			both{js: hello.js}.everywhere(t, func(t *testing.T, req ijfw.Request) {
				c.policy.Sandbox = req.Policy.Sandbox
				req.Policy = c.policy
				res, err := runner.Run(t.Context(), req)
				if strings.Contains(c.able, string(req.Engine)) {
					if err != nil || !res.OK() {
						t.Errorf("%v, %s", err, describe(res))
					}
				} else if !errors.Is(err, ijfw.ErrUnsupported) || !strings.Contains(strings.ToLower(err.Error()), rule) {
					t.Errorf("got %v", err)
				}
			})
		})
	}
	if _, err := runner.Run(t.Context(), gojaTarget.aim(t, python("1"))); !errors.Is(err, ijfw.ErrVMOnlyJS) {
		t.Errorf("Python on goja: %v", err)
	}
}
