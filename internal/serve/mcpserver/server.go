// Package mcpserver offers a runner to a model, as tools of the Model Context
// Protocol. The operator's [Config] is the whole policy: a call can only narrow it.
package mcpserver

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/internal/run/resolve"
	"github.com/ijfw/ijfw-wasm/internal/run/runlog"
	"github.com/ijfw/ijfw-wasm/internal/serve/batch"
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

	// MaxText caps a reply's stdout, stderr and value together, in bytes.
	MaxText int

	MaxSessions int
	SessionIdle time.Duration
}

type server struct {
	Config
	resolved policy.Policy // Config.Policy with its defaults and real paths
	runner   *ijfw.Runner
	gate     *batch.Gate   // keeps one script from redirecting the grants of the next
	sessions *sessionTable // nil if the engine has none
	wire     *wire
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
		if err := s.try(ctx); err != nil {
			return err
		}
	}
	protocol := mcp.NewServer(&mcp.Implementation{Name: "ijfw-wasm", Version: s.Version},
		&mcp.ServerOptions{Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}}})
	add := s.addTools
	if s.Compat {
		add = s.addCompatTool
	}
	if err := add(protocol); err != nil {
		return err
	}

	s.wire = newWire(in, out)
	client, err := protocol.Connect(ctx, s.wire.transport(), nil)
	if err != nil {
		return err
	}
	if s.usesWasm() {
		go func() { _ = s.runner.Warm(ctx) }() // a call meets any failure again, and reports it
	}
	// The SDK ends only when every reply is written, and nobody may be reading them.
	ended := make(chan error, 1)
	go func() { ended <- client.Wait() }()
	select {
	case <-ctx.Done():
		return nil
	case <-s.wire.ended:
		return s.wire.err
	case err := <-ended:
		return err
	}
}

func newServer(cfg Config) (*server, error) {
	cfg.Engine = cmp.Or(cfg.Engine, ijfw.EngineWasm)
	cfg.SessionID = cmp.Or(cfg.SessionID, runlog.RandomSession())
	cfg.MaxText = cmp.Or(cfg.MaxText, DefaultMaxText)
	cfg.MaxSessions = cmp.Or(cfg.MaxSessions, DefaultMaxSessions)
	cfg.SessionIdle = cmp.Or(cfg.SessionIdle, DefaultSessionIdle)
	if !slices.Contains([]ijfw.Engine{ijfw.EngineWasm, ijfw.EngineNative, ijfw.EngineAuto, ijfw.EngineGoja}, cfg.Engine) {
		return nil, engine.Errorf(ijfw.ErrBadRequest, "unknown engine %q: choose wasm, native, auto or goja", cfg.Engine)
	}
	host := resolve.Host{MaxTimeout: policy.DefaultMaxTimeout, MaxOutput: policy.DefaultMaxOutput}
	resolved, err := host.Policy(cfg.Policy)
	if err != nil {
		return nil, err
	}
	s := &server{Config: cfg, resolved: resolved.Policy}
	s.runner, err = cfg.NewRunner(ijfw.WithMaxSessions(cfg.MaxSessions), ijfw.WithSessionIdle(cfg.SessionIdle))
	if err != nil {
		return nil, err
	}
	if s.gate, err = batch.NewGate(s.runner, s.request("", "")); err != nil {
		_ = s.runner.Close()
		return nil, err
	}
	if s.usesWasm() {
		s.sessions = newSessionTable(cfg.MaxSessions, cfg.SessionIdle)
	}
	return s, nil
}

// usesWasm reports whether any script can run on the wasm engine.
func (s *server) usesWasm() bool {
	return s.Engine == ijfw.EngineWasm || s.Engine == ijfw.EngineAuto && !s.Policy.AllowNet
}

// try runs an empty statement, so that a policy which the engine refuses stops
// the server and not each call. It leaves out what would prepare an interpreter.
func (s *server) try(ctx context.Context) error {
	refused := s.Engine == ijfw.EngineWasm && (s.Policy.AllowNet || s.Policy.Sandbox != "")
	if s.usesWasm() && !refused {
		return nil
	}
	var first error
	for _, language := range s.languages() {
		res, err := s.runner.Run(ctx, s.request(language, "0"))
		if err == nil {
			_ = os.Remove(res.LogPath)
			return nil
		}
		first = cmp.Or(first, err)
	}
	return first
}

func (s *server) languages() []ijfw.Language {
	if s.Engine == ijfw.EngineGoja {
		return []ijfw.Language{ijfw.JavaScript}
	}
	return []ijfw.Language{ijfw.Python, ijfw.JavaScript}
}

// request has no stdin: the server's own carries the protocol.
func (s *server) request(language ijfw.Language, script string) ijfw.Request {
	return ijfw.Request{Language: language, Script: script, Policy: s.Policy, Engine: s.Engine, SessionID: s.SessionID}
}

func badRequest(format string, args ...any) error {
	return engine.Errorf(ijfw.ErrBadRequest, format, args...)
}

func codeOf(err error) ijfw.Code {
	if coded, ok := errors.AsType[*ijfw.Error](err); ok {
		return coded.Code
	}
	return ijfw.ErrStartFailed
}
