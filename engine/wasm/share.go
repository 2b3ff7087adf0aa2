package wasm

import (
	"errors"
	"sync"
	"time"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/machine"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/service"
	"github.com/ijfw/ijfw-wasm/internal/hosts"
	"github.com/ijfw/ijfw-wasm/internal/run/budget"
	"github.com/ijfw/ijfw-wasm/policy"
)

const (
	// grain is the step in which memory is taken from the runner's budget.
	grain = policy.MiB
	// overhead stands for what any run holds besides: captured output, buffers, and
	// its first grain of Go's heap.
	overhead = 3 * grain
	// likelyImage stands for the size of an image that is yet to be prepared.
	likelyImage = 24 * policy.MiB

	// helperAddresses is what a run's clean instance may reserve, where address space is limited.
	helperAddresses = 128 * policy.MiB

	// ownDescriptors are a run's log, the lock of its folder, its out folder and one in passing.
	ownDescriptors = 4
	// fewFolders is how many folders stay open when descriptors are scarce.
	fewFolders = 6
	// fileStep is the step in which descriptors are taken for a script's files.
	fileStep = 4
	// mostDescriptors is more than a run can hold.
	mostDescriptors = 300

	// Memory is scarce if not every run could have so much, which is about what a
	// native stack and its outgrown copies can take between two refills.
	ample = 256 * policy.MiB
	// Stacks are then looked at after so much fuel, and so much garbage is collected at once.
	watchSlice = 8192
	maxGarbage = 32 * policy.MiB
	// leftBehind is how much of Go's heap a run must have used to have it given back to the OS.
	leftBehind = 8 * policy.MiB
)

// Need says what a run, or else a session, needs from a runner's budget. The
// engine takes more as the script grows, from the lease in its context.
func (e *Engine) Need(req *engine.Request, session bool) budget.Need {
	size := int64(likelyImage)
	if pool := e.pools[languages[req.Language].image.Name]; pool != nil && pool.imageSize.Load() > 0 {
		size = pool.imageSize.Load()
	}
	s, limit := newShare(session), min(req.Policy.Memory, maxMemory)
	start := s.amount(min(size, limit), 0)
	start[budget.AddressSpace] = limit + helperAddresses
	programs := int64(min(len(req.Policy.AllowRun), 1) * service.MaxPrograms)
	connections := int64(min(len(req.Policy.AllowHosts), 1) * hosts.MaxConnections)
	return budget.Need{
		Start: start,
		Limit: budget.Amount{
			budget.Memory:      limit + programs*programOverhead + connections*connectionOverhead,
			budget.Heap:        int64(stackBudget(req.Policy.Memory)) + stackOverdraft + maxGarbage,
			budget.Descriptors: mostDescriptors + programs*programDescriptors + connections,
		},
	}
}

// share is a process's side of its lease.
type share struct {
	lease   *budget.Lease // nil without a budget
	held    budget.Amount
	watched bool            // memory is scarce
	refusal *budget.Refusal // the last, in this run or call

	owner  *process // of a clean instance, whose lease it is under
	helper int64    // what such an instance of this process holds

	programs   int   // that were running when the last was started
	inPrograms int64 // the memory that they hold

	connections int // to allowed hosts, when the last was made

	queued time.Duration // before the script started

	copies   int64 // of the guest's memory: a session's call works beside its checkpoint
	files    int   // that the script may have open
	peakHeap int64 // in this run or call
}

func newShare(session bool) share {
	s := share{copies: 1, files: fileStep}
	if session {
		s.copies = 2
	}
	return s
}

// amount is what a process counts for, with so much guest memory and so much of Go's heap.
func (s *share) amount(memory, heap int64) budget.Amount {
	heap -= heap % grain
	connections := int64(s.connections) * connectionOverhead
	return budget.Amount{
		budget.Memory:      s.copies*(memory+-memory&(grain-1)) + heap + overhead + s.helper + s.inPrograms + int64(s.programs)*programOverhead + connections,
		budget.Heap:        heap,
		budget.Descriptors: int64(ownDescriptors + fewFolders + s.files + s.programs*programDescriptors + s.connections),
	}
}

// join puts a process that is about to run under the lease of its context.
func (p *process) join() {
	s := &p.share
	s.lease, s.refusal, s.peakHeap = budget.From(p.Context), nil, 0
	s.held, s.queued = budget.Amount{}, s.lease.Waited()
	p.memory.Frugal = s.lease.Limits(budget.AddressSpace)
	p.memory.Ask = func(size int) bool { return p.mayGrow(size, 0) }
	s.watched = s.lease.Scarce(budget.Memory, ample) || s.lease.Scarce(budget.Heap, ample)
	if s.lease.Scarce(budget.Descriptors, mostDescriptors) {
		p.files.HoldFolders(fewFolders)
	}
}

// lendTo puts a clean instance, which works for p, under p's lease until done is called.
func (p *process) lendTo(helper *process) (done func()) {
	helper.share.owner, helper.share.watched = p, p.share.watched
	helper.memory.Ask = func(size int) bool { return helper.mayGrow(size, 0) }
	return func() {
		helper.tidy()
		p.share.helper = 0
	}
}

// helperLimit returns the most memory that a clean instance can have.
func (s *share) helperLimit() int64 {
	if s.lease.Limits(budget.AddressSpace) {
		return helperAddresses
	}
	return maxMemory
}

// giveBack recycles an instance, unless an idle one would hold addresses that no lease counts.
func (in *interpreter) giveBack(lease *budget.Lease, inst *instance) {
	if lease.Limits(budget.AddressSpace) {
		inst.close()
	} else {
		in.recycle(inst)
	}
}

// paused returns how long the script has waited for the budget since it started.
func (s *share) paused() time.Duration { return s.lease.Waited() - s.queued }

// heap returns what the process holds on Go's heap, garbage included.
func (p *process) heap() int64 {
	return int64(p.stacks.live() + p.stacks.garbage() + p.services.Held() + p.system.Held() + p.files.Held())
}

// afford makes the lease fit a guest memory of that size, and that much more of Go's
// heap. It waits if need be, and reports false for a refusal.
func (p *process) afford(memory, more int) bool {
	s := &p.share
	if s.watched {
		if p.stacks.garbage() > maxGarbage {
			p.stacks.collected += p.stacks.garbage()
			collector.now()
		}
		if p.stacks.current != nil { // the runtime does not ask before it grows a stack
			more += p.stacks.current.Next()
		}
	}
	heap, held := p.heap(), p.services.Programs.Held()
	s.peakHeap, s.inPrograms = max(s.peakHeap, heap), held-held%grain
	want := s.amount(int64(memory), heap+int64(more))
	if s.owner != nil {
		s.owner.share.helper = want[budget.Memory]
		if s.owner.afford(len(s.owner.memory.Bytes()), 0) {
			return true
		}
		s.refusal = s.owner.share.refusal
		return false
	}
	if want == s.held || s.lease == nil {
		return true
	}
	err := s.lease.Hold(p.Context, want, func() budget.Amount {
		p.drain()
		if s.copies > 1 {
			return s.amount(int64(len(p.memory.Bytes())), heap)
		}
		return s.amount(int64(p.memory.Resident()), heap) // which, while it waits, is all it can use
	})
	if err == nil {
		s.held = want
		return true
	}
	if refusal, ok := errors.AsType[*budget.Refusal](err); ok {
		s.refusal = refusal
	}
	s.held = budget.Amount{}
	p.checkpoint()
	return false
}

// account makes the lease fit what the process has already, or ends the run.
func (p *process) account() {
	if !p.afford(len(p.memory.Bytes()), 0) {
		p.end(engine.ReasonMemory, engine.Stopped)
		p.checkpoint()
	}
}

// mayGrow is afford for what a script can be refused, and go on.
func (p *process) mayGrow(memory, more int) bool {
	granted := p.afford(memory, more)
	if !granted {
		p.account()
	}
	return granted
}

// mayOpen reports whether the script can have one more file open.
func (p *process) mayOpen() bool {
	s := &p.share
	if p.files.OpenFiles() < s.files {
		return true
	}
	s.files += fileStep
	granted := p.afford(len(p.memory.Bytes()), 0)
	if !granted {
		s.files -= fileStep
		p.account()
	}
	return granted
}

// explainRefusal adds to a failed run's result what the budget refused it, if anything.
func (s *share) explainRefusal(res *engine.Result) {
	if s.refusal == nil {
		return
	}
	res.Note(s.refusal.Notice())
	if s.refusal.Resource != budget.Descriptors && (res.Reason == engine.ReasonExited || res.Reason == engine.ReasonCrashed) {
		res.Reason = engine.ReasonMemory
	}
}

// tidy frees the stacks of a call that has ended. Where memory is scarce, the OS
// has what they took before the lease offers it to others.
func (p *process) tidy() {
	s := &p.share
	s.peakHeap = max(s.peakHeap, p.heap())
	p.stacks, p.memory.Ask = stacks{budget: p.stacks.budget}, nil
	if s.watched && s.peakHeap > maxGarbage {
		collector.now()
	}
	if s.peakHeap > leftBehind {
		collector.soon()
	}
}

// rest leaves a session's lease with what it holds between calls, when there are so many copies of its memory.
func (p *process) rest(copies int) {
	s := &p.share
	open := p.files.OpenFiles()
	s.files = open + fileStep
	memory, heap := int64(len(p.memory.Bytes())), p.heap()
	keep := (&share{copies: int64(copies), connections: s.connections}).amount(memory, heap)
	keep[budget.Memory] -= overhead - grain
	keep[budget.Descriptors] = int64(ownDescriptors + open + s.connections)
	keep[budget.AddressSpace] = int64(copies * p.memory.Reserved())
	next := s.amount(memory, heap)
	next[budget.AddressSpace] = keep[budget.AddressSpace] + helperAddresses
	s.lease.Rest(keep, next)
}

// collector gives Go's free memory back to the OS. Left alone, Go would not look for
// garbage until its heap had doubled or two minutes had passed, and would then keep it.
var collector heapCollector

type heapCollector struct {
	mu      sync.Mutex
	pending bool
	took    time.Duration // the last time
}

func (c *heapCollector) now() {
	began := time.Now()
	machine.FreeMemory()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.took = time.Since(began)
}

// soon collects after a second, or so much later that a program with a large heap
// of its own spends a tenth of its time on this at most.
func (c *heapCollector) soon() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.pending {
		return
	}
	c.pending = true
	time.AfterFunc(max(time.Second, 10*c.took), func() {
		c.mu.Lock()
		c.pending = false
		c.mu.Unlock()
		c.now()
	})
}
