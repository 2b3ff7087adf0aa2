package behaviour

import (
	"context"
	"errors"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	ijfw "github.com/ijfw/ijfw-wasm"
)

// subprocess appends a line to the file that is its argument, then starts a process.
var subprocess = both{
	"import subprocess, sys\nwith open(sys.argv[1], 'a') as f: f.write('ran')\nsubprocess.run(['echo', 'child'])",
	"require('fs').appendFileSync(process.argv.at(-1), 'ran'); require('child_process').execSync('echo child', {stdio: 'inherit'})",
}

// needNative skips the test unless the native engine can run req, under some wrapper.
func needNative(t *testing.T, req ijfw.Request) {
	t.Helper()
	targets := nativeTargets()
	i := slices.IndexFunc(targets, func(target target) bool { return target.lacks == "" })
	if i < 0 {
		t.Skip("needs an OS wrapper that confines fully")
	}
	targets[i].aim(t, req)
}

// runOnce runs the subprocess script, and checks that it started exactly once.
func runOnce(t *testing.T, req ijfw.Request) ijfw.Result {
	t.Helper()
	marks := filepath.Join(folder(t, "marks", ""), "marks")
	req.Args, req.Policy.ProjectRoot, req.Policy.AllowedPaths = []string{marks}, filepath.Dir(marks), []string{marks}
	if runtime.GOOS == "windows" { // where only wasm gets this far, and has no host paths
		req.Args = []string{"/project/marks"}
	}
	res := run(t, req)
	if got := read(t, marks); got != "ran" {
		t.Errorf("the marks are %q: %s", got, describe(res))
	}
	return res
}

func TestAutoChoosesByImports(t *testing.T) {
	subprocess.each(t, func(t *testing.T, req ijfw.Request) {
		needNative(t, req)
		if res := runOnce(t, req); res.Engine != ijfw.EngineWasm || res.OK() {
			t.Errorf("without the caller's leave: %s, %s", res.Engine, describe(res))
		}
		req.Engine = ijfw.EngineAuto
		res := runOnce(t, req)
		if res.Engine != ijfw.EngineNative || res.Stdout != "child\n" || len(res.Warnings) != 1 || !strings.Contains(res.Warnings[0], "process") {
			t.Errorf("with it: %s, %s", res.Engine, describe(res))
		}
		req.Policy.Hide = []string{".env"}
		if res := runOnce(t, req); res.Engine != ijfw.EngineNative || res.Stdout != "child\n" {
			t.Errorf("with a hidden file: %s, %s", res.Engine, describe(res))
		}
		req.Policy.AllowRun = []string{"sh", "echo"}
		if res := runOnce(t, req); res.Engine != ijfw.EngineWasm || res.Stdout != "child\n" || len(res.Warnings) != 0 {
			t.Errorf("with its programs allowed: %s, %s", res.Engine, describe(res))
		}
		req.Policy.AllowRun, req.Policy.Fuel = nil, 1e9
		if res := runOnce(t, req); res.Engine != ijfw.EngineWasm || !strings.Contains(res.Warnings[0], "fuel") {
			t.Errorf("with a rule that only wasm enforces: %s, %s", res.Engine, describe(res))
		}
	})
	hello.each(t, func(t *testing.T, req ijfw.Request) {
		req.Engine = ijfw.EngineAuto
		if res := run(t, req); res.Engine != ijfw.EngineWasm || !res.OK() || len(res.Warnings) != 0 {
			t.Errorf("a plain script: %s, %s", res.Engine, describe(res))
		}
	})
}

func TestAutoNeverTriesAgain(t *testing.T) {
	req := python("import sys\nwith open(sys.argv[1], 'a') as f: f.write('ran')\n__import__('sub' + 'process').run('ls')")
	req.Engine = ijfw.EngineAuto
	if res := runOnce(t, req); res.Engine != ijfw.EngineWasm || res.OK() {
		t.Errorf("%s, %s", res.Engine, describe(res))
	}
}

func TestAutoNeverDegrades(t *testing.T) {
	req := python("import subprocess; print(1)")
	req.Engine, req.Policy.AllowDegraded, req.Policy.Sandbox = ijfw.EngineAuto, true, foreignSandbox()
	if res := run(t, req); res.Engine != ijfw.EngineWasm || res.Sandbox.Degraded || !res.OK() || len(res.Warnings) != 1 {
		t.Errorf("%s, %s", res.Engine, describe(res))
	}
	req.Policy.AllowNet = true
	if _, err := runner.Run(t.Context(), req); !errors.Is(err, ijfw.ErrSandboxUnavailable) && !errors.Is(err, ijfw.ErrUnsupported) {
		t.Errorf("with the network, which wasm cannot give: %v", err)
	}
}

func TestDoctorAgreesWithRuns(t *testing.T) {
	needOtherEngines(t)
	if r := report(); !r.Engines[0].Works || r.Cache.Path == "" || len(r.Interpreters) != 4 {
		t.Errorf("got %+v", r)
	}
	for _, check := range report().Engines {
		req := js(hello.js)
		if req.Engine = ijfw.Engine(check.Engine); req.Engine == ijfw.EngineNative {
			req = target{engine: req.Engine, sandbox: sandboxFlag(check.Sandbox)}.aim(t, req)
			req.Policy.AllowDegraded = check.Degraded
		}
		res, err := runner.Run(t.Context(), req)
		if check.Works != (err == nil && res.OK()) || (check.Works && (res.Sandbox.Degraded != check.Degraded || len(check.Enforces) == 0)) {
			t.Errorf("%+v, but a run gave %v, %+v", check, err, res)
		}
		if !check.Works && (check.Problem == "" || check.Fix == "") {
			t.Errorf("%+v has no problem or no fix", check)
		}
	}
}

// Each comment that never closes makes the search for imports read to the end: hours for this one.
func TestAutoReadsAScriptOnlyWithinItsDeadline(t *testing.T) {
	req := ijfw.Request{Language: ijfw.JavaScript, Engine: ijfw.EngineAuto, Script: strings.Repeat(`/* "" `, 1e6)}
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if res, err := runner.Run(ctx, req); err != nil || res.Reason != ijfw.ReasonCanceled {
		t.Errorf("cancelled: %v, %s", err, describe(res))
	}
	req.Policy.Timeout = time.Millisecond
	if _, err := runner.Run(t.Context(), req); !errors.Is(err, ijfw.ErrBadRequest) || !strings.Contains(err.Error(), "time limit") {
		t.Errorf("at the time limit: %v", err)
	}
}
