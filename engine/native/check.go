package native

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/engine/native/internal/interp"
	"github.com/ijfw/ijfw-wasm/engine/native/internal/jail"
	"github.com/ijfw/ijfw-wasm/internal/hostfs"
	"github.com/ijfw/ijfw-wasm/internal/reexec"
	"github.com/ijfw/ijfw-wasm/internal/run/rundir"
	"github.com/ijfw/ijfw-wasm/policy"
)

const trialTimeout = 10 * time.Second

// Wrappers tries each wrapper of this OS afresh, and returns them best first.
func (e *Engine) Wrappers(ctx context.Context) []engine.Check {
	var checks []engine.Check
	for _, w := range e.wrappers {
		check := engine.Check{Engine: "native", Sandbox: w.Kind}
		if err := e.trial(ctx, &w, currentFolder()); err != nil {
			if check.Problem = err.Error(); !errors.Is(err, reexec.ErrNoProc) {
				check.Fix = w.Fix
			}
		} else {
			check.Works, check.Enforces = true, strings.Fields("files network processes time memory disk")
			if gap := gapOf(&w); gap != "" {
				check.Degraded, check.Problem, check.Fix = true, gap, w.Fix
				check.Enforces = strings.Fields("time memory disk")
			}
			if runtime.GOOS == "windows" {
				check.Enforces = strings.Fields("processes time memory")
			}
		}
		checks = append(checks, check)
	}
	return checks
}

// Interpreters describes the Python and the Node that a run would use.
func (e *Engine) Interpreters(ctx context.Context) []engine.Interpreter {
	return []engine.Interpreter{
		e.describe(ctx, engine.Python, "import platform as p; print(p.python_implementation(), p.python_version())"),
		e.describe(ctx, engine.JavaScript, "console.log('Node', process.versions.node)"),
	}
}

// describe has an interpreter print its version, in a sandbox if there is one.
func (e *Engine) describe(ctx context.Context, language engine.Language, script string) engine.Interpreter {
	about := engine.Interpreter{Engine: "native", Language: language}
	err := withRequest(currentFolder(), func(req *engine.Request) error {
		var printed transcript
		req.Language, req.Source, req.Output, req.Policy.AllowDegraded = language, []byte(script), &printed, true
		res, err := e.Run(ctx, req)
		if err != nil {
			return err
		}
		found, _ := e.finder.Find(ctx, search(req, !res.Sandbox.Degraded))
		if about.Path = found.Path; res.ExitCode != 0 {
			return fmt.Errorf("a trial script ended as %s: %s", res.Reason, printed.String())
		}
		about.Version = printed.String()
		return nil
	})
	if err != nil {
		about.Problem, about.Cause = err.Error(), err
	}
	return about
}

// trial starts the launcher alone under w, and remembers a failure that is the wrapper's own.
func (e *Engine) trial(ctx context.Context, w *jail.Wrapper, untrusted interp.Untrusted) error {
	return withRequest(nil, func(req *engine.Request) error {
		r, err := newRun(req)
		if err != nil {
			return err
		}
		r.untrusted = untrusted
		plan, err := r.plan(w, interp.Interpreter{})
		if err != nil {
			return err // cheap to find again, and may depend on the project
		}
		_, err = r.execute(ctx, plan, engine.Sandbox{})
		if err == nil {
			e.broken.Delete(w.Kind)
			e.proven.Store(w.Kind, true)
		} else if ctx.Err() == nil {
			e.broken.Store(w.Kind, err)
		}
		return err
	})
}

// withRequest calls use with a request that has its own folders, and the project if one is given.
func withRequest(project interp.Untrusted, use func(*engine.Request) error) error {
	parent, err := rundir.NewParent(os.TempDir())
	if err != nil {
		return err
	}
	defer parent.Close()
	folders := parent.NewRun()
	defer folders.Finish(nil)
	req := &engine.Request{
		Output:    &transcript{},
		Folders:   folders,
		Protected: []string{parent.Path()},
		Policy:    policy.Policy{Timeout: trialTimeout, Memory: policy.DefaultMemory, Disk: policy.DefaultDisk},
	}
	if len(project) > 0 {
		req.Policy.ProjectRoot = project[0]
	}
	return use(req)
}

// currentFolder returns the folder that the command would take for the project, if any.
func currentFolder() interp.Untrusted {
	dir, err := hostfs.Real(".")
	home, _ := os.UserHomeDir()
	if home, _ = filepath.EvalSymlinks(home); err != nil || dir == home || filepath.Dir(dir) == dir {
		return nil
	}
	return interp.Untrusted{dir}
}

// transcript is an [engine.Output] that keeps the end of what is printed.
type transcript struct {
	mu   sync.Mutex
	text []byte
}

func (t *transcript) Write(_ context.Context, _ engine.Stream, p []byte) error {
	const keep = 8 << 10
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, p[max(0, len(p)-keep):]...)
	t.text = t.text[:copy(t.text, t.text[max(0, len(t.text)-keep):])]
	return nil
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.TrimSpace(string(t.text))
}
