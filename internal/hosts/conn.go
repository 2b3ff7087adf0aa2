package hosts

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
)

const (
	// maxHead caps the line and headers of a request, and again of a response.
	maxHead = 64 << 10

	// startTLS begins the line with which a script asks for TLS, as it begins a real handshake.
	startTLS = 0x16
)

// conn is what a script takes for a connection. None of its bytes reach the network as they
// are: each request is parsed, checked, and made afresh, and only ever to target.
type conn struct {
	client *Client
	target Target
	ctx    context.Context
	cancel context.CancelFunc

	in      *io.PipeReader
	head    io.LimitedReader // of in
	reader  *bufio.Reader    // of head
	out     *io.PipeWriter
	secrets []secret
	hidden  mask

	transport *http.Transport
	dialled   atomic.Pointer[net.Conn] // until the transport takes it
	secure    bool

	entry *entry // of the request in progress; set under the client's lock
}

// scriptEnd is the end that a script reads.
type scriptEnd struct {
	io.Reader
	close func()
}

func (e scriptEnd) Close() error {
	e.close()
	return nil
}

func newConn(client *Client, t Target, first *entry) (_ *conn, to *io.PipeWriter, from io.ReadCloser) {
	c := &conn{client: client, target: t, entry: first}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	c.in, to = io.Pipe()
	c.head.R = c.in
	c.reader = bufio.NewReader(&c.head)
	for _, s := range client.secrets {
		if s.covers(t) {
			c.secrets = append(c.secrets, s)
		}
	}
	c.hidden = newMask(client.secrets)
	// It has no proxy, and follows no redirect: the script does, with a new connection.
	c.transport = &http.Transport{DialContext: c.redial, DialTLSContext: c.redial, DisableCompression: c.secrets == nil, MaxResponseHeaderBytes: maxHead}
	var reader *io.PipeReader
	reader, c.out = io.Pipe()
	return c, to, scriptEnd{reader, func() {
		client.mu.Lock()
		client.write(c.entry, failureOf(context.Canceled, t).Error()) // now, to keep the log in the script's order
		client.mu.Unlock()
		c.cancel()
		_, _ = reader.Close(), c.in.Close()
	}}
}

// redial gives the transport the connection that was made first. If the server has
// closed that, it makes another by the same rules.
func (c *conn) redial(context.Context, string, string) (net.Conn, error) {
	if first := c.dialled.Swap(nil); first != nil {
		return *first, nil
	}
	conn, public, err := c.client.dial(c.ctx, c.target)
	if err != nil {
		return nil, err
	}
	return c.protect(conn, public)
}

// protect adds TLS if the script asked for it. Without it, no secret crosses the public network.
func (c *conn) protect(conn net.Conn, public bool) (net.Conn, error) {
	switch {
	case c.secure:
		return c.client.secure(c.ctx, conn, c.target)
	case public && c.secrets != nil:
		_ = conn.Close()
		return nil, fail(denied, "%s has a secret header, so it can be reached only by HTTPS", c.target.Host)
	}
	return conn, nil
}

func (c *conn) serve() {
	err := c.open()
	for more := true; more && err == nil; {
		more, err = c.exchange()
	}
	if err != nil {
		err = c.shown(err)
	}
	c.finish(err)
	c.cancel()
	if unused := c.dialled.Swap(nil); unused != nil {
		_ = (*unused).Close()
	}
	c.transport.CloseIdleConnections()
	c.client.mu.Lock()
	delete(c.client.conns, c)
	c.client.mu.Unlock()
	_, _ = c.out.CloseWithError(err), c.in.CloseWithError(err)
}

// shown is err as one line, for the script and the log.
func (c *conn) shown(err error) error {
	f := failureOf(err, c.target)
	return fail(f.Code, "%.500s", strings.Join(strings.Fields(c.hidden.text(f.Text)), " "))
}

// finish logs the request in progress, if there is one.
func (c *conn) finish(err error) {
	c.client.mu.Lock()
	defer c.client.mu.Unlock()
	problem := ""
	if err != nil {
		problem = err.Error()
	}
	c.client.write(c.entry, problem)
	c.entry = nil
}

// open connects, and then secures the connection if asked.
func (c *conn) open() error {
	conn, public, err := c.client.dial(c.ctx, c.target)
	if err == nil {
		c.dialled.Store(&conn)
	}
	if err := c.report("", err); err != nil {
		return err
	}
	c.head.N = maxHead
	first, err := c.reader.Peek(1)
	if err != nil {
		return context.Canceled
	}
	if c.secure = first[0] == startTLS; c.secure {
		if line, err := c.reader.ReadString('\n'); err != nil || len(line) > 2 && !c.isTarget(line[1:len(line)-1]) {
			return c.report("", fail(denied, "the server name for TLS must be %s, as for the connection", c.target.Host))
		}
	}
	protected, err := c.protect(conn, public)
	if err == nil {
		c.dialled.Store(&protected)
	}
	if c.secure {
		return c.report(describeTLS(protected), err)
	}
	return err
}

// report tells the script how a step of opening went, in one line.
func (c *conn) report(line string, failure error) error {
	if failure != nil {
		failure = c.shown(failure)
		c.finish(failure)
		line = failure.Error()
	}
	_, err := io.WriteString(c.out, line+"\n")
	return cmp.Or(failure, err)
}

// isTarget reports whether an authority names the connection's own host, and no other port.
func (c *conn) isTarget(authority string) bool {
	if host, port, err := net.SplitHostPort(authority); err == nil {
		t, err := NewTarget(host, port)
		return err == nil && t == c.target
	}
	host, err := normalise(authority)
	return err == nil && host == c.target.Host
}

// next returns the script's next request, or nil if it has no more.
func (c *conn) next() (*http.Request, error) {
	c.head.N = maxHead - int64(c.reader.Buffered())
	if _, err := c.reader.Peek(1); err != nil {
		return nil, nil //nolint:nilerr // the script has closed the connection
	}
	req, err := http.ReadRequest(c.reader)
	size := maxHead - c.head.N - int64(c.reader.Buffered())

	c.client.mu.Lock()
	defer c.client.mu.Unlock()
	if c.entry == nil || c.entry.logged { // else the connection has paid for it
		var over error
		if c.entry, over = c.client.count(c.target); over != nil {
			return nil, over
		}
	}
	switch {
	case err != nil && c.head.N == 0:
		return nil, fail("EMSGSIZE", "a request's line and headers may have %d bytes", maxHead)
	case errors.Is(err, io.ErrClosedPipe):
		return nil, err
	case err != nil:
		return nil, fail("ENOTSUP", "the sandbox has no sockets, and only HTTP/1 requests can be sent: %v", err)
	}
	c.head.N = math.MaxInt64
	c.entry.request = fmt.Sprintf("%.2000q", req.Method+" "+c.scheme()+"://"+c.authority()+req.URL.RequestURI())
	return req, c.client.spend(int(size), &c.entry.sent)
}

func (c *conn) scheme() string {
	if c.secure {
		return "https"
	}
	return "http"
}

func (c *conn) authority() string {
	if c.secure {
		return strings.TrimSuffix(c.target.String(), ":443")
	}
	return strings.TrimSuffix(c.target.String(), ":80")
}
