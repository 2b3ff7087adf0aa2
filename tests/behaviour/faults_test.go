package behaviour

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/policy"
)

// Each test here shows a way in which a sandbox is easily got wrong. Those that
// concern the command are in its faults.txtar.

func TestAWrapperThatFailsIsNotReportedHealthy(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs Linux")
	}
	hello.on(t, func(t *testing.T, req ijfw.Request) { wantOutput(t, req, "é 42\n") }, nativeTargets()...)

	broken := folder(t, "firejail", "#!/bin/sh\necho invalid option >&2; exit 1\n")
	must(t, os.Chmod(filepath.Join(broken, "firejail"), 0o755))
	t.Setenv("PATH", broken+":"+os.Getenv("PATH"))
	req := target{engine: ijfw.EngineNative, sandbox: policy.Firejail}.aim(t, python(hello.python))
	if _, err := newRunner(t)(req); !errors.Is(err, ijfw.ErrSandboxUnavailable) || !strings.Contains(err.Error(), "invalid option") {
		t.Errorf("got %v", err)
	}
}

func TestNoWrapperMeansNoRun(t *testing.T) {
	req := target{engine: ijfw.EngineNative, sandbox: foreignSandbox()}.aim(t, python(hello.python))
	var printed strings.Builder
	req.Stdout = &printed
	if _, err := runner.Run(t.Context(), req); !errors.Is(err, ijfw.ErrSandboxUnavailable) || printed.Len() != 0 {
		t.Errorf("got %v, and the script printed %q", err, printed.String())
	}
}

func TestInterpretersOutsideUsrStart(t *testing.T) {
	venv := filepath.Join(t.TempDir(), "venv")
	if out, err := exec.Command("python3", "-m", "venv", "--without-pip", venv).CombinedOutput(); err != nil {
		t.Skipf("needs python3 with venv: %v: %s", err, out)
	}
	run := newRunner(t, ijfw.WithPython(filepath.Join(venv, "bin", "python")))
	both{python: "import os, sys; print(os.path.basename(sys.prefix))"}.on(t, func(t *testing.T, req ijfw.Request) {
		if res, err := run(req); err != nil || res.Stdout != "venv\n" {
			t.Errorf("%v, %s", err, describe(res))
		}
	}, nativeTargets()...)
}

func TestCertificatesUsersAndAwkWork(t *testing.T) {
	const script = `
import os, pwd, subprocess
print(pwd.getpwuid(os.getuid()).pw_name != "", "CERTIFICATE" in open("/etc/ssl/certs/ca-certificates.crt").read(), flush=True)
subprocess.run(["awk", "BEGIN { print 6 * 7 }"], check=True)`
	if out, err := exec.Command("python3", "-c", script).CombinedOutput(); err != nil {
		t.Skipf("needs python3, awk and Debian's ca-certificates: %v: %s", err, out)
	}
	both{python: script}.on(t, func(t *testing.T, req ijfw.Request) { wantOutput(t, req, "True True\n42\n") }, nativeTargets()...)
}

func TestEachStreamHasItsOwnBudget(t *testing.T) {
	for _, size := range []int{policy.MiB, policy.MiB + 1} {
		both{
			fmt.Sprintf("import sys; print('x' * %d); print('err', file=sys.stderr)", size-1),
			fmt.Sprintf("console.log('x'.repeat(%d)); console.error('err')", size-1),
		}.everywhere(t, func(t *testing.T, req ijfw.Request) {
			if res := run(t, req); len(res.Stdout) != policy.MiB || res.Stderr != "err\n" || res.Truncated != (size > policy.MiB) {
				t.Errorf("of %d bytes: kept %d, stderr %q, truncated %t", size, len(res.Stdout), res.Stderr, res.Truncated)
			}
		})
	}
}

func TestAFloodOfStderrTakesLittleMemory(t *testing.T) {
	both{js: "const s = 'x'.repeat(65535); for (let i = 0; i < 90 * 16; i++) console.error(s)"}.everywhere(t, func(t *testing.T, req ijfw.Request) {
		warmUp := req
		warmUp.Script = hello.js
		run(t, warmUp)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		res := run(t, req)
		runtime.ReadMemStats(&after)
		if taken := after.TotalAlloc - before.TotalAlloc; !res.OK() || !res.Truncated || taken > 20*policy.MiB {
			t.Errorf("the host allocated %d MiB; %s, exit %d", taken>>20, res.Reason, res.ExitCode)
		}
	})
}

func TestPythonsOutputSurvivesATimeout(t *testing.T) {
	both{python: "print('before', end='')\nwhile True: pass"}.withFiles(t, func(t *testing.T, req ijfw.Request) {
		req.Policy.Timeout = time.Second
		wantStop(t, run(t, req), ijfw.ReasonTimeout, "before")
	})
}

func TestASessionStaysUnderTheLogRoot(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	t.Setenv("IJFW_COMPUTE_LOG_ROOT", root)
	run := newRunner(t, ijfw.WithLog())
	for _, id := range []string{"plain", "../up", "..", "a/b", `..\up`} {
		req := js(hello.js)
		req.SessionID = id
		res, err := run(req)
		if must(t, err); filepath.Dir(filepath.Dir(filepath.Dir(res.LogPath))) != root {
			t.Errorf("%q logs to %s", id, res.LogPath)
		}
	}
}

func TestSecretsStayOnTheHost(t *testing.T) {
	for _, name := range []string{"NODE_AUTH_TOKEN", "IJFW_API_KEY", "OTHER", "LC_TIME", "IJFW_COLOUR"} {
		t.Setenv(name, "C")
	}
	run := newRunner(t, ijfw.WithHostEnv())
	both{
		"import os, sys; print(*(name for name in sys.argv[1:] if name in os.environ))",
		"console.log(...process.argv.slice(2).filter((name) => name in process.env))",
	}.withFiles(t, func(t *testing.T, req ijfw.Request) {
		req.FileName, req.Args = "job", []string{"NODE_AUTH_TOKEN", "IJFW_API_KEY", "OTHER", "LC_TIME", "IJFW_COLOUR"}
		if res, err := run(req); err != nil || res.Stdout != "LC_TIME IJFW_COLOUR\n" {
			t.Errorf("%v, %s", err, describe(res))
		}
	})
}

// That a script ends with its host is tested in engine/native.
func TestADetachedChildHoldsNothingUp(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	run := newRunner(t)
	both{python: `
import subprocess, time
open("left", "w").close()
subprocess.Popen(["sleep", "900"], start_new_session=True)
print("before"); time.sleep(900)`}.on(t, func(t *testing.T, req ijfw.Request) {
		req.Policy.Timeout = time.Second
		res, err := run(req)
		must(t, err)
		wantStop(t, res, ijfw.ReasonTimeout, "before\n")
		if left, _ := filepath.Glob(filepath.Join(temp, "*", "*")); len(left) != 0 {
			t.Errorf("left behind: %q", left)
		}
	}, nativeTargets()...)
}

func TestVMOnlyKeepsOutputAndLimits(t *testing.T) {
	for script, want := range map[string]struct {
		reason ijfw.Reason
		exit   int
	}{
		"console.log('kept'); throw new Error('no')":                                 {ijfw.ReasonExited, 1},
		"console.log('kept'); for (;;);":                                             {ijfw.ReasonTimeout, -1},
		"Promise.resolve('kept').then(console.log)":                                  {ijfw.ReasonExited, 0},
		"console.log('kept'); (async () => { for (;;) await null })()":               {ijfw.ReasonTimeout, -1},
		"for (;;) console.log('kept')":                                               {ijfw.ReasonOutput, -1},
		"console.log('kept'); Promise.reject(new Error('no'))":                       {ijfw.ReasonExited, 1},
		"'use strict'; const o = {}; o.toString = () => 'kept'; console.log(`${o}`)": {ijfw.ReasonExited, 0},
	} {
		req := gojaTarget.aim(t, js(script))
		req.Policy.Timeout, req.Policy.MaxOutput = time.Second, 4096
		if res := run(t, req); res.Reason != want.reason || res.ExitCode != want.exit || !strings.HasPrefix(res.Stdout, "kept\n") {
			t.Errorf("%s: %s", script, describe(res))
		}
	}
}
