package native

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/engine/native/internal/jail"
)

// wrapperError says that a wrapper failed before anything but our own code ran,
// so that another may be tried.
type wrapperError struct {
	error
	declined bool // it gave no command line
}

// choose runs req under the best wrapper that works. The run is itself the trial:
// the launcher starts the interpreter only once it has found itself confined.
func (e *Engine) choose(ctx context.Context, req *engine.Request) (_ engine.Result, err error) {
	p := &req.Policy
	wrappers := e.wrappers
	if p.Sandbox != "" {
		i := slices.IndexFunc(wrappers, func(w jail.Wrapper) bool { return w.Kind == string(p.Sandbox) })
		if i < 0 {
			return engine.Result{}, engine.Errorf(engine.CodeSandboxUnavailable,
				"there is no %s on %s: name no sandbox, to get the best that works", p.Sandbox, runtime.GOOS)
		}
		wrappers = wrappers[i : i+1]
	}
	r, err := newRun(req)
	if err != nil {
		return engine.Result{}, err
	}
	defer func() {
		if err != nil {
			r.tidy()
		}
	}()

	var reasons []string
	code := engine.CodeSandboxUnavailable
	for _, degraded := range []bool{false, true} {
		for _, w := range wrappers {
			gap := gapOf(&w)
			if (gap != "") != degraded {
				continue
			}
			problem, _ := e.broken.Load(w.Kind)
			if problem == nil && degraded && !p.AllowDegraded {
				problem = gap
			}
			if problem != nil {
				reasons = append(reasons, fmt.Sprintf("%s: %v (%s)", w.Kind, problem, w.Fix))
				continue
			}
			res, err := r.under(ctx, &e.finder, &w, gap)
			failure, ok := errors.AsType[wrapperError](err)
			if !ok {
				return res, err
			}
			// A trial without the request's grants shows which of the two is at fault.
			if e.trial(ctx, &w, r.untrusted) != nil {
				reasons = append(reasons, fmt.Sprintf("%s: %v (%s)", w.Kind, err, w.Fix))
				continue
			}
			reasons, code = append(reasons, fmt.Sprintf("%s: %v", w.Kind, err)), engine.CodeStartFailed
			if failure.declined {
				code = engine.CodeUnsupported
			}
		}
	}

	why := strings.Join(reasons, "; ")
	switch {
	case code != engine.CodeSandboxUnavailable: // no reason to do without one
		return engine.Result{}, engine.Errorf(code, "no sandbox could take this run: %s", why)
	case p.Sandbox != "":
		return engine.Result{}, engine.Errorf(code, "cannot use the sandbox asked for: %s", why)
	case !p.AllowDegraded:
		return engine.Result{}, engine.Errorf(code, "%s; so %w", why, engine.Notice{Kind: engine.NoSandbox, Fact: "no sandbox works here"})
	}
	return r.under(ctx, &e.finder, nil, "no sandbox works here, so files, network and processes are not confined: "+why)
}

func gapOf(w *jail.Wrapper) string {
	if w.Gap == nil {
		return ""
	}
	return w.Gap()
}
