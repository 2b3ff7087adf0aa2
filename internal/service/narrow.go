package service

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/internal/hide"
	"github.com/ijfw/ijfw-wasm/internal/hostfs"
	"github.com/ijfw/ijfw-wasm/internal/hosts"
	"github.com/ijfw/ijfw-wasm/internal/run/engines"
	"github.com/ijfw/ijfw-wasm/internal/run/resolve"
	"github.com/ijfw/ijfw-wasm/internal/run/runlog"
	"github.com/ijfw/ijfw-wasm/internal/wire"
	"github.com/ijfw/ijfw-wasm/policy"
)

// admitted is the run that a request asks for.
type admitted struct {
	ijfw.Request
	engines engines.Choice
	grants  grants // none for a trusted request
}

// over returns base with the request's fields in place of its own, whatever they grant.
func over(base ijfw.Request, r *wire.Request) (a admitted, err error) {
	a.Request = base
	named := ijfw.Engine(r.Engine)
	a.Engine = cmp.Or(named, base.Engine)
	switch {
	case r.VMOnly == nil:
	case named != "" && *r.VMOnly != (named == vmOnly):
		return a, badRequest("vmOnly %t contradicts the engine %.80q: leave one out", *r.VMOnly, named)
	case *r.VMOnly:
		a.Engine = vmOnly
	case a.Engine == vmOnly:
		a.Engine = ijfw.EngineWasm
	}
	if a.engines, err = engines.Named(string(a.Engine)); err != nil {
		return a, err
	}
	if a.Engine != base.Engine {
		a.engines.DropGrants(&a.Policy)
	}
	a.Policy = r.Over(a.Policy)
	a.Language = ijfw.Language(*cmp.Or(r.Language, (*string)(&base.Language)))
	a.Script, a.Args, a.SessionID = r.Script, r.Args, cmp.Or(string(r.SessionID), base.SessionID)
	if r.Stdin != "" {
		a.Stdin = strings.NewReader(r.Stdin)
	}
	a.Inputs, a.ReturnValue, a.ReturnFiles = r.Inputs, r.ReturnValue, r.ReturnFiles
	a.Files, err = r.Files.FS()
	return a, err
}

// vmOnly is the engine for which that field is another name.
const vmOnly = ijfw.EngineGoja

// ceiling is the most that a request may ask for: the flags, as they resolved when
// the server started.
type ceiling struct {
	admitted // with every limit but memory, and every hide pattern spelled out
	resolved policy.Policy
	real     map[string]string // from each of its paths to the resolved form
	hide     hide.Patterns
}

func newCeiling(base ijfw.Request) (_ *ceiling, err error) {
	c := &ceiling{real: map[string]string{}}
	if c.admitted, err = over(base, &wire.Request{}); err != nil {
		return nil, err
	}
	if c.resolved, c.hide, err = resolvePolicy(base.Policy); err != nil {
		return nil, err
	}
	p := &c.Policy
	p.Timeout = cmp.Or(p.Timeout, c.resolved.Timeout) // one above the cap keeps its warning
	p.Disk, p.Hide = c.resolved.Disk, c.resolved.Hide // a budget treats a memory limit that nobody set differently
	p.AllowDegraded = p.AllowDegraded && c.engines.MayDegrade()
	c.resolved.AllowDegraded = p.AllowDegraded
	c.grants = grantsOf(&c.resolved)
	return c, eachPath(p, func(_, spelled string) (string, error) {
		path, err := planned(spelled)
		spelled = c.grants.steadySpelling(spelled, path)
		c.real[spelled] = path
		return spelled, err
	})
}

func resolvePolicy(p policy.Policy) (_ policy.Policy, hidden hide.Patterns, err error) {
	host := resolve.Host{MaxTimeout: policy.DefaultMaxTimeout, MaxOutput: policy.DefaultMaxOutput}
	resolved, err := host.Policy(p)
	if err == nil {
		if hidden, err = hide.Parse(resolved.Policy.Hide); err != nil {
			err = badRequest("%w", err)
		}
	}
	return resolved.Policy, hidden, err
}

// FieldError is the cause of a refusal that concerns one field of a request, for a
// server that has another name for it.
type FieldError struct {
	Field   string
	Problem error // continues a sentence that starts with the name
}

func (e FieldError) Error() string { return e.Field + " " + e.Problem.Error() }
func (e FieldError) Unwrap() error { return e.Problem }

func badField(field, format string, args ...any) error {
	return badRequest("%w", FieldError{field, fmt.Errorf(format, args...)})
}

// widens returns the error for a field that asks for more than the flags give.
func widens(field, format string, args ...any) error {
	return badField(field, "%w", engine.Notice{Kind: engine.TooWide, Fact: fmt.Sprintf(format, args...)})
}

// narrow returns the run that a request asks for, or an error if that is more than
// the ceiling. It never lowers a request to fit.
func (c *ceiling) narrow(r *wire.Request) (admitted, error) {
	a, err := over(c.Request, r)
	if err != nil {
		return a, err
	}
	if err := cmp.Or(c.checkRules(r, &a), c.checkLimits(&a.Policy), c.checkHosts(r.AllowHosts), c.checkEnv(r.Env), checkHide(r.Hide)); err != nil {
		return a, err
	}
	err = c.narrowPaths(r, &a)
	return a, err
}

func (c *ceiling) checkRules(r *wire.Request, a *admitted) error {
	p, most := &a.Policy, &c.Policy
	wider := a.engines.Reach() > c.engines.Reach()
	switch {
	case wider && r.Engine == "":
		return widens("vmOnly", "is false, and the command has --vm-only")
	case wider:
		return widens("engine", "%q reaches further than the command's, %s", a.Engine, c.Engine)
	case p.AllowNet && !most.AllowNet:
		return widens("allowNet", "is true, and the command has no --allow-net")
	case slices.ContainsFunc(p.AllowRun, func(name string) bool { return !slices.Contains(most.AllowRun, name) }):
		return widens("allowRun", "names a program that the command has no --allow-run for")
	case p.Overlay && !most.Overlay:
		return widens("overlay", "is true, and the command has no --overlay")
	case p.AllowDegraded && !most.AllowDegraded:
		return widens("allowDegraded", "is true, and the command has no --engine native --allow-degraded")
	case most.Deterministic && !p.Deterministic:
		return widens("deterministic", "is false, and the command has --deterministic")
	case r.Sandbox != "" && p.Sandbox != most.Sandbox:
		return widens("sandbox", "%.80q may confine less than the command's, %s", p.Sandbox, cmp.Or(most.Sandbox, "the best that works"))
	}
	return nil
}

func (c *ceiling) checkLimits(p *policy.Policy) error {
	most := &c.Policy
	for _, limit := range []struct {
		field, flag string
		asked, most int64
	}{
		{"timeoutMs", "--timeout", p.Timeout.Milliseconds(), most.Timeout.Milliseconds()},
		{"fuel", "--fuel", p.Fuel, cmp.Or(most.Fuel, p.Fuel)},
		{"memoryBytes", "--memory", p.Memory, c.resolved.Memory},
		{"diskBytes", "--disk", p.Disk, most.Disk},
	} {
		if limit.asked > limit.most {
			return widens(limit.field, "is above the %d that %s allows", limit.most, limit.flag)
		}
	}
	return nil
}

func (c *ceiling) checkHosts(entries []string) error {
	if len(entries) == 0 {
		return nil
	}
	asked, err := hosts.Parse(entries)
	if err != nil {
		return badRequest("%w", err)
	}
	most, _ := hosts.Parse(c.Policy.AllowHosts) // checked when the server started
	if i := asked.Beyond(most); i >= 0 {
		return widens("allowHosts", "has %.80q, which no --allow-host of the command covers", entries[i])
	}
	return nil
}

func (c *ceiling) checkEnv(env map[string]string) error {
	for _, name := range slices.Sorted(maps.Keys(env)) {
		if strings.HasPrefix(strings.ToUpper(name), "IJFW_") {
			return widens("env", "sets %.80q, and names that start with IJFW_ are the command's", name)
		}
		for taken := range c.Policy.Env {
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

// maxPaths bounds the paths of one request, since each is compared with every other.
const maxPaths = 256

// narrowPaths checks the paths of a against the ceiling, and respells them so
// that they keep their meaning.
func (c *ceiling) narrowPaths(r *wire.Request, a *admitted) (err error) {
	named := len(r.AllowedPaths) + len(r.ReadPaths) + len(r.PythonPaths)
	if named > maxPaths {
		return badRequest("the request names %d paths, and %d is the most: name the folders that hold them", named, maxPaths)
	}
	p := &a.Policy
	err = eachPath(p, func(field, spelled string) (_ string, err error) {
		path, known := c.real[spelled]
		if !known {
			if path, err = c.admit(field, spelled); err != nil {
				return "", err
			}
			spelled = c.grants.steadySpelling(spelled, path)
		}
		a.grants = append(a.grants, grant{field, path})
		return spelled, nil
	})
	if err != nil {
		return err
	}
	if a.Engine == c.Engine && slices.Equal(a.grants, c.grants) {
		return nil
	}
	if err := c.checkWrites(a.grants, a.engines); err != nil {
		return err
	}
	if a.grants.project() != c.grants.project() {
		if err := c.checkLogs(a.grants, a.engines.Wraps(p)); err != nil {
			return err
		}
		if p.Hide, err = c.moveHide(a.grants); err != nil {
			return err
		}
		p.Hide = append(p.Hide, r.Hide...)
	}
	return nil
}

// admit resolves a path that a request names, which the flags must let a script
// read. It tells whether a path exists only where a script could.
func (c *ceiling) admit(field, spelled string) (string, error) {
	if spelled == "" {
		return "", badField(field, "holds an empty path: name a file or folder")
	}
	path, err := planned(spelled)
	if err != nil {
		return "", err
	}
	holder := c.grants.holder(path)
	if holder == "" {
		return "", widens(field, "%.200q is outside what the command grants", spelled)
	}
	if rel, ok := inside(path, c.grants.project()); ok && c.hide.Covers(rel, !isFile(path)) {
		return "", widens(field, "%.200q is hidden by --hide", spelled)
	}
	for step := path; step != holder; step = filepath.Dir(step) {
		if hostfs.Reserved(hostfs.Fold(filepath.ToSlash(step))) {
			return "", badField(field, "%.200q is within a runner's cache, logs or run folders: name a path outside them", spelled)
		}
	}
	for step := path; step != holder; step = filepath.Dir(step) {
		switch info, err := os.Lstat(step); {
		case errors.Is(err, fs.ErrNotExist):
			return "", badField(field, "%.200q does not exist: check the spelling, or create it first", spelled)
		case err != nil:
			return "", badField(field, "%.200q cannot be used: %w", spelled, hostfs.Cause(err))
		case !info.IsDir() && !info.Mode().IsRegular(): // a Windows junction too, which is not resolved
			return "", badField(field, "%.200q is or leads through a broken link, junction or device: name a regular file or a folder", spelled)
		}
	}
	return path, nil
}

// checkWrites compares write access at each path where it can change. So it also
// catches a request that leaves out a read-only grant within a writable one.
func (c *ceiling) checkWrites(granted grants, choice engines.Choice) error {
	gains := func(path string) bool {
		return granted.writable(path, choice) && !c.grants.writable(path, c.engines)
	}
	for _, g := range granted {
		if g.field == allowedField && gains(g.path) {
			return widens(allowedField, "%q is read-only for the command", g.path)
		}
	}
	for _, g := range c.grants {
		if gains(g.path) {
			return widens(g.field, "no longer keeps %q read-only within an allowed path", g.path)
		}
	}
	return nil
}

// checkLogs is for a request with another project. A wrapper masks only the logs in
// that one, where a virtual file system knows them anywhere by name.
func (c *ceiling) checkLogs(granted grants, wrapped bool) error {
	project := c.grants.project()
	if project == "" || !wrapped {
		return nil
	}
	logs := runlog.ProjectPath(project)
	for _, g := range granted {
		if hostfs.MayBeWithin(logs, g.path) && exists(logs) {
			return widens(ProjectField, "leaves the logs in %q open through %s", logs, g.field)
		}
	}
	return nil
}

// moveHide returns the flags' hide patterns as they read from a request's own
// project. Patterns apply only there, so no other grant may reach what they hide.
func (c *ceiling) moveHide(granted grants) ([]string, error) {
	if len(c.Policy.Hide) == 0 {
		return nil, nil
	}
	// A comment hides nothing, but still rules out a run that could not hide.
	moved := []string{"#"}
	project := c.grants.project()
	if project == "" {
		return moved, nil
	}
	// Again, since a pattern may name a link that is newer than the server.
	_, hidden, err := resolvePolicy(policy.Policy{ProjectRoot: project, Hide: c.Policy.Hide})
	if err != nil {
		return nil, err
	}
	for _, g := range granted {
		rel, inProject := inside(g.path, project)
		file := isFile(g.path)
		switch {
		case !inProject && !hostfs.MayBeWithin(project, g.path):
		case inProject && g.field == ProjectField && !hidden.Covers(rel, true):
			moved = append(moved, hidden.Inside(rel)...)
		case g.field == ProjectField:
			return nil, widens(ProjectField, "%q would show what --hide hides", g.path)
		case hostfs.Within(g.path, granted.project()):
		case !inProject, hidden.Covers(rel, !file), !file && len(hidden.Inside(rel)) > 0:
			return nil, widens(ProjectField, "leaves %q of %s beyond the reach of --hide", g.path, g.field)
		}
	}
	return moved, nil
}

// inside returns the slash-separated way from dir to path, if path may lie in it.
func inside(path, dir string) (rel string, ok bool) {
	if dir == "" || !hostfs.MayBeWithin(path, dir) {
		return "", false
	}
	depth := strings.Count(strings.TrimSuffix(filepath.ToSlash(dir), "/"), "/") + 1
	return strings.Join(strings.Split(filepath.ToSlash(path), "/")[depth:], "/"), true
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
