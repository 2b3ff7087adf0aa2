package behaviour

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"testing"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/policy"
)

// target is an engine and, for the native one, a wrapper.
type target struct {
	name    string
	engine  ijfw.Engine
	sandbox policy.Sandbox
	lacks   string // why it cannot be tested here
}

var (
	wasmTarget = target{name: "wasm", engine: ijfw.EngineWasm}
	gojaTarget = target{name: "goja", engine: ijfw.EngineGoja}
)

var report = sync.OnceValue(func() ijfw.Report {
	report, err := runner.Doctor(context.Background())
	if err != nil {
		panic(err)
	}
	return report
})

// nativeTargets has each wrapper of this OS that confines fully, working or not.
func nativeTargets() (targets []target) {
	if wasmOnly { // asking the doctor would start them
		return []target{{name: "native", engine: ijfw.EngineNative}}
	}
	for _, check := range report().Engines {
		if check.Engine != string(ijfw.EngineNative) || check.Sandbox == "job-object" {
			continue
		}
		native := target{name: check.Sandbox, engine: ijfw.EngineNative, sandbox: policy.Sandbox(check.Sandbox)}
		if !check.Works || check.Degraded {
			native.lacks = check.Problem
		}
		targets = append(targets, native)
	}
	return targets
}

// aim returns req for the target, or skips the test if that cannot run it here.
func (target target) aim(t *testing.T, req ijfw.Request) ijfw.Request {
	t.Helper()
	if target.engine != ijfw.EngineWasm {
		needOtherEngines(t)
	}
	if target.lacks != "" {
		t.Skipf("needs %s: %s", target.name, target.lacks)
	}
	if target.engine == ijfw.EngineNative {
		for _, found := range report().Interpreters {
			if found.Engine == string(target.engine) && found.Language == req.Language && found.Problem != "" {
				t.Skipf("needs %s: %s", req.Language, found.Problem)
			}
		}
	}
	req.Engine, req.Policy.Sandbox = target.engine, target.sandbox
	return req
}

type requestTest = func(t *testing.T, req ijfw.Request)

// everywhere is each on all three engines. The JavaScript may use only console and timers.
func (b both) everywhere(t *testing.T, test requestTest) {
	t.Helper()
	b.withFiles(t, test)
	both{js: b.js}.on(t, test, gojaTarget)
}

// withFiles is each on the engines that have files and a process.
func (b both) withFiles(t *testing.T, test requestTest) {
	t.Helper()
	b.on(t, test, slices.Insert(nativeTargets(), 0, wasmTarget)...)
}

func (b both) on(t *testing.T, test requestTest, targets ...target) {
	t.Helper()
	for _, target := range targets {
		t.Run(target.name, func(t *testing.T) {
			b.each(t, func(t *testing.T, req ijfw.Request) { test(t, target.aim(t, req)) })
		})
	}
}

// openRunner returns a runner of the test's own, which sees the environment as it is now.
func openRunner(t testing.TB, options ...ijfw.Option) *ijfw.Runner {
	t.Helper()
	own, err := ijfw.New(append(suiteOptions(), options...)...)
	must(t, err)
	t.Cleanup(func() { must(t, own.Close()) })
	return own
}

// newRunner returns the Run of such a runner.
func newRunner(t *testing.T, options ...ijfw.Option) func(ijfw.Request) (ijfw.Result, error) {
	t.Helper()
	own := openRunner(t, options...)
	return func(req ijfw.Request) (ijfw.Result, error) { return own.Run(t.Context(), stretch(req)) }
}

// foreignSandbox returns a wrapper that cannot work on this OS.
func foreignSandbox() policy.Sandbox {
	if runtime.GOOS == "darwin" {
		return policy.Bwrap
	}
	return policy.SandboxExec
}

// sandboxFlag returns the policy's name for a kind. Windows has only one, and no name for it.
func sandboxFlag(kind string) policy.Sandbox {
	if kind == "job-object" {
		return ""
	}
	return policy.Sandbox(kind)
}
