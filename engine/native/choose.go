package native

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/engine/native/internal/jail"
)

// wrapperError says that a wrapper failed before anything but our own code ran,
// so that another may be tried.
type wrapperError struct {
	error
	declined bool // it gave no command line
}

// start lays out a run, and runs it under the best wrapper that works.
func (e *Engine) start(ctx context.Context, req *engine.Request) (res engine.Result, err error) {
	r, err := newRun(req)
	if r != nil {
		defer func() {
			if err != nil {
				r.tidy()
			}
		}()
	}
	if err != nil {
		return res, err
	}
	began := time.Now()
	searching, cancel := context.WithTimeoutCause(ctx, req.Policy.Timeout, errTimeout)
	defer cancel()
	if r.hidden, err = hiddenPaths(searching, req); err != nil {
		return res, err
	}
	r.searched = time.Since(began)
	warnings, err := r.findTools(ctx, &e.finder)
	if err != nil {
		return res, err
	}
	err = e.choose(ctx, r, req.Policy.AllowDegraded, func(w *jail.Wrapper, gap string) (err error) {
		res, err = r.under(ctx, &e.finder, w, gap)
		return err
	})
	res.Warnings = append(warnings, res.Warnings...)
	return res, err
}

// choose calls use with each wrapper, best first, until it gives no [wrapperError]. The use
// is itself the trial: the launcher goes on only once it has found itself confined. If
// allowDegraded, the last choices are those with a gap, and then no wrapper.
func (e *Engine) choose(ctx context.Context, r *run, allowDegraded bool, use func(w *jail.Wrapper, gap string) error) error {
	p := &r.Policy
	wrappers := e.wrappers
	if p.Sandbox != "" {
		i := slices.IndexFunc(wrappers, func(w jail.Wrapper) bool { return w.Kind == string(p.Sandbox) })
		if i < 0 {
			return engine.Errorf(engine.CodeSandboxUnavailable,
				"there is no %s on %s: name no sandbox, to get the best that works", p.Sandbox, runtime.GOOS)
		}
		wrappers = wrappers[i : i+1]
	}

	var reasons []string
	code := engine.CodeSandboxUnavailable
	for _, degraded := range []bool{false, true} {
		for _, w := range wrappers {
			gap := gapOf(&w)
			if (gap != "") != degraded {
				continue
			}
			problem, _ := e.broken.Load(w.Kind)
			if problem == nil && degraded && !allowDegraded {
				problem = gap
			}
			if problem != nil {
				reasons = append(reasons, fmt.Sprintf("%s: %v (%s)", w.Kind, problem, w.Fix))
				continue
			}
			err := use(&w, gap)
			failure, ok := errors.AsType[wrapperError](err)
			if !ok {
				return err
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
		return engine.Errorf(code, "no sandbox could take this run: %s", why)
	case p.Sandbox != "":
		return engine.Errorf(code, "cannot use the sandbox asked for: %s", why)
	case r.forPrograms:
		return engine.Errorf(code, "%s; so %w", why, engine.Notice{Kind: engine.Conflict, Setting: engine.AllowRun,
			Fact: "no sandbox works here, and a script cannot start programs without one"})
	case !allowDegraded:
		return engine.Errorf(code, "%s; so %w", why, engine.Notice{Kind: engine.NoSandbox, Fact: "no sandbox works here"})
	}
	return use(nil, "no sandbox works here, so files, network and processes are not confined: "+why)
}

func gapOf(w *jail.Wrapper) string {
	if w.Gap == nil {
		return ""
	}
	return w.Gap()
}
