package batch

import (
	"context"
	"errors"
	"strings"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/policy"
)

// Gate holds requests that come by another protocol to the rules for a line. It
// is safe for concurrent use.
type Gate struct{ server *server }

// NewGate returns a gate that lets nothing through beyond base.
func NewGate(runner Runner, base ijfw.Request) (*Gate, error) {
	s, err := newServer(runner, Config{Base: base, Jobs: 1})
	return &Gate{s}, err
}

// Run runs a script, in a narrower project if one is named. Errors call that by
// argument, its name in the other protocol.
func (g *Gate) Run(ctx context.Context, language ijfw.Language, script, argument, project string) (ijfw.Result, error) {
	r := request{language: new(string(language)), script: &script}
	if project != "" {
		r.projectRoot = &project
	}
	res, err := g.server.run(ctx, &r)
	if wide, ok := errors.AsType[tooWide](err); ok {
		err = badRequest("%s", string(wide)) // without the advice on lines
	}
	if coded, ok := errors.AsType[*ijfw.Error](err); ok && project != "" {
		// The field is named before any path, which may hold the same word.
		if before, after, found := strings.Cut(err.Error(), projectField+" "); found && !strings.Contains(before, `"`) {
			err = engine.Errorf(coded.Code, "%s%s %s", before, argument, after)
		}
	}
	return res, err
}

// Hold is for a caller that runs a script itself, on the named engine. It returns
// the base's policy once its paths are known to lead where they first did, and no
// other run can change that. Call release after the run, whatever the error.
func (g *Gate) Hold(ctx context.Context, name ijfw.Engine) (_ policy.Policy, release func(), err error) {
	c := g.server.ceiling
	release, err = g.server.claims.take(ctx, c.grants, name)
	return c.base.Policy, release, err
}

// tooWide says how a request asks for more than the flags give.
type tooWide string

func (e tooWide) Error() string { return string(e) }
