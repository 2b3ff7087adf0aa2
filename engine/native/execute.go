package native

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/engine/native/internal/interp"
	"github.com/ijfw/ijfw-wasm/engine/native/internal/jail"
	"github.com/ijfw/ijfw-wasm/engine/native/internal/proc"
	"github.com/ijfw/ijfw-wasm/internal/run/budget"
)

var errTimeout = errors.New("the time limit passed")

// drainTime bounds the wait for more output once the tree has ended. It matters
// only if some process outside the tree holds a pipe open.
const drainTime = time.Second

// under runs the script under w, or under no wrapper if that is nil. gap says why the run is degraded.
func (r *run) under(ctx context.Context, finder *interp.Finder, w *jail.Wrapper, gap string) (engine.Result, error) {
	sandbox := engine.Sandbox{Degraded: gap != ""}
	if w != nil {
		sandbox.Kind, sandbox.Available = w.Kind, true
	}
	if sandbox.Degraded && len(r.Policy.Hide) > 0 {
		return engine.Result{}, engine.Errorf(engine.CodeUnsupported, "the native engine cannot hide files without a full sandbox (%s)", gap)
	}
	found, err := finder.Find(ctx, search(r.Request, !sandbox.Degraded))
	if err != nil {
		return engine.Result{}, err
	}
	plan, err := r.plan(w, found)
	if err != nil {
		return engine.Result{}, err
	}
	res, err := r.execute(ctx, plan, sandbox)
	res.Warnings = append(res.Warnings, r.viewWarnings(w, plan.Spec)...)
	if gap != "" {
		res.Warnings = append(res.Warnings, "the run was degraded: "+gap)
	}
	return res, err
}

// execute carries out a plan. It returns a [wrapperError] if the wrapper failed.
func (r *run) execute(ctx context.Context, plan *proc.Plan, sandbox engine.Sandbox) (engine.Result, error) {
	if err := ctx.Err(); err != nil {
		return engine.Result{}, err
	}
	lease := budget.Followed(ctx)
	ctx, cancel := lease.WithTimeout(ctx, r.Policy.Timeout-r.searched, errTimeout)
	defer cancel()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)

	began := time.Now()
	process, err := proc.Start(plan)
	if err != nil {
		return engine.Result{}, fmt.Errorf("cannot start a process: %w", err)
	}
	defer process.Close()
	defer context.AfterFunc(ctx, process.Stop)()

	// Output waits in its pipes until it is known to be the script's.
	stage, output := process.Progress(), engine.Output(&transcript{})
	if stage == proc.Started {
		r.announce(sandbox)
		output = r.Output
		go feed(process.Stdin, r.Stdin)
	}
	var stderr transcript
	ended, refusals := make(chan struct{}), make(chan error, 2)
	relay := func(pipe *os.File, stream engine.Stream, outputs ...engine.Output) {
		err := pump(ctx, pipe, stream, ended, outputs...)
		if err != nil {
			stop(err)
		}
		refusals <- err
	}
	go relay(process.Stdout, engine.Stdout, output)
	go relay(process.Stderr, engine.Stderr, &stderr, output)

	done := lease.Follow(ctx, process, func() { stop(nil) })
	exit := process.Wait()
	paused, refusal := done()
	duration, cause := time.Since(began)-paused, context.Cause(ctx)
	close(ended)
	_ = process.Stdout.SetReadDeadline(time.Now().Add(drainTime))
	_ = process.Stderr.SetReadDeadline(time.Now().Add(drainTime))
	cause = cmp.Or(cause, <-refusals, <-refusals)

	trial := len(plan.Argv) == 0
	stopped := cause != nil || exit.Limit != ""
	switch {
	case stage == proc.Started, trial && stage == proc.Confined:
	case stopped && !trial:
		r.announce(sandbox)
	case stage == proc.Unconfined && plan.Spec != nil:
		return engine.Result{}, wrapperError{error: errors.New(complaint(exit, stderr.String(), cause))}
	default:
		return engine.Result{}, interp.Unusable(engine.CodeStartFailed, r.Language,
			"%s did not start (%s)", plan.Argv[0], complaint(exit, stderr.String(), cause))
	}
	res := outcome(exit, cause, stderr.String())
	refusal.Explain(&res)
	res.Duration, res.Sandbox = r.searched+duration, sandbox
	return res, nil
}

func (r *run) announce(sandbox engine.Sandbox) {
	if r.Starting != nil {
		r.Starting(sandbox)
	}
}

// feed copies stdin to the script. Nobody waits for it, since it may block for ever.
func feed(pipe *os.File, stdin io.Reader) {
	if stdin != nil {
		_, _ = io.Copy(struct{ io.Writer }{pipe}, struct{ io.Reader }{stdin})
	}
	_ = pipe.Close()
}

// pump copies a pipe to the outputs until its end, or until one of them fails.
func pump(ctx context.Context, pipe *os.File, stream engine.Stream, ended <-chan struct{}, outputs ...engine.Output) error {
	buffer := make([]byte, 64<<10)
	const pipeCapacity = 1 << 20
	for left := pipeCapacity; left >= 0; {
		draining := false
		select {
		case <-ended: // a slow reader must not use up the time for what is in the pipe
			draining = pipe.SetReadDeadline(time.Now().Add(drainTime)) == nil
		default:
		}
		n, err := pipe.Read(buffer)
		if n == 0 && err != nil {
			break
		}
		if draining {
			left -= n
		}
		for _, output := range outputs {
			if err := output.Write(ctx, stream, buffer[:n]); err != nil {
				return err
			}
		}
	}
	return nil
}

// complaint says in a line why a start failed.
func complaint(exit proc.Exit, stderr string, cause error) string {
	const most = 400
	said := strings.Join(strings.Fields(stderr), " ")
	if len(said) > most {
		said = "..." + strings.ToValidUTF8(said[len(said)-most:], "")
	}
	if cause != nil {
		said = cmp.Or(said, cause.Error())
	}
	return cmp.Or(exit.Failure, said, "it ended with "+cmp.Or(exit.Signal, fmt.Sprint("status ", exit.Code)))
}
