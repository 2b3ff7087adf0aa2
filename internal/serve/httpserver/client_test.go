package httpserver

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/internal/serve/observe"
	"github.com/ijfw/ijfw-wasm/internal/service"
	"github.com/ijfw/ijfw-wasm/tests/testcache"
)

// site is a server on loopback, whose scripts are JavaScript.
type site struct {
	testing.TB
	address string
	client  *http.Client
	runner  *ijfw.Runner
	stop    func()       // as SIGTERM does
	served  func() error // waits for Serve
	audit   lockedBuffer // complete once served has returned
}

type lockedBuffer struct {
	sync.Mutex
	text bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.Lock()
	defer b.Unlock()
	return b.text.Write(p)
}

type settings struct {
	Config
	base    ijfw.Request
	memory  int64
	options []ijfw.Option
	wrap    func(service.Doer) service.Doer
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(t testing.TB, changes ...func(*settings)) *site {
	c := settings{Config: Config{
		Callers: []Caller{{Token: "key", MaxRuns: 4}}, MaxConnections: 2048, MaxQueue: 16, Drain: time.Minute, patience: time.Minute,
		Ready: func(context.Context) error { return nil },
	}, base: ijfw.Request{Language: ijfw.JavaScript}, wrap: func(d service.Doer) service.Doer { return d }}
	for _, change := range changes {
		change(&c)
	}
	s := &site{TB: t, client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}}}
	var err error
	c.Observer, err = observe.New(t.Context(), observe.Config{Audit: &s.audit})
	must(t, err)
	s.runner, err = ijfw.New(append(c.options, ijfw.WithCacheDir(testcache.Dir()), ijfw.WithObserver(c.Observer.Audit))...)
	must(t, err)
	local, err := service.New(s.runner, service.Config{Base: c.base, MaxSessions: 16, SessionIdle: time.Hour})
	must(t, err)
	var shares []service.Share
	for _, caller := range c.Callers {
		shares = append(shares, service.Share{Tenant: caller.Tenant, Runs: caller.MaxRuns})
	}
	must(t, local.Divide(shares, c.memory, 0))
	c.Doer = c.wrap(local)
	c.Terms = func(_ context.Context, t *service.Tenant) (service.Terms, error) { return local.Describe(t) }

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	ctx, stop := context.WithCancel(context.Background())
	ended := make(chan error, 1)
	go func() { ended <- Serve(ctx, listener, c.Config) }()
	s.address, s.stop = listener.Addr().String(), stop
	s.served = sync.OnceValue(func() error {
		defer c.Observer.Close()
		return <-ended
	})
	t.Cleanup(func() {
		s.client.CloseIdleConnections()
		stop()
		must(t, s.served())
		must(t, s.runner.Close())
	})
	return s
}

func tenants(all ...*service.Tenant) func(*settings) {
	return func(c *settings) {
		c.Callers, c.MetricsToken = nil, "operator"
		for _, t := range all {
			c.Callers = append(c.Callers, Caller{Token: t.Name + "-key", Tenant: t, MaxRuns: t.MaxRuns})
		}
	}
}

// stall runs the script "stall" by saying so on begun, and waiting for resume or for its context.
type stall struct {
	service.Doer
	begun, ended chan string
	resume       chan struct{}
}

func newStall() *stall {
	return &stall{begun: make(chan string, 4096), ended: make(chan string, 4096), resume: make(chan struct{})}
}

func (s *stall) install(c *settings) {
	c.wrap = func(next service.Doer) service.Doer {
		s.Doer = next
		return s
	}
}

func (s *stall) Do(ctx context.Context, job *service.Job) (out service.Outcome, err error) {
	if job.Script != "stall" {
		return s.Doer.Do(ctx, job)
	}
	s.begun <- string(job.Session)
	select {
	case <-s.resume:
		out.Reason = ijfw.ReasonExited
	case <-ctx.Done():
		out.Result = service.Canceled()
	}
	s.ended <- string(out.Reason)
	return out, nil
}

type reply struct {
	status int
	header http.Header
	text   string
}

func (r reply) String() string { return fmt.Sprint(r.status, " ", r.text) }

func (s *site) open(ctx context.Context, token, method, path string, body io.Reader, headers ...string) (*http.Response, error) {
	r, err := http.NewRequestWithContext(ctx, method, "http://"+s.address+path, body)
	must(s, err)
	if token != "" {
		r.Header.Set("Authorization", "Bearer "+token)
	}
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	return s.client.Do(r)
}

func (s *site) ask(token, method, path, body string, headers ...string) reply {
	res, err := s.open(s.Context(), token, method, path, strings.NewReader(body), headers...)
	if err != nil {
		return reply{text: err.Error()}
	}
	defer res.Body.Close()
	text, _ := io.ReadAll(res.Body)
	return reply{res.StatusCode, res.Header, string(text)}
}

func (s *site) run(token, body string) reply { return s.ask(token, "POST", "/v1/run", body) }

func (s *site) later(token, body string) <-chan reply {
	got := make(chan reply, 1)
	go func() { got <- s.run(token, body) }()
	return got
}

func (s *site) want(got reply, status int, parts ...string) {
	s.Helper()
	for _, part := range append(parts, "") {
		if got.status != status || !strings.Contains(got.text, part) {
			s.Fatalf("want %d with %q, got %.2000s", status, part, got)
		}
	}
	if (status == 429 || status == 503) && got.header.Get("Retry-After") == "" {
		s.Errorf("%s has no Retry-After", got)
	}
}

// eventually waits for a state that nothing announces.
func (s *site) eventually(what string, holds func() bool) {
	s.Helper()
	for began := time.Now(); time.Since(began) < 2*time.Minute; time.Sleep(10 * time.Millisecond) {
		if holds() {
			return
		}
	}
	s.Fatalf("it never came about that %s", what)
}

func (s *site) awaitMetric(token, line string) {
	s.Helper()
	s.eventually(line, func() bool { return strings.Contains(s.ask(token, "GET", "/metrics", "").text, line+"\n") })
}

type line struct {
	*site
	conn *websocket.Conn
}

func (s *site) dial(token string, query ...string) line {
	s.Helper()
	l, err := s.tryDial(token, query...)
	must(s, err)
	return l
}

func (s *site) tryDial(token string, query ...string) (line, error) {
	options := &websocket.DialOptions{HTTPHeader: http.Header{"Authorization": {"Bearer " + token}}}
	conn, _, err := websocket.Dial(s.Context(), "ws://"+s.address+"/v1/connect?"+strings.Join(query, "&"), options) //nolint:bodyclose // the library's
	if err == nil {
		conn.SetReadLimit(-1)
		s.Cleanup(func() { _ = conn.CloseNow() })
	}
	return line{s, conn}, err
}

func (l line) send(text string) {
	l.Helper()
	must(l, l.conn.Write(l.Context(), websocket.MessageText, []byte(text)))
}

func (l line) expect(parts ...string) {
	l.Helper()
	_, text, err := l.conn.Read(l.Context())
	must(l, err)
	if !json.Valid(text) || bytes.HasSuffix(text, []byte("\n")) {
		l.Errorf("the message is not just an object: %.200q", text)
	}
	l.want(reply{text: string(text)}, 0, parts...)
}
