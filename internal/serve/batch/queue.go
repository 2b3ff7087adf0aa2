package batch

import (
	"context"
	"encoding/json"
	"slices"
	"sync"

	"github.com/ijfw/ijfw-wasm/internal/service"
	"github.com/ijfw/ijfw-wasm/internal/wire"
)

// How far the input is read ahead of the runs, so that a reply or a cancel is seen
// behind requests that wait.
const (
	maxWaiting      = 1024
	maxWaitingBytes = wire.MaxLine
)

// request is a line that wants an answer.
type request struct {
	wire.Request
	number int64
	size   int
	fault  error // in reading it

	doer    service.Doer
	release func()

	// Set once it has a job.
	ctx    context.Context
	cancel func()
}

// queue hands requests to the jobs in the order sent. One that must wait for its
// session is passed over, so that it keeps no job from others.
type queue struct {
	ctx context.Context

	mu               sync.Mutex
	startable        sync.Cond
	waiting, running []*request
	bytes            int
	closed           bool
	changed          chan struct{} // see stir
}

func newQueue(ctx context.Context) *queue {
	q := &queue{ctx: ctx, changed: make(chan struct{}, 1)}
	q.startable.L = &q.mu
	context.AfterFunc(ctx, q.close)
	return q
}

// add waits for room. It gives up once hurry returns a refusal, as when an awaited reply may
// lie behind this request.
func (q *queue) add(r *request, hurry func() error) error {
	for q.ctx.Err() == nil {
		q.mu.Lock()
		fits := q.hasRoom() && q.ctx.Err() == nil
		if fits {
			q.waiting, q.bytes = append(q.waiting, r), q.bytes+r.size
			q.startable.Signal()
		}
		q.mu.Unlock()
		if fits {
			return nil
		} else if refusal := hurry(); refusal != nil && q.ctx.Err() == nil {
			return refusal
		}
		select {
		case <-q.changed:
		case <-q.ctx.Done():
		}
	}
	r.release()
	return nil
}

func (q *queue) hasRoom() bool { return len(q.waiting) < maxWaiting && q.bytes < maxWaitingBytes }

// stuck reports whether the queue is full until a session's call ends.
func (q *queue) stuck() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return !q.hasRoom() && q.firstStartable() < 0
}

// abandon lets go of the requests that the end of the context has left waiting.
func (q *queue) abandon() {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.waiting) > 0 {
		q.take(len(q.waiting) - 1).release()
	}
}

// stir has a waiting add look again.
func (q *queue) stir() {
	select {
	case q.changed <- struct{}{}:
	default:
	}
}

// next waits for a request that can start. It returns nil when none is to come.
func (q *queue) next() *request {
	q.mu.Lock()
	defer q.mu.Unlock()
	for ; q.ctx.Err() == nil && (len(q.waiting) > 0 || !q.closed); q.startable.Wait() {
		if i := q.firstStartable(); i >= 0 {
			r := q.take(i)
			r.ctx, r.cancel = context.WithCancel(q.ctx)
			q.running = append(q.running, r)
			return r
		}
	}
	return nil
}

func (q *queue) firstStartable() int {
	if len(q.waiting) > 0 && q.waiting[0].Sessions() == nil {
		return 0
	}
	busy := map[wire.Name]bool{}
	for i, r := range slices.Concat(q.running, q.waiting) {
		names := r.Sessions()
		if i >= len(q.running) && !slices.ContainsFunc(names, func(name wire.Name) bool { return busy[name] }) {
			return i - len(q.running)
		}
		for _, name := range names {
			busy[name] = true
		}
	}
	return -1
}

func (q *queue) take(i int) *request {
	r := q.waiting[i]
	q.waiting, q.bytes = slices.Delete(q.waiting, i, i+1), q.bytes-r.size
	q.stir()
	return r
}

// done frees the sessions of a request that has been answered.
func (q *queue) done(r *request) {
	r.cancel()
	q.mu.Lock()
	defer q.mu.Unlock()
	q.running = slices.DeleteFunc(q.running, func(other *request) bool { return other == r })
	if r.Sessions() != nil {
		q.startable.Signal()
	}
}

// cancel stops the scripts that have an id, and returns those that had not started.
func (q *queue) cancel(id json.RawMessage) (unstarted []*request) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, r := range q.running {
		if wire.SameID(id, r.ID) {
			r.cancel()
		}
	}
	for i := 0; i < len(q.waiting); i++ {
		if r := q.waiting[i]; r.fault == nil && r.CloseSession == "" && wire.SameID(id, r.ID) {
			unstarted = append(unstarted, q.take(i))
			i--
		}
	}
	q.startable.Broadcast()
	return unstarted
}

// close says that no request is to come.
func (q *queue) close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.closed = true
	q.startable.Broadcast()
}
