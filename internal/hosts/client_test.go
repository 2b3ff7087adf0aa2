package hosts

import (
	"bufio"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/iotest"

	"github.com/ijfw/ijfw-wasm/policy"
	"github.com/ijfw/ijfw-wasm/tests/testweb"
)

// public is never dialled: a world's dialler leads every address to its own server on loopback.
const public = "93.184.216.34"

// world is a client whose resolver and dialler are the test's.
type world struct {
	*Client
	t      *testing.T
	secure bool

	record  sync.Mutex
	answers []string // for each look-up in turn, the last repeating
	dialled []string
	seen    []*http.Request
	lines   []string
}

func newWorld(t *testing.T, p policy.Policy, secure bool, answers ...string) *world {
	w, site := &world{t: t, secure: secure, answers: answers}, testweb.Handler()
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		locked(w, func() { w.seen = append(w.seen, r) })
		if r.URL.Path == "/close" {
			rw.Header().Set("Connection", "close")
		}
		rw.Header().Set("X-Echo", r.Header.Get("X-Key"))
		site.ServeHTTP(rw, r)
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	roots := x509.NewCertPool()
	if secure {
		server.StartTLS()
		roots.AddCert(server.Certificate()) // which is for example.com
	} else {
		server.Start()
	}
	t.Cleanup(server.Close)
	if p.MaxHTTPRequests == 0 {
		p.MaxHTTPRequests, p.MaxHTTPBytes = 1000, 1<<20
	}
	var err error
	if w.Client, err = NewClient(&p); err != nil {
		t.Fatal(err)
	}
	w.outside = outside{
		roots: roots,
		lookup: func(context.Context, string, string) (found []netip.Addr, _ error) {
			locked(w, func() {
				for text := range strings.FieldsSeq(w.answers[0]) {
					found = append(found, netip.MustParseAddr(text))
				}
				w.answers = w.answers[min(1, len(w.answers)-1):]
			})
			return found, nil
		},
		dial: func(_ context.Context, _, address string) (net.Conn, error) {
			locked(w, func() { w.dialled = append(w.dialled, address) })
			return net.Dial("tcp", server.Listener.Addr().String())
		},
	}
	w.Begin(func(line string) { locked(w, func() { w.lines = append(w.lines, line) }) })
	return w
}

func locked(w *world, f func()) {
	w.record.Lock()
	defer w.record.Unlock()
	f()
}

func allowing(entries ...string) policy.Policy { return policy.Policy{AllowHosts: entries} }

// script is the guest's side of one connection.
type script struct {
	to   io.Writer
	from *bufio.Reader
	err  error
}

func (w *world) connect(host string, port int) *script {
	to, from, err := w.Connect(Target{host, port})
	if err != nil {
		return &script{err: err}
	}
	w.t.Cleanup(func() { _ = from.Close() })
	s := &script{to: to, from: bufio.NewReader(from)}
	if s.step(); w.secure && s.err == nil {
		_, _ = fmt.Fprintf(to, "\x16%s\n", host)
		s.step()
	}
	return s
}

func (s *script) step() {
	if line, _ := s.from.ReadString('\n'); line != "\n" && !strings.HasPrefix(line, "{") {
		s.err = errors.New(line)
	}
}

// ask returns the whole response, or the failure.
func (s *script) ask(request string) string {
	if s.err != nil {
		return s.err.Error()
	}
	go func() { _, _ = io.WriteString(s.to, strings.ReplaceAll(request, "\n", "\r\n")) }()
	res, err := http.ReadResponse(s.from, nil)
	if err != nil {
		return err.Error()
	}
	body, err := io.ReadAll(res.Body)
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint(res.StatusCode, res.Header, string(body))
}

const get = "GET /echo HTTP/1.1\n\n"

func wantPrefix(t *testing.T, what, got, want string) {
	t.Helper()
	if !strings.HasPrefix(got, want) {
		t.Errorf("%q: got %.300q, want %q", what, got, want)
	}
}

func TestANameMayLeadOnlyToPublicOrListedAddresses(t *testing.T) {
	w := newWorld(t, allowing("*.example.com", "10.9.9.9", "[fd00::9]:80", "10.8.8.8:8000"), false)
	for address := range strings.FieldsSeq(`127.0.0.1 127.9.9.9 0.0.0.0 0.1.2.3 10.0.0.1 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 192.0.0.8
		198.18.0.1 203.0.113.1 224.0.0.1 240.0.0.1 255.255.255.255 10.8.8.8 :: ::1 fe80::1 fe80::1%eth0 fc00::1 fec0::1 ff02::1 ::ffff:127.0.0.1
		::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 2002:a00:1::1 2001::1 2001:db8::1 100::1`) {
		w.answers = []string{address}
		wantPrefix(t, address, w.connect("a.example.com", 80).ask(get), "EACCES a.example.com leads to")
	}
	if w.dialled != nil {
		t.Errorf("dialled %q", w.dialled)
	}
	for answer, want := range map[string]string{
		public: public, "::ffff:" + public: public, "127.0.0.1 " + public: public, "2606:2800::1": "[2606:2800::1]",
		"64:ff9b::5db8:d822": "[64:ff9b::5db8:d822]", "10.0.0.1 ::ffff:10.9.9.9": "10.9.9.9", "fd00::9": "[fd00::9]",
	} {
		w.answers, w.dialled = []string{answer}, nil
		if wantPrefix(t, answer, w.connect("a.example.com", 80).ask(get), "200"); !slices.Equal(w.dialled, []string{want + ":80"}) {
			t.Errorf("%s: dialled %q", answer, w.dialled)
		}
	}
}

func TestEachDialIsOfAnAddressJustChecked(t *testing.T) {
	w := newWorld(t, allowing("example.com"), false, public, public, "127.0.0.1")
	s := w.connect("example.com", 80)
	for _, want := range []string{"404", "404", "EACCES"} {
		wantPrefix(t, "a connection that the server closes", s.ask("GET /close HTTP/1.1\n\n"), want)
	}
	if !slices.Equal(w.dialled, []string{public + ":80", public + ":80"}) {
		t.Errorf("dialled %q", w.dialled)
	}
}

func TestAnUnlistedHostIsNotLookedUp(t *testing.T) {
	w := newWorld(t, allowing("example.com"), false) // whose resolver would panic
	wantPrefix(t, "a name", w.connect("example.org", 80).ask(get), "EACCES")
	wantPrefix(t, "a port", w.connect("example.com", 81).ask(get), "EACCES")
}

func TestARequestReachesNothingButItsHost(t *testing.T) {
	t.Setenv("HTTP_PROXY", "http://proxy.invalid") // which would turn each path into a URL
	w := newWorld(t, allowing("example.com"), false, public)
	for request, want := range map[string]string{
		"GET / HTTP/1.1\nHost: example.org\n\n":                       "EACCES the Host header",
		"GET / HTTP/1.1\nHost: example.com:81\n\n":                    "EACCES the Host header",
		"GET / HTTP/1.1\nHost: example.com\nHost: example.org\n\n":    "ENOTSUP",
		"GET http://example.org/ HTTP/1.1\nHost: example.com\n\n":     "EACCES a script cannot use a proxy",
		"CONNECT example.org:443 HTTP/1.1\n\n":                        "EACCES a script cannot use a proxy",
		"GET / HTTP/1.1\nConnection: upgrade\nUpgrade: websocket\n\n": "EACCES a script cannot upgrade",
		"trace / HTTP/1.1\n\n":                                        "EACCES a script cannot use the method",
		"SSH-2.0-x\n\n":                                               "ENOTSUP",
		"GET / HTTP/1.1\nA: " + strings.Repeat("a", maxHead) + "\n\n": "EMSGSIZE",
	} {
		wantPrefix(t, request[:10], w.connect("example.com", 80).ask(request), want)
	}
	if w.seen != nil {
		t.Errorf("%d requests were made", len(w.seen))
	}
	s := w.connect("example.com", 80)
	wantPrefix(t, "its own host", s.ask("GET /echo HTTP/1.1\nHost: EXAMPLE.com.:80\nProxy-Authorization: x\n\n"), "200")
	wantPrefix(t, "a path like a URL", s.ask("GET //example.org/ HTTP/1.1\n\n"), "3")
	for _, r := range w.seen {
		if r.Host != "example.com" || len(r.Header) > 0 || r.URL.IsAbs() {
			t.Errorf("the server got %s %v", r.Host, r.Header)
		}
	}
}

func TestCertificatesAreVerified(t *testing.T) {
	w := newWorld(t, allowing("example.com", "example.org"), true, public)
	wantPrefix(t, "its own name", w.connect("example.com", 443).ask(get), "200")
	wantPrefix(t, "another name", w.connect("example.org", 443).ask(get), "CERTIFICATE_VERIFY_FAILED")

	w.secure = false
	s := w.connect("example.org", 443)
	_, _ = io.WriteString(s.to, "\x16example.com\n")
	s.step()
	wantPrefix(t, "a borrowed name", s.ask(get), "EACCES the server name")

	w.secure, w.outside.roots = true, x509.NewCertPool()
	wantPrefix(t, "an unknown authority", w.connect("example.com", 443).ask(get), "CERTIFICATE_VERIFY_FAILED")
}

func TestASecretNeedsHTTPSAndIsNeverShown(t *testing.T) {
	const token = "0123456789abcdef"
	p := allowing("example.com")
	p.HostHeaders = []policy.HostHeader{{Host: "example.com", Name: "X-Key", Value: "Bearer " + token}}
	plain := newWorld(t, p, false, public)
	if wantPrefix(t, "plain HTTP", plain.connect("example.com", 80).ask(get), "EACCES example.com has a secret"); plain.seen != nil {
		t.Error("the request was made")
	}
	w := newWorld(t, p, true, public)
	s := w.connect("example.com", 443)
	got := s.ask("GET /echo HTTP/1.1\nX-Key: a\nx_key: b\nConnection: X-Key\nAccept-Encoding: br\n\n")
	if header := fmt.Sprint(w.seen[0].Header); header != "map[Accept-Encoding:[gzip] X-Key:[Bearer "+token+"]]" {
		t.Errorf("the server got %s", header)
	}
	if strings.Contains(got+fmt.Sprint(w.lines), token) || strings.Count(got, "Bearer ****************") != 2 {
		t.Errorf("the script got %s", got)
	}
	if got := s.ask("GET /encoded/gzip HTTP/1.1\n\n"); !strings.Contains(got, "packed packed") || strings.Contains(got, "gzip") {
		t.Errorf("a compressed response gave %.200q", got)
	}
	split, err := io.ReadAll(&masked{from: iotest.OneByteReader(strings.NewReader("a\n" + token + token + "0123")), mask: mask{token}})
	if string(split) != "a\n"+strings.Repeat("*", 32)+"0123" || err != nil {
		t.Errorf("a byte at a time gave %q, %v", split, err)
	}
}

func TestLimitsHoldAndEachRequestIsOneLine(t *testing.T) {
	p := allowing("example.com")
	p.MaxHTTPRequests, p.MaxHTTPBytes = 3, 1000
	w := newWorld(t, p, false, public)
	s := w.connect("example.com", 80)
	wantPrefix(t, "the first", s.ask("POST /status/204?\"\u2028\xff HTTP/1.1\nContent-Length: 2\n\nab"), "204")
	wantPrefix(t, "a refusal", w.connect("example.org", 80).ask(get), "EACCES")
	wantPrefix(t, "a large upload", s.ask("POST /echo HTTP/1.1\nContent-Length: 1000\n\n"+strings.Repeat("x", 1000)), "EDQUOT the script's HTTP requests")
	for range 2 {
		wantPrefix(t, "one more", w.connect("example.com", 80).ask(get), "EDQUOT the script has made 3")
	}
	want := []string{
		`"POST http://example.com/status/204?\"\u2028\xff" status=204 sent=56 received=`, `"connect example.org:80" status=0 sent=0 received=0 error="EACCES`,
		`"POST http://example.com/echo" status=0`, `"connect example.com:80" status=0 sent=0 received=0 error="EDQUOT`,
	}
	if len(w.lines) != len(want) {
		t.Fatalf("the log has %q", w.lines)
	}
	for i, line := range w.lines {
		wantPrefix(t, "the log", line, "[ijfw http] "+want[i])
	}

	w.End()
	wantPrefix(t, "between calls", w.connect("example.com", 80).ask(get), "ECONNABORTED")
	w.Begin(nil)
	wantPrefix(t, "the next call", w.connect("example.com", 80).ask(get), "200")
}

func TestConnectionsAtOnceAreCapped(t *testing.T) {
	w := newWorld(t, allowing("example.com"), false, public)
	_, first, _ := w.Connect(Target{"example.com", 80})
	for range MaxConnections - 1 {
		if s := w.connect("example.com", 80); s.err != nil {
			t.Fatal(s.err)
		}
	}
	wantPrefix(t, "one more", w.connect("example.com", 80).ask(get), "EMFILE")
	_ = first.Close()
	wantPrefix(t, "in its place", w.connect("example.com", 80).ask(get), "200")
}
