package batch

import (
	"context"
	"slices"
	"sync"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/internal/hostfs"
)

// claims keeps a run apart from those that could swap one of its paths for a
// link, between our check and the engine's use of it. Runs that conflict take
// turns, in the order in which they came. The zero value is ready.
type claims struct {
	mu   sync.Mutex
	held []*claim
}

type claim struct {
	grants grants
	wasm   bool // the script can neither move nor remove its own grants
	done   chan struct{}
}

// threatens reports whether c's script could replace a path of other's.
func (c *claim) threatens(other *claim) bool {
	return slices.ContainsFunc(other.grants, func(theirs grant) bool {
		return c.grants.canReplace(theirs.path) && !c.pins(theirs.path)
	})
}

func (c *claim) pins(path string) bool {
	return c.wasm && slices.ContainsFunc(c.grants, func(g grant) bool { return g.field != pythonField && g.path == path })
}

// take waits until no other run can replace the granted paths, and checks that
// none did. Call release after the run, whatever the error.
func (cs *claims) take(ctx context.Context, granted grants, name ijfw.Engine) (release func(), err error) {
	mine := &claim{granted, name == ijfw.EngineWasm, make(chan struct{})}
	cs.mu.Lock()
	earlier := slices.Clone(cs.held)
	cs.held = append(cs.held, mine)
	cs.mu.Unlock()
	release = func() {
		cs.mu.Lock()
		defer cs.mu.Unlock()
		cs.held = slices.DeleteFunc(cs.held, func(c *claim) bool { return c == mine })
		close(mine.done)
	}
	for _, other := range earlier {
		if other.threatens(mine) || mine.threatens(other) {
			select {
			case <-other.done:
			case <-ctx.Done():
				return release, ctx.Err()
			}
		}
	}
	for _, g := range granted {
		if now, err := hostfs.Real(g.path); err != nil || now != g.path {
			return release, badRequest("%s %q was removed or replaced by a link after it was granted: put it back", g.field, g.path)
		}
	}
	return release, nil
}
