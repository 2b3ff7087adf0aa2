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
	"time"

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
	hidden    []string // the paths that its hide patterns match

	// searched is how long it took to find those, which counts as the script's time.
	searched time.Duration

	tools tools // the programs that the policy names

	// forPrograms says that the script is on another engine, and starts programs here.
	forPrograms bool

	scratch string
	temp    string
	private string // holds the next three, and is not itself granted
	sealed  string // read-only: the script's source, and what starts it
	canary  string
	rules   string // the wrapper's, if it needs a file
}

func newRun(req *engine.Request) (*run, error) {
	private, err := req.Folders.Temp()
	if err != nil {
		return nil, err
	}
	r, err := layOut(req, private, filepath.Join(private, "tmp"))
	if err == nil {
		err = os.Mkdir(r.temp, 0o700)
	}
	if err == nil && req.Language != "" {
		r.args, err = boot.Write(r.sealed, req)
	}
	return r, err
}

func layOut(req *engine.Request, private, temp string) (r *run, err error) {
	r = &run{Request: req, untrusted: search(req, false).Untrusted, private: private, temp: temp}
	if r.scratch, err = req.Folders.Scratch(); err != nil {
		return nil, err
	}
	r.sealed, r.canary, r.rules = filepath.Join(private, "run"), filepath.Join(private, "canary"), filepath.Join(private, "wrapper.profile")
	return r, errors.Join(os.Mkdir(r.sealed, 0o700), os.WriteFile(r.canary, nil, 0o600))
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
	if w != nil {
		plan.Spec = r.spec(w, self, slices.Concat(found.Needs, r.tools.needs()))
	}
	home := r.scratch
	if r.missingViews(plan.Spec)[scratchView] == "" {
		if home = scratchView; plan.Dir == r.scratch {
			plan.Dir = home
		}
	}
	if found.Path != "" {
		plan.Argv, plan.Env = append([]string{found.Path}, r.args...), r.environment(found.Path, home)
	}
	return plan, r.wrap(plan, w)
}

// wrap puts the plan's command under w, which may be nil.
func (r *run) wrap(plan *proc.Plan, w *jail.Wrapper) (err error) {
	if w == nil {
		return nil
	}
	plan.Spec.Dir = plan.Dir
	if plan.Command, err = w.Command(plan.Spec, plan.Command, r.untrusted.Program); err != nil {
		return wrapperError{err, true}
	}
	return nil
}

// spec lists what the script may reach. needs is what the interpreter reads, and self
// this executable, which stays read-only even inside an allowed path.
func (r *run) spec(w *jail.Wrapper, self string, needs []string) *jail.Spec {
	p := &r.Policy
	spec := &jail.Spec{Links: map[string]string{}, Network: p.AllowNet, RulesFile: r.rules, TempBytes: min(p.Disk, p.Memory)}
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

	isHidden := func(path string) bool { return path != self && longest(r.hidden, path) != "" }
	spec.Writable = append(spec.Writable[:2], slices.DeleteFunc(spec.Writable[2:], isHidden)...)
	readable = slices.DeleteFunc(readable, isHidden)
	maps.DeleteFunc(spec.Links, func(link, _ string) bool { return isHidden(link) })

	// Sorted, a path follows those that contain it, and is dropped if it adds nothing.
	slices.Sort(readable)
	for _, path := range slices.Compact(readable) {
		inner := longest(spec.ReadOnly, path)
		if writable := longest(spec.Writable, path); writable != path && (inner == "" || len(writable) > len(inner)) {
			spec.ReadOnly = append(spec.ReadOnly, path)
		}
	}
	// Our own folder is masked too, in case the caller protects nothing around it.
	for _, path := range slices.Sorted(slices.Values(slices.Concat([]string{r.private}, r.Protected, r.hidden))) {
		granted := max(len(longest(spec.ReadOnly, path)), len(longest(spec.Writable, path)))
		if info, err := os.Lstat(path); err == nil && (info.IsDir() || isHidden(path)) && granted > len(longest(spec.Masked, path)) {
			spec.Masked = append(spec.Masked, path)
		}
	}
	// A folder that holds one of our own must let it through.
	spec.Closed = slices.DeleteFunc(slices.Clone(r.hidden), func(path string) bool {
		return hostfs.Within(self, path) || hostfs.Within(r.private, path)
	})
	if pin(spec, r.hidden); r.forPrograms {
		pin(spec, slices.Concat(spec.ReadOnly, spec.Writable, spec.Masked))
	}
	if spec.ReadOnly = append(spec.ReadOnly, r.sealed); w.Mounts {
		spec.Views = r.possibleViews(spec)
	}
	return spec
}

// pin makes a grant of each writable folder above the paths, so that it cannot be renamed.
// That would take a hidden file away from its pattern, or let a link take a grant's place.
func pin(spec *jail.Spec, paths []string) {
	for _, path := range paths {
		for dir := filepath.Dir(path); ; dir = filepath.Dir(dir) {
			writable := longest(spec.Writable, dir)
			if writable == dir || len(writable) <= max(len(longest(spec.ReadOnly, dir)), len(longest(spec.Masked, dir))) {
				break
			}
			spec.Writable, spec.Pins = append(spec.Writable, dir), true
		}
	}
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

func (r *run) environment(interpreter, home string) []string {
	p := &r.Policy
	env := r.toolEnv()
	prependPath(env, interpreter)
	env["HOME"], env["TMPDIR"], env["TEMP"], env["TMP"] = home, r.temp, r.temp, r.temp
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
	return entriesOf(env)
}

func prependPath(env map[string]string, program string) {
	if dir := filepath.Dir(program); !strings.ContainsRune(dir, filepath.ListSeparator) {
		env["PATH"] = dir + string(filepath.ListSeparator) + env["PATH"]
	}
}

func entriesOf(env map[string]string) (entries []string) {
	for _, name := range slices.Sorted(maps.Keys(env)) {
		entries = append(entries, name+"="+env[name])
	}
	return entries
}
