// Package budget shares out what a runner's runs and sessions hold together:
// memory, address space, descriptors, and the places in which scripts run.
//
// Most scripts use a sliver of their limit, so a [Lease] starts small and grows on
// demand. Growth could jam, with every run holding a part and waiting for the rest.
// As in the banker's algorithm, a request is therefore granted only if some one lease
// could afterwards still reach what any lease was promised. That one never waits
// for long, and when it ends the next is in the same position.
//
// A lease may ask for more than it was promised, and idle sessions give nothing
// back, so everything can still come to a stand. A request is then refused.
package budget

import (
	"cmp"
	"math"
	"slices"
	"sync"
	"time"
)

// Resource is something that is shared out.
type Resource int

// The resources.
const (
	Memory       Resource = iota // bytes, in this process or in its children
	Heap                         // the part of Memory that is on Go's heap, which needs addresses too
	AddressSpace                 // bytes reserved outside Go's heap
	Descriptors
	Places // one for each script in progress
	resources
)

// Amount is so much of each resource.
type Amount [resources]int64

// Unlimited is the capacity of a resource that nothing bounds. Many can be added up.
const Unlimited = math.MaxInt64 >> 12

func (a Amount) plus(b Amount) Amount {
	for r := range a {
		a[r] += b[r]
	}
	return a
}

func (a Amount) minus(b Amount) Amount {
	for r := range a {
		a[r] -= b[r]
	}
	return a
}

func (a Amount) atMost(b Amount) Amount {
	for r := range a {
		a[r] = min(a[r], b[r])
	}
	return a
}

// exceeds returns the first resource of which a has more than b.
func (a Amount) exceeds(b Amount) (Resource, bool) {
	for r := range a {
		if a[r] > b[r] {
			return Resource(r), true
		}
	}
	return 0, false
}

// Budget is what one runner has to share out. It is safe for concurrent use.
type Budget struct {
	capacity Amount
	chosen   bool // the operator set the memory, so it is no estimate

	mu      sync.Mutex
	leases  []*Lease // all that hold something or skip the queue, oldest run or call first
	queue   []*Lease // those that wait to start, in the order of their coming
	waiting int      // in either
	clock   int64    // orders those beginnings against calls to host functions
}

// New returns a budget of so many bytes of memory or, for zero, of what the
// control group leaves. It has so many places, and the rest follows the process's limits.
func New(memory int64, places int) *Budget {
	capacity := processCapacity()
	capacity[Places] = min(int64(places), Unlimited)
	if capacity[Memory] = min(memory, Unlimited); memory == 0 {
		capacity[Memory] = memoryCapacity()
	}
	return &Budget{capacity: capacity, chosen: memory != 0}
}

// ledger is the sums over a budget's leases.
type ledger struct {
	room    Amount // the capacity, less what idle leases hold
	held    Amount // by the others
	growing Amount // by those of them that may ask for more
	promise Amount // the most that one of those may count on, and does not have yet
}

func (b *Budget) ledger() ledger {
	g := ledger{room: b.capacity}
	for _, l := range b.leases {
		if l.idle {
			g.room = g.room.minus(l.held)
		}
	}
	for _, l := range b.leases {
		if !l.idle {
			g.add(l, l.held)
		}
	}
	return g
}

func (g *ledger) add(l *Lease, held Amount) {
	if g.held = g.held.plus(held); l.need.Fixed {
		return
	}
	g.growing = g.growing.plus(held)
	for r, sure := range g.promised(l) {
		if sure > held[r] {
			g.promise[r] = max(g.promise[r], sure)
		}
	}
}

// promised returns what a growing lease can count on.
func (g *ledger) promised(l *Lease) Amount {
	limit, most := l.need.Limit, g.room
	for r := range most {
		most[r] -= most[r] / 4 // for small scripts to run in meanwhile
	}
	most[Descriptors] = g.room[Descriptors] / 2
	if l.firm {
		most[Memory] = max(most[Memory], min(limit[Memory], g.room[Memory]))
	}
	limit[Memory] += limit[Heap]
	return limit.atMost(most)
}

// overreaches reports whether l is waiting for more than it was promised.
func (g *ledger) overreaches(l *Lease) bool {
	for r, sure := range g.promised(l) {
		if !l.idle && l.want[r] > max(sure, l.held[r]) {
			return true
		}
	}
	return false
}

// with returns the ledger as it would be if l had what it is waiting for.
func (g ledger) with(l *Lease) ledger {
	if l.idle {
		g.room = g.room.plus(l.held)
	} else {
		g.held, g.growing = g.held.minus(l.held), g.growing.minus(l.held)
	}
	g.add(l, l.want)
	return g
}

// fits reports whether there is that much.
func (g ledger) fits() bool {
	_, over := g.held.exceeds(g.room)
	return !over
}

// canFinish reports whether a lease that holds so much could get all that any was
// promised, with some to spare, though the other growing ones gave nothing back.
func (g ledger) canFinish(held, spare Amount) bool {
	_, over := g.growing.minus(held).plus(g.promise).plus(spare).exceeds(g.room)
	return !over
}

// safe reports whether granting l's request, as in g, leaves a lease that can finish.
func (b *Budget) safe(g ledger, l *Lease) bool {
	if l.need.Fixed || g.canFinish(l.want, Amount{}) {
		return true
	}
	var spare Amount // large runs that are not at the front leave room for others to start
	for r := range spare {
		if Resource(r) != Places && l.want[r] > 2*l.need.Start[r]+g.room[r]/64 {
			spare[r] = g.room[r] / 8
		}
	}
	return slices.ContainsFunc(b.leases, func(front *Lease) bool {
		return front != l && !front.idle && !front.need.Fixed && g.canFinish(front.held, spare)
	})
}

// settle answers every request that can be answered. It follows each change.
func (b *Budget) settle() {
	for b.waiting > 0 && (b.serve() || b.unjam()) {
	}
}

// serve answers one request in the ordinary way, and reports whether it did. Runs in
// progress come first, the oldest first. The others start in the order of their coming,
// but for those that a run in progress is waiting for.
func (b *Budget) serve() bool {
	g := b.ledger()
	for _, l := range b.leases {
		if l.answer != nil && b.refuseHopeless(g, l) {
			return true
		}
	}
	for _, l := range b.leases {
		if l.answer == nil || !l.skipsQueue() {
			continue
		}
		if after := g.with(l); b.safe(after, l) {
			if !after.fits() {
				return false // what is given back must not go to others
			}
			return b.reply(l, nil)
		}
	}
	if len(b.queue) == 0 {
		return false
	}
	first := b.queue[0]
	if b.refuseHopeless(g, first) {
		return true
	}
	after := g.with(first)
	return after.fits() && b.safe(after, first) && b.reply(first, nil)
}

// refuseHopeless refuses a request that the end of all other runs would not make room for.
func (b *Budget) refuseHopeless(g ledger, l *Lease) bool {
	room := g.room
	for outer := l.parent; outer != nil && !outer.idle; outer = outer.parent {
		room = room.minus(outer.held)
	}
	if l.idle {
		room = room.plus(l.held)
		l.want = b.opening(l, room)
	} else if b.capacity[Places] > 1 { // a script that hoards files leaves its neighbours as many
		room[Descriptors] = max(room[Descriptors]/2, l.held[Descriptors])
	}
	r, over := l.want.exceeds(room)
	return over && b.reply(l, b.refusal(l, r, g))
}

// opening returns what l starts with when so much could be had.
func (b *Budget) opening(l *Lease, room Amount) Amount {
	want := l.need.Start
	if !l.need.Session {
		want[Places] = 1
	}
	if l.need.Fixed {
		if want[Memory] = l.need.Limit[Memory]; !l.firm {
			want[Memory] = max(min(want[Memory], room[Memory]), l.need.Start[Memory])
		}
	}
	// A capacity that is only our estimate stops nothing from being tried alone.
	estimate := b.capacity
	if b.chosen {
		estimate[Memory] = Unlimited
	}
	return want.atMost(estimate)
}

// unjam answers one request if no lease is on its way to giving something back,
// and reports whether it did.
func (b *Budget) unjam() bool {
	var waiters []*Lease
	busy := false             // with a host function that may return by itself
	since := int64(Unlimited) // when the oldest call to a host function began
	for _, l := range b.leases {
		switch {
		case l.answer != nil && l.skipsQueue():
			waiters = append(waiters, l)
		case l.idle:
		case l.calls == 0:
			return false
		default:
			since = min(since, l.calledAt)
			busy = busy || !slices.ContainsFunc(b.leases, func(inner *Lease) bool { return inner.parent == l })
		}
	}
	slices.SortStableFunc(waiters, func(x, y *Lease) int { return cmp.Compare(b.rank(y), b.rank(x)) })

	// A host function that does not pass on its context may still be waiting for
	// whatever began during it. That must not wait for the function in turn.
	inner := func(l *Lease) bool { return l.beganAt > since }
	if i := slices.IndexFunc(b.queue, inner); i >= 0 && busy {
		waiters = append(waiters, b.queue[i])
	} else if len(waiters) == 0 && !busy {
		waiters = b.queue[:1]
	}
	if busy && !slices.ContainsFunc(waiters, inner) {
		return false
	}
	g := b.ledger()
	grant := func(may func(*Lease) bool) bool {
		i := slices.IndexFunc(waiters, func(l *Lease) bool { return may(l) && g.with(l).fits() })
		return i >= 0 && b.reply(waiters[i], nil)
	}
	refuse := func(may func(*Lease) bool) bool {
		i := slices.IndexFunc(waiters, func(l *Lease) bool { return may(l) && !g.with(l).fits() })
		if i < 0 || busy {
			return false
		}
		after := g.with(waiters[i])
		r, _ := after.held.exceeds(after.room)
		return b.reply(waiters[i], b.refusal(waiters[i], r, g))
	}
	harmless := func(l *Lease) bool { return b.safe(g.with(l), l) }
	anyone := func(*Lease) bool { return true }
	// Only sessions and host functions can bring it to the last two, which may break a promise.
	return grant(inner) || grant(harmless) || refuse(g.overreaches) || grant(anyone) || refuse(anyone)
}

// rank orders the requests in a jam: those that another run waits for, then the greediest.
func (b *Budget) rank(l *Lease) (rank float64) {
	for r, want := range l.want {
		if !l.idle && want > l.held[r] {
			rank = max(rank, float64(want)/float64(b.capacity[r]))
		}
	}
	if l.parent != nil {
		rank++
	}
	return rank
}

// reply ends l's wait, and returns true.
func (b *Budget) reply(l *Lease, err error) bool {
	if l.idle {
		b.dequeue(l)
		if err == nil {
			b.leases = append(without(b.leases, l), l)
		} else {
			l.parent = nil
		}
	}
	if err == nil {
		l.held, l.idle = l.want, false
	}
	if !l.since.IsZero() {
		l.waited += time.Since(l.since)
	}
	l.answer <- err
	l.answer, l.since = nil, time.Time{}
	b.waiting--
	return true
}

func (b *Budget) dequeue(l *Lease) {
	if len(b.queue) > 0 && b.queue[0] == l {
		b.queue[0], b.queue = nil, b.queue[1:]
	} else {
		b.queue = without(b.queue, l)
	}
}

func without(list []*Lease, l *Lease) []*Lease {
	return slices.DeleteFunc(list, func(other *Lease) bool { return other == l })
}
