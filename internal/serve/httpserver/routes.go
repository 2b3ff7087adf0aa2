package httpserver

import (
	"bytes"
	"context"
	"crypto/sha256"
	"crypto/subtle"
	_ "embed"
	"errors"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/internal/serve/observe"
	"github.com/ijfw/ijfw-wasm/internal/service"
	"github.com/ijfw/ijfw-wasm/internal/wire"
)

//go:embed openapi.json
var openAPI []byte

// access says which tokens open a route.
type access int

const (
	anyone  access = iota
	readers        // a caller's, or that for metrics
	callers
)

// A route's handler gets the caller's account, which is nil unless the token is a caller's.
// It returns a refusal only before it has written anything.
type route struct {
	method, path string
	access       access
	handle       func(*server, *response, *http.Request, *account) error
}

var routes = []route{
	{"POST", "/v1/run", callers, (*server).run},
	{"DELETE", "/v1/sessions/{name}", callers, (*server).closeSession},
	{"GET", "/v1/connect", callers, (*server).connect},
	{"POST", "/mcp", callers, (*server).mcp},
	{"GET", "/healthz", anyone, (*server).healthz},
	{"GET", "/readyz", anyone, (*server).readyz},
	{"GET", "/metrics", readers, (*server).metrics},
	{"GET", "/openapi.json", readers, (*server).openAPI},
}

func (s *server) route() {
	s.routes = http.NewServeMux()
	for _, rt := range routes {
		s.routes.HandleFunc(rt.method+" "+rt.path, func(w http.ResponseWriter, r *http.Request) {
			a, err := s.authenticate(r, rt.access)
			if err == nil {
				err = s.handle(w.(*response), r, rt, a)
			}
			if err != nil {
				s.refuse(w.(*response), a, err)
			}
		})
	}
}

func (s *server) ServeHTTP(raw http.ResponseWriter, r *http.Request) {
	w := &response{ResponseWriter: raw, control: http.NewResponseController(raw), patience: s.patience}
	if r.ContentLength != 0 { // net/http reads what is left of a body before it answers
		w.expect(time.Now().Add(s.patience))
	}
	defer w.hurry() // for what net/http still has to send
	w.Header().Set("Cache-Control", "no-store")
	switch origin := r.Header.Get("Origin"); {
	case origin == "" || isOwnAddress(origin, r.Host):
	case !slices.ContainsFunc(s.Origins, func(allowed string) bool { return strings.EqualFold(allowed, origin) }):
		err := engine.Errorf(engine.CodeBadRequest, "pages of %.200q may not call this server: its operator can pass --allow-origin", origin)
		if r.URL.Path == "/mcp" { // as that protocol demands
			err = withStatus{err, http.StatusForbidden}
		}
		s.refuse(w, nil, err)
		return
	default:
		h := w.Header()
		h.Set("Access-Control-Allow-Origin", origin)
		h.Set("Access-Control-Expose-Headers", "Retry-After, Mcp-Session-Id")
		if r.Method == http.MethodOptions {
			h.Set("Access-Control-Allow-Methods", "GET, POST, DELETE")
			h.Set("Access-Control-Allow-Headers", "Authorization, *")
			w.WriteHeader(http.StatusNoContent)
			return
		}
	}
	s.routes.ServeHTTP(w, r)
}

// isOwnAddress reports whether origin is this server's, by a name that no DNS record can lend
// to another's page. Some WebSocket libraries send that by themselves.
func isOwnAddress(origin, host string) bool {
	u, err := url.Parse(origin)
	return err == nil && u.Host == host && (u.Hostname() == "localhost" || net.ParseIP(u.Hostname()) != nil)
}

func (s *server) authenticate(r *http.Request, needed access) (*account, error) {
	if needed == anyone {
		return nil, nil
	}
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if token = strings.TrimSpace(token); !strings.EqualFold(scheme, "Bearer") || token == "" {
		return nil, engine.Errorf(wire.CodeUnauthorized, `the request has no token: send the header "Authorization: Bearer TOKEN"`)
	}
	given, forMetrics := sha256.Sum256([]byte(token)), sha256.Sum256([]byte(s.MetricsToken))
	switch a := s.accounts[given]; {
	case a != nil:
		return a, nil
	case subtle.ConstantTimeCompare(given[:], forMetrics[:]) == 0:
		return nil, engine.Errorf(wire.CodeUnauthorized, "the token is not one of this server's")
	case needed == callers:
		return nil, engine.Errorf(wire.CodeUnauthorized, "that token only reads the metrics: send a tenant's")
	}
	return nil, nil
}

func (s *server) handle(w *response, r *http.Request, rt route, a *account) error {
	if rt.access != callers { // which must answer also when the server is full
		return rt.handle(s, w, r, a)
	}
	if !a.connections.take(1) {
		return engine.Errorf(wire.CodeBusy, "you have %d connections in use, which is the most: send more requests on one WebSocket", a.connections.limit)
	}
	defer a.connections.give(1)
	defer s.open.use(r)()
	s.Observer.Connected(a.name, 1)
	defer s.Observer.Connected(a.name, -1)
	return rt.handle(s, w, r.WithContext(observe.Extract(r.Context(), r.Header)), a)
}

// receive admits a request, and then reads its body.
func (a *account) receive(w *response, r *http.Request) (t *ticket, body []byte, err error) {
	if r.ContentLength > wire.MaxLine {
		return nil, nil, errTooLarge
	}
	if t, err = a.admit(0); err != nil {
		return nil, nil, err
	}
	if body, err = a.read(r.Body, w.expect); err != nil {
		t.release()
		if _, coded := errors.AsType[*engine.Error](err); errors.Is(err, os.ErrDeadlineExceeded) {
			err = engine.Errorf(engine.CodeBadRequest, "the body came more slowly than 64 KiB in %v", a.server.patience)
		} else if !coded {
			err = engine.Errorf(engine.CodeBadRequest, "cannot read the body: %w", err)
		}
		return nil, nil, err
	}
	t.size, w.bodyRead = len(body), true
	return t, bytes.TrimPrefix(body, []byte("\ufeff")), nil
}

func (s *server) run(w *response, r *http.Request, a *account) error {
	t, body, err := a.receive(w, r)
	if err != nil {
		return err
	}
	defer t.release()
	request, err := wire.Parse(body)
	if err == nil {
		answer(r.Context(), w, t, request)
	}
	return err
}

func (s *server) closeSession(w *response, r *http.Request, a *account) error {
	t, err := a.admit(0)
	if err != nil {
		return err
	}
	defer t.release()
	answer(r.Context(), w, t, wire.Request{CloseSession: wire.Name(r.PathValue("name"))})
	return nil
}

// answer runs a request, and writes its events and its answer, or else its refusal.
func answer(ctx context.Context, w *response, t *ticket, request wire.Request) {
	var sending sync.Mutex // a script's last write may outlast it
	begun, ended := false, false
	send := func(line []byte) error {
		if !begun {
			w.Header().Set("Content-Type", "application/x-ndjson")
		}
		begun = true
		return w.send(line)
	}
	event := func(e wire.Event) error {
		sending.Lock()
		defer sending.Unlock()
		if e.ID = request.ID; ended {
			return net.ErrClosed
		}
		return send(e.Line())
	}
	job := &service.Job{Request: request}
	streams := []*wire.Stream{{Name: "stdout", Send: event}, {Name: "stderr", Send: event}}
	if request.Stream {
		job.Stdout, job.Stderr = streams[0], streams[1]
	}
	out, err := t.Do(ctx, job)
	for _, stream := range streams {
		if rest, held := stream.Rest(); held {
			_ = event(rest)
		}
	}
	sending.Lock()
	defer sending.Unlock()
	switch ended = true; {
	case err != nil && !begun:
		w.refuse(err)
	case request.Stream:
		_ = send(wire.Answer(request.ID, 1, out.Form(&request), err))
	default:
		w.object(http.StatusOK, wire.Answer(request.ID, 1, out.Form(&request), nil))
	}
}

func (s *server) mcp(w *response, r *http.Request, a *account) error {
	t, body, err := a.receive(w, r)
	if err != nil {
		return err
	}
	defer t.release()
	tools, err := a.mcpTools(r.Context())
	if err == nil {
		a.mcp.Serve(w, r, body, tools, t)
	}
	return err
}

func (s *server) healthz(w *response, _ *http.Request, _ *account) error {
	w.object(http.StatusOK, []byte(`{"ok":true}`+"\n"))
	return nil
}

func (s *server) readyz(w *response, r *http.Request, _ *account) error {
	s.mu.Lock()
	draining := s.draining
	s.mu.Unlock()
	if draining {
		w.refuse(errDraining)
	} else if err := s.Ready(r.Context()); err != nil { // whose text is not for anyone to read
		w.refuse(engine.Errorf(wire.CodeUnavailable, "the server cannot run scripts yet"))
	} else {
		return s.healthz(w, r, nil)
	}
	return nil
}

func (s *server) metrics(w *response, r *http.Request, a *account) error {
	only := ""
	if a != nil && a.Tenant != nil {
		only = a.name
	}
	s.Observer.Metrics(only).ServeHTTP(w, r)
	return nil
}

func (s *server) openAPI(w *response, _ *http.Request, _ *account) error {
	w.object(http.StatusOK, openAPI)
	return nil
}

// refuse answers and counts a request that did not become a job.
func (s *server) refuse(w *response, a *account, err error) {
	tenant := ""
	if a != nil {
		tenant = a.name
	}
	s.Observer.Refused(tenant, string(wire.ErrorOf(err, engine.CodeStartFailed).Code))
	w.refuse(err)
}
