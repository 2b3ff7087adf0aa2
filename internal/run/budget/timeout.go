package budget

import (
	"context"
	"sync"
	"time"
)

// WithTimeout is [context.WithTimeoutCause], but for a clock that stands still
// while the lease waits. The context's deadline moves on after each wait.
func (l *Lease) WithTimeout(ctx context.Context, d time.Duration, cause error) (context.Context, context.CancelFunc) {
	if l == nil {
		return context.WithTimeoutCause(ctx, d, cause)
	}
	inner, cancel := context.WithCancelCause(ctx)
	t := &timeout{Context: inner, cause: cause, done: make(chan struct{}), deadline: time.Now().Add(d)}
	t.timer = time.AfterFunc(d, func() { cancel(cause) })
	stop := context.AfterFunc(inner, func() { close(t.done) })
	l.budget.mu.Lock()
	l.clock = t
	l.budget.mu.Unlock()
	return l.Context(t), func() {
		t.timer.Stop()
		if stop() {
			defer close(t.done)
		}
		cancel(nil)
	}
}

// timeout has a channel of its own so that derived contexts ask it for their
// error, and get [context.DeadlineExceeded] as from any other deadline.
type timeout struct {
	context.Context
	cause error
	done  chan struct{}
	timer *time.Timer

	mu       sync.Mutex
	deadline time.Time
}

func (t *timeout) Done() <-chan struct{} { return t.done }

func (t *timeout) Err() error {
	err := t.Context.Err()
	if err == nil {
		return nil
	}
	if <-t.done; context.Cause(t.Context) == t.cause { //nolint:errorlint // the very value that was given
		return context.DeadlineExceeded
	}
	return err
}

func (t *timeout) Deadline() (time.Time, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if outer, ok := t.Context.Deadline(); ok && outer.Before(t.deadline) {
		return outer, true
	}
	return t.deadline, true
}

// pause stops the clock, if there is one that runs, until resume is called.
func (t *timeout) pause() (resume func()) {
	if t == nil || !t.timer.Stop() {
		return func() {}
	}
	since := time.Now()
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.deadline = t.deadline.Add(time.Since(since))
		t.timer.Reset(time.Until(t.deadline))
	}
}

// Pause stops the clock of [Lease.WithTimeout] until resume is called.
func (l *Lease) Pause() (resume func()) {
	if l == nil {
		return func() {}
	}
	l.budget.mu.Lock()
	defer l.budget.mu.Unlock()
	return l.clock.pause()
}
