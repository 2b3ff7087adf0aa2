package wasm

import (
	"context"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/policy"
)

// What each running program counts for in the runner's budget: the host's ends of
// its pipes, and the helpers outside its wrapper.
const (
	programDescriptors = 8
	programOverhead    = 8 * policy.MiB
)

// openPrograms returns what starts the programs that req allows, or nil if it allows none.
func openPrograms(ctx context.Context, req *engine.Request) (_ engine.Programs, warnings []string, _ error) {
	switch {
	case len(req.Policy.AllowRun) == 0:
		return nil, nil, nil
	case req.Policy.Deterministic:
		return nil, nil, engine.Errorf(engine.CodeUnsupported, "%w", engine.Notice{
			Kind: engine.Conflict, Setting: engine.AllowRun, Fact: "a deterministic run cannot start programs",
		})
	case req.Launcher == nil:
		return nil, nil, engine.Errorf(engine.CodeUnsupported, "the request allows programs, and has no launcher to start them")
	}
	return req.Launcher.OpenPrograms(ctx, req)
}

// offerPrograms lets the guest start them. The process closes host.
func (p *process) offerPrograms(host engine.Programs, req *engine.Request) {
	offered, limit := &p.services.Programs, req.Policy.Memory
	offered.Names, offered.Host, offered.Files = req.Policy.AllowRun, host, p.files
	p.files.Filled("/scratch")
	p.files.Filled("/tmp")
	offered.Call = func() context.Context { return p.Context }
	offered.Afford = func(count int) bool {
		before := p.share.programs
		p.share.programs = count
		if p.afford(len(p.memory.Bytes()), 0) {
			return true
		}
		p.share.programs = before
		p.account()
		return false
	}
	offered.Spare = func() int64 { return limit - int64(len(p.memory.Bytes())) }
}

// endPrograms leaves none running, at the end of a run or call.
func (p *process) endPrograms() {
	p.services.EndPrograms()
	p.share.programs, p.share.inPrograms = 0, 0
}
