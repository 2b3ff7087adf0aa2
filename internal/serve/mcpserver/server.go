// Package mcpserver offers a runner to a model, as tools of the Model Context
// Protocol. The operator's [Config] is the whole policy: a call can only narrow it.
package mcpserver

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/internal/advice"
	"github.com/ijfw/ijfw-wasm/internal/serve/upstream"
	"github.com/ijfw/ijfw-wasm/internal/service"
	"github.com/ijfw/ijfw-wasm/internal/wire"
	"github.com/ijfw/ijfw-wasm/policy"
)

// The values that apply where a [Config] leaves a field zero.
const (
	DefaultMaxText     = 16 * policy.KiB
	DefaultMaxSessions = 16
	DefaultSessionIdle = 15 * time.Minute
)

// Config is what the operator decides.
type Config struct {
	Version string
	Policy  policy.Policy
	Engine  ijfw.Engine

	// NewRunner is [ijfw.New], with the operator's options before the given ones.
	NewRunner func(...ijfw.Option) (*ijfw.Runner, error)

	// SessionID names the log folder. Empty means a random one for this server.
	SessionID string

	// Warnings are about the configuration, and are repeated in every reply.
	Warnings []string

	// Compat serves ijfw_run in place of run_python and run_javascript.
	Compat bool

	// Upstream, if it has servers, gives scripts their tools.
	Upstream upstream.Config

	// PlainReplies leaves out structured content, beside which some clients drop images.
	PlainReplies bool

	// MaxText caps a reply's stdout, stderr and value together, in bytes.
	MaxText int

	MaxSessions int
	SessionIdle time.Duration

	progressEvery time.Duration
}

type server struct {
	Config
	runner   *ijfw.Runner // nil on HTTP
	doer     service.Doer
	terms    service.Terms
	usual    engine.Capabilities // of the engine that a script gets unless it needs more
	admit    func()              // says that a call has its place in any queue
	upstream *upstream.Set       // nil without any

	offering sync.Mutex // held while the tools are added
	offered  string     // their descriptions
}

// Serve answers one client until in ends or ctx does, neither of which is an
// error. It then stops the scripts that are running and removes their folders.
func Serve(ctx context.Context, cfg Config, in io.Reader, out io.Writer) error {
	s, err := newServer(cfg)
	if err != nil {
		return err
	}
	defer s.runner.Close()
	if !s.Compat { // whose callers expect a refusal as a reply
		if err := s.try(advice.For(ctx, advice.Command)); err != nil {
			return err
		}
	}
	protocol := s.newProtocol()
	if len(s.Upstream.Servers) > 0 {
		if s.Compat || !s.usual.Honours(engine.Tools) {
			return engine.Errorf(ijfw.ErrUnsupported, "--upstream needs run_python and run_javascript on the wasm engine: leave out --compat, --engine and --allow-net")
		}
		s.offering.Lock()
		s.upstream = upstream.Connect(s.Upstream, s.Version, func() { _ = s.addTools(protocol) }) // which cannot fail if it did not at first
		s.offering.Unlock()
		defer s.upstream.Close()
		defer s.runner.Close() // first, which ends the calls
		protocol.AddReceivingMiddleware(s.awaitUpstream)
	}
	protocol.AddReceivingMiddleware(s.reportProgress)
	add := s.addTools
	if s.Compat {
		add = s.addCompatTool
	}
	if err := add(protocol); err != nil {
		return err
	}

	transport := newTransport(in, out)
	s.admit = transport.admit
	if _, err = protocol.Connect(ctx, transport, nil); err != nil {
		return err
	}
	if s.usual.Reach == engine.ReachFiles {
		go func() { _ = s.runner.Warm(ctx) }() // a call meets any failure again, and reports it
	}
	// The SDK itself ends only when every reply is written, and nobody may be reading them.
	select {
	case <-ctx.Done():
		return nil
	case err := <-transport.ended:
		return err
	}
}

func (s *server) newProtocol() *mcp.Server {
	return mcp.NewServer(&mcp.Implementation{Name: "ijfw-wasm", Version: s.Version},
		&mcp.ServerOptions{Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{ListChanged: len(s.Upstream.Servers) > 0}}})
}

// reportProgress tells a client that asks that its call is still under way, since
// many give up on one that is silent for a minute.
func (s *server) reportProgress(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		call, ok := req.(*mcp.CallToolRequest)
		if !ok || call.Params == nil || call.Params.GetProgressToken() == nil {
			return next(ctx, method, req)
		}
		var reporter sync.WaitGroup
		defer reporter.Wait() // none may follow the reply
		running, stop := context.WithCancel(ctx)
		defer stop()
		reporter.Go(func() {
			for began := time.Now(); ; {
				select {
				case <-running.Done():
					return
				case <-time.After(s.progressEvery):
				}
				seconds := time.Since(began).Seconds()
				_ = call.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{
					ProgressToken: call.Params.GetProgressToken(), Progress: seconds, Message: fmt.Sprintf("under way for %.0f s", seconds),
				})
			}
		})
		return next(ctx, method, req)
	}
}

func (cfg Config) withDefaults() Config {
	cfg.MaxText = cmp.Or(cfg.MaxText, DefaultMaxText)
	cfg.MaxSessions = cmp.Or(cfg.MaxSessions, DefaultMaxSessions)
	cfg.SessionIdle = cmp.Or(cfg.SessionIdle, DefaultSessionIdle)
	cfg.progressEvery = cmp.Or(cfg.progressEvery, 2*time.Second)
	return cfg
}

func newServer(cfg Config) (_ *server, err error) {
	s := &server{Config: cfg.withDefaults()}
	if s.runner, err = cfg.NewRunner(ijfw.WithMaxSessions(s.MaxSessions), ijfw.WithSessionIdle(s.SessionIdle)); err != nil {
		return nil, err
	}
	base := ijfw.Request{Policy: cfg.Policy, Engine: cfg.Engine, SessionID: cfg.SessionID}
	core, err := service.New(s.runner, service.Config{Base: base, MaxSessions: s.MaxSessions, SessionIdle: s.SessionIdle})
	if err != nil {
		_ = s.runner.Close()
		return nil, err
	}
	terms, _ := core.Describe(nil) // which fails only for a tenant
	s.serve(core, terms)
	return s, nil
}

func (s *server) serve(doer service.Doer, terms service.Terms) {
	s.doer, s.terms, s.Policy, s.usual = doer, terms, terms.Policy, terms.Engines.Usual()
}

// try runs an empty statement, so that a policy which the engine refuses stops
// the server and not each call. An embedded interpreter, which takes seconds to
// prepare, is taken at its word.
func (s *server) try(ctx context.Context) (first error) {
	if s.usual.Reach == engine.ReachFiles {
		return advice.From(ctx).Error(s.terms.Refusal)
	}
	for _, language := range s.languages() {
		out, err := s.doer.Do(ctx, &service.Job{Request: wire.Request{Language: (*string)(&language), Script: "0"}})
		if err == nil {
			_ = os.Remove(out.LogPath)
			return nil
		}
		first = cmp.Or(first, err)
	}
	return first
}

// languages returns those that have a tool. TypeScript shares JavaScript's.
func (s *server) languages() []ijfw.Language {
	return slices.DeleteFunc(slices.Clone(s.usual.Languages), func(l ijfw.Language) bool { return l == ijfw.TypeScript })
}

func badRequest(format string, args ...any) error {
	return engine.Errorf(ijfw.ErrBadRequest, format, args...)
}
