package hosts

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
)

// hopHeaders belong to one connection, and so are not passed on.
var hopHeaders = []string{"Connection", "Expect", "Keep-Alive", "Proxy-Authorization", "Proxy-Connection", "Te", "Trailer", "Transfer-Encoding", "Upgrade"}

// exchange serves one request, and reports whether another may follow.
func (c *conn) exchange() (more bool, _ error) {
	asked, err := c.next()
	if asked == nil || err != nil {
		return false, err
	}
	if err := c.check(asked); err != nil {
		return false, err
	}
	if strings.EqualFold(asked.Header.Get("Expect"), "100-continue") {
		if _, err := io.WriteString(c.out, "HTTP/1.1 100 Continue\r\n\r\n"); err != nil {
			return false, err
		}
	}
	req := c.remake(asked)
	upload := &metered{Reader: asked.Body, client: c.client, count: &c.entry.sent}
	if asked.Body != http.NoBody {
		req.Body = io.NopCloser(upload)
	}
	res, err := c.transport.RoundTrip(req)
	if err != nil {
		if over := upload.over.Load(); over != nil { // the transport hides a body's error
			err = *over
		}
		return false, err
	}
	defer func() { _ = res.Body.Close() }()
	// A server may answer before it has the whole body, and the transport is then still reading that.
	more = !asked.Close && asked.ProtoAtLeast(1, 1) && (asked.Body == http.NoBody || upload.ended.Load())
	return more, c.respond(asked, res, more)
}

// check refuses what could make the server act as a way to somewhere else, or show a secret.
func (c *conn) check(req *http.Request) error {
	switch method := strings.ToUpper(req.Method); {
	case method == http.MethodConnect, req.URL.IsAbs(), req.URL.Host != "":
		return fail(denied, "a script cannot use a proxy or a tunnel, and has to ask an allowed host itself")
	case method == http.MethodTrace, method == "TRACK":
		return fail(denied, "a script cannot use the method %s", method)
	case len(req.Header["Upgrade"]) > 0:
		return fail(denied, "a script cannot upgrade a connection, to a WebSocket or anything else")
	case req.Host != "" && !c.isTarget(req.Host):
		return fail(denied, "the Host header must be %s, as for the connection", c.authority())
	}
	return nil
}

// remake returns the request to send, without its body.
func (c *conn) remake(asked *http.Request) *http.Request {
	url, header := *asked.URL, asked.Header
	url.Scheme, url.Host = c.scheme(), c.authority()
	for _, name := range hopHeaders {
		delete(header, name)
	}
	if header["User-Agent"] == nil {
		header.Set("User-Agent", "") // or Go would name itself
	}
	if c.secrets != nil {
		delete(header, "Accept-Encoding") // the transport then decompresses, so that an echo can be masked
	}
	for _, s := range c.secrets {
		// Many servers take an underscore for a hyphen.
		maps.DeleteFunc(header, func(name string, _ []string) bool {
			return strings.EqualFold(strings.ReplaceAll(name, "_", "-"), strings.ReplaceAll(s.name, "_", "-"))
		})
		header.Set(s.name, s.value)
	}
	req := &http.Request{Method: asked.Method, URL: &url, Header: header, ContentLength: asked.ContentLength, TransferEncoding: asked.TransferEncoding}
	return req.WithContext(c.ctx)
}

// respond passes a response on as it arrives, with its length or else in chunks.
func (c *conn) respond(asked *http.Request, res *http.Response, more bool) error {
	c.client.mu.Lock()
	c.entry.status = res.StatusCode
	c.client.mu.Unlock()
	if res.StatusCode < http.StatusOK {
		return fail("ENOTSUP", "%s answered with the status %d, and a connection cannot be upgraded", c.target, res.StatusCode)
	}
	for _, name := range hopHeaders {
		delete(res.Header, name)
	}
	empty := asked.Method == http.MethodHead || res.StatusCode == http.StatusNoContent || res.StatusCode == http.StatusNotModified
	chunked := !empty && res.ContentLength < 0 && asked.ProtoAtLeast(1, 1)
	if chunked {
		res.Header.Set("Transfer-Encoding", "chunked")
	} else if !empty && res.ContentLength >= 0 {
		res.Header.Set("Content-Length", strconv.FormatInt(res.ContentLength, 10))
	}
	if !more {
		res.Header.Set("Connection", "close")
	}
	var head bytes.Buffer
	_, reason, _ := strings.Cut(res.Status, " ")
	fmt.Fprintf(&head, "HTTP/1.1 %d %s\r\n", res.StatusCode, reason)
	_ = res.Header.Write(&head)
	head.WriteString("\r\n")
	if err := c.client.spend(head.Len(), &c.entry.received); err != nil {
		return err
	}

	var body io.Reader = &metered{Reader: res.Body, client: c.client, count: &c.entry.received}
	if c.secrets != nil {
		body = &masked{from: body, mask: c.hidden}
	}
	pending, buffer := []byte(c.hidden.text(head.String())), make([]byte, 32<<10)
	for ended := empty || res.ContentLength == 0; ; {
		if ended { // logged first, as the script may end as soon as it has the last byte
			c.finish(nil)
		}
		if _, err := c.out.Write(pending); err != nil || ended {
			return err
		}
		n, err := body.Read(buffer)
		if ended = errors.Is(err, io.EOF); err != nil && !ended {
			return cmp.Or(c.ctx.Err(), err)
		}
		if pending = buffer[:n]; chunked && n > 0 {
			pending = fmt.Appendf(nil, "%x\r\n%s\r\n", n, pending)
		}
		if chunked && ended {
			pending = append(pending, "0\r\n\r\n"...)
		}
	}
}

// metered takes what is read from the limit of bytes.
type metered struct {
	io.Reader
	client *Client
	count  *atomic.Int64
	ended  atomic.Bool
	over   atomic.Pointer[error]
}

func (m *metered) Read(p []byte) (int, error) {
	n, err := m.Reader.Read(p)
	if over := m.client.spend(n, m.count); over != nil {
		m.over.Store(&over)
		return 0, over
	}
	m.ended.Store(errors.Is(err, io.EOF))
	return n, err
}
