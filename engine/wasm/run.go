package wasm

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/hint"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/image"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/mounts"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/service"
	"github.com/ijfw/ijfw-wasm/internal/clock"
	"github.com/ijfw/ijfw-wasm/internal/run/budget"
	"github.com/ijfw/ijfw-wasm/policy"
)

// maxMemory is what a 32-bit guest can address, and a 32-bit host can index.
const maxMemory = min(4*policy.GiB, math.MaxInt) - image.PageSize

var sandbox = engine.Sandbox{Kind: "wasm", Available: true}

// run executes a script on a fresh copy of the image.
func (in *interpreter) run(ctx context.Context, req *engine.Request) (engine.Result, error) {
	started := clock.Start()
	caller := ctx
	ctx, cancel := budget.From(ctx).WithTimeout(ctx, req.Policy.Timeout, errTimeLimit)
	defer cancel()
	p, warnings, err := in.start(ctx, req)
	if err != nil {
		return engine.Result{}, err
	}
	defer in.giveBack(budget.From(ctx), p.instance)
	defer func() { _ = p.files.Close() }()
	defer p.close()

	res, _ := in.execute(p)
	res.Warnings = append(warnings, res.Warnings...)
	res.Duration = started.Elapsed() - p.share.paused()
	reportChanges(caller, p.files, req.Policy.Timeout, &res)
	return res, nil
}

// start returns a process that is ready for its script. Its instance and files are the caller's to free.
func (in *interpreter) start(ctx context.Context, req *engine.Request) (_ *process, warnings []string, err error) {
	if need := int64(in.Image.Size()); req.Policy.Memory < need {
		return nil, nil, engine.Errorf(engine.CodeBadRequest,
			"a memory limit of %d bytes is less than %s needs to start; allow at least %dMiB",
			req.Policy.Memory, in.title, need/policy.MiB+1)
	}
	view, err := mounts.ForRun(req, in.Library.Mounts)
	if err != nil {
		return nil, nil, err
	}
	client, err := openHosts(req)
	if err != nil {
		return nil, nil, err
	}
	programs, warnings, err := openPrograms(ctx, req)
	if err != nil {
		return nil, nil, err
	}
	inst, err := in.acquire(int(min(req.Policy.Memory, maxMemory)))
	if err != nil {
		return nil, nil, engine.Errorf(engine.CodeStartFailed, "starting %s: %w", in.title, err)
	}
	p := newProcess(ctx, inst, view.FS, req)
	if p.output = in.Layout.Output; programs != nil {
		p.offerPrograms(programs, req)
	}
	if client != nil {
		p.offerHosts(client, req)
	}
	p.services.Compile = (&compiler{p, in, min(req.Policy.Memory, maxMemory)}).compile
	p.services.Script = service.Script{Source: req.Source, File: view.File, Cwd: view.Cwd, Args: req.Args, Env: view.Env, Imports: view.Imports}
	p.give(req)
	p.services.Script.Syntax = syntaxOf(req)
	return p, slices.Concat(in.warnings(req), view.Warnings, warnings), nil
}

// give readies the data of a run or call for the guest.
func (p *process) give(req *engine.Request) {
	p.services.Script.Data = service.Data{Inputs: req.Inputs, ReturnValue: req.ReturnValue}
	if p.keepsFiles = req.KeepsFiles; req.HasFiles {
		p.files.Filled("/scratch")
	}
}

// execute runs the script, and reports whether the guest returned from it.
func (in *interpreter) execute(p *process) (_ engine.Result, returned bool) {
	p.join()
	defer p.tidy()
	code, trap := p.callWithHosts()
	p.drain()
	p.endPrograms()
	if trap == nil {
		p.end(engine.ReasonExited, exitStatus(code))
	}
	p.end(engine.ReasonCrashed, engine.Stopped)

	res := engine.Result{
		Reason:     p.reason,
		ExitCode:   p.exitCode,
		FuelUsed:   p.fuelUsed(),
		PeakMemory: int64(len(p.memory.Bytes()) + p.stacks.reported()),
		Sandbox:    sandbox,
		Warnings:   p.services.Warnings,
	}
	res.HostCalls, res.Warnings = p.services.Functions.Report(res.Warnings)
	if link := p.files.OwnLinkIn("/scratch"); p.keepsFiles && link != p.unkept {
		if p.unkept = link; link != "" {
			res.Warnings = append(res.Warnings, fmt.Sprintf("symbolic links such as %.200q exist only for the script, and are not among its files", link))
		}
	}
	if data := &p.services.Script.Data; p.reason == engine.ReasonExited {
		res.Returned, res.Exception = data.Returned, data.Exception
	}
	// A refusal is the language's ordinary error. It is the reason only if the script then fails.
	// One of memory is remembered only until the disk refuses, so the last is named.
	if failed := p.reason == engine.ReasonCrashed || (p.reason == engine.ReasonExited && p.exitCode != 0); failed {
		switch failure := p.services.Script.Failure; {
		case p.memory.Refused(), failure != nil && failure.Kind == hint.Memory:
			res.Reason = engine.ReasonMemory
		case p.files.DiskRefused():
			res.Reason = engine.ReasonDisk
		default:
			if notice, ok := in.explainPack(failure); ok {
				res.Note(notice)
			} else {
				res.Note(hint.Explain(p.files, failure, p.services.Script.Lacked)...)
			}
		}
	}
	if res.ExitCode != 0 {
		p.share.explainRefusal(&res)
	}
	if p.reason == engine.ReasonCrashed {
		cause, _, _ := strings.Cut(trap.Error(), "\n")
		res.Warnings = append(res.Warnings, fmt.Sprintf("the %s interpreter crashed: %s", in.title, cause))
	}
	return res, trap == nil
}

// warnings returns what the caller should know about the host and the policy.
func (in *interpreter) warnings(req *engine.Request) (list []string) {
	if in.CacheErr != nil {
		list = append(list, in.CacheErr.Error())
	}
	if warning := in.Program.Slowness; warning != "" {
		list = append(list, warning)
	}
	if req.Policy.Memory > 4*policy.GiB {
		list = append(list, "the memory limit was lowered to 4GiB, which is all that the wasm engine can address")
	}
	return list
}
