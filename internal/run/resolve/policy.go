package resolve

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/ijfw/ijfw-wasm/internal/hosts"
	"github.com/ijfw/ijfw-wasm/internal/patch"
	"github.com/ijfw/ijfw-wasm/policy"
)

// Host is what the operator fixes for every run.
type Host struct {
	MaxTimeout time.Duration
	MaxOutput  int64
	Env        map[string]string // from [HostEnv], or nil
	Protected  []string          // folders in which nothing may be granted
}

// Resolved is a policy as an engine wants it.
type Resolved struct {
	Policy  policy.Policy
	Aliases map[string]string // see engine.Request

	GrantWarnings []string // about paths outside the project
	LimitWarnings []string // about limits that were lowered
}

// Policy checks and completes p. It changes nothing that p refers to.
func (h *Host) Policy(p policy.Policy) (Resolved, error) {
	r := Resolved{Policy: p}
	if err := cmp.Or(checkCaps(&p), r.limits(h)); err != nil {
		return Resolved{}, err
	}
	if err := r.paths(h); err != nil {
		return Resolved{}, err
	}
	if err := r.cwd(); err != nil {
		return Resolved{}, err
	}
	if err := checkPrograms(p.AllowRun); err != nil {
		return Resolved{}, err
	}
	if len(p.AllowHosts)+len(p.HostHeaders) > 0 {
		if err := hosts.Check(&p); err != nil {
			return Resolved{}, badRequest("%w", err)
		}
	}
	if err := r.overlay(); err != nil {
		return Resolved{}, err
	}
	switch p.Sandbox {
	case "", policy.Bwrap, policy.Nsjail, policy.Landlock, policy.Firejail, policy.SandboxExec:
	default:
		return Resolved{}, badRequest("unknown sandbox %.80q: choose bwrap, nsjail, landlock, firejail or sandbox-exec", p.Sandbox)
	}
	var err error
	r.Policy.Env, err = environment(h.Env, p.Env)
	return r, err
}

func (r *Resolved) limits(h *Host) error {
	p := &r.Policy
	const fix = "give a positive one, or zero for the default"
	switch {
	case p.Timeout < 0:
		return badRequest("the timeout %v is negative: %s", p.Timeout, fix)
	case p.Fuel < 0:
		return badRequest("the fuel limit %d is negative: %s", p.Fuel, fix)
	case p.Memory < 0:
		return badRequest("the memory limit %d is negative: %s", p.Memory, fix)
	case p.Disk < 0:
		return badRequest("the disk limit %d is negative: %s", p.Disk, fix)
	case p.MaxOutput < 0:
		return badRequest("the output limit %d is negative: %s", p.MaxOutput, fix)
	case p.MaxHostCalls < 0:
		return badRequest("the limit of %d calls to host functions is negative: %s", p.MaxHostCalls, fix)
	case p.MaxHostOverlap < 0, p.MaxHostOverlap > maxOverlap:
		return badRequest("%d calls to tools cannot overlap: give a number up to %d, or zero for the default", p.MaxHostOverlap, maxOverlap)
	case p.MaxHostPayload < 0:
		return badRequest("the payload limit %d of host functions is negative: %s", p.MaxHostPayload, fix)
	case p.MaxHTTPRequests < 0:
		return badRequest("the limit of %d HTTP requests is negative: %s", p.MaxHTTPRequests, fix)
	case p.MaxHTTPBytes < 0:
		return badRequest("the limit of %d bytes over HTTP is negative: %s", p.MaxHTTPBytes, fix)
	}
	if p.Timeout > h.MaxTimeout {
		r.LimitWarnings = append(r.LimitWarnings,
			fmt.Sprintf("the timeout of %g s was lowered to the cap of %g s", p.Timeout.Seconds(), h.MaxTimeout.Seconds()))
	}
	if p.MaxOutput > h.MaxOutput {
		r.LimitWarnings = append(r.LimitWarnings,
			fmt.Sprintf("the output limit of %d bytes was lowered to the cap of %d", p.MaxOutput, h.MaxOutput))
	}
	p.Timeout = min(cmp.Or(p.Timeout, policy.DefaultTimeout), h.MaxTimeout)
	p.MaxOutput = min(cmp.Or(p.MaxOutput, h.MaxOutput), h.MaxOutput)
	p.Memory = cmp.Or(p.Memory, policy.DefaultMemory)
	p.Disk = cmp.Or(p.Disk, policy.DefaultDisk)
	p.MaxHostCalls = cmp.Or(p.MaxHostCalls, policy.DefaultMaxHostCalls)
	p.MaxHostOverlap = cmp.Or(p.MaxHostOverlap, policy.DefaultMaxHostOverlap)
	p.MaxHostPayload = cmp.Or(p.MaxHostPayload, policy.DefaultMaxHostPayload)
	p.MaxHTTPRequests = cmp.Or(p.MaxHTTPRequests, policy.DefaultMaxHTTPRequests)
	p.MaxHTTPBytes = cmp.Or(p.MaxHTTPBytes, policy.DefaultMaxHTTPBytes)
	return nil
}

// checkPrograms accepts only names, since it is the host's PATH that finds a program.
func checkPrograms(names []string) error {
	const most, longest = 64, 255
	if len(names) > most {
		return badRequest("%d programs are allowed, and %d is the most: allow sh, which can start the others", len(names), most)
	}
	for _, name := range names {
		switch {
		case strings.ContainsAny(name, ", "):
			return badRequest("the program %.80q is not one name: allow each by itself, and without arguments", name)
		case strings.Trim(name, ".") == "" || len(name) > longest || strings.ContainsAny(name, `/\`) || strings.ContainsFunc(name, unicode.IsControl):
			return badRequest(`the program %.80q is not a name: give one that is on PATH, such as "git", without its folder`, name)
		}
	}
	return nil
}

func (r *Resolved) cwd() error {
	p := &r.Policy
	p.Cwd = cmp.Or(p.Cwd, policy.CwdScratch)
	if p.Cwd != policy.CwdScratch && p.Cwd != policy.CwdProject {
		return badRequest("unknown cwd %.80q: choose scratch or project", p.Cwd)
	}
	if p.Cwd == policy.CwdProject && p.ProjectRoot == "" {
		return badRequest(`the cwd is "project" but the run has no project: name one, or start in scratch`)
	}
	return nil
}

func (r *Resolved) overlay() error {
	switch p := &r.Policy; {
	case !p.Overlay:
	case p.ProjectRoot == "":
		return badRequest("an overlay lies over the project, and the run has none: name one")
	case slices.Contains(p.AllowedPaths, p.ProjectRoot):
		return badRequest("an overlay keeps the project untouched, but the project is also an allowed path: leave one of the two out")
	case patch.InGitFolder(filepath.ToSlash(p.ProjectRoot)):
		return badRequest("the project %q is within .git, which a patch never changes: name another, or leave the overlay out", p.ProjectRoot)
	}
	return nil
}
