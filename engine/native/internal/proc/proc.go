// Package proc starts an interpreter under a wrapper, limits it, and ends its whole
// process tree.
//
// On Unix three helpers, each this executable started again, stand between the two:
//
//	host → supervisor → wrapper → waiter → launcher, which becomes the interpreter
//
// The supervisor is outside the sandbox. It watches and ends the tree, also when the
// host dies. The waiter is inside, where it can tell a signal from an exit code, which
// wrappers blur. The launcher sets the limits and proves that it is confined.
package proc

import (
	"os"

	"github.com/ijfw/ijfw-wasm/engine/native/internal/jail"
)

// The most processes, and the most threads over all of them, that a run may have.
const (
	MaxProcesses = 256
	MaxThreads   = 1024
)

// Plan describes one process tree.
type Plan struct {
	// Command starts the waiter: it is [Inside], under the wrapper if there is one.
	Command []string

	// Spec is what the wrapper was given, or nil if there is none.
	Spec *jail.Spec

	// Canary is a file that the wrapper must make unreadable, and Sealed a folder
	// that it must make read-only. The interpreter starts only if both hold.
	Canary, Sealed string

	// Argv is the interpreter's command line. Without one the launcher only makes
	// its checks. Env reaches the interpreter alone, never the wrapper.
	Argv, Env []string
	Dir       string

	// Program says that Argv is any program, which knows nothing of our descriptors. It
	// can be given the null device for stdin, and its stdout for stderr.
	Program, NoStdin, OneOutput bool

	// Memory bounds the tree's resident memory, Data each process's writable
	// mappings, and FileSize each file.
	Memory, Data, FileSize int64

	// Folders are the run's own, which the supervisor removes if the host dies.
	Folders []string
}

// Stage says how far a start got.
type Stage int

// The stages.
const (
	Unconfined Stage = iota // nothing but our own code has run
	Confined                // the wrapper works
	Started                 // the script runs
)

// Limit names a limit for which a tree was ended.
type Limit string

// The limits.
const (
	LimitMemory    Limit = "memory"
	LimitProcesses Limit = "processes"
)

// Exit says how a tree ended.
type Exit struct {
	Code       int
	Signal     string // set instead of Code
	Limit      Limit
	PeakMemory int64  // or zero
	Failure    string // of the supervisor

	running bool // it is no exit, but tells in PeakMemory what a program holds
}

// Streams holds the host's ends of the interpreter's standard streams.
type Streams struct{ Stdin, Stdout, Stderr *os.File }

// Close closes all three.
func (s *Streams) Close() { closeAll(s.Stdin, s.Stdout, s.Stderr) }

// pipes makes pipes until one fails, and then reports that in err.
type pipes struct {
	err          error
	ours, theirs []*os.File
}

// to returns our end, and the child's, of a pipe that the child reads.
func (p *pipes) to() (ours, theirs *os.File) {
	theirs, ours = p.open()
	p.ours, p.theirs = append(p.ours, ours), append(p.theirs, theirs)
	return ours, theirs
}

// from is like to, for a pipe that the child writes.
func (p *pipes) from() (ours, theirs *os.File) {
	ours, theirs = p.open()
	p.ours, p.theirs = append(p.ours, ours), append(p.theirs, theirs)
	return ours, theirs
}

func (p *pipes) open() (r, w *os.File) {
	if p.err == nil {
		r, w, p.err = os.Pipe()
	}
	return r, w
}

// start calls start if all pipes were made. It closes the child's ends, and ours on failure.
func (p *pipes) start(start func() error) error {
	if p.err == nil {
		p.err = start()
	}
	if closeAll(p.theirs...); p.err != nil {
		closeAll(p.ours...)
	}
	return p.err
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}
