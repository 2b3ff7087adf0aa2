package batch

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/policy"
)

// over returns base with the line's fields in place of its own, whatever they
// grant. Only hide and env add to what is there.
func (r *request) over(base ijfw.Request) (ijfw.Request, error) {
	req, p := base, &base.Policy
	var err error
	if req.Engine, err = r.engineOver(base.Engine); err != nil {
		return req, err
	}
	if req.Engine != base.Engine {
		dropUnusable(p, req.Engine)
	}
	setText(&req.Language, r.language)
	setText(&req.Script, r.script)
	setText(&req.SessionID, r.sessionID)
	req.Args = r.args
	if r.stdin != nil {
		req.Stdin = strings.NewReader(*r.stdin)
	}

	setText(&p.ProjectRoot, r.projectRoot)
	setText(&p.Cwd, r.cwd)
	setText(&p.Sandbox, r.sandbox)
	set(&p.AllowNet, r.allowNet)
	set(&p.AllowDegraded, r.allowDegraded)
	set(&p.Deterministic, r.deterministic)
	set(&p.Fuel, r.fuel)
	set(&p.Memory, r.memoryBytes)
	set(&p.Disk, r.diskBytes)
	if r.timeoutMs != nil {
		p.Timeout = time.Duration(min(*r.timeoutMs, int64(math.MaxInt64/time.Millisecond))) * time.Millisecond
	}
	setList(&p.AllowedPaths, r.allowedPaths)
	setList(&p.ReadPaths, r.readPaths)
	setList(&p.PythonPaths, r.pythonPaths)
	p.Hide = slices.Concat(p.Hide, r.hide)
	if len(r.env) > 0 {
		env := map[string]string{}
		maps.Copy(env, p.Env)
		maps.Copy(env, r.env)
		p.Env = env
	}
	req.Policy = *p
	return req, nil
}

func (r *request) engineOver(base ijfw.Engine) (ijfw.Engine, error) {
	var named ijfw.Engine
	if setText(&named, r.engine); named != "" {
		if err := checkEngine(named); err != nil {
			return "", err
		}
	}
	switch {
	case r.vmOnly == nil:
	case named != "" && *r.vmOnly != (named == ijfw.EngineGoja):
		return "", badRequest("vmOnly %t contradicts the engine %q: leave one out", *r.vmOnly, named)
	case *r.vmOnly:
		return ijfw.EngineGoja, nil
	case named == "" && base == ijfw.EngineGoja:
		return ijfw.EngineWasm, nil
	}
	return cmp.Or(named, base), nil
}

// reach ranks the engines by what a script can get at.
var reach = map[ijfw.Engine]int{ijfw.EngineGoja: 1, ijfw.EngineWasm: 2, ijfw.EngineAuto: 3, ijfw.EngineNative: 3}

func checkEngine(name ijfw.Engine) error {
	if reach[name] == 0 {
		return badRequest("unknown engine %.80q: choose wasm, native, auto or goja", name)
	}
	return nil
}

// dropUnusable takes back the flags' grants that the line's engine would refuse.
// Limits stay, so that an engine which cannot enforce one says so.
func dropUnusable(p *policy.Policy, name ijfw.Engine) {
	if reach[name] < reach[ijfw.EngineNative] {
		p.AllowNet, p.Sandbox = false, ""
	}
	if name == ijfw.EngineGoja {
		p.AllowedPaths, p.ReadPaths = nil, nil
	}
}

func set[T any](into, value *T) {
	if value != nil {
		*into = *value
	}
}

func setText[T ~string](into *T, value *string) {
	if value != nil {
		*into = T(*value)
	}
}

func setList(into *[]string, value []string) {
	if value != nil {
		*into = value
	}
}
