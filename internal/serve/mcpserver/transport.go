package mcpserver

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ijfw/ijfw-wasm/internal/wire"
)

const (
	// maxLine has room for the largest script, with an escape for most characters.
	maxLine = 48 << 20

	// linger is how long a request has for its reply when the input ends right
	// after it, as it does when a person tries the server with echo.
	linger = 250 * time.Millisecond

	// patience bounds the wait for a call that no tool will admit, as when it names none.
	patience = time.Second
)

// transport stands between the streams and the SDK, which would end the connection,
// and so every session, at the first line that is not a message. It answers
// such a line with an error and passes on the rest.
//
// The SDK also starts calls in no order, while a model that sends two to a
// session means them in order. So nothing follows a call until it is admitted.
type transport struct {
	in      *wire.Lines
	pending []byte    // of the current message
	last    time.Time // when that arrived
	isCall  bool      // it calls a tool

	admitted chan struct{}

	ended chan struct{} // closed once the input has ended, for the reason in err
	err   error

	mu  sync.Mutex // keeps messages whole
	out io.Writer
}

func newTransport(in io.Reader, out io.Writer) *transport {
	return &transport{in: wire.NewLines(in, maxLine), out: out, admitted: make(chan struct{}, 1), ended: make(chan struct{})}
}

func (w *transport) forSDK() mcp.Transport {
	return &mcp.IOTransport{Reader: w, Writer: w, MaxLineLength: -1}
}

// admit says that the last call has its place in any queue. A tool calls it once.
func (w *transport) admit() {
	select {
	case w.admitted <- struct{}{}:
	default:
	}
}

// Read is not called again after an error.
func (w *transport) Read(p []byte) (int, error) {
	if len(w.pending) == 0 && w.isCall {
		select {
		case <-w.admitted:
		case <-time.After(patience):
		}
		w.isCall = false
	}
	for len(w.pending) == 0 {
		line, err := w.in.Next()
		switch {
		case line.TooLong:
			w.refuse(jsonrpc.CodeInvalidRequest, fmt.Sprintf("the line is longer than %d bytes", maxLine))
		case err == nil:
			w.accept(bytes.TrimSpace(line.Text))
		default:
			time.Sleep(time.Until(w.last.Add(linger)))
			if !errors.Is(err, io.EOF) {
				w.err = fmt.Errorf("cannot read the client's messages: %w", err)
			}
			close(w.ended)
			return 0, io.EOF
		}
	}
	n := copy(p, w.pending)
	w.pending = w.pending[n:]
	return n, nil
}

func (w *transport) accept(line []byte) {
	if !json.Valid(line) {
		w.refuse(jsonrpc.CodeParseError, "the line is not JSON: send one JSON-RPC message a line")
		return
	}
	messages := []json.RawMessage{line}
	if line[0] == '[' && (json.Unmarshal(line, &messages) != nil || len(messages) == 0) {
		w.refuse(jsonrpc.CodeInvalidRequest, "the batch is empty")
		return
	}
	isCall := false
	for _, text := range messages {
		message, err := jsonrpc.DecodeMessage(text)
		if err != nil {
			w.refuse(jsonrpc.CodeInvalidRequest, "the line is not a JSON-RPC 2.0 message")
			return
		}
		request, ok := message.(*jsonrpc.Request)
		isCall = isCall || ok && request.Method == "tools/call"
	}
	select {
	case <-w.admitted: // late, or from a batch
	default:
	}
	w.pending, w.last, w.isCall = append(line, '\n'), time.Now(), isCall
}

func (w *transport) refuse(code int, message string) {
	_, _ = fmt.Fprintf(w, `{"jsonrpc":"2.0","id":null,"error":{"code":%d,"message":%q}}`+"\n", code, message)
}

func (w *transport) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.out.Write(p)
}

// Close leaves the streams to their owner.
func (w *transport) Close() error { return nil }
