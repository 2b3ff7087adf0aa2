package service

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/meter"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/vfs"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/wasi"
)

const (
	// MaxPrograms is the most that may be running at once.
	MaxPrograms = 64

	// Linux's own bounds on one argument or variable, and usually on all together.
	maxArgument    = 128 << 10
	maxCommandLine = 2 << 20

	startCost = 100_000 // fuel
	firstPID  = 1 << 20 // above those of Python's threads that pass for processes

	tooLong vfs.Errno = 1 // E2BIG
)

// systemFolders are where a script may say that a program is. The host's PATH decides all the same.
var systemFolders = []string{"/bin", "/usr/bin", "/usr/local/bin", "/opt/homebrew/bin"}

var errCallEnded = errors.New("the program was stopped at the end of its call")

func init() { register(programHandlers) }

var programHandlers = map[string]handler{
	"program.names":  {0, func(s *Session, _ [][]byte) ([]byte, error) { return terminated(s.Programs.Names), nil }},
	"program.start":  {8, startProgram},
	"program.signal": {3, signalProgram},
	"program.end":    {0, func(s *Session, _ [][]byte) ([]byte, error) { s.EndPrograms(); return nil, nil }},
}

// Programs is what the program.* services offer. The zero value starts nothing.
type Programs struct {
	Names []string
	Host  engine.Programs
	Files *vfs.FS

	// Call returns the context of the call in progress, and Spare how much of the
	// memory limit the guest leaves unused.
	Call  func() context.Context
	Spare func() int64

	// Afford reports whether the runner has room for so many programs at once.
	Afford func(count int) bool

	ctx      context.Context // of the children; nil until a call starts one
	stop     context.CancelFunc
	children map[int]*child
	started  int
	running  sync.WaitGroup

	// The memory that the children may hold together, and that they do.
	allowed, held atomic.Int64
}

type child struct {
	engine.Child
	name  string
	links []*wasi.Link

	held   int64                       // its part of the memory, for its own goroutine
	exit   atomic.Pointer[engine.Exit] // once it has ended
	doomed bool                        // the script has sent it a signal
}

// refusal is a failure that a script sees as an error number.
type refusal struct {
	errno vfs.Errno
	text  string
}

func (r *refusal) Error() string { return r.text }

// startProgram replies with a process id, or with a negated errno and its cause.
func startProgram(s *Session, args [][]byte) ([]byte, error) {
	fds, err := naturals(args[4:8])
	if err != nil {
		return nil, err
	}
	s.Charge(startCost + int64((len(args[1])+len(args[2]))/meter.BytesPerUnit))
	program, err := s.Programs.describe(args[0], args[1], args[2], args[3])
	pid := 0
	if err == nil {
		pid, err = s.start(program, fds[0], fds[1], fds[2], fds[3])
	}
	if err == nil {
		return strconv.AppendInt(nil, int64(pid), 10), nil
	}
	errno := vfs.ENOTSUP
	if r, ok := errors.AsType[*refusal](err); ok {
		errno = r.errno
	} else if errors.Is(err, fs.ErrNotExist) {
		errno = vfs.ENOENT
	}
	return fmt.Appendf(nil, "-%d %v", errno, err), nil
}

func (ps *Programs) describe(file, args, env, dir []byte) (*engine.Program, error) {
	if len(file) > maxArgument || len(dir) > maxArgument || len(args)+len(env) > maxCommandLine {
		return nil, &refusal{tooLong, fmt.Sprintf("its arguments and variables pass %d bytes", maxCommandLine)}
	}
	folder, name := path.Split(string(file))
	switch {
	case !slices.Contains(ps.Names, name):
		return nil, &refusal{vfs.ENOENT, "the script may start only " + cmp.Or(strings.Join(ps.Names, ", "), "what it is granted")}
	case folder != "" && !slices.Contains(systemFolders, path.Clean(folder)):
		return nil, &refusal{vfs.EACCES, "a program is found on the host's PATH, so give its name alone"}
	case ps.Files.ChangedBeyondCaches():
		return nil, &refusal{vfs.ENOTSUP, "a program would not see what the script has changed under the overlay, so start it before any change"}
	}
	p := &engine.Program{Name: name, Dir: path.Clean("/" + string(dir)), Env: map[string]string{}}
	if link := ps.Files.OwnLinkIn(p.Dir); link != "" {
		return nil, &refusal{vfs.ENOTSUP, fmt.Sprintf("its folder holds %.200q, a symbolic link that only the script can see, so make that a copy", link)}
	}
	for i, list := range [][]byte{args, env} {
		for len(list) > 0 {
			var word []byte
			if word, list, _ = bytes.Cut(list, []byte{0}); len(word) >= maxArgument {
				return nil, &refusal{tooLong, fmt.Sprintf("an argument or variable passes %d bytes", maxArgument)}
			}
			if i == 0 {
				p.Args = append(p.Args, string(word))
			} else if name, value, ok := strings.Cut(string(word), "="); ok {
				p.Env[name] = value
			}
		}
	}
	return p, nil
}

// start starts p on the guest's descriptors, and has status written to when it has ended.
func (s *Session) start(p *engine.Program, stdin, stdout, stderr, status int) (pid int, err error) {
	ps := &s.Programs
	if s.reap(); len(ps.children) == MaxPrograms {
		return 0, &refusal{vfs.EAGAIN, fmt.Sprintf("%d programs are running, which is the most", MaxPrograms)}
	}
	if !ps.Afford(len(ps.children) + 1) {
		return 0, &refusal{vfs.EAGAIN, "the runner has no room for another program"}
	}
	if ps.ctx == nil {
		ps.ctx, ps.stop = context.WithCancel(ps.Call())
		ps.children = map[int]*child{}
	}
	c := &child{name: p.Name}
	input, inherits := s.System.Stdin(uint32(stdin))
	limit, used := ps.Files.DiskUsage()
	ps.allowed.Store(ps.Spare())
	p.NoStdin, p.OneOutput, p.FileSize = inherits && input == nil, stdout == stderr, max(limit-used, 0)
	p.Warn = func(text string) { s.Warnings = appendNew(s.Warnings, text) }
	p.Holds = func(bytes int64) bool {
		grown := bytes - c.held
		c.held = bytes
		return ps.held.Add(grown) <= ps.allowed.Load() || grown <= 0
	}
	if c.Child, err = ps.Host.Start(ps.ctx, p); err != nil {
		return 0, err
	}
	if ps.Files.OwnLinkIn("/") != "" {
		p.Warn("programs do not see the symbolic links that the script has made")
	}
	ps.started++
	pid = firstPID + ps.started
	ps.children[pid] = c

	var failure vfs.Errno
	keep := func(l *wasi.Link, errno vfs.Errno) {
		if failure = cmp.Or(failure, errno); l != nil {
			c.links = append(c.links, l)
		}
	}
	in, out, errs := c.Streams()
	if !inherits {
		keep(s.System.Drain(uint32(stdin), in))
	}
	keep(s.System.Feed(uint32(stdout), out))
	keep(s.System.Feed(uint32(stderr), errs))
	ended, report := io.Pipe()
	_, errno := s.System.Feed(uint32(status), ended, slices.Clone(c.links)...)
	ctx := ps.ctx
	ps.running.Add(1)
	go func() {
		exit := c.wait(ctx, input, in)
		ps.held.Add(-c.held)
		c.exit.Store(&exit)
		ps.running.Done()
		_, _ = io.WriteString(report, cmp.Or(exit.Signal, strconv.Itoa(exit.Code)))
		_ = report.Close()
	}()
	if failure = cmp.Or(failure, errno); failure != vfs.OK {
		c.doomed = c.Signal("SIGKILL", false)
		return 0, &refusal{failure, "its streams cannot be connected"}
	}
	return pid, nil
}

// wait lends the child the run's stdin, if it has that, and takes back what it did not read.
func (c *child) wait(ctx context.Context, input *wasi.Input, stdin io.WriteCloser) engine.Exit {
	if input == nil {
		return c.Wait()
	}
	ctx, cancel := context.WithCancel(ctx)
	var lending sync.WaitGroup
	lending.Go(func() {
		input.CopyTo(ctx, stdin)
		_ = stdin.Close()
	})
	exit := c.Wait()
	cancel()
	lending.Wait()
	input.Unread(exit.Unread)
	return exit
}

// reap forgets the children that have ended and have nothing left for a file or the run's output.
func (s *Session) reap() {
	for _, pid := range slices.Sorted(maps.Keys(s.Programs.children)) {
		c := s.Programs.children[pid]
		exit := c.exit.Load()
		if exit == nil || slices.ContainsFunc(c.links, func(l *wasi.Link) bool { return !l.Ended() && !l.HasPipe() }) {
			continue
		}
		if delete(s.Programs.children, pid); exit.Limit != "" {
			s.Warnings = appendNew(s.Warnings, fmt.Sprintf("%s was killed for passing the run's limit of %s", c.name, exit.Limit))
		}
	}
}

// signalProgram replies with a negated errno, or 0.
func signalProgram(s *Session, args [][]byte) ([]byte, error) {
	n, err := naturals([][]byte{args[0], args[2]})
	if err != nil {
		return nil, err
	}
	const noProcess vfs.Errno = 71 // ESRCH
	switch c, name := s.Programs.children[n[0]], shortName(args[1]); {
	case c == nil || c.exit.Load() != nil:
		return status(0, noProcess), nil
	case name == "":
	case !c.Signal(name, n[1] == 1):
		return status(0, vfs.EINVAL), nil
	default:
		c.doomed = true
	}
	return status(0, vfs.OK), nil
}

// EndPrograms kills those that are still running, and waits until they are gone. What
// they wrote to a pipe can still be read.
func (s *Session) EndPrograms() {
	ps := &s.Programs
	if ps.ctx == nil {
		return
	}
	late := map[string]bool{}
	for _, c := range ps.children {
		if c.exit.Load() == nil && !c.doomed && ps.ctx.Err() == nil {
			late[c.name] = true
		}
	}
	if len(late) > 0 {
		s.Warnings = appendNew(s.Warnings, "a program cannot outlive the script or call that started it, so these were killed: "+
			strings.Join(slices.Sorted(maps.Keys(late)), ", "))
	}
	ps.stop()
	ps.running.Wait()
	for _, c := range ps.children {
		for _, l := range c.links {
			if !l.HasPipe() {
				s.System.Unlink(l, errCallEnded)
			}
		}
	}
	s.reap()
	ps.ctx = nil
}

// Held returns the memory that the programs hold together.
func (ps *Programs) Held() int64 { return ps.held.Load() }
