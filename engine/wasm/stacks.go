package wasm

import (
	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/machine"
)

const (
	// A run gets no more native stacks once they hold as many bytes as its memory
	// limit, taken within these bounds.
	minStackBudget = 64 << 20
	maxStackBudget = 512 << 20
	// stackOverdraft is how far those it has may then grow before it is stopped.
	stackOverdraft = 32 << 20
	// extensionSize is the least that an extension counts for, which also bounds
	// how deep they nest on the goroutine's own stack.
	extensionSize = 1 << 20
	// maxKeptStack is the largest stack that an instance keeps for its next run.
	maxKeptStack = 256 << 10
	// ordinaryStacks is what a script without deep recursion may take, as in freeing a long chain.
	ordinaryStacks = 5 << 20
	// stackCost is the fuel that a new stack costs.
	stackCost = 2000
)

// stacks accounts for the native stacks of a guest that asks for more than one. They
// lie on Go's heap, outside guest memory. See "Threads and stacks" in docs/contributing/guest-abi.md.
type stacks struct {
	budget, used int
	peak         int
	dropped      int            // outgrown copies, which are about as large as the stack, and the stacks of ended threads
	collected    int            // of those
	current      *nativeStack   // nil between calls
	spare        []*nativeStack // extensions that are not in use
}

// nativeStack is a stack and its entry in the account.
type nativeStack struct {
	*machine.Stack
	size int // as counted in stacks.used
}

func stackBudget(memoryLimit int64) int {
	return int(min(max(memoryLimit, minStackBudget), maxStackBudget))
}

// unseen returns how far the current stack has grown since it was counted.
func (s *stacks) unseen() int {
	if s.current == nil {
		return 0
	}
	return max(s.current.Size()-s.current.size, 0)
}

func (s *stacks) live() int { return s.used + s.unseen() }

func (s *stacks) garbage() int { return s.dropped + s.unseen() - s.collected }

// reported returns what the stacks add to a run's peak. Ordinary ones are left
// out, because their size depends on the runs that had the instance before.
func (s *stacks) reported() int {
	if peak := max(s.peak, s.live()); peak > ordinaryStacks {
		return peak
	}
	return 0
}

// stackOf returns a new stack for an export, or nil if the guest has no such export.
func (inst *instance) stackOf(export string) *nativeStack {
	if s := machine.StackOf(inst.module, export); s != nil {
		return &nativeStack{Stack: s}
	}
	return nil
}

// newStack returns nil when the budget is spent, or cannot be kept.
func (p *process) newStack(export string, size int) *nativeStack {
	p.charge(stackCost)
	// To be refused here is an error that the script can catch, unlike a stack that has grown too far.
	if p.stacks.used >= p.stacks.budget || !p.mayGrow(len(p.memory.Bytes()), min(p.stacks.used, stackOverdraft/2)) {
		return nil
	}
	s := p.stackOf(export)
	if s == nil || !s.Measured() {
		return nil
	}
	s.size = size
	p.stacks.used += size
	return s
}

// leaveStack counts the growth of the current stack, and returns it. It is called
// whenever control moves to another, so only one at a time can have grown unseen.
func (p *process) leaveStack() *nativeStack {
	s := p.stacks.current
	if s != nil && s.Size() > s.size {
		p.stacks.used, p.stacks.dropped = p.stacks.live(), p.stacks.dropped+s.Size()-s.size
		s.size, p.stacks.peak = s.Size(), max(p.stacks.peak, p.stacks.used)
		if p.stacks.used > p.stacks.budget+stackOverdraft {
			p.end(engine.ReasonMemory, engine.Stopped)
		}
	}
	return s
}

// callOn calls the export of s, which takes one value, and returns its result if it has one.
func (p *process) callOn(s *nativeStack, argument uint32) (uint32, error) {
	p.stacks.current = s
	values := [1]uint64{uint64(argument)}
	err := s.Call(p, values[:])
	p.leaveStack()
	return uint32(values[0]), err
}

// extendStack calls back into the guest on another native stack, because the runtime
// ends a call whose stack passes a fixed size. Its result is 0, or 1 for a refusal.
func extendStack(p *process, stack []uint64) {
	outer := p.leaveStack()
	p.checkpoint()
	var s *nativeStack
	if last := len(p.stacks.spare) - 1; last >= 0 {
		s, p.stacks.spare = p.stacks.spare[last], p.stacks.spare[:last]
	} else if s = p.newStack("ijfw_extension", extensionSize); s == nil {
		stack[0] = 1
		return
	}
	if _, err := p.callOn(s, uint32(stack[0])); err != nil {
		panic(err)
	}
	p.stacks.current, p.stacks.spare = outer, append(p.stacks.spare, s)
	stack[0] = 0
}
