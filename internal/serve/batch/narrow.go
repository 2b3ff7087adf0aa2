package batch

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/engine/wasm"
	"github.com/ijfw/ijfw-wasm/internal/run/resolve"
	"github.com/ijfw/ijfw-wasm/policy"
)

// ceiling is the most that a line may ask for: the flags, as they resolved when
// the batch started.
type ceiling struct {
	base   ijfw.Request      // with every limit and hide pattern spelled out
	grants grants            // of base
	real   map[string]string // from each path in base to its resolved form
	hide   wasm.Hide
}

// newCeiling checks the flags, so that a mistake in them is reported once.
func newCeiling(base ijfw.Request) (*ceiling, error) {
	if err := checkEngine(base.Engine); err != nil {
		return nil, err
	}
	resolved, err := resolvePolicy(base.Policy)
	if err != nil {
		return nil, err
	}
	c := &ceiling{base: base, real: map[string]string{}}
	p := &c.base.Policy
	p.Timeout = cmp.Or(p.Timeout, resolved.Timeout) // one above the cap keeps its warning
	p.Memory, p.Disk, p.Hide = resolved.Memory, resolved.Disk, resolved.Hide
	p.AllowDegraded = p.AllowDegraded && base.Engine == ijfw.EngineNative // auto never accepts it
	if c.hide, err = wasm.ParseHide(p.Hide); err != nil {
		return nil, badRequest("%w", err)
	}
	c.grants = grantsOf(&resolved)
	err = eachPath(p, func(_, spelled string) (string, error) {
		path, err := planned(spelled)
		spelled = c.grants.steadySpelling(spelled, path)
		c.real[spelled] = path
		return spelled, err
	})
	return c, err
}

func resolvePolicy(p policy.Policy) (policy.Policy, error) {
	host := resolve.Host{MaxTimeout: policy.DefaultMaxTimeout, MaxOutput: policy.DefaultMaxOutput}
	resolved, err := host.Policy(p)
	return resolved.Policy, err
}

// widens returns the error for a field that asks for more than the flags give.
func widens(field, format string, args ...any) error {
	return badRequest("%w: a line may only narrow the flags, unless batch has --trust-requests", tooWide(field+" "+fmt.Sprintf(format, args...)))
}

// narrow returns the run that a line asks for and its resolved paths, or an
// error if that is more than the ceiling. It never lowers a request to fit.
func (c *ceiling) narrow(r *request) (ijfw.Request, grants, error) {
	req, err := r.over(c.base)
	if err != nil {
		return req, nil, err
	}
	if err := cmp.Or(c.checkRules(r, &req), c.checkLimits(&req.Policy), c.checkEnv(r.env), checkHide(r.hide)); err != nil {
		return req, nil, err
	}
	granted, err := c.narrowPaths(r, &req)
	return req, granted, err
}

func (c *ceiling) checkRules(r *request, req *ijfw.Request) error {
	p, most := &req.Policy, &c.base.Policy
	wider := reach[req.Engine] > reach[c.base.Engine]
	switch {
	case wider && r.engine == nil:
		return widens("vmOnly", "is false, and the command has --vm-only")
	case wider:
		return widens("engine", "%q reaches further than the command's, %s", req.Engine, c.base.Engine)
	case p.AllowNet && !most.AllowNet:
		return widens("allowNet", "is true, and the command has no --allow-net")
	case p.AllowDegraded && !most.AllowDegraded:
		return widens("allowDegraded", "is true, and the command has no --engine native --allow-degraded")
	case most.Deterministic && !p.Deterministic:
		return widens("deterministic", "is false, and the command has --deterministic")
	case r.sandbox != nil && p.Sandbox != most.Sandbox:
		return widens("sandbox", "%.80q may confine less than the command's, %s", p.Sandbox, cmp.Or(most.Sandbox, "the best that works"))
	}
	return nil
}

func (c *ceiling) checkLimits(p *policy.Policy) error {
	most := &c.base.Policy
	for _, limit := range []struct {
		field, flag string
		asked, most int64
	}{
		{"timeoutMs", "--timeout", p.Timeout.Milliseconds(), most.Timeout.Milliseconds()},
		{"fuel", "--fuel", p.Fuel, cmp.Or(most.Fuel, p.Fuel)},
		{"memoryBytes", "--memory", p.Memory, most.Memory},
		{"diskBytes", "--disk", p.Disk, most.Disk},
	} {
		if limit.asked > limit.most {
			return widens(limit.field, "is above the %d that %s allows", limit.most, limit.flag)
		}
	}
	return nil
}

func (c *ceiling) checkEnv(env map[string]string) error {
	for _, name := range slices.Sorted(maps.Keys(env)) {
		if strings.HasPrefix(strings.ToUpper(name), "IJFW_") {
			return widens("env", "sets %.80q, and names that start with IJFW_ are the command's", name)
		}
		for taken := range c.base.Policy.Env {
			if strings.EqualFold(name, taken) { // Windows ignores case
				return widens("env", "sets %.80q, which --env has set", name)
			}
		}
	}
	return nil
}

func checkHide(patterns []string) error {
	for _, pattern := range patterns {
		for line := range strings.SplitSeq(pattern, "\n") {
			if strings.HasPrefix(line, "!") {
				return widens("hide", "has the exception %.80q", line)
			}
		}
	}
	return nil
}
