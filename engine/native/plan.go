package native

import (
	"errors"
	"maps"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/engine/native/internal/boot"
	"github.com/ijfw/ijfw-wasm/engine/native/internal/interp"
	"github.com/ijfw/ijfw-wasm/engine/native/internal/jail"
	"github.com/ijfw/ijfw-wasm/engine/native/internal/proc"
	"github.com/ijfw/ijfw-wasm/internal/hostfs"
	"github.com/ijfw/ijfw-wasm/internal/reexec"
	"github.com/ijfw/ijfw-wasm/policy"
)

// RLIMIT_DATA counts writable mappings, touched or not. These keep it from refusing
// what a runtime maps to start with; the watch on resident memory still applies.
const (
	leastData    = 64 * policy.MiB
	nodeMappings = 128 * policy.MiB
)

// run is a request with its folders laid out.
type run struct {
	*engine.Request
	untrusted interp.Untrusted
	args      []string // of the interpreter

	scratch string
	private string // holds the next four, and is not itself granted
	temp    string
	sealed  string // read-only: the script's source, and what starts it
	canary  string
	rules   string // the wrapper's, if it needs a file
}

func newRun(req *engine.Request) (r *run, err error) {
	r = &run{Request: req, untrusted: search(req, false).Untrusted}
	if r.scratch, err = req.Folders.Scratch(); err != nil {
		return nil, err
	}
	if r.private, err = req.Folders.Temp(); err != nil {
		return nil, err
	}
	r.temp, r.sealed, r.canary = filepath.Join(r.private, "tmp"), filepath.Join(r.private, "run"), filepath.Join(r.private, "canary")
	r.rules = filepath.Join(r.private, "wrapper.profile")
	err = errors.Join(os.Mkdir(r.temp, 0o700), os.Mkdir(r.sealed, 0o700), os.WriteFile(r.canary, nil, 0o600))
	if err == nil && req.Language != "" {
		r.args, err = boot.Write(r.sealed, req)
	}
	return r, err
}

// tidy leaves the temp folder as it was found, for an engine that is tried after this one.
func (r *run) tidy() {
	for _, path := range []string{r.temp, r.sealed, r.canary, r.rules} {
		_ = os.RemoveAll(path)
	}
}

func search(req *engine.Request, confined bool) interp.Search {
	p := &req.Policy
	untrusted := slices.Clone(p.AllowedPaths)
	if p.ProjectRoot != "" {
		untrusted = append(untrusted, p.ProjectRoot)
	}
	return interp.Search{Language: req.Language, Project: p.ProjectRoot, Untrusted: untrusted, Confined: confined}
}

// plan describes the run under w, which may be nil. With no interpreter it is a trial.
func (r *run) plan(w *jail.Wrapper, found interp.Interpreter) (*proc.Plan, error) {
	self, err := reexec.Self()
	if err != nil {
		return nil, err
	}
	p := &r.Policy
	plan := &proc.Plan{
		Command:  proc.Inside(self),
		Canary:   r.canary,
		Sealed:   r.sealed,
		Dir:      r.scratch,
		Memory:   p.Memory,
		Data:     max(p.Memory, leastData),
		FileSize: p.Disk,
		Folders:  []string{r.scratch, r.private},
	}
	if p.Cwd == policy.CwdProject {
		plan.Dir = p.ProjectRoot
	}
	if r.Language == engine.JavaScript {
		plan.Data = min(plan.Data, math.MaxInt64-nodeMappings) + nodeMappings
	}
	if found.Path != "" {
		plan.Argv, plan.Env = append([]string{found.Path}, r.args...), r.environment(found.Path)
	}
	if w != nil {
		plan.Spec = r.spec(self, found.Needs, plan.Dir)
		if plan.Command, err = w.Command(plan.Spec, plan.Command, r.untrusted.Program); err != nil {
			return nil, wrapperError{err, true}
		}
	}
	return plan, nil
}

// spec lists what the script may reach. needs is what the interpreter reads, and self
// this executable, which stays read-only even inside an allowed path.
func (r *run) spec(self string, needs []string, dir string) *jail.Spec {
	p := &r.Policy
	spec := &jail.Spec{Links: map[string]string{}, Network: p.AllowNet, Dir: dir, RulesFile: r.rules, TempBytes: min(p.Disk, p.Memory)}
	needs = slices.Concat(needs, strings.Fields(systemPaths))
	if p.AllowNet {
		needs = append(needs, strings.Fields(networkPaths)...)
	}
	spec.Writable = append([]string{r.scratch, r.temp}, p.AllowedPaths...)
	readable := slices.Concat([]string{self}, p.ReadPaths, p.PythonPaths)
	if p.ProjectRoot != "" {
		readable = append(readable, p.ProjectRoot)
	}
	for _, path := range needs {
		if resolved, err := interp.Follow(path, spec.Links); err == nil && longest(spec.Writable, resolved) == "" {
			readable = append(readable, resolved)
		}
	}
	for alias := range r.Aliases {
		_, _ = interp.Follow(alias, spec.Links)
	}

	// Sorted, a path follows those that contain it, and is dropped if it adds nothing.
	slices.Sort(readable)
	for _, path := range slices.Compact(readable) {
		inner := longest(spec.ReadOnly, path)
		if writable := longest(spec.Writable, path); writable != path && (inner == "" || len(writable) > len(inner)) {
			spec.ReadOnly = append(spec.ReadOnly, path)
		}
	}
	// Our own folder is masked too, in case the caller protects nothing around it.
	for _, path := range slices.Sorted(slices.Values(append([]string{r.private}, r.Protected...))) {
		granted := max(len(longest(spec.ReadOnly, path)), len(longest(spec.Writable, path)))
		if info, err := os.Lstat(path); err == nil && info.IsDir() && granted > len(longest(spec.Masked, path)) {
			spec.Masked = append(spec.Masked, path)
		}
	}
	spec.ReadOnly = append(spec.ReadOnly, r.sealed)
	return spec
}

// longest returns the longest of dirs that contains path, or nothing.
func longest(dirs []string, path string) (found string) {
	for _, dir := range dirs {
		if len(dir) > len(found) && hostfs.Within(path, dir) {
			found = dir
		}
	}
	return found
}

func (r *run) environment(interpreter string) []string {
	p := &r.Policy
	env := systemEnv()
	if dir := filepath.Dir(interpreter); !strings.ContainsRune(dir, filepath.ListSeparator) {
		env["PATH"] = dir + string(filepath.ListSeparator) + env["PATH"]
	}
	env["HOME"], env["TMPDIR"], env["TEMP"], env["TMP"] = r.scratch, r.temp, r.temp, r.temp
	if runtime.GOOS == "windows" {
		env["USERPROFILE"] = r.scratch
	}
	if p.ProjectRoot != "" {
		env["IJFW_PROJECT_ROOT"] = p.ProjectRoot
	}
	// Numeric libraries map a large buffer for each processor as they load.
	if threads := max(1, p.Memory/(256*policy.MiB)); r.Language == engine.Python && threads < int64(runtime.NumCPU()) {
		for _, name := range []string{"OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"} {
			env[name] = strconv.FormatInt(threads, 10)
		}
	}
	maps.Copy(env, p.Env)
	var entries []string
	for _, name := range slices.Sorted(maps.Keys(env)) {
		entries = append(entries, name+"="+env[name])
	}
	return entries
}
