package ijfw

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/internal/run/needs"
	"github.com/ijfw/ijfw-wasm/policy"
)

// Engine names a way to execute scripts. Later releases may add values.
type Engine string

// The engines.
const (
	// EngineWasm runs the embedded CPython or QuickJS as WebAssembly.
	EngineWasm Engine = "wasm"

	// EngineNative runs the host's Python or Node under an OS wrapper, for
	// compiled packages, subprocesses or the network. Its helper processes are
	// this executable, started again: they take over before main is called.
	EngineNative Engine = "native"

	// EngineGoja runs plain JavaScript, with no files and no modules. It does so
	// in this executable, started again: the child takes over before main is called.
	EngineGoja Engine = "goja"

	// EngineAuto is EngineWasm, unless the script's imports or Policy.AllowNet
	// call for EngineNative. It decides before the run, never accepts a degraded
	// sandbox, and gives its reason in a warning. Since the script's text decides,
	// use it only where the native engine's confinement is enough.
	EngineAuto Engine = "auto"
)

// choose calls run with the engine that the caller asked for or, for EngineAuto,
// the one that job needs. It tries a second only if the first did not start the script.
func (r *Runner) choose(ctx context.Context, job *engine.Request, req *Request, run func(Engine) (Result, error)) (Result, error) {
	if asked := cmp.Or(req.Engine, EngineWasm); asked != EngineAuto {
		return run(asked)
	}
	because := func(name Engine, format string, args ...any) (Result, error) {
		res, err := run(name)
		res.Warnings = append([]string{fmt.Sprintf("auto chose the %s engine: ", name) + fmt.Sprintf(format, args...)}, res.Warnings...)
		return res, err
	}

	need, inPack, err := r.nativeNeed(ctx, job)
	if err != nil {
		return Result{}, err
	}
	if need != "" {
		if module := r.missingOnHost(ctx, inPack, req.Policy); module != "" {
			dropSandbox(&job.Policy)
			return because(EngineWasm, "the script imports %s, which the %s pack has and the host's Python lacks", module, r.config.pack.Name)
		}
		job.Policy.AllowDegraded = false
		res, err := because(EngineNative, "%s", need)
		if err == nil || job.Policy.AllowNet || !isRefusal(err) {
			return res, err
		}
		dropSandbox(&job.Policy)
		return because(EngineWasm, "%s, but %v", need, err)
	}
	dropSandbox(&job.Policy)
	return run(EngineWasm)
}

// nativeNeed is [needs.Native] within the job's time limit. If the caller gives up,
// it names no need, and the run reports that.
func (r *Runner) nativeNeed(ctx context.Context, job *engine.Request) (need string, inPack []string, err error) {
	var offered []string
	if pack := r.config.pack; pack != nil {
		offered = slices.Concat(pack.Modules, pack.Extras)
	}
	scan, cancel := context.WithTimeout(ctx, max(job.Policy.Timeout, time.Second))
	defer cancel()
	switch need, inPack = needs.Native(scan, job, offered); {
	case scan.Err() == nil:
		return need, inPack, nil
	case ctx.Err() != nil:
		return "", nil, nil
	}
	return "", nil, engine.Errorf(ErrBadRequest, "finding the script's imports takes longer than the time limit, so auto cannot choose: name the wasm or native engine")
}

// firstMissing prints the first of its arguments that Python cannot find. It imports none.
const firstMissing = `import sys
from importlib.util import find_spec
print(next((name for name in sys.argv[1:] if not getattr(find_spec(name), "origin", None)), ""))`

// missingOnHost returns one of the pack's modules that the host's Python lacks, if the pack
// is installed. The host's is asked in a run of its own, under the same policy.
func (r *Runner) missingOnHost(ctx context.Context, wanted []string, p policy.Policy) (module string) {
	if len(wanted) == 0 || !r.config.pack.Installed() {
		return ""
	}
	p.AllowDegraded, p.Cwd, p.MaxOutput = false, policy.CwdScratch, 0
	res, err := r.probe(ctx, Request{Engine: EngineNative, Language: Python, Script: firstMissing, Args: wanted, Policy: p})
	if module = strings.TrimSpace(res.Stdout); err != nil || !slices.Contains(wanted, module) {
		return ""
	}
	return module
}

// dropSandbox forgets a wrapper that was for the native engine, had that been chosen.
func dropSandbox(p *policy.Policy) {
	if len(p.AllowRun) == 0 {
		p.Sandbox = ""
	}
}

// isRefusal reports whether the native engine turned a request down untouched.
func isRefusal(err error) bool {
	for _, code := range []Code{ErrUnsupported, ErrSandboxUnavailable, ErrPythonNotOnPath, ErrNodeNotOnPath} {
		if errors.Is(err, code) {
			return true
		}
	}
	return false
}
