package budget

import (
	"fmt"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/internal/size"
)

// Refusal says why a request cannot be granted, however long it waited.
type Refusal struct {
	Resource         Resource
	Wanted, Capacity int64
	Sessions         int64 // how much of the capacity idle sessions hold
}

func (b *Budget) refusal(l *Lease, r Resource, g ledger) *Refusal {
	sessions := b.capacity[r] - g.room[r]
	if l.idle {
		sessions -= l.held[r]
	}
	return &Refusal{Resource: r, Wanted: l.want[r], Capacity: b.capacity[r], Sessions: sessions}
}

func (e *Refusal) Error() string { return e.Notice().Fact }

// Notice states the refusal, so that its reader can be told what would help.
func (e *Refusal) Notice() engine.Notice {
	n := engine.Notice{Kind: engine.OverBudget}
	amount, whole := size.Format, "the memory budget of %s"
	switch e.Resource {
	case Places:
		return engine.Notice{Fact: fmt.Sprintf("all %d places for scripts are held by runs that wait for their host functions", e.Capacity)}
	case Heap, AddressSpace:
		n.Kind, whole = "", "the %s that the process's limit on address space leaves"
	case Descriptors:
		amount = func(n int64) string { return fmt.Sprint(n, " descriptors") }
		n.Kind, whole = "", "a script's part of the %s that the process's limit on open files leaves"
	}
	n.Fact = fmt.Sprintf("%s would not fit in "+whole, amount(e.Wanted), amount(e.Capacity))
	switch {
	case e.Wanted > e.Capacity:
	case e.Sessions > 0:
		n.Kind, n.Fact = engine.HeldBySessions, fmt.Sprintf("%s, of which idle sessions hold %s", n.Fact, amount(e.Sessions))
	default:
		n.Fact += ", which other runs share"
	}
	return n
}

// Coded returns the error of a run or a session that the refusal kept from starting.
func (e *Refusal) Coded() error {
	code := engine.CodeStartFailed
	switch {
	case e.Resource == Places:
	case e.Wanted > e.Capacity:
		code = engine.CodeBadRequest
	case e.Sessions > 0:
		code = engine.CodeTooManySessions
	}
	return engine.Errorf(code, "the script cannot start, since %w", e.Notice())
}

// Explain makes the refusal, if there was one, the reason why a process was killed.
func (e *Refusal) Explain(res *engine.Result) {
	if e != nil && res.ExitCode == engine.Stopped {
		res.Reason, res.Signal = engine.ReasonMemory, ""
		res.Note(e.Notice())
	}
}
