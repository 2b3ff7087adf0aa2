package batch

import (
	"context"
	"errors"

	ijfw "github.com/ijfw/ijfw-wasm"
)

// Gate holds requests that come by another protocol to the rules for a line. It
// is safe for concurrent use.
type Gate struct{ server *server }

// NewGate returns a gate that lets nothing through beyond base.
func NewGate(runner Runner, base ijfw.Request) (*Gate, error) {
	s, err := newServer(runner, Config{Base: base, Jobs: 1})
	return &Gate{s}, err
}

// Run runs a script, in a narrower project if one is named. Errors call that projectRoot.
func (g *Gate) Run(ctx context.Context, language ijfw.Language, script, project string) (ijfw.Result, error) {
	r := request{language: new(string(language)), script: &script}
	if project != "" {
		r.projectRoot = &project
	}
	res, err := g.server.run(ctx, &r)
	if wide, ok := errors.AsType[tooWide](err); ok {
		err = badRequest("%s", string(wide)) // without the advice on lines
	}
	return res, err
}

// tooWide says how a request asks for more than the flags give.
type tooWide string

func (e tooWide) Error() string { return string(e) }
