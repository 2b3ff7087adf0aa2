// Package engines says what runs under each engine name can do, from what the
// engines declare. It starts nothing.
package engines

import (
	"slices"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/engine/goja"
	"github.com/ijfw/ijfw-wasm/engine/native"
	"github.com/ijfw/ijfw-wasm/engine/wasm"
	"github.com/ijfw/ijfw-wasm/policy"
)

// Choice holds the engines that a name stands for. The first is the usual one,
// and the last reaches furthest.
type Choice []engine.Declarer

var named = map[string]Choice{
	"wasm":   {new(wasm.Engine)},
	"native": {new(native.Engine)},
	"goja":   {new(goja.Engine)},
	"auto":   {new(wasm.Engine), new(native.Engine)},
}

// Named returns the choice that a request's engine name makes.
func Named(name string) (Choice, error) {
	if c, ok := named[name]; ok {
		return c, nil
	}
	return nil, engine.Errorf(engine.CodeBadRequest, "unknown engine %.80q: choose wasm, native, auto or goja", name)
}

// Honouring names the engine to recommend for a setting, or none.
func Honouring(s engine.Setting) string {
	for _, e := range named["auto"] {
		if c := e.Capabilities(); c.Honours(s) {
			return c.Name
		}
	}
	return ""
}

// Usual describes the engine that a script gets unless it needs more.
func (c Choice) Usual() engine.Capabilities { return c[0].Capabilities() }

// Reach is the most that any script can get at.
func (c Choice) Reach() engine.Reach { return c[len(c)-1].Capabilities().Reach }

// Wraps reports whether a run with policy p can have processes under an OS wrapper.
func (c Choice) Wraps(p *policy.Policy) bool {
	return c.Reach() == engine.ReachHost || len(p.AllowRun) > 0
}

// Only describes the engine if there is just one. Otherwise it promises nothing.
func (c Choice) Only() engine.Capabilities {
	if len(c) > 1 {
		return engine.Capabilities{}
	}
	return c.Usual()
}

// MayDegrade reports whether a policy can accept incomplete confinement. It cannot
// where the script's text chooses the engine.
func (c Choice) MayDegrade() bool { return c.Only().Reach == engine.ReachHost }

// HasSessions reports whether the usual engine has them.
func (c Choice) HasSessions() bool {
	_, ok := c[0].(engine.Opener)
	return ok
}

// DropGrants takes back the grants of p that the choice would refuse. Where there
// are several engines, one of them honours each.
func (c Choice) DropGrants(p *policy.Policy) {
	if len(c) == 1 {
		c.Usual().DropGrants(p)
	}
}

// Under returns the engines that a run with policy p can get, or else the last
// with its refusal.
func (c Choice) Under(p policy.Policy) (_ Choice, refusal error) {
	if len(c) > 1 {
		p.Sandbox = "" // it is for whichever has wrappers, if that is chosen
	}
	left := slices.DeleteFunc(slices.Clone(c), func(e engine.Declarer) bool {
		refusal = e.Capabilities().Refuse(&engine.Request{Policy: p})
		return refusal != nil
	})
	if len(left) == 0 {
		return c[len(c)-1:], refusal
	}
	return left, nil
}
