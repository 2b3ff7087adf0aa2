package native

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/engine/native/internal/jail"
	"github.com/ijfw/ijfw-wasm/engine/native/internal/proc"
	"github.com/ijfw/ijfw-wasm/internal/hostfs"
	"github.com/ijfw/ijfw-wasm/internal/reexec"
)

// programs starts the programs of a script that runs on another engine, each under a
// wrapper of its own. The script waits during a start, but its earlier programs do not.
type programs struct {
	*run
	engine *Engine

	// searchedIn is the context of the call in which r.hidden was found.
	searchedIn context.Context

	// anchors holds the entries that anchor has made. They stay open, so that no other
	// file can come to have their identity.
	anchors map[string]*os.File
	begun   bool // a program has been started
}

// OpenPrograms implements [engine.Launcher].
func (e *Engine) OpenPrograms(ctx context.Context, req *engine.Request) (_ engine.Programs, warnings []string, err error) {
	defer func() {
		if _, coded := errors.AsType[*engine.Error](err); err != nil && !coded {
			err = engine.Errorf(engine.CodeStartFailed, "cannot get ready to start programs: %w", err)
		}
	}()
	folders, ok := req.Folders.(interface{ Private() (string, error) })
	if !ok {
		return nil, nil, errors.New("the run has no folder that is out of the script's reach")
	}
	granted := *req
	p := &granted.Policy
	p.AllowNet = false
	// Directly inside a writable folder these add nothing, and one could be swapped for a link.
	p.AllowedPaths = slices.DeleteFunc(slices.Clone(p.AllowedPaths), func(path string) bool {
		around := longest(req.Policy.AllowedPaths, filepath.Dir(path))
		return around != "" && around != path && len(around) >= len(longest(append([]string{p.ProjectRoot}, p.ReadPaths...), path))
	})
	p.PythonPaths = slices.DeleteFunc(slices.Clone(p.PythonPaths), func(path string) bool { return longest(p.AllowedPaths, path) != "" })
	if err := e.checkGrants(&granted); err != nil {
		return nil, nil, err
	}
	private, err := folders.Private()
	if err != nil {
		return nil, nil, err
	}
	temp, err := req.Folders.Temp()
	if err != nil {
		return nil, nil, err
	}
	r, err := layOut(&granted, private, temp)
	if err != nil {
		return nil, nil, err
	}
	r.forPrograms = true
	// A trial has a timeout of its own, and one that was cut short would say nothing of the wrapper.
	ctx = context.WithoutCancel(ctx)
	err = e.choose(ctx, r, false, func(w *jail.Wrapper, _ string) error {
		if _, proven := e.proven.Load(w.Kind); proven {
			return nil
		}
		return e.trial(ctx, w, r.untrusted)
	})
	if err != nil {
		return nil, nil, err
	}
	warnings, err = r.findTools(ctx, &e.finder)
	return &programs{run: r, engine: e, anchors: map[string]*os.File{}}, warnings, err
}

// Close implements [engine.Programs].
func (ps *programs) Close() {
	for _, anchor := range ps.anchors {
		_ = anchor.Close()
	}
}

// Start implements [engine.Programs].
func (ps *programs) Start(ctx context.Context, p *engine.Program) (started engine.Child, err error) {
	if _, found := ps.tools[p.Name]; !found {
		return nil, fmt.Errorf("the host has no %s: %w", p.Name, fs.ErrNotExist)
	}
	if err := ps.engine.checkGrants(ps.Request); err != nil {
		return nil, err
	}
	// Only in a writable folder can the script have moved a hidden file.
	if ps.searchedIn != ctx || len(ps.Policy.AllowedPaths) > 0 {
		if ps.hidden, err = hiddenPaths(ctx, ps.Request); err != nil {
			return nil, err
		}
		ps.searchedIn = ctx
	}
	err = ps.engine.choose(ctx, ps.run, false, func(w *jail.Wrapper, _ string) error {
		plan, err := ps.planOf(p, w)
		if err == nil {
			started, err = startChild(ctx, plan, p.Holds)
			ps.begun = ps.begun || err == nil
		}
		return err
	})
	return started, err
}

func (ps *programs) planOf(p *engine.Program, w *jail.Wrapper) (*proc.Plan, error) {
	self, err := reexec.Self()
	if err != nil {
		return nil, err
	}
	spec := ps.spec(w, self, ps.tools.needs())
	if err := ps.anchor(spec); err != nil {
		return nil, err
	}
	missing := ps.missingViews(spec)
	plan := &proc.Plan{
		Command: proc.Inside(self), Spec: spec, Canary: ps.canary, Sealed: ps.sealed,
		Argv:    []string{ps.tools[p.Name].Path},
		Dir:     ps.hostPath(p.Dir, missing),
		Program: true, NoStdin: p.NoStdin, OneOutput: p.OneOutput,
		Memory:   ps.Policy.Memory,
		Data:     min(max(ps.Policy.Memory, leastData), math.MaxInt64-nodeMappings) + nodeMappings,
		FileSize: p.FileSize,
	}
	if dir := ps.hostPath(p.Dir, ps.wantedViews()); p.Dir != "/" && !isFolder(dir) {
		return nil, fmt.Errorf("the folder %q exists only for the script: %w", p.Dir, fs.ErrNotExist)
	}
	for _, arg := range p.Args {
		option := ""
		if name, _, ok := strings.Cut(arg, "="); ok && strings.HasPrefix(name, "-") {
			option = name + "="
		}
		plan.Argv = append(plan.Argv, option+ps.hostPath(arg[len(option):], missing))
		for view, dir := range missing {
			if rest := strings.ReplaceAll(arg, ps.Policy.ProjectRoot, ""); names([]byte(arg), view) && (view != tempView || names([]byte(rest), view)) {
				p.Warn(fmt.Sprintf("programs under %s have %s at %s, so an argument that starts with that path is rewritten, "+
					"and any other mention of it is not", w.Kind, view, dir))
			}
		}
	}
	env := ps.toolEnv()
	// npm's logs would count as the script's own files, and pytest warns of a cache that it cannot write.
	env["npm_config_cache"], env["npm_config_update_notifier"] = ps.hostPath(tempView+"/.npm", missing), "false"
	if !slices.Contains(ps.Policy.AllowedPaths, ps.Policy.ProjectRoot) {
		env["PYTEST_ADDOPTS"] = "-o cache_dir=$TMPDIR/.pytest_cache"
	}
	for name, value := range p.Env {
		env[name] = ps.hostPath(value, missing)
	}
	plan.Env = entriesOf(env)
	return plan, ps.wrap(plan, w)
}

// hostPath returns where the host has a path of the script's, if that lies in one of views.
func (ps *programs) hostPath(path string, views map[string]string) string {
	p := &ps.Policy
	// For the script, a grant in the host's /tmp shows within its own.
	granted := longest(slices.Concat([]string{p.ProjectRoot}, p.ReadPaths, p.AllowedPaths, slices.Collect(maps.Keys(ps.Aliases))), path)
	for view, dir := range views {
		if hostfs.Within(path, view) && (view != tempView || len(granted) <= len(view)) {
			return dir + path[len(view):]
		}
	}
	return path
}

// anchor readies the script's temp folder for the host paths that lie in /tmp, and so are
// mounted within it. A wrapper follows links on its way to a mount point, and a program can
// make them. So every such way starts with a mount that all the programs have, which none
// of them can then rename or replace.
func (ps *programs) anchor(spec *jail.Spec) error {
	if spec.Views[tempView] == "" {
		return nil
	}
	maps.DeleteFunc(spec.Links, func(link, _ string) bool { return filepath.Dir(link) == tempView })
	mounted := slices.Concat(spec.ReadOnly, spec.Writable)
	for _, path := range slices.AppendSeq(slices.Clone(mounted), maps.Keys(spec.Links)) {
		rest, inTemp := strings.CutPrefix(path, tempView+"/")
		if !inTemp {
			continue
		}
		name, _, _ := strings.Cut(rest, "/")
		top := filepath.Join(tempView, name)
		if err := ps.hold(name, isFolder(top)); err != nil {
			return fmt.Errorf("%s is needed to show %s to a program, and the script has put something else there", top, path)
		}
		if !slices.Contains(mounted, top) && !slices.Contains(spec.Masked, top) {
			spec.Masked = append(spec.Masked, top)
		}
	}
	return nil
}

// hold makes an entry of the temp folder, or checks that it is still the one that it made.
func (ps *programs) hold(name string, folder bool) (err error) {
	path := filepath.Join(ps.temp, name)
	if ps.anchors[name] == nil {
		if ps.begun { // what is there may be a link, or be made one
			return fs.ErrExist
		}
		flags := os.O_RDONLY | os.O_CREATE
		if folder {
			flags, err = os.O_RDONLY, os.MkdirAll(path, 0o700)
		}
		if err != nil {
			return err
		}
		anchor, err := os.OpenFile(path, flags, 0o600)
		if err != nil {
			return err
		}
		ps.anchors[name] = anchor
	}
	was, wasErr := ps.anchors[name].Stat()
	now, err := os.Lstat(path)
	if wasErr != nil || err != nil || !os.SameFile(was, now) {
		return fs.ErrExist
	}
	return nil
}

// child implements [engine.Child].
type child struct {
	*proc.Process
	holds   func(int64) bool
	release func() bool
}

// startChild returns a [wrapperError] if the wrapper failed.
func startChild(ctx context.Context, plan *proc.Plan, holds func(int64) bool) (engine.Child, error) {
	process, err := proc.Start(plan)
	if err != nil {
		return nil, fmt.Errorf("cannot start a process: %w", err)
	}
	c := &child{process, holds, context.AfterFunc(ctx, process.Stop)}
	if process.Confined() {
		return c, nil
	}
	defer process.Close()
	defer c.release()
	exit := process.Wait()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	_ = process.Stderr.SetReadDeadline(time.Now().Add(drainTime))
	said, _ := io.ReadAll(io.LimitReader(process.Stderr, 64<<10))
	return nil, wrapperError{error: errors.New(complaint(exit, string(said), nil))}
}

func (c *child) Streams() (stdin io.WriteCloser, stdout, stderr io.ReadCloser) {
	return c.Stdin, c.Stdout, c.Stderr
}

func (c *child) Wait() engine.Exit {
	defer c.release()
	over := false
	exit, unread := c.Watch(func(memory int64) {
		if !over && !c.holds(memory) {
			over = true
			c.Stop()
		}
	})
	ended := engine.Exit{Code: exit.Code, Signal: exit.Signal, Unread: unread}
	switch {
	case exit.Limit == proc.LimitProcesses:
		ended.Limit = fmt.Sprintf("%d processes or %d threads", proc.MaxProcesses, proc.MaxThreads)
	case exit.Limit == proc.LimitMemory, over && exit.Signal != "":
		ended.Limit = "memory"
	}
	return ended
}
