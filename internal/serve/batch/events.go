package batch

import (
	"context"
	"encoding/json"
	"errors"
	"sync"
	"unicode/utf8"

	"github.com/ijfw/ijfw-wasm/internal/wire"
)

// maxEventData keeps one script's output from holding up the lines of others.
const maxEventData = 64 << 10

var (
	errAnswered = errors.New("the request has been answered")
	errNoReply  = errors.New("the client has closed its input, and cannot reply")
)

// events sends those of one request. None follows its answer, though a write or a
// call may outlast its script.
type events struct {
	to             *connection
	request        *request
	stdout, stderr stream

	ended   chan struct{}
	sending sync.Mutex
}

func newEvents(c *connection, r *request) *events {
	e := &events{to: c, request: r, ended: make(chan struct{})}
	e.stdout, e.stderr = stream{events: e, name: "stdout"}, stream{events: e, name: "stderr"}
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
	for _, s := range []*stream{&e.stdout, &e.stderr} {
		if s.mu.Lock(); len(s.held) > 0 {
			e.to.deliver(e.request.ctx, line{text: wire.Event{ID: e.request.ID, Event: s.name, Data: string(s.held)}.Line()})
		}
		s.mu.Unlock()
	}
}

// stream sends output as events, which end between characters.
type stream struct {
	events *events
	name   string

	mu   sync.Mutex
	held []byte // the start of a character
}

func (s *stream) Write(p []byte) (int, error) {
	s.mu.Lock()
	text := append(s.held, p...)
	whole := wholeCharacters(text)
	s.held = append([]byte(nil), text[whole:]...)
	s.mu.Unlock()
	for text = text[:whole]; len(text) > 0; {
		n := len(text)
		if n > maxEventData {
			n = wholeCharacters(text[:maxEventData])
		}
		if err := s.events.send(wire.Event{Event: s.name, Data: string(text[:n])}); err != nil {
			return 0, err
		}
		text = text[n:]
	}
	return len(p), nil
}

// wholeCharacters returns the length of text without a character that it ends inside.
func wholeCharacters(text []byte) int {
	for i := len(text) - 1; i >= 0 && i > len(text)-utf8.UTFMax; i-- {
		if utf8.RuneStart(text[i]) && !utf8.FullRune(text[i:]) {
			return i
		}
	}
	return len(text)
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
