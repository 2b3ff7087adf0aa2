package wasm

import (
	"encoding/binary"
	"errors"
	"iter"
	"time"
)

const (
	// maxThreads caps the threads that exist at once, besides the main one.
	maxThreads = 1000
	// refillsPerSlice makes a time slice about as long as CPython's, sliceTime.
	refillsPerSlice = 10
	sliceTime       = 5 * time.Millisecond
	// sliceOver is the bit that tells the guest that its slice has ended.
	sliceOver = 1 << 7

	mainThread = 0
)

var errNoThread = errors.New("switch to a thread that does not exist")

// threads runs each thread of a guest as a coroutine that calls into the same
// instance. The guest does the scheduling, and only one thread runs at a time, so
// nothing in the process needs a lock. See "Threads and stacks" in docs/contributing/guest-abi.md.
type threads struct {
	all     map[uint32]*thread
	running *thread // nil for the main thread

	flagCell uint32 // where the guest keeps the address to set sliceOver at
	refills  int    // since the last switch
}

type thread struct {
	// resume runs the thread until it names the next one, or ends.
	resume func() (next uint32, alive bool)
	// suspend is the other side of resume. It returns false after stop.
	suspend func(next uint32) bool
	stop    func()

	successor uint32 // whom it named when it ended
	err       error  // or why it did not get that far
}

// spawnThread prepares a thread, which starts at the first switch to it.
// Its result is 0, or 1 for a refusal.
func spawnThread(p *process, stack []uint64) {
	id, flagCell := uint32(stack[0]), uint32(stack[1])
	stack[0] = 1
	if id == mainThread || p.threads.all[id] != nil || len(p.threads.all) >= maxThreads {
		return
	}
	native := p.newStack("ijfw_thread", 0)
	if native == nil {
		return
	}
	t := &thread{}
	t.resume, t.stop = iter.Pull(func(suspend func(uint32) bool) {
		t.suspend = suspend
		t.successor, t.err = p.callOn(native, id)
		p.stacks.used -= native.size
		p.stacks.dropped += native.size
	})
	if p.threads.all == nil {
		p.threads.all = map[uint32]*thread{}
	}
	p.threads.all[id], p.threads.flagCell = t, flagCell
	stack[0] = 0
}

// switchThread returns when some thread switches back to the caller. The main
// thread's call is the one that resumes all the others.
func switchThread(p *process, stack []uint64) {
	next := uint32(stack[0])
	own := p.leaveStack()
	if t := p.threads.running; t == nil {
		for next != mainThread {
			next = p.runThread(next)
		}
	} else if !t.suspend(next) {
		panic(errUnwind)
	}
	p.stacks.current, p.threads.refills = own, 0
}

// runThread gives a thread its turn, and returns whose turn is next.
func (p *process) runThread(id uint32) uint32 {
	p.checkpoint()
	ts := &p.threads
	t := ts.all[id]
	if t == nil {
		panic(errNoThread)
	}
	ts.running, ts.refills = t, 0
	next, alive := t.resume()
	ts.running = nil
	if alive {
		return next
	}
	delete(ts.all, id)
	if t.err != nil {
		panic(t.err)
	}
	return t.successor
}

// tickThreads counts a refill, and asks the running thread to yield when its slice is over.
func (p *process) tickThreads() {
	ts := &p.threads
	if len(ts.all) == 0 {
		return
	}
	if ts.refills++; ts.refills < refillsPerSlice {
		return
	}
	ts.refills = 0
	// Or a busy thread would keep a sleeping one's time from ever coming.
	p.system.Advance(sliceTime)
	if flag := binary.LittleEndian.Uint32(p.span(ts.flagCell, 4)); flag != 0 {
		p.span(flag, 1)[0] |= sliceOver
	}
}

// unwind ends the threads that are left, without running any more guest code.
func (ts *threads) unwind() {
	for _, t := range ts.all {
		t.stop()
	}
	*ts = threads{}
}
