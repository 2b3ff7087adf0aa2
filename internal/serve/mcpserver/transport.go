package mcpserver

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ijfw/ijfw-wasm/internal/wire"
)

const (
	// maxLine has room for the largest script, with an escape for most characters.
	maxLine = 48 << 20

	// maxPending bounds the requests that await their reply, and the messages of a batch.
	maxPending = 1024

	// linger is how long a request has for its reply when the input ends right
	// after it, as it does when a person tries the server with echo.
	linger = 250 * time.Millisecond
)

// transport is the SDK's connection to one client on stdio. The SDK's own would
// end, and take every session with it, at the first line that it dislikes. This
// one answers such a line with an error and goes on.
//
// The SDK also starts calls in no order, while a model that sends two to a
// session means them in order. So nothing follows a call until it is admitted.
type transport struct {
	in    *wire.Lines
	queue []jsonrpc.Message // the rest of the last line
	last  time.Time         // when that arrived

	// The SDK reads numbers as float64. One that this would change passes through it
	// as a string that starts with the mark.
	mark   string
	marked *regexp.Regexp

	mu       sync.Mutex
	pending  map[jsonrpc.ID]*replies
	call     jsonrpc.ID    // the last call of a tool
	admitted chan struct{} // has a token unless that is still to be admitted

	writing sync.Mutex // keeps lines whole
	out     io.Writer

	ended chan error // gets the reason, or nil for the end of the input
}

// replies gathers what answers one line.
type replies struct {
	batch   bool
	texts   [][]byte
	missing int
}

func newTransport(in io.Reader, out io.Writer) *transport {
	t := &transport{
		in: wire.NewLines(in, maxLine), out: out, mark: rand.Text(),
		pending: map[jsonrpc.ID]*replies{}, admitted: make(chan struct{}, 1), ended: make(chan error, 1),
	}
	t.marked = regexp.MustCompile(`"` + t.mark + `([^"]*)"`)
	t.admit()
	return t
}

func (t *transport) Connect(context.Context) (mcp.Connection, error) { return t, nil }
func (t *transport) SessionID() string                               { return "" }

// Close leaves the streams to their owner.
func (t *transport) Close() error { return nil }

func (t *transport) end(err error) {
	select {
	case t.ended <- err:
	default:
	}
}

// admit says that the last call has its place in any queue. A tool calls it once.
func (t *transport) admit() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.admitLocked()
}

func (t *transport) admitLocked() {
	t.call = jsonrpc.ID{}
	select {
	case t.admitted <- struct{}{}:
	default:
	}
}

// Read is not called again after an error.
func (t *transport) Read(context.Context) (jsonrpc.Message, error) {
	<-t.admitted
	for len(t.queue) == 0 {
		line, err := t.in.Next()
		if err != nil {
			time.Sleep(time.Until(t.last.Add(linger)))
			if !errors.Is(err, io.EOF) {
				t.end(fmt.Errorf("cannot read the client's messages: %w", err))
			}
			t.end(nil)
			return nil, io.EOF
		}
		t.last = time.Now()
		_ = t.send(t.accept(line))
	}
	next := t.queue[0]
	t.queue[0], t.queue = nil, t.queue[1:]
	t.mu.Lock()
	defer t.mu.Unlock()
	if request, ok := next.(*jsonrpc.Request); ok && request.IsCall() && request.Method == "tools/call" {
		t.call = request.ID
	} else {
		t.admitLocked()
	}
	return next, nil
}

// accept queues the messages of a line, and returns the reply if that is ready.
func (t *transport) accept(line wire.Line) []byte {
	text := bytes.TrimSpace(line.Text)
	switch {
	case line.TooLong:
		return refuse(nil, jsonrpc.CodeInvalidRequest, fmt.Sprintf("the line is longer than %d bytes", maxLine))
	case !json.Valid(text):
		return refuse(nil, jsonrpc.CodeParseError, "the line is not JSON: send one JSON-RPC message a line")
	}
	r, parts := &replies{batch: text[0] == '['}, []json.RawMessage{text}
	if r.batch {
		var first [maxPending + 1]json.RawMessage // the rest is skipped
		_ = json.Unmarshal(text, &first)
		for parts = first[:]; len(parts) > 0 && parts[len(parts)-1] == nil; {
			parts = parts[:len(parts)-1]
		}
	}
	if len(parts) == 0 || len(parts) > maxPending {
		return refuse(nil, jsonrpc.CodeInvalidRequest, fmt.Sprintf("a batch must hold from 1 to %d messages", maxPending))
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, part := range parts {
		if refusal := t.enqueue(part, r); refusal != nil {
			r.texts = append(r.texts, refusal)
		}
	}
	return r.ready()
}

func (t *transport) enqueue(text []byte, r *replies) (refusal []byte) {
	message, err := jsonrpc.DecodeMessage(t.protect(text))
	if err != nil {
		return refuse(nil, jsonrpc.CodeInvalidRequest, "that is not a JSON-RPC 2.0 message")
	}
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
		switch {
		case t.pending[request.ID] != nil: // a reply with the id would pass for the other's
			return refuse(nil, jsonrpc.CodeInvalidRequest, "another request with that id awaits its reply")
		case len(t.pending) >= maxPending:
			return refuse(request.ID.Raw(), jsonrpc.CodeInvalidRequest, fmt.Sprintf("%d requests await their reply, which is the most allowed", maxPending))
		}
		t.pending[request.ID] = r
		r.missing++
	}
	t.queue = append(t.queue, message)
	return nil
}

// protect marks the numbers of a message that must come back as they were sent.
func (t *transport) protect(text []byte) []byte {
	for _, path := range [][]string{{"id"}, {"params", "requestId"}, {"params", "_meta", "progressToken"}} {
		if bytes.Contains(text, []byte(path[len(path)-1])) {
			text, _ = t.markAt(text, path)
		}
	}
	return text
}

func (t *transport) markAt(value []byte, path []string) (_ []byte, changed bool) {
	if len(path) == 0 {
		_, err := strconv.ParseInt(string(value), 10, 54) // what a float64 holds
		if isNumber := value[0] == '-' || '0' <= value[0] && value[0] <= '9'; !isNumber || err == nil {
			return value, false
		}
		return []byte(`"` + t.mark + string(value) + `"`), true
	}
	var object map[string]json.RawMessage
	if json.Unmarshal(value, &object) != nil || object[path[0]] == nil {
		return value, false
	}
	if object[path[0]], changed = t.markAt(object[path[0]], path[1:]); changed {
		value, _ = json.Marshal(object) // it has just been parsed
	}
	return value, changed
}

func refuse(id any, code int64, message string) []byte {
	text, _ := json.Marshal(struct {
		Version string        `json:"jsonrpc"`
		ID      any           `json:"id"`
		Error   jsonrpc.Error `json:"error"`
	}{"2.0", id, jsonrpc.Error{Code: code, Message: message}})
	return text
}

// ready returns the whole reply, or nil if there is none yet.
func (r *replies) ready() []byte {
	switch {
	case r.missing > 0 || len(r.texts) == 0:
		return nil
	case r.batch:
		return fmt.Appendf(nil, "[%s]", bytes.Join(r.texts, []byte(",")))
	}
	return r.texts[0]
}

func (t *transport) Write(_ context.Context, message jsonrpc.Message) error {
	text, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	if response, ok := message.(*jsonrpc.Response); ok {
		t.mu.Lock()
		if response.ID == t.call { // it never reached a tool
			t.admitLocked()
		}
		if r := t.pending[response.ID]; r != nil {
			delete(t.pending, response.ID)
			r.texts, r.missing = append(r.texts, text), r.missing-1
			text = r.ready()
		}
		t.mu.Unlock()
	}
	return t.send(text)
}

func (t *transport) send(text []byte) error {
	if text == nil {
		return nil
	}
	t.writing.Lock()
	defer t.writing.Unlock()
	_, err := t.out.Write(append(t.marked.ReplaceAll(text, []byte("$1")), '\n'))
	if err != nil {
		t.end(err)
	}
	return err
}
