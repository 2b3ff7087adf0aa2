package batch

import (
	"context"
	"encoding/json"
	"errors"
	"sync"

	"github.com/ijfw/ijfw-wasm/internal/wire"
)

var (
	errAnswered = errors.New("the request has been answered")
	errNoReply  = errors.New("the client has closed its input, and cannot reply")
)

// events sends those of one request. None follows its answer, though a write or a
// call may outlast its script.
type events struct {
	to             *connection
	request        *request
	stdout, stderr wire.Stream

	ended   chan struct{}
	sending sync.Mutex
}

func newEvents(c *connection, r *request) *events {
	e := &events{to: c, request: r, ended: make(chan struct{})}
	e.stdout, e.stderr = wire.Stream{Name: "stdout", Send: e.send}, wire.Stream{Name: "stderr", Send: e.send}
	return e
}

func (e *events) send(event wire.Event) error {
	event.ID = e.request.ID
	e.sending.Lock()
	defer e.sending.Unlock()
	select {
	case <-e.ended:
		return errAnswered
	default:
	}
	select {
	case e.to.lines <- line{text: event.Line()}:
		return nil
	case <-e.ended:
		return errAnswered
	}
}

func (e *events) end() {
	close(e.ended)
	e.sending.Lock()
	defer e.sending.Unlock()
	for _, s := range []*wire.Stream{&e.stdout, &e.stderr} {
		if event, held := s.Rest(); held {
			event.ID = e.request.ID
			e.to.deliver(e.request.ctx, line{text: event.Line()})
		}
	}
}

// callTool has the client run one of its tools.
func (e *events) callTool(ctx context.Context, name string, args []json.RawMessage) (any, error) {
	number, replied := e.to.calls.open()
	e.to.queue.stir()
	defer e.to.calls.reply(&wire.Reply{Call: number}) // so that a late one finds nothing
	if err := e.send(wire.Event{Event: "call", Call: number, Name: name, Args: append([]json.RawMessage{}, args...)}); err != nil {
		return nil, err
	}
	select {
	case reply := <-replied:
		return reply.Result, reply.Err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// calls holds those that await a reply. The zero value is ready.
type calls struct {
	mu      sync.Mutex
	last    int64
	pending map[int64]chan<- *wire.Reply
	closed  bool
}

func (c *calls) open() (number int64, _ <-chan *wire.Reply) {
	c.mu.Lock()
	defer c.mu.Unlock()
	replied := make(chan *wire.Reply, 1)
	if c.last++; c.closed {
		replied <- &wire.Reply{Err: errNoReply}
		return c.last, replied
	}
	if c.pending == nil {
		c.pending = map[int64]chan<- *wire.Reply{}
	}
	c.pending[c.last] = replied
	return c.last, replied
}

// reply passes over one that is late, or the second to its call.
func (c *calls) reply(r *wire.Reply) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if replied := c.pending[r.Call]; replied != nil {
		delete(c.pending, r.Call)
		replied <- r
	}
}

func (c *calls) awaited() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.pending) > 0
}

// close fails every call, now and later.
func (c *calls) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, replied := range c.pending {
		replied <- &wire.Reply{Err: errNoReply}
	}
	c.pending, c.closed = nil, true
}
