package ijfw

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"runtime"
	"slices"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/internal/run/budget"
	"github.com/ijfw/ijfw-wasm/internal/size"
	"github.com/ijfw/ijfw-wasm/policy"
)

// errGaveUp says that a caller's context ended while it waited its turn.
var errGaveUp = errors.New("the wait was given up")

// sharer is an engine that takes from its lease as a script grows.
type sharer interface {
	Need(req *engine.Request, session bool) budget.Need
}

// lease returns the part of the budget that job will have on an engine. It holds
// nothing yet. asked is the caller's own policy, without defaults.
func (r *Runner) lease(ctx context.Context, name Engine, job *engine.Request, asked *policy.Policy, session bool) *budget.Lease {
	// Any other engine starts a process, which does not ask for memory. The
	// descriptors are its pipes, and what is open while it is set up.
	const leastMemory, descriptors = 32 * policy.MiB, 24
	need := budget.Need{
		Start: budget.Amount{budget.Memory: min(leastMemory, job.Policy.Memory), budget.Descriptors: descriptors},
		Limit: budget.Amount{budget.Memory: job.Policy.Memory},
		Fixed: true, Pausable: runtime.GOOS == "linux",
	}
	if e, ok := r.engines[name].(sharer); ok {
		need = e.Need(job, session)
	}
	need.Chosen, need.Session = asked.Memory != 0, session
	lease := r.budget.For(ctx).Lease(need)
	job.Functions, job.Tools = noteCalls(job.Functions, lease), noteTools(job.Tools, lease)
	return lease
}

// noteCalls tells the lease of each call, since a function may run another script and wait for it.
func noteCalls(functions map[string]Function, lease *budget.Lease) map[string]Function {
	if len(functions) == 0 {
		return functions
	}
	noted := make(map[string]Function, len(functions))
	for name, function := range functions {
		noted[name] = noteCall(function, lease)
	}
	return noted
}

func noteTools(tools map[string]Tool, lease *budget.Lease) map[string]Tool {
	noted := maps.Clone(tools)
	for name, tool := range tools {
		tool.Call = noteCall(tool.Call, lease)
		noted[name] = tool
	}
	return noted
}

func noteCall(function Function, lease *budget.Lease) Function {
	return func(ctx context.Context, args []json.RawMessage) (any, error) {
		defer lease.Calling()()
		return function(ctx, args)
	}
}

// begin waits for a lease's turn, and returns the context to run under.
func begin(ctx context.Context, lease *budget.Lease) (context.Context, error) {
	err := lease.Begin(ctx)
	if refusal, ok := errors.AsType[*budget.Refusal](err); ok {
		return nil, refusal.Coded()
	} else if err != nil {
		return nil, errGaveUp
	}
	return lease.Context(ctx), nil
}

// within returns e, with the memory limit lowered to what the lease can give if the engine does not ask.
func (r *Runner) within(lease *budget.Lease, e executor) executor {
	if _, grows := r.engines[e.name].(sharer); grows {
		return e
	}
	return executor{e.name, func(ctx context.Context, job *engine.Request) (engine.Result, error) {
		lowered := *job
		lowered.Policy.Memory = lease.MemoryLimit()
		res, err := e.run(ctx, &lowered)
		if res.Reason == ReasonMemory && lowered.Policy.Memory < job.Policy.Memory && !slices.ContainsFunc(res.Notices, isOfBudget) {
			res.Note(engine.Notice{Kind: engine.OverBudget, Fact: "the memory budget left this script " + size.Format(lowered.Policy.Memory)})
		}
		return res, err
	}}
}

func isOfBudget(n engine.Notice) bool {
	return n.Kind == engine.OverBudget || n.Kind == engine.HeldBySessions
}

// neverStarted is the result for a caller that gave up while it waited its turn.
func neverStarted(lease *budget.Lease) Result {
	return Result{
		Reason: ReasonCanceled, ExitCode: engine.Stopped, Signal: "SIGKILL",
		FuelUsed: engine.Unknown, PeakMemory: engine.Unknown, Queued: lease.Waited(),
	}
}
