package budget

import (
	"context"
	"time"
)

// Need describes a run or a session before it starts.
type Need struct {
	// Start is what it starts with, and Limit what its own limits let it count on.
	Start, Limit Amount

	// Fixed work takes memory without asking. It gets its Limit at once or, unless that
	// is Chosen, as much as there can be, and at least Start. But where that would keep
	// others waiting, work that is Pausable and not promised its Limit is followed instead.
	Fixed, Pausable bool

	// Chosen says that the caller set the memory limit. If the budget was chosen
	// too, the work gets all of that limit or is refused.
	Chosen bool

	// Session says that the first turn only opens a session, which takes no place.
	Session bool
}

// Lease is the part of a budget that one run or session holds. One goroutine at a
// time may use it, but any may call [Lease.Calling]. A nil Lease grants everything.
type Lease struct {
	budget *Budget

	// All the rest is guarded by the budget's lock.
	need    Need
	firm    bool // its Limit of memory is promised in full
	follows bool // see [Lease.Follow]
	held    Amount
	idle    bool // before its start, and between a session's calls

	parent   *Lease // whose host function started it, if that is known
	beganAt  int64
	calls    int // to host functions, in progress
	calledAt int64

	answer chan error // set while it waits
	want   Amount
	since  time.Time
	waited time.Duration
	clock  *timeout
}

type leaseKey struct{}

// Context returns a context that carries l to an engine, and on to host functions.
func (l *Lease) Context(ctx context.Context) context.Context {
	return context.WithValue(ctx, leaseKey{}, l)
}

// From returns the lease that ctx carries, or nil.
func From(ctx context.Context) *Lease {
	l, _ := ctx.Value(leaseKey{}).(*Lease)
	return l
}

// Lease returns a lease that holds nothing until [Lease.Begin].
func (b *Budget) Lease(need Need) *Lease {
	l := &Lease{budget: b, need: need, firm: b.chosen && need.Chosen, idle: true}
	if need.Fixed && need.Pausable && !l.firm && l.Scarce(Memory, need.Limit[Memory]) {
		l.follows, l.need.Fixed = true, false
	}
	return l
}

// Begin waits until a run, or the next call of a session, may start. An error is
// that of ctx, or a [*Refusal].
func (l *Lease) Begin(ctx context.Context) error {
	b, parent := l.budget, From(ctx)
	b.mu.Lock()
	if l.firm && l.need.Limit[Memory] > b.capacity[Memory] {
		defer b.mu.Unlock()
		return &Refusal{Resource: Memory, Wanted: l.need.Limit[Memory], Capacity: b.capacity[Memory]}
	}
	b.clock++
	l.beganAt, l.waited, l.parent = b.clock, 0, nil
	l.want = b.opening(l, b.capacity)
	if parent != nil && parent.budget == b && parent.calls > 0 && !parent.idle {
		l.parent = parent
	}
	if l.skipsQueue() {
		b.leases = append(without(b.leases, l), l)
	} else {
		b.queue = append(b.queue, l)
	}
	return l.wait(ctx, l.ask())
}

// skipsQueue reports whether l's request is served before the runs that wait to start.
func (l *Lease) skipsQueue() bool { return !l.idle || l.parent != nil || l.need.Session }

// disown frees from l what its host functions started. One that has yet to start joins the queue.
func (b *Budget) disown(l *Lease) {
	for _, inner := range b.leases {
		if inner.parent == l {
			if inner.parent = nil; inner.answer != nil && !inner.skipsQueue() {
				b.queue = append(b.queue, inner)
			}
		}
	}
}

// Hold changes what the lease holds to want, and waits if that is more than can be had
// yet. Before it waits it calls inUse, and holds only what that returns meanwhile. An
// error is that of ctx, or a [*Refusal]. Address space stays as it was at the start.
func (l *Lease) Hold(ctx context.Context, want Amount, inUse func() Amount) error {
	if l == nil {
		return nil
	}
	b := l.budget
	b.mu.Lock()
	want = l.withSettled(want)
	_, grows := want.exceeds(l.held)
	if l.held, l.want = l.held.atMost(want), want; !grows {
		b.settle()
		b.mu.Unlock()
		return nil
	}
	answer := l.ask()
	if l.answer != nil && inUse != nil {
		b.mu.Unlock()
		used := inUse()
		if b.mu.Lock(); l.answer != nil {
			l.held = l.withSettled(used).atMost(want)
			b.settle()
		}
	}
	return l.wait(ctx, answer)
}

// withSettled completes a with what is settled at the start.
func (l *Lease) withSettled(a Amount) Amount {
	a[AddressSpace], a[Places] = l.held[AddressSpace], l.held[Places]
	return a
}

// ask joins the waiting, and may be answered at once.
func (l *Lease) ask() <-chan error {
	answer := make(chan error, 1)
	l.answer = answer
	l.budget.waiting++
	l.budget.settle()
	return answer
}

// wait is called with the budget's lock, and gives it up.
func (l *Lease) wait(ctx context.Context, answer <-chan error) error {
	b := l.budget
	if l.answer == nil {
		b.mu.Unlock()
		return <-answer
	}
	l.since = time.Now()
	clock := l.clock
	b.mu.Unlock()
	defer clock.pause()()
	select {
	case err := <-answer:
		return err
	case <-ctx.Done():
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if l.answer != nil {
		b.reply(l, ctx.Err())
		b.settle()
	}
	return <-answer
}

// Held returns what the lease holds.
func (l *Lease) Held() Amount {
	if l == nil {
		return Amount{}
	}
	l.budget.mu.Lock()
	defer l.budget.mu.Unlock()
	return l.held
}

// MemoryLimit returns the most that work which is Fixed, or followed, can be given.
func (l *Lease) MemoryLimit() int64 {
	if l.follows {
		return min(l.need.Limit[Memory], l.budget.capacity[Memory])
	}
	return l.Held()[Memory]
}

// Waited returns how long the lease has waited since [Lease.Begin] was called.
func (l *Lease) Waited() time.Duration {
	if l == nil {
		return 0
	}
	l.budget.mu.Lock()
	defer l.budget.mu.Unlock()
	return l.waited
}

// Limits reports whether anything bounds r.
func (l *Lease) Limits(r Resource) bool { return l != nil && l.budget.capacity[r] < Unlimited }

// Scarce reports whether there is too little of r for every run to have so much.
func (l *Lease) Scarce(r Resource, each int64) bool {
	return l.Limits(r) && l.budget.capacity[r]/l.budget.capacity[Places] < each
}

// Calling notes a call to a host function, which may wait for another lease, until done is called.
func (l *Lease) Calling() (done func()) {
	b := l.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	if l.idle {
		return func() {}
	}
	b.clock++
	if l.calls++; l.calls == 1 {
		l.calledAt = b.clock
	}
	b.settle()
	began := l.beganAt
	return func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		if l.idle || l.beganAt != began { // the function has outlived its script
			return
		}
		if l.calls--; l.calls == 0 {
			b.disown(l)
			b.settle()
		}
	}
}

// Rest ends a call of a session, which keeps so much and starts its next call with next.
func (l *Lease) Rest(keep, next Amount) {
	if l == nil {
		return
	}
	b := l.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	l.held, l.need.Start = keep.atMost(b.capacity), next
	l.need.Session, l.idle, l.calls, l.parent = false, true, 0, nil
	b.disown(l)
	b.settle()
}

// Close gives everything back. It may be called more than once.
func (l *Lease) Close() {
	if l == nil {
		return
	}
	b := l.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	l.held, l.idle, l.calls = Amount{}, true, 0
	b.leases = without(b.leases, l)
	b.disown(l)
	b.settle()
}
