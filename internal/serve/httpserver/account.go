package httpserver

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/internal/serve/mcpserver"
	"github.com/ijfw/ijfw-wasm/internal/serve/observe"
	"github.com/ijfw/ijfw-wasm/internal/service"
	"github.com/ijfw/ijfw-wasm/internal/wire"
)

// maxHeld bounds a caller's requests that are not yet answered, and again its answers that
// are not yet sent, in bytes.
const maxHeld = 4 * wire.MaxLine

// part is how much a client must send or take within the server's patience.
const part = 64 << 10

var (
	errDraining = engine.Errorf(wire.CodeUnavailable, "the server is stopping: send the request again")
	errTooLarge = withStatus{engine.Errorf(engine.CodeBadRequest, "the request is larger than %d MiB: move its data into a file that the script reads", wire.MaxLine>>20), http.StatusRequestEntityTooLarge}
	errHeld     = engine.Errorf(wire.CodeBusy, "%d MiB of your requests await their answers, which is the most: send more as they are answered", maxHeld>>20)
)

// account is one caller's part of the server. Nothing in it is shared with another,
// so a caller that floods the server keeps only itself waiting.
type account struct {
	Caller
	server *server
	name   string

	connections, requests, received quota
	runs                            chan struct{} // holds a token for each script that has its place
	unsent                          *semaphore.Weighted

	sessions service.Lines

	mcp     mcpserver.Endpoint
	mu      sync.Mutex // guards the rest
	tools   *mcpserver.Tools
	toolsAt time.Time
}

func newAccount(s *server, caller Caller) *account {
	a := &account{
		Caller: caller, server: s, name: observe.DefaultTenant,
		runs: make(chan struct{}, caller.MaxRuns), unsent: semaphore.NewWeighted(maxHeld),
	}
	a.connections.limit, a.requests.limit, a.received.limit = max(s.MaxConnections/len(s.Callers), 1), caller.MaxRuns+s.MaxQueue, maxHeld
	if caller.Tenant != nil {
		a.name = caller.Tenant.Name
	}
	return a
}

// quota is a count that has a limit, and never waits.
type quota struct {
	limit int
	used  atomic.Int64
}

func (q *quota) take(n int) bool {
	for used := q.used.Load(); used+int64(n) <= int64(q.limit); used = q.used.Load() {
		if q.used.CompareAndSwap(used, used+int64(n)) {
			return true
		}
	}
	return false
}

func (q *quota) give(n int) { q.used.Add(-int64(n)) }

// read returns one message, which counts against the account as it arrives. The caller gives
// back its length. Each part must follow the last within the server's patience, which
// expect is told. With errTooLarge it returns the first part, which does not count.
func (a *account) read(from io.Reader, expect func(deadline time.Time)) (_ []byte, err error) {
	var text bytes.Buffer
	counted := 0
	for err == nil {
		expect(time.Now().Add(a.server.patience))
		var n int64
		n, err = io.CopyN(&text, from, part)
		if text.Len() > wire.MaxLine {
			err = errTooLarge
		} else if a.received.take(int(n)) {
			counted += int(n)
		} else {
			err = errHeld
		}
	}
	if !errors.Is(err, io.EOF) {
		if a.received.give(counted); errors.Is(err, errTooLarge) {
			return bytes.Clone(text.Bytes()[:part]), err
		}
		return nil, err
	}
	expect(time.Time{})
	return text.Bytes(), nil
}

// ticket is a request that has been admitted, until its answer has been sent.
type ticket struct {
	*account
	size   int
	answer atomic.Int64 // its part of unsent
}

// admit returns a ticket for a request of so many bytes, or says at once why not.
func (a *account) admit(size int) (*ticket, error) {
	if !a.requests.take(1) {
		return nil, engine.Errorf(wire.CodeBusy, "%d of your requests are running or waiting, which is the most: send more as they are answered", a.requests.limit)
	}
	err := errHeld
	if a.received.take(size) {
		if err = a.server.join(&a.server.inHand); err == nil {
			return &ticket{account: a, size: size}, nil
		}
		a.received.give(size)
	}
	a.requests.give(1)
	return nil, err
}

func (t *ticket) release() {
	t.unsent.Release(t.answer.Swap(0))
	t.received.give(t.size)
	t.requests.give(1)
	t.server.inHand.Done()
}

// Do runs a job as the ticket's caller.
func (t *ticket) Do(ctx context.Context, job *service.Job) (service.Outcome, error) {
	job.Tenant = t.Tenant
	return t.server.Observer.Wrap(placed{t}).Do(ctx, job)
}

// placed waits for one of the account's places before it runs a job.
type placed struct{ *ticket }

func (t placed) Do(ctx context.Context, job *service.Job) (out service.Outcome, err error) {
	began := time.Now()
	var names []string
	for _, name := range job.Sessions() {
		names = append(names, job.Space+"\x00"+string(name))
	}
	turn, leave := t.sessions.Join(names...) // so that calls which wait for their session hold no place
	defer leave()
	switch ready := turn(ctx); {
	case !ready && job.CloseSession != "":
		return out, engine.Errorf(wire.CodeUnavailable, "the session %.80q was not closed, as the wait for its calls was cancelled: close it again", job.CloseSession)
	case !ready:
		return canceled(began), nil
	case job.CloseSession == "":
		select {
		case t.runs <- struct{}{}:
			defer func() { <-t.runs }()
		case <-ctx.Done():
			return canceled(began), nil
		}
	}
	waited := time.Since(began)
	out, err = t.server.Doer.Do(ctx, job)
	out.Queued += waited

	// The place is kept while slow readers leave no room for the answer. MCP cuts its own.
	size := len(out.Stdout) + len(out.Stderr) + len(out.Value) + len(out.Returned) + len(out.Patch)
	for _, content := range out.Files {
		size += len(content)
	}
	if weight := int64(min(size, maxHeld)); job.Collect == nil && t.unsent.Acquire(ctx, weight) == nil {
		t.answer.Add(weight)
	}
	return out, err
}

func canceled(began time.Time) (out service.Outcome) {
	out.Result, out.RolledBack = service.Canceled(), true
	out.Queued = time.Since(began)
	return out
}

// mcpTools returns those under the caller's terms, which a fleet's workers may change.
func (a *account) mcpTools(ctx context.Context) (*mcpserver.Tools, error) {
	a.mu.Lock()
	tools, fresh := a.tools, time.Since(a.toolsAt) < time.Minute
	a.mu.Unlock()
	if fresh {
		return tools, nil
	}
	terms, err := a.server.Terms(ctx, a.Tenant)
	if err != nil {
		return nil, err
	}
	if tools, err = mcpserver.NewTools(a.server.MCP, terms); err != nil {
		return nil, fmt.Errorf("cannot describe the tools: %w", err)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.tools, a.toolsAt = tools, time.Now()
	return tools, nil
}
