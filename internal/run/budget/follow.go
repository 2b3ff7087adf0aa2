package budget

import (
	"context"
	"errors"
	"sync"
	"time"
)

// Process is a script that runs outside this process, and takes memory without asking.
type Process interface {
	// Used returns its memory. Above exactFrom, the figure must not count shared pages twice.
	Used(exactFrom int64) int64

	// Pause and Resume stop and continue all of it.
	Pause()
	Resume()
}

const (
	// headroom is held beyond what a process uses: about what it can fill between two looks.
	headroom   = 24 * mib
	followStep = 8 * mib

	lookBusy, lookQuiet = 5 * time.Millisecond, 25 * time.Millisecond
)

// Followed returns the lease of ctx if its engine must call [Lease.Follow], and otherwise nil.
func Followed(ctx context.Context) *Lease {
	if l := From(ctx); l != nil && l.follows {
		return l
	}
	return nil
}

// Follow keeps the lease ahead of what a process uses, and pauses that while it has to
// wait. It calls kill if the process has more than it can be given. done ends all this,
// and returns the time paused and the refusal, if there was one. The process must be a
// [Process] on the systems where its [Need] is Pausable.
func (l *Lease) Follow(ctx context.Context, process any, kill func()) (done func() (time.Duration, *Refusal)) {
	if l == nil {
		return func() (time.Duration, *Refusal) { return 0, nil }
	}
	p := process.(Process)
	ctx, cancel := context.WithCancel(ctx)
	queued, ended := l.Waited(), make(chan *Refusal)
	go func() {
		refusal := l.follow(ctx, p)
		if refusal != nil {
			kill()
		}
		ended <- refusal
	}()
	return func() (time.Duration, *Refusal) {
		cancel()
		refusal := <-ended
		return l.Waited() - queued, refusal
	}
}

func (l *Lease) follow(ctx context.Context, p Process) *Refusal {
	start, most := l.need.Start, l.MemoryLimit()
	for pause, last := lookBusy, int64(0); sleep(ctx, pause); {
		held := l.Held()[Memory]
		used := p.Used(held)
		if pause = lookQuiet; used > last+mib {
			pause = lookBusy
		}
		last = used
		want := start
		want[Memory] = min(max((used+headroom)/followStep*followStep, start[Memory]), most)
		if want[Memory] == held {
			continue
		}
		err := l.holdFor(ctx, p, want, used)
		if want[Memory] = min(used, most); err != nil && want[Memory] > l.Held()[Memory] { // it can do without the headroom
			if refusal, ok := errors.AsType[*Refusal](l.holdFor(ctx, p, want, used)); ok {
				return refusal
			}
		}
	}
	return nil
}

// holdFor is Hold, with p paused during any wait. A script can arrange to be woken,
// so it is paused again and again, and refused if it grows all the same.
func (l *Lease) holdFor(ctx context.Context, p Process, want Amount, used int64) error {
	ctx, cancel := context.WithCancelCause(ctx)
	var guard sync.WaitGroup
	err := l.Hold(ctx, want, func() Amount {
		p.Pause()
		paused := want
		paused[Memory] = max(used, p.Used(used))
		guard.Go(func() {
			defer p.Resume()
			for sleep(ctx, lookQuiet) {
				if p.Pause(); p.Used(paused[Memory]) > paused[Memory]+headroom {
					cancel(&Refusal{Resource: Memory, Wanted: want[Memory], Capacity: l.budget.capacity[Memory]})
				}
			}
		})
		return paused
	})
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	cancel(nil)
	guard.Wait()
	return err
}

// sleep reports false if ctx ends first.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
