package hosts

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/ijfw/ijfw-wasm/policy"
)

// MaxConnections is the most that a script may have open at once.
const MaxConnections = 100

// Failure is an error as a script sees it.
type Failure struct {
	Code string // the name of an error number, or of one of Node's codes
	Text string
}

func (f *Failure) Error() string { return f.Code + " " + f.Text }

// The codes of the failures that the policy causes.
const (
	denied    = "EACCES"
	overLimit = "EDQUOT"
)

func fail(code, format string, args ...any) *Failure {
	return &Failure{code, fmt.Sprintf(format, args...)}
}

// failureOf leaves out of the network's errors the machine's own address.
func failureOf(err error, t Target) *Failure {
	if f, ok := errors.AsType[*Failure](err); ok {
		return f
	}
	const refusedOnWindows = syscall.Errno(10061)
	op, _ := errors.AsType[*net.OpError](err)
	switch {
	case errors.Is(err, syscall.ECONNREFUSED), errors.Is(err, refusedOnWindows):
		return fail("ECONNREFUSED", "%s refused the connection", t)
	case errors.Is(err, context.Canceled), errors.Is(err, io.ErrClosedPipe):
		return fail("ECONNABORTED", "the script closed the connection")
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return fail("ECONNRESET", "%s closed the connection early", t)
	case op != nil && op.Timeout():
		return fail("ETIMEDOUT", "%s did not answer in time", t)
	case op != nil && op.Op == "dial":
		return fail("EHOSTUNREACH", "%s cannot be reached: %v", t, op.Err)
	case op != nil:
		err = op.Err
	}
	return fail("ECONNRESET", "the exchange with %s failed: %v", t, err)
}

// Client serves one run, or one session. It is safe for concurrent use.
type Client struct {
	list    List
	secrets []secret
	outside outside

	maxRequests, maxBytes int64
	bytes                 atomic.Int64

	mu       sync.Mutex
	log      func(line string) // nil between calls
	requests int64
	conns    map[*conn]bool
}

// NewClient returns a client for the hosts of p, whose limits must be filled in.
func NewClient(p *policy.Policy) (_ *Client, err error) {
	c := &Client{maxRequests: p.MaxHTTPRequests, maxBytes: p.MaxHTTPBytes, conns: map[*conn]bool{}}
	c.outside = outside{lookup: net.DefaultResolver.LookupNetIP, dial: new(net.Dialer).DialContext}
	if c.list, err = Parse(p.AllowHosts); err == nil {
		c.secrets, err = parseSecrets(p.HostHeaders)
	}
	return c, err
}

// Allows reports whether t is on the list.
func (c *Client) Allows(t Target) bool { return c.list.Allows(t) }

// Begin starts a run or call, with its limits unspent. log may be nil.
func (c *Client) Begin(log func(line string)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.log, c.requests = log, 0; log == nil {
		c.log = func(string) {}
	}
	c.bytes.Store(0)
}

// End logs the requests that are unfinished, and lets none start until the next Begin.
// Their responses can still be read in a later call.
func (c *Client) End() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for conn := range c.conns {
		c.write(conn.entry, "unfinished")
		conn.transport.CloseIdleConnections()
	}
	c.log = nil
}

// Open returns how many connections are open.
func (c *Client) Open() (count int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for conn := range c.conns {
		if conn.ctx.Err() == nil {
			count++
		}
	}
	return count
}

// entry is a request's line in the log. It starts with the connection, if that is new.
type entry struct {
	request        string // quoted
	status         int
	sent, received atomic.Int64
	logged         bool
}

// count takes one request from the limit. c.mu is held.
func (c *Client) count(t Target) (*entry, error) {
	if c.log == nil {
		return nil, fail("ECONNABORTED", "the call that made the request has ended")
	}
	e := &entry{request: fmt.Sprintf("%q", "connect "+t.String())}
	if c.requests++; c.requests <= c.maxRequests {
		return e, nil
	}
	err := fail(overLimit, "the script has made %d HTTP requests, which is its limit", c.maxRequests)
	if c.requests == c.maxRequests+1 {
		c.write(e, err.Error())
	}
	return nil, err
}

// write logs e, unless that has been done. c.mu is held.
func (c *Client) write(e *entry, problem string) {
	if e == nil || e.logged || c.log == nil {
		return
	}
	e.logged = true
	line := fmt.Sprintf("[ijfw http] %s status=%d sent=%d received=%d", e.request, e.status, e.sent.Load(), e.received.Load())
	if problem != "" {
		line += fmt.Sprintf(" error=%.300q", problem)
	}
	c.log(line)
}

// spend takes bytes from the limit, and adds them to a count.
func (c *Client) spend(n int, count *atomic.Int64) error {
	if c.bytes.Add(int64(n)) > c.maxBytes {
		return fail(overLimit, "the script's HTTP requests and responses have passed their limit of %d bytes", c.maxBytes)
	}
	count.Add(int64(n))
	return nil
}

// Connect starts a connection to t, and returns the script's ends of it, on which it speaks as
// docs/contributing/guest-abi.md says. Closing from ends the connection. Errors are a [*Failure].
func (c *Client) Connect(t Target) (to *io.PipeWriter, from io.ReadCloser, _ error) {
	open := c.Open()
	c.mu.Lock()
	defer c.mu.Unlock()
	e, err := c.count(t)
	switch {
	case err != nil:
	case !c.list.Allows(t):
		err = fail(denied, "%s is not among the hosts that the script may reach", t)
	case open >= MaxConnections:
		err = fail("EMFILE", "%d connections are open, which is the most: read or close some responses first", open)
	default:
		conn, to, from := newConn(c, t, e)
		c.conns[conn] = true
		go conn.serve()
		return to, from, nil
	}
	c.write(e, err.Error())
	return nil, nil, err
}
