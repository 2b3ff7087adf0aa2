// Package httpserver carries requests over HTTP, the two-way protocol over a WebSocket, and MCP's
// streamable HTTP, for callers that hold a token. docs/reference/http.md describes it.
package httpserver

import (
	"cmp"
	"container/list"
	"context"
	"crypto/sha256"
	"crypto/tls"
	"io"
	"log"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/ijfw/ijfw-wasm/internal/advice"
	"github.com/ijfw/ijfw-wasm/internal/serve/mcpserver"
	"github.com/ijfw/ijfw-wasm/internal/serve/observe"
	"github.com/ijfw/ijfw-wasm/internal/service"
)

const (
	maxHeader   = 16 << 10
	idleTimeout = 2 * time.Minute

	// spareConnections leaves room to tell a newcomer that the server is full.
	spareConnections = 64

	// lastWords is how long cancelled runs have to be answered when the server stops.
	lastWords = 2 * time.Second
)

// Config describes a server.
type Config struct {
	Doer     service.Doer
	Observer *observe.Observer

	// Terms returns what MCP tells a tenant's model, and Ready why no script can run yet, or nil.
	Terms func(context.Context, *service.Tenant) (service.Terms, error)
	Ready func(context.Context) error

	// Callers are who may run scripts. MetricsToken, if set, may read the metrics of them all.
	Callers      []Caller
	MetricsToken string

	// Origins are those of the web pages that may call.
	Origins []string

	// MaxConnections is divided equally among the callers. MaxQueue is for each of them.
	MaxConnections, MaxQueue int

	// Descriptors, if set, is the most that all connections may hold. See [Fit].
	Descriptors int

	// Drain is how long the requests in hand may go on once the server is told to stop.
	Drain time.Duration

	// TLS, if set, has a certificate.
	TLS *tls.Config

	MCP mcpserver.Config

	// patience is how long a client may take over its headers, or over each part of a body or an answer.
	patience time.Duration
}

// Fit returns a MaxConnections and its Descriptors, for a server that has so many descriptors free.
func Fit(wanted, free int) (connections, descriptors int) {
	spare := min(spareConnections, free/4)
	connections = min(wanted, free-spare)
	return connections, connections + spare
}

// Caller is a token, and what it may use.
type Caller struct {
	Token   string
	Tenant  *service.Tenant // nil for the only caller of a server without tenants
	MaxRuns int
}

type server struct {
	Config
	accounts map[[sha256.Size]byte]*account // by the hash of the token, so that the time of a lookup tells nothing
	routes   *http.ServeMux
	open     connections

	mu       sync.Mutex
	draining bool
	inHand   sync.WaitGroup // tickets; none is added once draining is set
	sockets  sync.WaitGroup // WebSockets, which the HTTP server does not wait for
}

// Serve answers on listener until ctx ends. It then refuses new requests, lets those in hand
// finish for up to Drain, and cancels the rest.
func Serve(ctx context.Context, listener net.Listener, config Config) error {
	s := newServer(config)
	work, cancel := context.WithCancel(advice.For(context.WithoutCancel(ctx), advice.JSON))
	defer cancel()
	web := &http.Server{
		Handler: s, BaseContext: func(net.Listener) context.Context { return work }, ConnState: s.open.changed,
		ConnContext: func(ctx context.Context, conn net.Conn) context.Context {
			return context.WithValue(ctx, connKey{}, conn)
		},
		MaxHeaderBytes: maxHeader, ReadHeaderTimeout: s.patience, IdleTimeout: idleTimeout,
		ErrorLog: log.New(io.Discard, "", 0), // of failed handshakes, which anyone could fill a disk with
	}
	if s.TLS != nil { // without HTTP/2, whose streams would get around the count of connections
		listener = tls.NewListener(listener, s.TLS)
	}
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(listener) }()
	var err error
	select {
	case err = <-failed:
	case <-ctx.Done():
	}

	s.mu.Lock()
	s.draining = true
	s.mu.Unlock()
	await(&s.inHand, s.Drain)
	cancel()
	await(&s.inHand, lastWords)
	closing, stop := context.WithTimeout(context.Background(), lastWords)
	defer stop()
	if web.Shutdown(closing) != nil {
		_ = web.Close()
	}
	await(&s.sockets, lastWords)
	return err
}

func newServer(config Config) *server {
	s := &server{Config: config, accounts: map[[sha256.Size]byte]*account{}}
	s.open.limit, s.open.places = cmp.Or(s.Descriptors, s.MaxConnections+spareConnections), map[net.Conn]*list.Element{}
	if s.patience == 0 {
		s.patience = 10 * time.Second
	}
	for _, caller := range s.Callers {
		s.accounts[sha256.Sum256([]byte(caller.Token))] = newAccount(s, caller)
	}
	s.route()
	return s
}

// join adds one to group, unless the server is draining.
func (s *server) join(group *sync.WaitGroup) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.draining {
		return errDraining
	}
	group.Add(1)
	return nil
}

func await(group *sync.WaitGroup, most time.Duration) {
	done := make(chan struct{})
	go func() {
		group.Wait()
		close(done)
	}()
	select {
	case <-done:
	case <-time.After(most):
	}
}

// connections keeps their number within a limit. The accounts bound those that serve a caller,
// so at the limit some are always spare, and the one that has been silent for longest is closed.
// Clients without a token therefore keep nobody out.
type connections struct {
	limit int

	mu     sync.Mutex
	inUse  int
	spare  list.List
	places map[net.Conn]*list.Element // in spare
}

type connKey struct{}

func (c *connections) changed(conn net.Conn, state http.ConnState) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.forget(conn); state != http.StateClosed && state != http.StateHijacked {
		c.places[conn] = c.spare.PushBack(conn)
	}
	if state == http.StateNew && c.inUse+c.spare.Len() > c.limit {
		oldest := c.spare.Front().Value.(net.Conn)
		c.forget(oldest)
		go func() { _ = oldest.Close() }() // which can block under TLS
	}
}

// use keeps the connection of r open until done is called.
func (c *connections) use(r *http.Request) (done func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.forget(r.Context().Value(connKey{}).(net.Conn))
	c.inUse++
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.inUse--
	}
}

func (c *connections) forget(conn net.Conn) {
	if place := c.places[conn]; place != nil {
		c.spare.Remove(place)
		delete(c.places, conn)
	}
}
