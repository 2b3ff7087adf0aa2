package mcpserver

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ijfw/ijfw-wasm/internal/service"
)

const (
	clientHeader = "Mcp-Session-Id"

	// maxBatch bounds the calls that one HTTP request, which is admitted as one, can make.
	maxBatch = 16
)

// Endpoint serves MCP's streamable HTTP to the clients of one tenant.
//
// It remembers no client, so any gateway can answer any request. A client is still given
// an id when it initializes. That keeps its sessions apart from those of other clients,
// whose models choose the same names.
type Endpoint struct {
	running sync.Map // from a callKey to the *exchange that awaits its reply
}

type callKey struct{ client, id string }

// Tools are those that an [Endpoint] offers under some terms.
type Tools struct{ handler http.Handler }

// NewTools uses only the Version, PlainReplies and MaxText of cfg.
func NewTools(cfg Config, terms service.Terms) (*Tools, error) {
	cfg.MaxSessions, cfg.SessionIdle = terms.MaxSessions, terms.SessionIdle
	s := &server{Config: cfg.withDefaults(), admit: func() {}}
	s.serve(exchanges{}, terms)
	protocol := s.newProtocol()
	protocol.AddReceivingMiddleware(s.reportProgress)
	// Whoever calls Serve has checked the token and the origin, and bounded the body.
	options := &mcp.StreamableHTTPOptions{Stateless: true, DisableLocalhostProtection: true, MaxRequestBodyBytes: -1}
	return &Tools{mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return protocol }, options)}, s.addTools(protocol)
}

// exchange is one HTTP request.
type exchange struct {
	doer   service.Doer
	client string
	ended  context.Context // when the client has left, or cancelled the call
	cancel func()
}

type exchangeKey struct{}

// Serve answers r, whose body has been read, and has doer run its scripts.
func (e *Endpoint) Serve(w http.ResponseWriter, r *http.Request, body []byte, tools *Tools, doer service.Doer) {
	x := &exchange{doer: doer}
	if id := r.Header.Get(clientHeader); id != "" {
		x.client = fmt.Sprintf("%.16x", sha256.Sum256([]byte(id)))
	}
	x.ended, x.cancel = context.WithCancel(r.Context())
	defer x.cancel()

	var batch [maxBatch + 1]json.RawMessage
	var message struct {
		ID     json.RawMessage
		Method string
		Params struct{ RequestID json.RawMessage }
	}
	switch _ = json.Unmarshal(body, &message); { // the SDK reports what is malformed
	case message.Method == "" && json.Unmarshal(body, &batch) == nil && batch[maxBatch] != nil:
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusBadRequest)
		_, _ = w.Write(refuse(nil, jsonrpc.CodeInvalidRequest, fmt.Sprintf("a batch may hold up to %d messages", maxBatch)))
		return
	case message.Method == "initialize":
		w.Header().Set(clientHeader, rand.Text())
	case x.client == "": // whose ids may be those of any other
	case message.Method == "notifications/cancelled":
		if other, ok := e.running.Load(callKey{x.client, string(message.Params.RequestID)}); ok {
			other.(*exchange).cancel()
		}
	case message.Method == "tools/call":
		key := callKey{x.client, string(message.ID)}
		e.running.Store(key, x)
		defer e.running.CompareAndDelete(key, x)
	}
	r = r.WithContext(context.WithValue(r.Context(), exchangeKey{}, x))
	r.Body = io.NopCloser(bytes.NewReader(body))
	tools.handler.ServeHTTP(w, r)
}

// exchanges runs a job as part of the exchange that its context carries. The SDK keeps
// the values of an HTTP request's context, but not its end.
type exchanges struct{}

func (exchanges) Do(ctx context.Context, job *service.Job) (service.Outcome, error) {
	x := ctx.Value(exchangeKey{}).(*exchange)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(x.ended, cancel)()
	job.Space += " " + x.client
	return x.doer.Do(ctx, job)
}
